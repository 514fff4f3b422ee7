"""`sweep --report`: what the pages say, what they keep to themselves, and which files they replace."""

import base64
import html
import os
import re
import shutil
import sys
import zlib
from contextlib import chdir, suppress
from pathlib import Path

import pytest
from processes import learner, pasted

import lowerbounds
from lowerbounds.commands.sweep import command as sweep_module
from lowerbounds.commands.sweep.report.best_learner import distance
from lowerbounds.commands.sweep.report.wording import verdict_of
from lowerbounds.commands.sweep.row import SWEEP_FORMAT, checked

AWKWARD_NAME = "-<b>it's $(touch hacked) é\u202f.py"
CLASS = {
    "right/mine.py": learner(),
    "wasteful/mine.py": learner(
        top="import tools", classifier="return tools.EXTRA + [v for h in self.alive for v in h]"
    ),
    "wasteful/tools.py": "EXTRA = ['x0']",
    "two files/main.py": "from base import Mine as Base\nclass Mine(Base): pass",
    "two files/base.py": learner(update="1 / 0"),
    "borrower.py": "from lender import Mine as Base\nclass Mine(Base): pass",
    "lender.py": learner(update="private_idea = [][0]"),
    "nosy.py": learner(
        top="import json",
        update="json.loads(None) if label else open(str([__file__, os.getcwd(), sys.prefix, *os.listdir('class')]))",
    ),
    "library.py": learner(top="import json", update="json.loads('')"),
    "syntax.py": "def (",
    "index.py": learner(),
    AWKWARD_NAME: learner(update="raise ValueError('</pre><script>alert(1)</script>')"),
    "notes/my work.ipynb": "{}",
    "packed.zip": "",
}
INSTANCE = '{"nodes": ["x0", "x1", "x2"], "edges": [["x0", "x1"]], "hypotheses": {"a": ["x1"], "b": ["x2"]}}'


def words(page):
    """What a reader sees, outside the games."""
    body = re.sub(r"<style>.*?</style>|<iframe.*?</iframe>", "", page.read_text("utf-8"), flags=re.S)
    return " ".join(
        html.unescape(re.sub(r"</?(?:span|b|a)\b[^>]*>|(<[^>]+>)", lambda tag: " " * bool(tag[1]), body)).split()
    )


def everything_in(page):
    """With the games' markup, and their compressed rounds."""
    text = html.unescape(html.unescape(page.read_text("utf-8")))
    for packed in re.findall(r'"(eJ[A-Za-z0-9+/=]+)"', text):
        with suppress(ValueError, zlib.error):
            text += zlib.decompress(base64.b64decode(packed)).decode(errors="replace")
    return text


def commands(page):
    found = re.findall(r'<pre class="command">(.*?)</pre>', page.read_text("utf-8"), re.S)
    return [html.unescape(re.sub("<[^>]+>", "", each)) for each in found]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The folder of a report on `CLASS`. The instance's file has an absolute path with a space in it."""
    home = tmp_path_factory.mktemp("grading") / "secret desk"
    for name, text in {**{f"class/{name}": text for name, text in CLASS.items()}, "keys/tiny.json": INSTANCE}.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, "utf-8")
    with chdir(home):
        lowerbounds.sweep("class", [home / "keys/tiny.json"], "r.csv", claim="H - 1", report="pages")
    return home / "pages"


def page_of(graded, start):
    (page,) = [each for each in graded.glob(f"{start}*.html") if each.name != "index.html"]
    return page


def test_the_index_has_every_submission_and_says_who_has_none(graded):
    index = words(graded / "index.html")
    assert "12 submissions, 1 task" in index and "No row for class/packed.zip" in index and "best learner: 1" in index
    assert "right/mine.py ✓ holds 1 mistake" in index and "wasteful/mine.py ✗ refuted" in index
    assert "lender.py ✗ failed to run update() raised IndexError" in index
    assert "notes/my work.ipynb ○ could not be tested" in index
    assert "index.py ✓ holds" in index and len(list(graded.iterdir())) == 13


def test_no_page_names_another_student_or_a_path(graded):
    students = {"right", "wasteful", "two files", "borrower", "lender", "nosy", "library", "syntax", "notes"}
    paths = ["secret", "desk", "keys/", "class/", str(graded.parents[1]), sys.prefix, os.path.dirname(os.__file__)]
    for page in set(graded.iterdir()) - {graded / "index.html"}:
        text = everything_in(page) + page.name
        others = [each for each in students if not page.name.startswith(each.replace(" ", "-"))]
        assert not [each for each in paths if each in text], page.name
        assert not [each for each in others if re.search(rf"{each}(\.py|/|')|from {each}", words(page))], page.name
        assert not re.search(r'href="(?!#|data:)|src="', text), page.name
    assert "private_idea" not in everything_in(page_of(graded, "borrower"))
    assert "private_idea" in everything_in(page_of(graded, "lender"))


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("right", "Your learner matches it."),
        ("right", "with tiny.json from the assignment"),
        ("wasteful", "the shortest counterexample that was found"),
        ("two-files-main", "It happened in base.py, line 14, in update: 1 / 0"),
        ("library", "It happened in library.py, line 14, in update: json.loads('')"),
        ("library", 'File "…/decoder.py"'),
        ("syntax", "It happened in syntax.py, line 1: def ("),
        ("notes", "jupyter nbconvert --to python 'my work.ipynb' lowerbounds verify 'my work.py' tiny.json"),
        ("b-it", "ValueError: </pre><script>alert(1)</script>"),
    ],
)
def test_what_a_page_says(graded, page, expected):
    assert expected in words(page_of(graded, page))


def test_students_text_is_not_markup(graded):
    for page in (graded / "index.html", page_of(graded, "b-it")):
        assert "<script" not in page.read_text("utf-8") and "<b>it" not in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("page", "files", "code"), [("b-it", [AWKWARD_NAME], 4), ("wasteful", ["wasteful/mine.py", "wasteful/tools.py"], 1)]
)
def test_the_command_can_be_pasted_on_the_students_machine(graded, tmp_path, page, files, code):
    for file in (graded.parent / "keys/tiny.json", *(graded.parent / "class" / each for each in files)):
        shutil.copy(file, tmp_path)
    (command,) = commands(page_of(graded, page))
    done = pasted(command, tmp_path)
    assert done.returncode == code, done.stderr
    assert not (tmp_path / "hacked").exists()


@pytest.fixture
def grade(write, tmp_path, monkeypatch):
    """Grades two submissions that make 4 mistakes, where the claim allows 1."""
    monkeypatch.chdir(tmp_path)
    write("class/one.py", learner())
    write("class/two.py", learner())

    def run(learners="class", path="r.csv", **options):
        return lowerbounds.sweep(learners, "star:k=5", path, **{"claim": 1, "report": "pages"} | options)

    return run


def test_a_counterexample_ends_where_the_claim_breaks_and_each_game_is_solved_once(grade, monkeypatch):
    jobs, usual = [], sweep_module.on_this_machine

    def recorded(tasks, workers):
        jobs.extend(task.location.partition(":")[2] for task in tasks)
        return usual(tasks, workers)

    monkeypatch.setattr(sweep_module, "on_this_machine", recorded)
    assert grade().report == os.path.join("pages", "index.html")
    assert jobs == ["verify", "verify", "solve"]
    page = words(Path("pages/one.html"))
    assert "worst case is 4 mistakes" in page and "2 mistakes in 2 rounds, which is already more" in page


def test_a_resumed_sweep_gives_a_whole_report(grade, tmp_path):
    grade()
    before = {page.name: page.read_bytes() for page in Path("pages").iterdir()}
    shutil.rmtree("pages")
    next(Path("r.csv.traces").iterdir()).unlink()
    assert grade().resumed == 1
    assert {page.name: page.read_bytes() for page in Path("pages").iterdir()} == before


def test_rows_from_before_the_folder_was_moved_keep_their_failing_line(write, tmp_path, monkeypatch):
    write("before/class/crash/mine.py", learner(top="import tools", update="tools.fail()"))
    write("before/class/crash/tools.py", "def fail(): 1 / 0")
    monkeypatch.chdir(tmp_path / "before")
    lowerbounds.sweep("class", "star:k=2", "r.csv")
    monkeypatch.chdir((tmp_path / "before").rename(tmp_path / "moved"))
    assert lowerbounds.sweep("class", "star:k=2", "r.csv", report="pages").resumed == 1
    page = Path("pages/crash-mine.html")
    assert "It happened in tools.py, line 1" in words(page) and "before/" not in everything_in(page)


def test_the_page_of_a_student_who_is_gone_is_deleted_and_nothing_else(grade, write):
    grade()
    shutil.copy("pages/two.html", "pages/two-with-my-remarks.html")
    write("pages/welcome.html", "<p>Mine</p>")
    os.remove("class/two.py")
    (note,) = grade().notes
    assert "two.html" in note and note in words(Path("pages/index.html"))
    assert sorted(os.listdir("pages")) == ["index.html", "one.html", "two-with-my-remarks.html", "welcome.html"]


def test_a_report_replaces_only_its_own_pages(grade, write, tmp_path):
    write("site/index.html", "<p>Mine</p>")
    write("file", "")
    os.mkdir("lesson")
    lowerbounds.show("star:k=2", "lesson/one.html")
    os.mkdir("linked")
    os.symlink("../class/one.py", "linked/one.html")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    for options, message in [
        ({"report": "site"}, "index.html: it is not a report's page"),
        ({"report": "lesson"}, "one.html: it is not a report's page"),
        ({"report": "linked"}, "a file which this sweep reads"),
        ({"report": "file"}, "it is not a folder"),
        ({"report": "no/such"}, "the folder no does not exist"),
        ({"report": "r.csv"}, "two outputs"),
        ({"report": "class", "path": "class/index.html"}, "two outputs"),
        ({"learners": [], "claim": None}, "this sweep has none"),
    ]:
        with pytest.raises(lowerbounds.InputError, match=message):
            grade(**options)
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_after_ctrl_c_no_report_is_written(grade):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stopped:
        grade(progress=interrupt)
    assert "The report was not brought up to date" in stopped.value.result.text() and not Path("pages").exists()


def test_files_of_the_same_name_and_a_range_of_parameters(grade, write, tmp_path):
    text = learner().replace("problem):", "problem, beta=0):")
    files = [write(f"handed in/{student}/mine.py", text) for student in ("first", "second")]
    grade([f"{file}:beta=1..2" for file in files], claim=4)
    assert sorted(os.listdir("pages")) == ["first-mine-beta-1-2.html", "index.html", "second-mine-beta-1-2.html"]
    assert "2 submissions, 2 tasks" in words(Path("pages/index.html"))
    page = Path("pages/first-mine-beta-1-2.html")
    assert commands(page) == [f"lowerbounds verify mine.py:beta={beta} star:k=5 --claim 4" for beta in (1, 2)]
    assert "handed" not in everything_in(page)


def row_with(**fields):
    return checked({"format": SWEEP_FORMAT, "instance": "one", "mistakes": 5, "scope": "exact"} | fields)


@pytest.mark.parametrize(
    ("fields", "best", "expected"),
    [
        ({}, (3, 3), "makes 3 mistakes in its worst case. Your learner makes 2 more."),
        ({}, (2, 4), "between 2 and 4 mistakes in its worst case; the solver did not narrow that down. Your"),
        ({}, (2, 9), "Your learner makes between 0 and 3 more."),
        ({"scope": "at-least"}, (2, 4), "Your learner makes at least 1 more."),
        ({"scope": "at-least"}, (5, 5), "was not settled."),
        ({"scope": "horizon", "details": {"rounds": 6}}, (5, 5), "was not settled."),
        ({"scope": "horizon", "details": {"rounds": 6}, "options": {"rounds": 6}}, (5, 5), "matches it."),
        ({"scope": "unbounded"}, (5, 5), "no bound at all."),
        ({"details": {"randomized": True}}, (4.5, 4.5), "randomized learner expects 4.50 mistakes"),
    ],
)
def test_the_distance_from_the_best_says_no_more_than_was_shown(fields, best, expected):
    assert expected in distance(row_with(**fields), best)


@pytest.mark.parametrize(
    ("fields", "expected", "kind"),
    [
        ({"verdict": "holds", "scope": "horizon", "details": {"rounds": 6}}, "holds within 6 rounds", "good"),
        ({"verdict": "holds", "details": {"assumptions": ["trusted"]}}, "holds under an assumption", "good"),
        ({"verdict": "inconclusive", "scope": "at-least", "exit_code": 3}, "inconclusive", "open"),
        ({"verdict": "inconclusive", "job": "hunt", "exit_code": 3}, "no counterexample found", "open"),
        ({"verdict": "refuted", "details": {"invariant": {"scope": "broken"}}}, "invariant broken", "bad"),
        ({"job": "attack", "exit_code": 1}, "guarantee refuted", "open"),
        ({}, "measured", "open"),
    ],
)
def test_a_verdict_says_no_more_than_was_shown(fields, expected, kind):
    verdict = verdict_of(row_with(**fields), None)
    assert (verdict.words, verdict.kind) == (expected, kind)
