"""Submitted code under the installed command: what fails, what just works, and stopping."""

import json
import os
import signal
import sys

import pytest
from processes import eventually, family, is_gone, learner, started

FAILURES = {
    "loop": ("while True: pass", "ran for more than 0.5 s", True),
    "loop in C": ("re.match('(a+)+$', 'a' * 99 + 'b')", "raise --call-timeout", True),
    "os._exit": ("os._exit(0)", "ended the process with exit status 0", False),
    "segfault": ("ctypes.string_at(0)", "crashed with signal 11", True),
    "memory": ("[time.sleep(0.01) or b'x' * 10**7 for _ in range(150)]", "more than 300 MB", True),
    "exception": ("raise KeyError(7)", "raised KeyError: 7", True),
}
TWO_GONE = "if len(self.alive) == 2: "


@pytest.mark.parametrize(
    ("failure", "method"), [*((name, "update") for name in FAILURES), ("segfault", "classifier"), ("loop", "start")]
)
def test_a_failure_comes_with_its_traceback_and_can_be_replayed(cli, write, failure, method):
    line, message, has_traceback = FAILURES[failure]
    code = line if method == "start" else f"if len(self.alive) == 2:\n            {line}"
    write("café.py", learner(**{method: code}))
    limit = ("--max-memory", 300) if failure == "memory" else ("--call-timeout", 0.5) if "loop" in failure else ()
    found = cli("verify", "café.py", "star:k=4", "--trace", "t.json", "--json", *limit)
    again = cli("check", "t.json", "--learner", "café.py", "--json", *limit)
    for done in (found, again):
        assert done.returncode == 4 and message in done.json["error"]
        assert done.json["error"].startswith(f"café.py: {method.replace('start', '__init__')}")
        assert done.json["observations"] == ([] if method == "start" else [["x1", 0], ["x2", 0]])
        assert (line in done.stderr) == has_traceback and "lowerbounds/" not in done.json["traceback"]
        assert not has_traceback or "café.py" in done.json["traceback"].splitlines()[1]


@pytest.mark.parametrize("agents", [(), ("--gamma", "1/2"), ("--agents", "mult-weights", "--rounds", 3)])
def test_a_crash_that_only_the_search_meets_has_its_whole_history(cli, write, agents):
    """The search gets there from a copy of the learner, which has not itself been shown the earlier rounds."""
    crash = "self.seen = (*self.seen, node)[-3:]\n        if self.seen == ('x4', 'x2', 'x3'): os.abort()"
    write("mine.py", learner(start="self.seen = ()", update=crash))
    found = cli("verify", "mine.py", "star:k=5", "--trace", "t.json", "--json", *agents)
    assert found.returncode == 4 and [node for node, _ in found.json["observations"][-3:]] == ["x4", "x2", "x3"]
    assert cli("check", "t.json", "--learner", "mine.py", "--json").json["error"] == found.json["error"]


@pytest.mark.parametrize(("update", "code"), [("pass", 0), ("raise KeyError", 4)])
def test_the_trace_is_written_where_it_was_asked_for(cli, write, tmp_path, update, code):
    write("work/mine.py", learner(top="os.chdir(os.path.dirname(__file__))", update=update))
    assert cli("verify", "work/mine.py", "star:k=3", "--trace", "t.json").returncode == code
    assert list(tmp_path.rglob("t.json")) == [tmp_path / "t.json"]


def test_a_hang_while_loading(cli, write):
    write("mine.py", learner(top="time.sleep(600)"))
    done = cli("attack", "mine.py", "star:k=3", "--call-timeout", 0.3)
    assert done.returncode == 4 and "Loading mine.py ran for more" in done.stderr and "sleep(600)" in done.stderr


def test_a_construction_is_supervised_too(cli, write):
    code = """
        import os
        from lowerbounds_constructions import CONSTRUCTIONS

        class Mine(CONSTRUCTIONS["star"]):
            def {}(self, *arguments):
                os.abort()
    """
    for method in ("guarantee", "move"):
        write("mine.py", code.format(method))
        done = cli("attack", "halving", "mine.py:Mine:k=3")
        assert done.returncode == 4 and "crashed with signal 6" in done.stderr and f"in {method}" in done.stderr


def test_the_limit_is_for_each_call_and_not_for_built_in_code(cli, write):
    write("mine.py", learner(update="time.sleep(0.1)"))
    assert cli("attack", "mine.py", "star:k=12", "--call-timeout", 1.5, "--json").json["mistakes"] == 11
    assert cli("attack", "conservative", "layered-tree:k1=60,k2=60", "--call-timeout", 0.001).returncode == 0


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("['x9']", "unknown node 'x9'"),
        ("{v: 1 for v in self.graph}", "is a dict"),
        ("[v == 'x1' for v in self.graph]", "mask of labels"),
        ("itertools.repeat('x1')", "does not end"),
        ("self.graph.add_edge('x1', 'x2')", "Frozen graph"),
    ],
)
def test_a_broken_protocol_is_named(cli, write, answer, message):
    write("mine.py", learner(start="self.graph = problem.graph", classifier=f"return {answer}"))
    done = cli("verify", "mine.py", "star:k=3")
    assert done.returncode == 4 and message in done.stderr


def test_a_learner_cannot_alter_the_referees_instance(cli, write):
    write("mine.py", learner(start="[nodes.clear() for nodes in problem.graph._succ.values()]"))
    assert cli("verify", "mine.py", "star:k=3", "--gamma", "1/2", "--json").json["mistakes"] == 5


def test_ordinary_code_just_works(cli, write, tmp_path):
    write("work/tools.py", "def union(sets): return (v for each in sets for v in each)")
    write("work/late.py", "LIMIT = 1")
    for shadow in ("networkx", "z3", "json", "psutil", "click"):
        write(f"{shadow}.py", "raise RuntimeError")
        write(f"work/{shadow}.py", "raise RuntimeError")
    code = """
        from __future__ import annotations
        import dataclasses, os, random, threading
        import numpy as np
        from tools import union

        print("from Python")
        os.system("echo from a process")
        log = open("log.txt", "a")
        log.write("never closed")

        @dataclasses.dataclass
        class Mine:
            problem: object

            def __post_init__(self):
                self.sets, self.lock, self.random = self.problem.hypotheses, threading.Lock(), random.Random(1)
                self.alive = np.ones(len(self.sets), bool)

            def classifier(self):
                return np.array(sorted(union(self.sets[n] for n in np.flatnonzero(self.alive))))

            def update(self, node, label):
                import late
                self.alive &= np.array([label >= late.LIMIT or node not in h for h in self.sets])
    """
    write("work/mine.py", code)
    done = cli("verify", "work/mine.py", "star:k=4", "--json")
    assert (done.json["mistakes"], done.json["scope"]) == (3, "exact")
    assert done.stderr == "from Python\nfrom a process\n" and "never closed" in (tmp_path / "log.txt").read_text()


def test_results_do_not_depend_on_the_hash_seed(cli, write):
    write("mine.py", learner(classifier="return list({v for h in self.alive for v in h})[:3]"))
    seeds = [os.environ | {"PYTHONHASHSEED": seed} for seed in ("1", "2", "random")]
    assert len({cli("attack", "mine.py", "star:k=20", "--rounds", 5, env=each).stdout for each in seeds}) == 1


def test_randomness_at_import_is_caught_by_a_fresh_worker(cli, write):
    write("mine.py", learner(top="SOME = random.sample(range(1, 61), 30)", classifier="return [f'x{n}' for n in SOME]"))
    done = cli("attack", "mine.py", "star:k=60", "--rounds", 2)
    assert done.returncode == 4 and "not deterministic: in round 1" in done.stderr


SPAWN = """
if not os.path.exists("pids"):
    children = [subprocess.Popen(["sleep", "600"], start_new_session=apart) for apart in {}]
    pathlib.Path("pids").write_text(" ".join(str(each.pid) for each in children))
"""


@pytest.mark.parametrize(("update", "code"), [("pass", 0), ("time.sleep(600)", 4)])
def test_no_process_is_left_behind(cli, write, tmp_path, update, code):
    write("mine.py", learner(top=SPAWN.format((False, True)), update=update))
    assert cli("attack", "mine.py", "star:k=3", "--call-timeout", 1).returncode == code
    eventually(lambda: all(is_gone(int(pid)) for pid in (tmp_path / "pids").read_text().split()))


def test_the_memory_of_a_learners_processes_counts(cli, write):
    hog = "import time; data = b'x' * 400_000_000; time.sleep(600)"
    write("mine.py", learner(update=f"subprocess.run([sys.executable, '-c', {hog!r}])"))
    done = cli("attack", "mine.py", "star:k=3", "--max-memory", 300)
    assert done.returncode == 4 and "update() took more than 300 MB" in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGTERM, *([signal.SIGKILL] if sys.platform == "linux" else [])])
def test_ending_the_command_ends_its_worker(write, tmp_path, ending):
    hang = "pathlib.Path('ready').touch(); re.match('(a+)+$', 'a' * 99 + 'b')"
    write("mine.py", learner(top=SPAWN.format((False,)), update=hang))
    with started(tmp_path, "verify", "mine.py", "star:k=3") as process:
        eventually((tmp_path / "ready").exists)
        others = family(process)
        process.send_signal(ending)
        eventually(lambda: all(map(is_gone, others)))
    assert len(others) == 2


def interrupted(folder, *arguments):
    with started(folder, *arguments, "--json") as process:
        eventually((folder / "ready").exists)
        others = family(process)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=30)
    assert others and all(map(is_gone, others)) and "Traceback" not in errors
    return process.returncode, json.loads(output)


READY = "self.t += 1\n        if self.t == 50: pathlib.Path('ready').touch()"


def test_ctrl_c_reports_the_best_witness_so_far(cli, write, tmp_path):
    write("mine.py", learner(start="self.t = 0", update=READY))
    options = ("--claim", "k", "--timeout", 600, "--trace", "t.json")
    code, result = interrupted(tmp_path, "verify", "mine.py", "star:k=9", *options)
    assert (code, result["mistakes"], result["verdict"]) == (3, 8, "inconclusive") and "Ctrl-C" in result["notes"][0]
    assert cli("check", "t.json", "--json").json["mistakes"] == 8


def test_ctrl_c_breaks_into_a_learner_that_hangs(write, tmp_path):
    write("mine.py", learner(classifier=TWO_GONE + "pathlib.Path('ready').touch(); time.sleep(600)"))
    code, result = interrupted(tmp_path, "attack", "mine.py", "star:k=5")
    assert (code, result["mistakes"]) == (3, 3)


def test_ctrl_c_breaks_into_the_check_of_a_witness_that_hangs_too(write, tmp_path):
    hang = "try: pathlib.Path('ready').touch(); time.sleep(600)\n        finally: os.write(LOG, b'.')"
    write("mine.py", learner(top="LOG = os.open('log', os.O_WRONLY | os.O_CREAT)", update=hang))
    assert interrupted(tmp_path, "attack", "mine.py", "star:k=5")[0] == 130
    assert (tmp_path / "log").read_text() == ".."


def test_ctrl_c_stops_z3(write, tmp_path):
    pigeons = """
import z3
holes, solver = [z3.Int(f"p{n}") for n in range(40)], z3.Solver()
solver.add(*(z3.And(0 < p, p < 40) for p in holes), *(p != q for p, q in itertools.combinations(holes, 2)))
try:
    pathlib.Path("ready").touch()
    solver.check()
    time.sleep(600)
finally:
    pathlib.Path("not killed").touch()
"""
    write("mine.py", learner(top=pigeons))
    assert interrupted(tmp_path, "verify", "mine.py", "star:k=3", "--call-timeout", 600)[0] == 130
    assert (tmp_path / "not killed").exists()


@pytest.mark.parametrize(
    ("limits", "reason"),
    [(("--timeout", 0.3), "the timeout of 0.3 s"), (("--memory", 10, "--timeout", 100), "the memory budget of 10 MB")],
)
def test_a_search_keeps_to_its_budget_and_reports_what_it_has(cli, write, limits, reason):
    update = "self.log = self.log[-20000:] + node * 1000; assert self.log"
    write("mine.py", learner(start="self.log = ''", update=update))
    done = cli("verify", "mine.py", "star:k=9", "--claim", "k", "--json", *limits)
    assert (done.returncode, done.json["mistakes"]) == (3, 8) and reason in done.json["notes"][0]


def test_ctrl_c_keeps_the_witness_of_a_search_whose_learner_hangs(write, tmp_path):
    write("mine.py", learner(classifier=TWO_GONE + "pathlib.Path('ready').touch(); time.sleep(600)"))
    code, result = interrupted(tmp_path, "verify", "mine.py", "star:k=3")
    assert (code, result["mistakes"], result["scope"]) == (0, 1, "at-least")
