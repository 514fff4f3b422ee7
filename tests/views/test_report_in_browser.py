"""The example assignment, graded with the command that it states, and its report in headless Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect
from processes import pasted
from test_browser import browser as browser, page as page

VERDICTS = {
    "correct/learner.py": ["holds", "holds", "no counterexample found"],
    "forgets_one_node.py": ["holds", "holds", "refuted"],
    "majority_vote.py": ["refuted"] * 3,
    "never_returns.py": ["failed to run"] * 3,
    "not_exported.ipynb": ["could not be tested"] * 3,
    "several_files/learner.py": ["failed to run"] * 3,
}


@pytest.fixture(scope="module")
def assignment(repository, tmp_path_factory):
    return shutil.copytree(repository / "examples" / "assignment", tmp_path_factory.mktemp("course") / "assignment")


def blocks(assignment):
    return re.findall(r"```sh\n(.*?)```", (assignment / "README.md").read_text("utf-8"), re.S)


@pytest.fixture(scope="module")
def report(assignment):
    done = pasted(blocks(assignment)[-1], assignment)
    assert done.returncode == 1, done.stderr
    return assignment / "feedback"


def test_the_starter_runs_and_does_not_pass_yet(assignment):
    assert [pasted(line, assignment).returncode for line in blocks(assignment)[0].splitlines()] == [1, 1]


def test_every_link_of_the_index_leads_to_its_verdict(page, report):
    page.goto((report / "index.html").as_uri())
    expect(page.locator("tbody th")).to_have_text(list(VERDICTS))
    for number, (name, verdicts) in enumerate(VERDICTS.items()):
        links = page.locator("tbody tr").nth(number).get_by_role("link")
        address, *cells = links.evaluate_all("links => links.map((each) => each.href)")
        links.last.click()
        expect(page.locator(":target h2")).to_be_in_viewport()
        assert page.url == cells[-1] and page.title() == f"Feedback on {name}"
        for cell, verdict in zip(cells, verdicts, strict=True):
            expect(page.locator(f"{cell.removeprefix(address)} h2 .verdict")).to_contain_text(verdict)
        assert page.evaluate("[...document.links].every((each) => document.querySelector(each.getAttribute('href')))")
        page.go_back()


def test_a_page_that_is_sent_alone_steps_through_each_counterexample(page, report, tmp_path):
    page.goto(shutil.copyfile(report / "majority_vote.html", tmp_path / "mail.html").as_uri())
    page.get_by_role("link", name="the shortest counterexample").click()
    expect(page.locator(":target iframe")).to_be_visible()
    assert (page.locator(".game").count(), page.locator(".game[open]").count()) == (3, 1)
    for game in page.locator(".game").all():
        if game.get_attribute("open") is None:
            game.locator("summary").click()
        viewer = game.frame_locator("iframe")
        expect(viewer.locator("#position")).not_to_be_empty()
        viewer.locator("#next").click()
        expect(viewer.locator("#position")).to_contain_text("Round 1 of")


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("never_returns", r"never_returns\.py, line 1[34], in update"),
        ("several_files-learner", r"candidates\.py, line 3"),
    ],
)
def test_a_failure_shows_its_line(page, report, name, place):
    page.goto((report / f"{name}.html").as_uri())
    expect(page.locator("#task-1")).to_contain_text(re.compile(f"It happened in {place}"))


def test_no_page_is_wider_than_a_phone(page, report):
    page.set_viewport_size({"width": 360, "height": 740})
    for file in report.iterdir():
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, file.name
