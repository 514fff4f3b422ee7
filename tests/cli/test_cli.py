"""The installed command, as users run it."""

import json

import pytest

from lowerbounds import catalogue

LEARNER = """
    print("loading")

    class Mine:
        def __init__(self, problem, spare=0):
            self.alive, self.spare = list(problem.hypotheses), spare

        def classifier(self):
            print("thinking")
            return [v for h in self.alive for v in h] + ["x0"] * (self.spare > 0)

        def update(self, node, label):
            self.spare = max(0, self.spare - 1)
            self.alive = [h for h in self.alive if label or node not in h]
"""
PATH = {
    "format": "lowerbounds-instance/1",
    "nodes": ["B", "L", "R"],
    "edges": [["B", "L"], ["L", "B"], ["B", "R"], ["R", "B"]],
    "hypotheses": {"left": ["L"], "right": ["R"]},
}


def test_an_unbounded_learner_is_refuted_and_its_trace_checks(cli, tmp_path):
    done = cli("verify", "halving", "star:k=3", "--claim", 100, "--trace", "t.json", "--json")
    assert (done.returncode, done.json["scope"], done.json["mistakes"]) == (1, "unbounded", 101)
    trace = json.loads((tmp_path / "t.json").read_text())
    assert len(trace["rounds"]) - trace["loop"] == done.json["witness"]["loop"]["length"] == 1
    checked = cli("check", "t.json", "--learner", "halving", "--json")
    assert (checked.returncode, checked.json["verdict"], checked.json["mistakes"]) == (0, "holds", 101)
    other = cli("check", "t.json", "--learner", "conservative")
    assert other.returncode == 1 and "In round 1 the learner labels x1, x2, x3 positive" in other.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "mistakes"),
    [
        (["verify", "mine.py", "star:k=3", "--claim", "k - 1"], 0, 2),
        (["verify", "mine.py:Mine:spare=2", "star:k=3", "--claim", "k - 1"], 1, 4),
        (["verify", "mine.py:spare=2", "star:k=3", "--claim", "k - 1 + spare"], 0, 4),
        (["verify", "mine.py", "star:k=9", "--claim", "k", "--max-states", 3], 3, 8),
        (["verify", "patient:inner=mine.py:Mine:spare=1", "star:k=2", "--gamma", "0.25"], 0, 5),
        (["attack", "mine.py", "star:k=3,d=2"], 0, 4),
    ],
)
def test_a_users_file(cli, write, arguments, code, mistakes):
    write("mine.py", LEARNER)
    done = cli(*arguments, "--json")
    assert (done.returncode, done.json["mistakes"]) == (code, mistakes)


@pytest.mark.parametrize(
    ("arguments", "mistakes"),
    [
        (["conservative", "layered-tree:k1=32,k2=32,d=8"], 8184),
        (["left-first", "replicated-stars:n=1000", "--gamma", "999/1000"], 408),
    ],
)
def test_large_attacks(cli, arguments, mistakes):
    assert cli("attack", *arguments, "--trace", "t.json", "--json").json["mistakes"] == mistakes
    assert cli("check", "t.json", "--json").json["mistakes"] == mistakes


def test_an_exported_instance_is_the_same_game(cli):
    assert cli("export", "layered-clique:k1=2,k2=1,d=2", "-o", "mine.json").returncode == 0
    assert cli("export", "mine.json").json == cli("export", "layered-clique:k1=2,k2=1,d=2").json
    assert cli("verify", "conservative", "mine.json", "--json").json["mistakes"] == 3


def test_a_users_constructions_folder_shadows_nothing(cli, write, tmp_path):
    write("constructions/__init__.py", "raise RuntimeError")
    write("mine.py", LEARNER)
    assert cli("attack", "mine.py", "star:k=3", env={"PYTHONPATH": str(tmp_path)}).returncode == 0


def test_list_prints_the_catalogue(cli):
    assert cli("list").stdout == f"{catalogue()}\n"
    assert cli("list", "--json").json == json.loads(json.dumps(catalogue().to_dict()))
    assert {"star", "rook", "mean-based"} <= {entry.name for entry in catalogue().sections["constructions"]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("verify halvng star:k=3", "Did you mean 'halving'"),
        ("verify halving stars:k=3", "Did you mean 'star'"),
        ("verify halving star", "needs a value for k"),
        ("verify halving star:k=0", "k must be a whole number of at least 1"),
        ("verify halving star:k=1/2", "k must be a whole number"),
        ("verify halving star:k", "name:key=value"),
        ("verify halving star:k=3,m=2", "Unknown parameter"),
        ("verify halving:x=1 star:k=3", "Unknown parameter"),
        ("verify halving mean-based:d=2", "takes no d"),
        ("verify halving mean-based", "needs --rounds"),
        ("verify halving layered-tree:k1=100000,k2=100000", "the limit is"),
        ("verify halving star:k=3 --gamma 1.5", "between 0 and 1"),
        ("verify halving star:k=3 --agents weighted", "need a discount"),
        ("verify halving star:k=3 --agents revealed-arb --gamma 1/2", "applies to weighted"),
        ("verify halving star:k=3 --rounds 0", "rounds must be"),
        ("verify halving star:k=3 --timeout -1", "timeout must be"),
        ("verify halving star:k=3 --target x9", "Unknown target"),
        ("verify halving star:k=3 --claim T", "needs --rounds"),
        ("verify halving star:k=3 --trace no/t.json", "does not exist"),
        ("verify patient star:k=3", "needs weighted agents"),
        ("verify left-first star:k=3", "made of stars"),
        ("verify absent.py star:k=3", "Cannot read absent.py"),
        ("verify halving absent.json", "Cannot read absent.json"),
        ("verify empty.py star:k=3", "defines no learner"),
        ("verify two.py star:k=3", "more than one learner"),
        ("verify two.py:Third star:k=3", "Unknown learner in two.py"),
        ("verify halving edge.json", "names 'X'"),
        ("verify halving typo.json", "Did you mean 'agents'"),
        ("verify halving later.json", "lowerbounds-instance/9"),
        ("check broken.json", "not valid JSON"),
        ("check edge.json", "lowerbounds-trace/1"),
    ],
)
def test_bad_input_gets_one_message(cli, write, arguments, message):
    write("empty.py", "")
    write(
        "two.py",
        LEARNER.replace('print("loading")', "") + "    class Other(Mine): pass\n    class Another(Mine): pass\n",
    )
    write("edge.json", {**PATH, "edges": [["B", "X"]]})
    write("typo.json", {**PATH, "agent": {"model": "revealed-std"}})
    write("later.json", {**PATH, "format": "lowerbounds-instance/9"})
    write("broken.json", '{"rounds": [')
    done = cli(*arguments.split())
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1), done.stderr
    assert message in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("self.spare = max(0, self.spare - 1)", "1 / (len(self.alive) - 2)", "update() raised ZeroDivisionError"),
        ('print("thinking")', "raise SystemExit(0)", "classifier() called sys.exit(0)"),
        ("list(problem.hypotheses)", "problem.nothing", "__init__ raised AttributeError"),
        ('print("loading")', "import absent_module", "raised ModuleNotFoundError"),
        ('print("loading")', "def (", "raised SyntaxError"),
    ],
)
@pytest.mark.parametrize("command", ["verify", "attack"])
def test_failing_code_gets_its_own_traceback(cli, write, old, new, message, command):
    write("mine.py", LEARNER.replace(old, new))
    done = cli(command, "mine.py", "star:k=4", "--json")
    assert done.returncode == 4 and message in done.json["error"]
    files = [line for line in done.stderr.splitlines() if line.startswith("  File ")]
    assert files and all("mine.py" in line for line in files)
    if "update" in message:
        assert done.json["observations"] == [["x1", 0], ["x2", 0], ["x3", 0]]
