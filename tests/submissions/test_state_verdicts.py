"""One learner for each kind of hidden state, through the command and through the API under hash seed 0."""

import json
import os
import subprocess
import sys

import pytest
from processes import learner

import lowerbounds
from lowerbounds import InputError, verify
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.testing import BoundNotEstablished, assert_mistake_bound

RESTART = "self.alive = list(self.all) if {count} % {every} == 0 else self.alive"
ALL = "self.all = problem.hypotheses"
LAB = "_n = 0\ndef zero():\n global _n\n _n = 0\ndef step():\n global _n\n _n += 1\n return _n"


def restarting(count, start, top="", every=500):
    return learner(top=top, start=f"{ALL}; {start}", update=RESTART.format(count=count, every=every))


def keyed(every):
    code = restarting("(t := self.t + 1)", "self.t = 0", every=every)
    return code + "        self.t = t\n    def state_key(self):\n        return frozenset(self.alive)\n"


ANY_HYPOTHESIS = """
import functools
def pick(space):
    return next(iter(space))
{caching}
class Mine:
    def __init__(self, problem):
        self.space = {kind}(problem.hypotheses)
    def classifier(self):
        return pick(self.space)
    def update(self, node, label):
        {update}
"""
BY_SET_ORDER = ANY_HYPOTHESIS.format(
    caching="", kind="set", update="self.space = {h for h in self.space if (node in h) == label}"
)
CACHED_ORDER = ANY_HYPOTHESIS.format(
    caching="pick = functools.cache(pick)",
    kind="frozenset",
    update="if out := {h for h in self.space if (node in h) != label}: self.space -= out",
)
WEIGHTS = """
import logging, numpy as np
class Mine:
    def __init__(self, problem):
        self.nodes, self.graph = list(problem.graph), problem.graph
        self.table = np.array([[v in h for v in self.nodes] for h in problem.hypotheses])
        self.weights, self.share, self.round = np.ones(problem.size), problem.k_out + 1, 0
    def classifier(self):
        self.votes = self.share * (self.weights @ self.table) >= self.weights.sum()
        return [v for v, vote in zip(self.nodes, self.votes) if vote]
    def update(self, node, label):
        self.round += 1
        if self.votes[self.nodes.index(node)] != label:
            logging.getLogger(__name__).info("mistake in round %d", self.round)
            near = [self.nodes.index(v) for v in (self.graph[node] if label else [node])]
            self.weights[self.table[:, near].any(axis=1) != label] /= 2
"""
OWN_MEMO = """
class Mine:
    def __init__(self, problem):
        self.space, self.known = frozenset(problem.hypotheses), {}
    def height(self, space):
        if space not in self.known:
            self.known[space] = max((1 + self.height(space - {h}) for h in space), default=0)
        return self.known[space]
    def classifier(self):
        return set().union(*self.space) if self.height(self.space) else set()
    def update(self, node, label):
        self.space = frozenset(h for h in self.space if label or node not in h)
"""


def instance(nodes, *hypotheses):
    return {
        "format": "lowerbounds-instance/1",
        "nodes": [*nodes],
        "edges": [],
        "hypotheses": [[*h] for h in hypotheses],
    }


SINGLES = instance("abcd", *"abcd", "")
TEN = instance("abcdef", "abe", "", "e", "abf", "b", "c", "d", "ac", "abef", "cf")
STAR, NOT_HOLDS = ("star:k=3", {"claim": "H - 1", "max_states": 100}), {"verdict": ("refuted", "inconclusive")}
EXACT = {"mistakes": (2,), "scope": ("exact",), "verdict": ("holds",)}

# (the learner, the instance, options, the values that each field may have, a text in the result)
CASES = {
    "a cache of a set's order": (
        CACHED_ORDER,
        "ten.json",
        {"claim": 4},
        {"mistakes": (5,), "verdict": ("refuted",)},
        "",
    ),
    "a library that draws": (
        learner(
            top="import networkx as nx; random.seed(0)",
            classifier="if nx.utils.discrete_sequence(1, [9999, 1])[0]: return []",
        ),
        *STAR,
        NOT_HOLDS,
        "line 10",
    ),
    "a seeded library": (
        learner(
            top="import networkx as nx; random.seed(0)",
            start="self.path = nx.path_graph(problem.graph)",
            classifier="return nx.maximal_independent_set(self.path)",
        ),
        "star:k=3",
        {"rounds": 4},
        {"scope": ("horizon",)},
        "maximal_independent_set",
    ),
    "an installed helper": (restarting("lab.step()", "lab.zero()", "import lab", 10**5), *STAR, NOT_HOLDS, ""),
    "a file": (
        restarting("F.write_text(F.read_text() + '.')", "F.write_text('')", "F = pathlib.Path('steps')", 20),
        "star:k=3",
        {"claim": "H - 1", "timeout": 1},
        NOT_HOLDS,
        "uses `F`",
    ),
    "a logger": (
        restarting(
            "(t := self.log.t + 1)", "self.log = logging.getLogger('a'); self.log.t = 0", "import logging", 10**5
        )
        + "        self.log.t = t\n",
        *STAR,
        NOT_HOLDS,
        "keeps changing in `t`",
    ),
    "a wrong key": (keyed(500), *STAR, NOT_HOLDS, "state_key() is wrong"),
    "the hash seed": (BY_SET_ORDER, "singles.json", {"claim": 2}, NOT_HOLDS, "fails under hash seed 1"),
    "a cycle": (learner(start="self.c = itertools.cycle('ab')", update="self.turn = next(self.c)"), *STAR, EXACT, ""),
    "a history": (learner(start="self.seen = []", update="self.seen.append(node); print(node)"), *STAR, EXACT, "seen"),
    "weights that halve": (WEIGHTS, "star:k=5", {}, {"scope": ("exact",), "set_aside": (["round"],)}, ""),
    "a memo on self": (OWN_MEMO, "star:k=8", {"max_states": 1500}, {"mistakes": (7,), "scope": ("exact",)}, ""),
}
THROUGH_THE_API = """
import json, sys, lowerbounds, mine
result = lowerbounds.verify(mine.Mine, sys.argv[1], **json.loads(sys.argv[2]))
print("\\n" + json.dumps(result.to_dict()))
"""


@pytest.fixture
def environment(write):
    write("ten.json", TEN), write("singles.json", SINGLES)
    return os.environ | {"PYTHONPATH": str(write("site-packages/lab.py", LAB).parent), "PYTHONHASHSEED": "0"}


@pytest.mark.parametrize("route", ["command", "API"])
@pytest.mark.parametrize("case", CASES)
def test_the_verdict(cli, write, tmp_path, environment, case, route):
    code, name, options, expected, text = CASES[case]
    write("mine.py", code)
    if route == "command":
        flags = [f"--{option.replace('_', '-')}={value}" for option, value in options.items()]
        result = cli("verify", "mine.py", name, *flags, "--json", env=environment).json
    else:
        command = [sys.executable, "-c", THROUGH_THE_API, name, json.dumps(options)]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
        result = json.loads(done.stdout.splitlines()[-1])
    assert all(result[field] in values for field, values in expected.items()), result
    assert text in str([result["notes"], result["set_aside"]]) and result["hash_seed"] == 0


def test_another_hash_seed_gives_a_game_that_can_be_checked(cli, write, environment):
    path = write("mine.py", BY_SET_ORDER)
    found = cli("verify", "mine.py", "singles.json", "--claim", 2, "--hash-seed", 1, "--trace", "t.json", "--json")
    assert (found.returncode, found.json["mistakes"], found.json["hash_seed"]) == (1, 4, 1)
    checks = [cli("check", "t.json", "--learner", "mine.py", *seed) for seed in (["--hash-seed=1"], [])]
    assert [done.returncode for done in checks] == [0, 1]
    result = verify(path, path.with_name("singles.json"), hash_seed=1)
    assert (result.mistakes, result.hash_seed) == (4, 1)
    with pytest.raises(InputError, match="hash-seed"):
        verify(path, "star:k=2", hash_seed=2**32)


def test_a_claim_that_no_seed_breaks_holds(cli, write, environment):
    write("mine.py", BY_SET_ORDER)
    result = cli("verify", "mine.py", "singles.json", "--claim", "H - 1", "--json").json
    assert result["verdict"] == "holds" and "4 under seed 1" in result["notes"][0]


def test_a_wrong_key_comes_with_two_histories(write):
    path = write("mine.py", keyed(500))
    shown = verify(path, "star:k=3", max_states=50).wrong_key
    made = {}
    exec(path.read_text(), made)

    def after(history):
        one = made["Mine"](
            lowerbounds.Problem(
                lowerbounds.commands.names.instance_named("star:k=3")[1], lowerbounds.Agents("revealed-std")
            )
        )
        for node, label in history:
            one.update(node, label)
        return one

    first, second = shown.histories
    assert after(first).state_key() == after(second).state_key()
    futures = [sorted(after(history + shown.then).classifier()) for history in (first, second)]
    assert futures == list(shown.classifiers) and futures[0] != futures[1]


def test_a_key_that_survives_is_on_trust_and_can_be_ignored(cli, write, tmp_path):
    path = write("class/mine.py", keyed(10**6))
    believed = verify(path, "star:k=3", claim=2)
    assert believed.verdict == "holds" and "state_key" in believed.assumptions[0]
    with pytest.raises(BoundNotEstablished):
        assert_mistake_bound(path, "star:k=3", 2, ignore_state_key=True, max_states=50)
    options = ("-i", "star:k=3", "--claim", 2, "--max-states", 50, "--json")
    for number, (who, verdict) in enumerate(
        [(["class"], "inconclusive"), (["class", "--use-state-key"], "holds"), (["class/mine.py"], "holds")]
    ):
        assert cli("sweep", *who, *options, "-o", f"{number}.csv").json["rows"][0]["verdict"] == verdict


def test_a_trusted_module_is_listed_and_audited(cli, write, environment):
    write("site-packages/timely.py", "import time\ndef stamp(node):\n return node if time.time() else None")
    write("mine.py", learner(top="import timely", update="timely.stamp(node)"))
    options = ("star:k=3", "--claim", 2, "--max-states", 50, "--json")
    doubted = cli("verify", "mine.py", *options, env=environment).json
    assert doubted["verdict"] == "inconclusive"
    assert all(text in doubted["notes"][1] for text in ("mine.py, line 14", "timely.py, line 3", "--trust timely"))
    trusted = cli("verify", "mine.py", *options, "--trust", "timely", env=environment).json
    assert trusted["verdict"] == "holds" and "`timely`" in trusted["assumptions"][0]
    write("mine.py", restarting("lab.step()", "lab.zero()", "import lab"))
    assert cli("verify", "mine.py", *options, "--trust", "lab", env=environment).json["verdict"] != "holds"


def test_a_class_without_a_file_is_audited_in_new_processes():
    top = "import functools\n@functools.lru_cache(2)\ndef same(x): return x"
    code = learner(top=top, start="self.log = []", update="self.log.append(same(node))")
    cell = {"__name__": "__main__"}
    exec(compile(code, "<cell>", "exec"), cell)
    result = verify(cell["Mine"], "star:k=3")
    assert (result.mistakes, result.scope, result.set_aside) == (2, "exact", ("log",))
    assert len(result.audit.same) == 3 and result.audit.rounds > 4000


def test_a_loop_that_ends_is_not_unbounded(write):
    path = write(
        "mine.py", learner(start="self.t = 0", classifier="if self.t < 10**5: return []", update="self.t += 1")
    )
    assert lowerbounds.attack(path, "star:k=3").scope == "at-least"
    path = write("mine.py", learner(start="self.t = 0", classifier="return []", update="self.t += 1"))
    assert lowerbounds.attack(path, "star:k=3").scope == "unbounded"


@pytest.mark.parametrize("name", LEARNERS)
def test_the_states_of_built_in_learners_can_be_compared(name):
    result = verify(name, "replicated-stars:n=2", gamma="1/2", max_states=20_000)
    assert result.scope in ("exact", "unbounded") and not result.assumptions
