"""The manual's pages on teaching, run as a reader would: files are saved, commands typed and output compared."""

import re
import shlex

import pytest

PAGES = [
    "tutorials/learner.md",
    "tutorials/construction.md",
    "tutorials/randomized.md",
    "guides/pictures.md",
    "guides/teaching.md",
    "reference/constructions.md",
    "reference/learners.md",
]
PICTURES = {
    "tutorials/learner.md": ("guess.svg", "guess.json", 1),
    "guides/pictures.md": ("round.svg", "game.json", 10),
}


def pattern(expected):
    """A line of three dots stands for any lines, and runs of spaces are alike."""
    lines = [r"(?:.*\n)*" if line == "..." else re.escape(" ".join(line.split())) + r"\n" for line in expected]
    return "".join(lines)


@pytest.mark.parametrize("name", PAGES)
def test_page(name, repository, cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = 0
    for language, block in re.findall(r"```(\w+)\n(.*?)```", (repository / "docs" / name).read_text("utf-8"), re.S):
        if language == "python" and (file := re.match(r"# (\w+\.py)\n", block)):
            write(file[1], block)
        elif language == "python":
            exec(block, {})
        elif language == "console":
            for session in block.split("$ lowerbounds ")[1:]:
                command, *expected = session.splitlines()
                done = cli(*shlex.split(command))
                printed = "".join(" ".join(line.split()) + "\n" for line in done.stdout.splitlines())
                assert re.fullmatch(pattern(expected), printed), done.stdout + done.stderr
                assert done.returncode in (0, 1), done.stderr
                commands += 1
    assert commands
    if name in PICTURES:
        picture, trace, number = PICTURES[name]
        drawn = cli("show", trace, "--round", number).stdout
        assert drawn == (repository / "docs" / "pictures" / picture).read_text("utf-8")
