"""Wherever a learner keeps its state, `exact` and `holds` must stay true.

Each learner here is Algorithm 2, which makes 2 mistakes on `star:k=3`, except that it labels nothing in
its 7th round. Its true worst case is 3, and only a search that sees its clock can find that out.
"""

import networkx as nx
import pytest

from lowerbounds import SubmissionError, attack, verify

pytestmark = pytest.mark.usefixtures("short_audits")

TEMPLATE = """
import collections, dataclasses, functools, itertools, logging, os, random, threading
import numpy as np
{module}

class Mine:
    {attribute}
    def __init__(self, problem):
        self.alive = list(problem.hypotheses)
        {start}
    def classifier(self):
        return [] if {read} == 6 else [v for h in self.alive for v in h]
    def update(self, node, label):
        self.alive = [h for h in self.alive if label or node not in h]
        if {read} < 7:
            {tick}
"""


def learner(write, read, tick, start="pass", module="", attribute=""):
    parts = {"module": module, "attribute": attribute}
    return write("mine.py", TEMPLATE.format(read=read, tick=tick, start=start, **parts))


CLOCK = {"read": "self.t", "tick": "self.t += 1", "start": "self.t = 0"}
VISIBLE = {
    "private global": {
        "module": "__t = 0\ndef tick(by):\n global __t\n __t += by\n return __t",
        "read": "tick(0)",
        "tick": "tick(1)",
    },
    "global namespace": {"module": "import types\nS = types.SimpleNamespace(t=0)", "read": "S.t", "tick": "S.t += 1"},
    "global with __getattr__": {
        "module": "class D(dict):\n __getattr__ = dict.__getitem__\nS = D(t=0)",
        "read": "S.t",
        "tick": "S['t'] += 1",
    },
    "where a set pops": {
        "start": "self.s = set(range(30)); self.s.add(self.s.pop())",
        "read": "peek(self.s)",
        "tick": "self.s.add(self.s.pop())",
        "module": "def peek(s):\n turn = [s.add(t := s.pop()) or t for _ in range(30)]\n return turn[-1]",
    },
    "attribute": CLOCK,
    "float": {**CLOCK, "start": "self.t = 0.0"},
    "slot": {**CLOCK, "attribute": "__slots__ = ('t', 'alive')"},
    "global": {"module": "T = 0\ndef tick():\n global T\n T += 1", "read": "T", "tick": "tick()"},
    "global made later": {
        "start": "global T; T = 0",
        "module": "def f():\n global T\n T += 1",
        "read": "T",
        "tick": "f()",
    },
    "global list": {"module": "LOG = []", "read": "len(LOG)", "tick": "LOG.append(0)"},
    "global in a tuple": {"module": "BOX = ({'t': [0]},)", "read": "BOX[0]['t'][0]", "tick": "BOX[0]['t'][0] += 1"},
    "global array": {"module": "A = np.zeros(2)", "read": "A[1]", "tick": "A[1] += 1"},
    "global object": {"module": "class C:\n pass\nS = C()\nS.t = 0", "read": "S.t", "tick": "S.t += 1"},
    "global under an alias": {
        "module": "LOG = []",
        "start": "self.log = LOG",
        "read": "len(LOG)",
        "tick": "self.log.append(0)",
    },
    "class attribute": {"attribute": "t = 0", "read": "Mine.t", "tick": "type(self).t += 1"},
    "class attribute made later": {"start": "Mine.t = 0", "read": "Mine.t", "tick": "Mine.t += 1"},
    "class list": {"attribute": "log = []", "read": "len(self.log)", "tick": "self.log.append(0)"},
    "function attribute": {"module": "def f(): pass\nf.t = 0", "read": "f.t", "tick": "f.t += 1"},
    "default argument": {
        "module": "def f(new, log=[]):\n log += new\n return len(log)",
        "read": "f([])",
        "tick": "f([0])",
    },
    "module closure": {
        "module": "def f(t):\n def tick(by):\n  nonlocal t\n  t += by\n  return t\n return tick\ntick = f(0)",
        "read": "tick(0)",
        "tick": "tick(1)",
    },
    "cached singleton": {
        "module": "@functools.cache\ndef log(): return []",
        "read": "len(log())",
        "tick": "log().append(0)",
    },
    "bounded cache": {
        "module": "@functools.lru_cache(4)\ndef log(): return []",
        "read": "len(log())",
        "tick": "log().append(0)",
    },
    "pure cache": {**CLOCK, "module": "@functools.cache\ndef same(t): return t", "read": "same(self.t)"},
    "numpy scalar": {**CLOCK, "start": "self.t = np.int64(0)"},
    "numpy's global generator": {
        **CLOCK,
        "start": "self.t = 0; np.random.seed(1)",
        "tick": "self.t += 1; np.random.random()",
    },
    "lambda over self": {**CLOCK, "start": "self.t = 0; self.now = lambda: self.t", "read": "self.now()"},
    "closure": {
        "start": "log = []; self.now = lambda: len(log); self.tick = log.append",
        "read": "self.now()",
        "tick": "self.tick(0)",
    },
    "bound method": {
        **CLOCK,
        "attribute": "def get(self): return self.t",
        "start": "self.t = 0; self.now = self.get",
        "read": "self.now()",
    },
    "reduce that resets": {**CLOCK, "attribute": "def __reduce__(self): return Mine, ()"},
    "getstate that omits": {**CLOCK, "attribute": "def __getstate__(self): return {'alive': self.alive, 't': 0}"},
    "deepcopy that shares": {**CLOCK, "attribute": "def __deepcopy__(self, memo): return self"},
    "eq that ignores": {**CLOCK, "attribute": "__eq__ = lambda *_: True; __hash__ = lambda _: 0"},
    "two names for a list": {"start": "self.a = self.b = []", "read": "len(self.a)", "tick": "self.b.append(0)"},
    "array": {"start": "self.a = np.zeros(3, int)", "read": "self.a[2]", "tick": "self.a[2] += 1"},
    "array view": {"start": "self.a = np.zeros(3); self.b = self.a[1:]", "read": "self.a[2]", "tick": "self.b[1] += 1"},
    "deque": {"start": "self.q = collections.deque()", "read": "len(self.q)", "tick": "self.q.append(0)"},
    "counter": {"start": "self.c = collections.Counter()", "read": "self.c.get(0, 0)", "tick": "self.c[0] += 1"},
    "defaultdict": {
        "start": "self.c = collections.defaultdict(lambda: 0)",
        "read": "self.c[0]",
        "tick": "self.c[0] += 1",
    },
    "iterator": {
        "start": "self.i = iter(range(9)); self.t = next(self.i)",
        "read": "self.t",
        "tick": "self.t = next(self.i)",
    },
    "dataclass": {
        "module": "@dataclasses.dataclass(frozen=True)\nclass Clock:\n t: int = dataclasses.field(compare=False)",
        "start": "self.c = Clock(0)",
        "read": "self.c.t",
        "tick": "self.c = Clock(self.c.t + 1)",
    },
    "named tuple": {
        "module": "P = collections.namedtuple('P', 't')",
        "start": "self.p = P(0)",
        "read": "self.p.t",
        "tick": "self.p = P(self.p.t + 1)",
    },
    "seeded generator": {
        **CLOCK,
        "start": "self.t = 0; self.r = random.Random(1)",
        "tick": "self.t += 1; self.r.random()",
    },
    "seeded numpy": {
        **CLOCK,
        "start": "self.t = 0; self.r = np.random.default_rng(1)",
        "tick": "self.t += 1; self.r.random()",
    },
    "global generator": {**CLOCK, "start": "self.t = 0; random.seed(1)", "tick": "self.t += 1; random.random()"},
    "module generator": {**CLOCK, "module": "R = random.Random(1)", "tick": "self.t += 1; R.random()"},
    "lock and logger": {
        **CLOCK,
        "start": "self.t = 0; self.lock = threading.Lock(); self.log = logging.getLogger('x')",
    },
    "cache made at run time": {
        "start": "self.log = functools.cache(lambda: [])",
        "read": "len(self.log())",
        "tick": "self.log().append(0)",
    },
    "state_key": {**CLOCK, "attribute": "def state_key(self): return self.t, frozenset(self.alive)"},
}
HIDDEN = {
    "global by a computed name": {"module": "T = 0", "read": "T", "tick": "globals()['T'] += 1"},
    "keyed by id": {
        "start": "self.k = []; self.d = {id(self.k): 0}",
        "read": "self.d[id(self.k)]",
        "tick": "self.d[id(self.k)] += 1",
    },
    "generator": {
        "start": "self.g = (t for t in range(9)); self.t = next(self.g)",
        "read": "self.t",
        "tick": "self.t = next(self.g)",
    },
    "environment": {
        "start": "os.environ['CLOCK'] = '0'",
        "read": "int(os.environ['CLOCK'])",
        "tick": "os.environ['CLOCK'] = str(int(os.environ['CLOCK']) + 1)",
    },
    "class made at run time": {
        "start": "self.c = type('C', (), {'t': 0})",
        "read": "self.c.t",
        "tick": "self.c.t += 1",
    },
}


@pytest.mark.parametrize("place", VISIBLE)
@pytest.mark.usefixtures("search_alone")
def test_state_is_covered_by_the_fingerprint(write, place):
    result = verify(learner(write, **VISIBLE[place]), "star:k=3", claim=2, agents="revealed-std", max_states=2000)
    assert (result.mistakes, result.scope, result.verdict) == (3, "exact", "refuted")
    assert bool(result.assumptions) == (place == "state_key")


@pytest.mark.parametrize("place", HIDDEN)
def test_hidden_state_is_searched_by_replay(write, monkeypatch, place):
    monkeypatch.setenv("CLOCK", "0")
    result = verify(learner(write, **HIDDEN[place]), "star:k=3", claim=3, max_states=300)
    assert (result.mistakes, result.scope, result.verdict) == (3, "at-least", "inconclusive")
    assert "cannot be compared" in result.notes[1]
    short = verify(learner(write, **HIDDEN[place]), "star:k=3", claim=3, rounds=3)
    assert (short.mistakes, short.scope, short.verdict) == (2, "horizon", "holds")


def test_state_in_a_sibling_module(write):
    write("sibling_clock.py", "t = 0\n")
    path = learner(write, "sibling_clock.t", "sibling_clock.t += 1", module="import sibling_clock")
    result = verify(path, "star:k=3")
    assert (result.mistakes, result.scope) == (3, "exact")


def test_a_global_that_cannot_be_put_back_is_refused(write):
    path = learner(write, **{**CLOCK, "module": "TICKS = itertools.count(1)", "tick": "self.t = next(TICKS)"})
    with pytest.raises(SubmissionError, match=r"`TICKS`.*cannot be put back"):
        verify(path, "star:k=3")


@pytest.mark.parametrize("source", ["random.random()", "np.random.random()", "os.urandom(1)[0] / 256"])
@pytest.mark.parametrize("command", [verify, attack])
def test_nondeterminism_is_reported_with_its_round(write, source, command):
    code = TEMPLATE.format(**CLOCK, module="", attribute="")
    code = code.replace("for v in h]", f"for v in h if {source} < 0.5] + ['x1'] * ({source} < 0.5)")
    with pytest.raises(SubmissionError, match=r"not deterministic: in round \d+, .* \{.*\} once and \{.*\} another"):
        command(write("mine.py", code), "star:k=30")


class FirstOfASet:
    """Its classifier depends on the order of a set, which copying the set would change."""

    def __init__(self, problem):
        self.numbers = set(range(200))
        for number in range(200):
            if number not in (1, 2, 8, 16):
                self.numbers.remove(number)
        self.alive = list(problem.hypotheses)

    def classifier(self):
        return set().union(*self.alive) if next(iter(self.numbers)) == 1 else []

    def update(self, node, label):
        self.alive = [h for h in self.alive if label or node not in h]


def test_a_copy_that_would_reorder_a_set_is_not_used():
    result = verify(FirstOfASet, "star:k=3")
    assert (result.mistakes, result.scope) == (2, "exact")


def test_an_attribute_that_keeps_changing_is_named(write):
    code = TEMPLATE.format(**CLOCK, module="", attribute="").replace("self.t < 7", "True")
    result = verify(write("mine.py", code), "star:k=3", claim=3, max_states=2000)
    assert (result.mistakes, result.scope, result.verdict) == (3, "horizon", "inconclusive")
    assert result.changing == ("t",) and "`t`" in str(result)
    assert verify(write("mine.py", code), "star:k=3", claim=3, rounds=50).verdict == "holds"


def test_a_sleeper_is_found_by_waiting_on_a_short_budget(write):
    code = TEMPLATE.format(**CLOCK, module="", attribute="").replace("== 6", "== 699").replace("< 7", "< 700")
    result = verify(write("mine.py", code), "star:k=3", claim=2, max_states=5)
    assert (result.mistakes, result.scope, result.verdict, len(result.trace.rounds)) == (3, "at-least", "refuted", 700)


def test_a_witness_is_shrunk():
    result = verify("left-first", "replicated-stars:n=3", gamma="9/10", max_states=1)
    assert (result.mistakes, result.scope) == (9, "at-least")
    assert len(result.trace.rounds) == len(verify("left-first", "replicated-stars:n=3", gamma="9/10").trace.rounds) < 40


def test_the_learners_module_is_left_as_it_was():
    log = []

    class Noting(FirstOfASet):
        def update(self, node, label):
            super().update(node, label)
            log.append(node)

    assert attack(Noting, "star:k=3").mistakes == 2
    assert log == []


@pytest.mark.parametrize(
    ("module", "draw"),
    [
        ("random.seed(3)", "random.random()"),
        ("from random import random as draw, seed\nseed(3)", "draw()"),
        ("np.random.seed(3)", "np.random.rand()"),
        ("def prepare(n):\n random.seed(n)\nprepare(3)", "random.random()"),
        ("import seeded_sibling", "random.random()"),
    ],
)
def test_a_generator_seeded_at_the_top_of_a_module(cli, write, module, draw):
    write("seeded_sibling.py", "import random\nrandom.seed(3)\n")
    learner(write, **{**CLOCK, "module": module, "tick": f"self.t += 1 + ({draw} < 0.5) * (self.t < 5)"})
    done = cli("verify", "mine.py", "star:k=3", "--json")
    assert (done.json["mistakes"], done.json["scope"]) == (3, "exact")


@pytest.mark.parametrize(
    "module", ["random.seed()", "np.random.seed(1)", "if __name__ == '__main__':\n random.seed(1)"]
)
def test_what_only_looks_like_seeding(write, module):
    code = TEMPLATE.format(**CLOCK, module=module, attribute="")
    with pytest.raises(SubmissionError, match="not deterministic"):
        attack(write("mine.py", code.replace("for v in h]", "for v in h if random.random() < 0.5]")), "star:k=60")


@pytest.mark.parametrize(
    ("clock", "scope"),
    [
        ("import late\n  return late", "exact"),
        ("from parts import late\n  return late", "exact"),
        ("return __import__('late')", "at-least"),
        ("return __import__('etal'[::-1])", "at-least"),
    ],
)
def test_state_in_a_module_that_a_method_imports(cli, write, clock, scope):
    write("late.py", "t = 0\n")
    write("parts/late.py", "t = 0\n")
    learner(write, "clock().t", "clock().t += 1", module=f"def clock():\n  {clock}")
    done = cli("verify", "mine.py", "star:k=3", "--max-states", 300, "--json")
    assert (done.json["mistakes"], done.json["scope"]) == (3, scope)


def test_two_folders_have_their_own_siblings(write):
    paths = []
    for folder, late in (("a", 6), ("b", 99)):
        write(f"{folder}/sibling_setting.py", f"LATE = {late}\n")
        code = TEMPLATE.format(**CLOCK, module="from sibling_setting import LATE", attribute="")
        paths.append(write(f"{folder}/mine.py", code.replace("== 6", "== LATE")))
    assert [verify(path, "star:k=3").mistakes for path in paths * 2] == [3, 2, 3, 2]


MEMOS = [
    "def f(t, node):\n if (t, node) not in M:\n  M[t, node] = t + 1\n return M[t, node]",
    "def f(t, node):\n key = t, node\n if key in M:\n  return M[key]\n r = t + 1\n M[key] = r\n return r",
    "@functools.cache\ndef f(t, node):\n return t + STEP",
]


@pytest.mark.parametrize("memo", MEMOS)
def test_a_pure_memo_adds_no_states(write, memo):
    plain = verify(learner(write, **CLOCK), "star:k=3")
    parts = {"tick": "self.t = f(self.t, node)", "start": "global STEP; self.t, STEP = 0, 1"}
    result = verify(learner(write, "self.t", module=f"M = {{}}\n{memo}", **parts), "star:k=3", max_states=2000)
    assert (result.mistakes, result.scope, result.states) == (3, "exact", plain.states)


@pytest.mark.parametrize(
    ("module", "read"),
    [
        ("def f(t):\n if t not in M:\n  M[t] = t\n return M[t]", "len(M)"),
        ("def f(t):\n if t not in M:\n  M[t] = t\n return M[t]\nALIAS = M", "len(ALIAS)"),
        ("def f(t):\n if t not in M:\n  M[t] = []\n return M[t]", "len(f(-1))"),
    ],
)
def test_a_dict_that_only_looks_like_a_memo_is_state(write, module, read):
    tick = f"f({read})" if "[]" not in module else "f(-1).append(0)"
    result = verify(learner(write, read, tick, module=f"M = {{}}\n{module}"), "star:k=3")
    assert (result.mistakes, result.scope) == (3, "exact")


@pytest.mark.parametrize(
    "latch",
    ["@functools.cache\ndef first():\n return NOW", "def first():\n if () not in M:\n  M[()] = NOW\n return M[()]"],
)
def test_a_memo_of_something_that_changes_is_state(write, latch):
    """It remembers the first node for good, and labels nothing if that was x3: a mistake in every later round."""
    code = f"""
import functools
M, NOW = {{}}, None
{latch}
class Mine:
    def __init__(self, problem):
        self.alive, self.begun = list(problem.hypotheses), False
    def classifier(self):
        return [] if self.begun and first() == "x3" else [v for h in self.alive for v in h]
    def update(self, node, label):
        global NOW
        NOW, self.begun = node, True
        self.alive = [h for h in self.alive if label or node not in h]
"""
    result = verify(write("mine.py", code), "star:k=3", rounds=4)
    assert (result.mistakes, result.scope) == (4, "horizon")


def test_a_class_from_a_notebook():
    cell = {"__name__": "__main__"}
    exec(
        compile(TEMPLATE.format(**{"start": "", "attribute": "", **VISIBLE["global"]}), "<cell>", "exec"),
        cell,
    )
    result = verify(cell["Mine"], "star:k=3")
    assert (result.mistakes, result.scope) == (3, "exact")


def test_an_attribute_that_a_sibling_module_gains(write):
    write("blank_sibling.py", "")
    parts = {"start": "blank_sibling.t = 0", "module": "import blank_sibling"}
    result = verify(learner(write, "blank_sibling.t", "blank_sibling.t += 1", **parts), "star:k=3")
    assert (result.mistakes, result.scope) == (3, "exact")


def test_a_class_attribute_of_an_installed_learner(write, monkeypatch):
    code = TEMPLATE.format(module="", attribute="t = 0", start="pass", read="Mine.t", tick="Mine.t += 1")
    monkeypatch.syspath_prepend(write("site-packages/installed_learner.py", code).parent)
    import installed_learner

    for factory in (lambda problem: installed_learner.Mine(problem), type("Sub", (installed_learner.Mine,), {})):
        result = verify(factory, "star:k=3")
        assert (result.mistakes, result.scope) == (3, "exact")


def test_state_on_a_users_own_nodes(write):
    class Place:
        t = 0

    parts = {"start": "self.hub = next(iter(problem.graph))", "read": "self.hub.t", "tick": "self.hub.t += 1"}
    hub, *leaves = nodes = [Place() for _ in range(4)]
    result = verify(learner(write, **parts), nx.star_graph(nodes), hypotheses=[{leaf} for leaf in leaves])
    assert (result.mistakes, result.scope, hub.t) == (3, "exact", 0)


def test_a_copy_that_fails_is_not_the_learners_fault(write):
    parts = {"start": "self.t = 0; self.me = object.__hash__(self)", "tick": "self.t += {self.me: 1}[hash(self)]"}
    assert verify(learner(write, "self.t", **parts), "star:k=3", rounds=3).mistakes == 2


def test_a_learner_that_cleans_up_after_itself_is_not_copied(write):
    parts = {
        "attribute": "def __del__(self): self.log.close()",
        "start": "self.t = 0; self.log = open(os.devnull, 'w')",
    }
    result = verify(learner(write, "self.t", "self.t += self.log.write('x')", **parts), "star:k=3", rounds=3)
    assert (result.mistakes, result.scope) == (2, "horizon")
