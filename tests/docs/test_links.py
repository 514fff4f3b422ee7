"""Every relative link in the README, the changelog and the manual leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).resolve().parents[2]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors(page):
    """The anchors that GitHub gives the headings. A repeated one is numbered: name, name-1, name-2."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    names = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{i}" if i else name for name, count in names.items() for i in range(count)}


def links(page):
    """Yield each relative link as it is written, with the path and the anchor that it leads to."""
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`]*`", "", prose(page))):
        url = urlsplit(link)
        if not url.scheme:
            yield link, (page.parent / unquote(url.path)).resolve() if url.path else page, unquote(url.fragment)


def broken(page):
    return [link for link, path, anchor in links(page) if not path.exists() or (anchor and anchor not in anchors(path))]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL], ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_links_resolve(page):
    assert broken(page) == []


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    assert set(MANUAL) - {path for _, path, _ in links(index)} <= {index}


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# `One`: two\n```sh\n# comment\n```\n"
        "[a](#one-two) [`b`](page.md#one-two) `[c](code)` [d](https://example.org) [e](#comment) ![f](lost.svg)\n"
    )
    assert broken(page) == ["#comment", "lost.svg"]
