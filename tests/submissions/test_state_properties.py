"""Learners composed of a place to keep a count, a way to read it and what it then does, against plain games.

Guesses and audits are off and the budget is short, so only the analysis of the code can prevent a wrong verdict.
"""

import math
import runpy
from itertools import product
from random import Random

import networkx as nx
import plain_games
import pytest

from lowerbounds import verify

STAR = nx.Graph([("x0", "x1"), ("x0", "x2"), ("x0", "x3")])
LEAVES = [{"x1"}, {"x2"}, {"x3"}]

TEMPLATE = """
import collections, dataclasses, functools, itertools, logging, math, operator, os, pathlib, random, types
import numpy as np
{module}

def same(value):
    return value

class Mine:
    {member}
    def __init__(self, problem):
        self.alive, self.late, self.seen = list(problem.hypotheses), False, []
        self.table = collections.defaultdict(int)
        {start}
    @property
    def now(self):
        return {count}
    def note(self, count):
        self.late = count >= {limit}
    def classifier(self):
        return [] if {confused} else [v for h in self.alive for v in h]
    def update(self, node, label):
        self.alive = [h for h in self.alive if label or node not in h]
        {tick}
        {read}
"""

# (the count, what adds one to it, what sets it to zero, code in the module, code in the class)
PLACES = {
    "attribute": ("self.t", "self.t += 1", "self.t = 0"),
    "slot": ("self.t", "self.t += 1", "self.t = 0", "", "__slots__ = ('t', 'alive', 'late', 'seen', 'table')"),
    "history": ("len(self.log)", "self.log.append((node, label))", "self.log = []"),
    "second name": ("len(self.view)", "self.log.append(node)", "self.log = self.view = []"),
    "inner list": ("len(self.box[0])", "self.log.append(node)", "self.log = []; self.box = [self.log]"),
    "counter": ("self.c.total()", "self.c[label] += 1", "self.c = collections.Counter()"),
    "dict of lists": ("len(self.d[0])", "self.d.setdefault(0, []).append(node)", "self.d = {0: []}"),
    "bound method": ("len(self.log)", "self.add(node)", "self.log = []; self.add = self.log.append"),
    "array": ("int(self.a[0])", "self.b[0] += 1", "self.a = np.zeros(2); self.b = self.a[:1]"),
    "namespace": ("self.s.t", "self.s.t += 1", "self.s = types.SimpleNamespace(t=0)"),
    "dataclass": (
        "dataclasses.astuple(self.s)[0]",
        "self.s.t += 1",
        "self.s = S()",
        "@dataclasses.dataclass\nclass S:\n t: int = 0",
    ),
    "special method": (
        "len(self.s)",
        "self.s.t += 1",
        "self.s = S(); self.s.t = 0",
        "class S:\n def __len__(self): return self.t",
    ),
    "class attribute": ("Mine.t", "type(self).t += 1", "Mine.t = 0"),
    "global": ("T", "tick()", "global T; T = 0", "def tick():\n global T\n T += 1"),
    "global list": ("len(LOG)", "LOG.append(node)", "LOG.clear()", "LOG = []"),
    "default argument": ("tick(0)", "tick(1)", "pass", "def tick(by, t=[0]):\n t[0] += by\n return t[0]"),
    "closure": ("self.get()", "self.add(0)", "log = []; self.get = lambda: len(log); self.add = log.append"),
    "function attribute": ("same.t", "same.t += 1", "same.t = 0"),
    "cached list": ("len(log())", "log().append(0)", "pass", "@functools.cache\ndef log(): return []"),
    "library module": ("math.kept", "math.kept += 1", "math.kept = 0"),
    "library function": ("np.sum.kept", "np.sum.kept += 1", "np.sum.kept = 0"),
    "logger": ("self.log.t", "self.log.t += 1", "self.log = logging.getLogger('counting'); self.log.t = 0"),
    "logger by name": ("logging.getLogger('n').t", "logging.getLogger('n').t += 1", "logging.getLogger('n').t = 0"),
    "logger's level": ("L.level", "L.setLevel(L.level + 1)", "L.setLevel(0)", "L = logging.getLogger('level')"),
    "installed package": ("lab.count()", "lab.tick()", "lab.reset()", "import counting_lab as lab"),
    "environment": ("int(os.environ['T'])", "os.environ['T'] = str(int(os.environ['T']) + 1)", "os.environ['T'] = '0'"),
    "file": (
        "int(F.read_text())",
        "F.write_text(str(int(F.read_text()) + 1))",
        "F.write_text('0')",
        "F = pathlib.Path(__file__ + '.txt')",
    ),
    "iterator": ("self.t", "self.t = next(self.i)", "self.t, self.i = 0, itertools.count(1)"),
    "generator": ("self.t", "self.t = next(self.g)", "self.t, self.g = 0, (n + 1 for n in range(10**9))"),
}
LAB = """
_count = 0
def reset():
    global _count
    _count = 0
def tick():
    global _count
    _count += 1
def count():
    return _count
"""

READS = {
    "comparison": "self.late = {count} >= {limit}",
    "branch": "if {count} >= {limit}: self.late = True",
    "early return": "if {count} < {limit}: return\n        self.late = True",
    "conditional": "self.late = True if {count} >= {limit} else False",
    "local": "count = {count}; print(count); self.late = count >= {limit}",
    "second attribute": "self.copy = {count}; self.late = self.copy >= {limit}",
    "function": "self.late = same({count}) >= {limit}",
    "method": "self.note({count})",
    "property": "self.late = self.now >= {limit}",
    "getattr": "self.late = getattr(self, 'now') >= {limit}",
    "computed name": "self.late = getattr(self, 'won'[::-1]) >= {limit}",
    "attrgetter": "self.late = operator.attrgetter('now')(self) >= {limit}",
    "format": "self.late = int('{{0.now}}'.format(self)) >= {limit}",
    "f-string": 'self.late = float(f"{{{count}}}") >= {limit}',
    "lambda": "self.late = (lambda: {count} >= {limit})()",
    "comprehension": "self.late = any({count} >= {limit} for _ in 'a')",
    "exception": "try: print(1 / ({count} - {limit}))\n        except ZeroDivisionError: self.late = True",
    "inside print": "print({count} >= {limit} and self.seen.append(1)); self.late = self.seen and self.seen.pop()",
    "defaultdict": "print(self.table[{count} >= {limit}]); self.late = True in self.table",
    "match": "match {count} >= {limit}:\n            case True: self.late = True",
    "walrus": "print(late := {count} >= {limit}); self.late = late",
    "only printed": "print({count}); self.late = False",
}
CONFUSED = ("self.late", "not self.late")
"""While confused it labels nothing, and so can be made to err in every round."""

LIMIT = 150


def compositions():
    """Every place with a few reads, and every read with a few places."""
    random, pairs = Random(0), set()
    for place in PLACES:
        pairs.update(product([place], random.sample(list(READS), 3)))
    for read in READS:
        pairs.update(product(["attribute", "history", random.choice(list(PLACES))], [read]))
    return [(place, read, confused) for place, read in sorted(pairs) for confused in CONFUSED]


def source(place, read, confused, limit):
    count, tick, start, module, member = (*PLACES[place], "", "")[:5]
    parts = {"count": count, "limit": limit}
    read = READS[read].format(**parts)
    return TEMPLATE.format(**parts, tick=tick, start=start, module=module, member=member, read=read, confused=confused)


@pytest.fixture
def _places(write, monkeypatch):
    monkeypatch.syspath_prepend(write("site-packages/counting_lab.py", LAB).parent)
    monkeypatch.setenv("T", "0")


@pytest.mark.usefixtures("search_alone", "_places")
@pytest.mark.parametrize(("place", "read", "confused"), compositions())
def test_no_verdict_is_contradicted_by_a_plain_game(write, monkeypatch, place, read, confused):
    monkeypatch.setattr("lowerbounds.search.replay._EXTRA_ROUNDS", 0)
    path = write("mine.py", source(place, read, confused, LIMIT))
    result = verify(path, STAR, hypotheses=LEAVES, agents="revealed-std", max_states=40)
    problem = plain_games.problem_of(STAR, LEAVES, ldim=1)
    learner = runpy.run_path(str(path))["Mine"](problem)
    if result.scope == "unbounded":
        assert plain_games.follows_the_loop(learner, result.trace.to_dict(), 2 * LIMIT)
    else:
        played = plain_games.mistakes_in_a_game(learner, problem, {"x1"}, 2 * LIMIT, "revealed-std")
        assert played > 2 or read == "only printed", "the composition is meant to go wrong"
        assert played <= (result.mistakes if result.scope == "exact" else math.inf)
    if (place, read) == ("attribute", "only printed"):
        assert result.scope == ("exact" if confused == "self.late" else "unbounded")
