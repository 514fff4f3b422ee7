"""`sweep`, on this machine's cores and on a Dask cluster."""

import csv
import os
import re
import select
import shutil
import signal
from contextlib import suppress

import pytest
from processes import eventually, family, is_gone, learner, started

import lowerbounds.bandits
from lowerbounds.commands.sweep.file import read_rows
from lowerbounds.commands.sweep.ranges import values_of
from lowerbounds.commands.sweep.result import SweepResult
from lowerbounds.commands.sweep.row import SWEEP_FORMAT, checked

CLAIM = ("--claim", "k - 1")


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.parametrize("file", ["rows.jsonl", "rows.csv"])
def test_a_folder_of_homework(cli, write, tmp_path, file):
    for student, extra in (("ada", []), ("bo", ["x0"])):
        write(f"homework/{student}/tools.py", f"EXTRA = {extra}")
        answer = "return [v for h in self.alive for v in h] + tools.EXTRA"
        write(f"homework/{student}/mine.py", learner(top="import tools; print('hello')", classifier=answer))
    write("homework/crash.py", learner(update="os.abort()"))
    write("homework/empty.py", "")
    write("homework/syntax.py", "def (")
    write("homework/zealous.py", "raise KeyboardInterrupt")
    done = cli("sweep", "homework", "-i", "star:k=2..3", *CLAIM, "-o", file, "--json")
    rows = read_rows(tmp_path / file)
    assert done.returncode == 1 and rows == done.json["rows"] and "[12/12]" in done.stderr
    assert columns(rows[:2], "mistakes", "claim", "parameters") == [(1, 1, {"k": 2}), (2, 2, {"k": 3})]
    assert columns(rows[::2], "learner", "exit_code", "verdict") == [
        ("homework/ada/mine.py", 0, "holds"),
        ("homework/bo/mine.py", 1, "refuted"),
        ("homework/crash.py", 4, None),
        ("homework/empty.py", 2, None),
        ("homework/syntax.py", 4, None),
        ("homework/zealous.py", 4, None),
    ]
    assert [bool(row["trace"]) for row in rows[::2]] == [False, True, True, False, False, False]
    assert cli("check", rows[2]["trace"], "--learner", rows[2]["learner"], "--json").json["mistakes"] == 2
    assert cli("check", rows[4]["trace"], "--learner", rows[4]["learner"]).returncode == 4


def test_only_hidden_folders_and_those_of_tools_are_left_out(cli, write):
    for folder in ("_late", "__MACOSX", ".git", "env"):
        write(f"homework/{folder}/mine.py", learner())
    write("homework/env/pyvenv.cfg", "")
    rows = cli("sweep", "homework", "-i", "star:k=2", "-o", "rows.csv", "--json").json["rows"]
    assert columns(rows, "learner") == [("homework/_late/mine.py",)]


def test_ranges():
    assert values_of("2..4|8|3") == ["2", "3", "4", "8"]
    assert values_of("0.1..0.3..0.1") == ["1/10", "1/5", "3/10"]


def test_rows_agree_with_single_runs(tmp_path):
    result = lowerbounds.sweep(
        "conservative", "star:k=2|4,d=1..2", tmp_path / "r.jsonl", job="attack", gamma=["1/4", 0.5], ties="stay"
    )
    assert result.rows[-1]["parameters"] == {"k": 4, "d": 2, "gamma": 0.5} and len(result.rows) == 8
    for row in result.rows:
        single = lowerbounds.attack(row["learner"], row["instance"], **row["options"])
        assert row["details"] == single.to_dict() | {"hash_seed": 0}


@pytest.mark.parametrize("job", ["solve", "prove"])
def test_jobs_without_a_learner(cli, job):
    done = cli("sweep", "--job", job, "-i", "star:k=2..3", "--at-least", 2, "-o", "r.csv", "--json")
    assert (done.returncode, columns(done.json["rows"], "verdict")) == (1, [("refuted",), ("holds",)])


def test_bandit_jobs(cli):
    shared = ("-i", "static", "--rounds", "40,80", "--runs", 3, "-o", "r.csv", "--json")
    rows = cli("sweep", "greedy", "--job", "bandit-run", "--arm", "2=bid:to=1", *shared).json["rows"]
    single = lowerbounds.bandits.run("greedy", "static", arms=["2=bid:to=1"], rounds=80, runs=3)
    assert rows[1]["regret"] == single.to_dict()["regret"] > rows[0]["regret"]
    rows = cli("sweep", "greedy", "--job", "bandit-attack", "--max-states", 5, *shared).json["rows"]
    assert 0 < rows[0]["gain"] < rows[1]["gain"]


def gated(folder):
    """Logs each instance that it meets, and from k=4 on waits until the file `gate` exists."""
    start = f"""with open({str(folder / "log")!r}, "a") as log: log.write(f"{{problem.size}} {{PID}}\\n")
        while problem.size >= 4 and not os.path.exists({str(folder / "gate")!r}): time.sleep(0.02)"""
    return learner(top="import settings; PID = os.getpid()", start=start)


def met(folder):
    """(k, pid) for each learner that has been made."""
    with suppress(FileNotFoundError):
        return [tuple(map(int, line.split())) for line in (folder / "log").read_text().splitlines()]
    return []


@pytest.mark.parametrize(("ending", "file"), [(signal.SIGKILL, "r.jsonl"), (signal.SIGINT, "r.csv")])
def test_a_stopped_sweep_resumes_and_a_changed_file_is_run_again(cli, write, tmp_path, ending, file):
    write("mine.py", gated(tmp_path))
    write("settings.py", "")
    command = ("sweep", "mine.py", "halving", "-i", "star:k=2..5", "-o", file, "--call-timeout", 100)
    with started(tmp_path, *command, "--workers", 1) as process:
        eventually(lambda: 4 in dict(met(tmp_path)) and len(read_rows(tmp_path / file)) == 2)
        assert "Another sweep" in cli(*command).stderr
        others = family(process)
        process.send_signal(ending)
        assert process.wait(30) == (130 if ending == signal.SIGINT else -ending)
    eventually(lambda: all(map(is_gone, others)))
    before = read_rows(tmp_path / file)
    with (tmp_path / file).open("a") as rows:
        rows.write((tmp_path / file).read_text().splitlines()[-1][:70])  # as if killed while writing
    (tmp_path / "log").rename(tmp_path / "gate")
    done = cli(*command, "--json")
    assert done.json["rows"][:2] == before and set(dict(met(tmp_path))) == {4, 5}
    assert [row["mistakes"] for row in read_rows(tmp_path / file)[:4]] == [1, 2, 3, 4]
    write("settings.py", "changed = True")
    assert cli(*command, "--json").json["resumed"] == 4
    assert set(dict(met(tmp_path))) == {2, 3, 4, 5} and len(read_rows(tmp_path / file)) == 8


def test_rows_of_another_sweep_are_kept(cli, tmp_path):
    cli("sweep", "halving", "-i", "star:k=2..3", "-o", "r.csv")
    cli("sweep", "soa", "-i", "star:k=2,d=1..2", "-o", "r.csv")
    assert [row["parameters"] for row in read_rows(tmp_path / "r.csv")] == [{"k": 2}, {"k": 3}, {"d": 1}, {"d": 2}]


def test_users_text_stays_text_in_csv(cli, write, tmp_path):
    names = ["=SUM(1,2).py", '@é "x".py', "'quoted.py"]
    for name in names:
        write(name, learner(update="raise ValueError('one\\n=two,\"three')"))
    cli("sweep", *names, "-i", "star:k=2", "-o", "r.csv")
    lines = (tmp_path / "r.csv").read_text("utf-8").splitlines()
    assert len(lines) == 4 and not any(cell.startswith(tuple("=+-@")) for row in csv.reader(lines) for cell in row)
    rows = read_rows(tmp_path / "r.csv")
    assert [row["learner"] for row in rows] == names and all("one\n=two" in row["details"]["error"] for row in rows)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("halving -i star:k=1..99999999999999 -o r.csv", "the limit is 100,000"),
        ("halving -i star:k=5..2 -o r.csv", "is empty"),
        ("halving -i star:k=2 --at-least 1 -o r.csv", "--at-least does not apply"),
        ("halving -i star:k=2 -o r.csv --workers 2 --scheduler nonsense", "--workers is for this machine"),
        ("halvng -i star:k=2 -o r.csv", "Did you mean 'halving'"),
        ("absent.py -i star:k=2 -o r.csv", "Cannot read absent.py"),
        ("halving -i star:k=2 -o notes.txt", "is not a file of lowerbounds-sweep/1"),
        ("halving -i star:k=2 -o notes.csv", "is not a file of lowerbounds-sweep/1"),
    ],
)
def test_bad_input_is_refused_and_loses_nothing(cli, write, tmp_path, arguments, message):
    notes = [write(name, "my notes") for name in ("notes.csv", "notes.txt")]
    done = cli("sweep", *arguments.split())
    assert done.returncode == 2 and message in done.stderr
    assert sorted(tmp_path.iterdir()) == notes and {each.read_text() for each in notes} == {"my notes"}


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_released_sweeps_still_open(repository, suffix):
    rows = read_rows(repository / "tests" / "released" / f"sweep-1.{suffix}")
    assert columns(rows[::3], "learner", "parameters", "mistakes", "claim", "scope", "verdict") == [
        ("conservative", {"k": 2}, 1, 1, "exact", "holds"),
        ("halving", {"k": 3}, 3, 2, "unbounded", "refuted"),
    ]


def test_an_address_without_a_port(cli):
    pytest.importorskip("distributed")
    done = cli("sweep", "halving", "-i", "star:k=2", "-o", "r.csv", "--scheduler", "127.0.0.1")
    assert done.returncode == 2 and "missing port" in done.stderr and "Traceback" not in done.stderr


def test_a_cluster_without_our_disk_and_with_a_killed_worker(write, tmp_path):
    distributed = pytest.importorskip("distributed")
    folder = write("desk/mine.py", gated(tmp_path)).parent
    write("desk/settings.py", "")
    graph = {"format": "lowerbounds-instance/1", "nodes": ["a"], "edges": [], "hypotheses": {"on": ["a"], "off": []}}
    instance = write("desk/one.json", graph)
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path / "dask",
        silence_logs=60,
    )
    command = ("sweep", "mine.py", "-i", "star:k=2..8", "-i", instance, "--claim", 6, "--call-timeout", 100)
    with (
        cluster,
        started(folder, *command, "-o", tmp_path / "r.jsonl", "--scheduler", cluster.scheduler_address) as run,
    ):
        eventually(lambda: any(k >= 4 for k, _ in met(tmp_path)))
        shutil.rmtree(folder)
        waiting = next(pid for k, pid in met(tmp_path) if k >= 4)
        (busy,) = [each for each in cluster.workers.values() if waiting in [child.pid for child in family(each)]]
        os.kill(busy.pid, signal.SIGKILL)
        eventually(lambda: is_gone(waiting))
        (tmp_path / "gate").touch()
        errors = run.communicate(timeout=100)[1]
    rows = read_rows(tmp_path / "r.jsonl")
    assert (run.returncode, [row["mistakes"] for row in rows]) == (1, [1, 2, 3, 4, 5, 6, 7, 1]), errors
    assert rows[-1]["details"]["instance"] == str(instance)
    assert lowerbounds.check(tmp_path / rows[-2]["trace"]).mistakes == 7


def test_a_scheduler_without_workers_is_waited_for_aloud(tmp_path):
    distributed = pytest.importorskip("distributed")
    quiet = {"dashboard_address": None, "local_directory": tmp_path / "dask", "silence_logs": 60}
    with (
        distributed.LocalCluster(n_workers=0, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster,
        started(tmp_path, "sweep", "-i", "star:k=3", "-o", "r.csv", "--scheduler", cluster.scheduler_address) as run,
    ):
        assert select.select([run.stderr], [], [], 100)[0] and "has no workers. Waiting" in run.stderr.readline()
        cluster.scale(1)
        assert run.wait(100) == 0
    assert columns(read_rows(tmp_path / "r.csv"), "mistakes") == [(2,)]


def test_no_student_is_passed_over_in_silence(cli, write):
    base = learner(classifier="raise NotImplementedError").replace("class Mine", "class Base")
    own = "class MyLearner(Base):\n    def classifier(self): return [v for h in self.alive for v in h]"
    write("homework/ada.py", base + own)
    for name in ("ada.ipynb", "bo/my work.ipynb", "bo/.ipynb_checkpoints/old.ipynb", "cy.zip", "di/report.pdf"):
        write(f"homework/{name}", {"cells": []})
    done = cli("sweep", "homework", "-i", "star:k=2", *CLAIM, "-o", "homework/r.csv", "--json").json
    assert columns(done["rows"], "learner", "exit_code", "verdict") == [
        ("homework/ada.py", 0, "holds"),
        ("homework/bo/my work.ipynb", 2, None),
    ]
    assert "nbconvert --to python 'homework/bo/my work.ipynb'" in done["rows"][1]["error"]
    assert done["notes"] == ["No row for homework/cy.zip, homework/di: no Python file with a learner was found there."]


def test_the_advice_names_no_base_class(write):
    file = write("two.py", learner() + "class One(Mine): pass\nclass Other(Mine): pass")
    with pytest.raises(lowerbounds.InputError, match=r"\(One, Other\). Name one: .*two.py:One"):
        lowerbounds.verify(str(file), "star:k=2")


def test_a_solve_that_is_cut_short_shows_its_bracket(tmp_path):
    result = lowerbounds.sweep([], "layered-clique:k1=2,k2=2", tmp_path / "r.csv", max_states=1)
    lower, upper = (result.rows[0]["details"][end] for end in ("lower", "upper"))
    assert lower < upper and f"between {lower} and {upper}" in result.text()
    assert "1 search cut short" in result.text() and "done" not in result.text().replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("fields", "count", "outcome"),
    [
        ({"scope": "exact", "verdict": "holds"}, "2", "holds"),
        ({"scope": "at-least"}, "at least 2", "search cut short"),
        ({"scope": "at-least", "verdict": "inconclusive", "exit_code": 3}, "at least 2", "inconclusive"),
        ({"scope": "at-least", "job": "attack"}, "at least 2", "done"),
        ({"scope": "sample", "job": "attack"}, "about 2", "done"),
        ({"scope": "horizon", "details": {"rounds": 5}}, "2 within 5 rounds", "done"),
        ({"scope": "unbounded", "verdict": "refuted", "exit_code": 1}, "unbounded", "refuted"),
        ({"scope": "exact", "verdict": "holds", "exit_code": 1}, "2", "claim holds, guarantee refuted"),
    ],
)
def test_the_table_says_no_more_than_was_shown(fields, count, outcome):
    row = checked({"format": SWEEP_FORMAT, "instance": "one", "mistakes": 2} | fields)
    text = SweepResult(rows=[row], path="r.csv", planned=1, resumed=0, interrupted=False).text()
    assert re.split(r"\s\s+", text.splitlines()[2]) == ["one", count, fields["scope"], outcome]
    assert text.endswith(f"r.csv: 1 {outcome}")
