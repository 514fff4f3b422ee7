"""Learners that use the newer parts of Python.

Each is Algorithm 2, which makes 2 mistakes on `star:k=3`. Most label nothing in one late round, for a third mistake.
"""

import dis
import sysconfig
import types
from pathlib import Path

import pytest
from processes import learner

from lowerbounds import verify
from lowerbounds.submissions.state.bytecode import steps_of

TOP = "import collections, copy, dataclasses, functools, heapq, math, operator, statistics, string, typing"


def source(top="", start="pass", late="self.t == 6", tick="self.t = min(self.t + 1, 7)", member=""):
    lines = late.splitlines()
    classifier = "\n        ".join([*lines[:-1], f"if {lines[-1]}: return []"])
    code = learner(f"{TOP}\n{top}", f"self.t = 0; {start}", classifier, tick.replace("\n", "\n        "))
    return code + "".join(f"    {line}\n" for line in member.splitlines())


STEP = "min(self.c.t + 1, 7)"
RECORD = "@dataclasses.dataclass\nclass C:\n t: int\n"
SHOWN = "def shown(text): return ''.join(p if isinstance(p, str) else format(p.value) for p in text)"
CLOSING = {
    "frozendict": {
        "start": "self.d = frozendict(t=0)",
        "late": "self.d['t'] == 6",
        "tick": "self.d |= {'t': min(self.d['t'] + 1, 7)}",
    },
    "list in a frozendict": {
        "top": "D = frozendict(t=[0])",
        "late": "D['t'][0] == 6",
        "tick": "D['t'][0] = min(D['t'][0] + 1, 7)",
    },
    "order of a frozendict": {
        "start": "self.d = frozendict.fromkeys(range(8))",
        "late": "next(iter(self.d)) == 6",
        "tick": "first, *rest = self.d\nif first < 7: self.d = frozendict.fromkeys([*rest, first])",
    },
    "subclass of frozendict": {
        "top": "class D(frozendict): pass",
        "start": "self.d = D(t=0)",
        "late": "self.d['t'] == 6",
        "tick": "self.d = D(t=min(self.d['t'] + 1, 7))",
    },
    "cache of a frozendict": {
        "top": "@functools.cache\ndef f(d): return frozendict(late=d['t'] == 6)",
        "late": "f(frozendict(t=self.t))['late']",
    },
    "sentinels of one name": {
        "top": "S = [sentinel('S') for _ in range(8)]",
        "start": "self.s = S[0]",
        "late": "self.s is S[6]",
        "tick": "self.s = S[min(S.index(self.s) + 1, 7)]",
    },
    "own sentinel": {"start": "self.none = self.s = sentinel('NONE')", "late": "self.s is self.none and self.t == 6"},
    "template": {"top": SHOWN, "late": "shown(t'{self.t}!') == '6!'"},
    "stored template": {
        "start": "self.s = t'{0}'",
        "late": "self.s.values[0] == 6",
        "tick": "self.s = t'{min(self.s.values[0] + 1, 7)}'",
    },
    "logged template": {
        "start": "self.log = []",
        "tick": "self.t = min(self.t + 1, 7); self.log.append(t'{len(self.log)} {node!r:>4}')",
    },
    "unpacking in a list": {"late": "6 in [*part for part in ([self.t], [])]"},
    "unpacking in a dict": {"late": "6 in {**part for part in ({self.t: 0}, {})}"},
    "unpacking in a generator": {"late": "sum(*part for part in ([self.t], [])) == 6"},
    "any": {"late": "any(t == 6 for t in [self.t])"},
    "name that a comprehension captures": {
        "late": "h = self.t == 6\nsizes = [sum(v in h for v in 'ab') for h in self.alive]\nh"
    },
    "comprehension that shadows a captured name": {
        "late": "h = 0\nzero = lambda: h\n[h for _ in 'a' for h in [self.t]] == [6 + zero()]"
    },
    "comprehension in a bare except": {
        "late": "try:\n    print(end='' * int(1 / (self.t - 6)))\nexcept:\n    return [v for v in ()]\nFalse"
    },
    "exception group": {"late": "late = False\ntry: 1 / (self.t - 6)\nexcept* ZeroDivisionError: late = True\nlate"},
    "generic class": {
        "top": "class C[T: int = int]:\n def __init__(self, t: T): self.t = typing.cast(T, t)",
        "start": "self.c = C[int](0)",
        "late": "self.c.t == 6",
        "tick": f"self.c = C[int]({STEP})",
    },
    "alias of a generic class": {
        "top": "class C[T]:\n def late(self, x): return x.t == 6\nOfInt = C[int]",
        "late": "OfInt().late(self)",
    },
    "generic function": {"late": "def same[T](x: T, y: T = 0) -> T: return x\nsame(self.t) == 6"},
    "type alias": {
        "top": "type Count = int | Unknown",
        "late": "type Own = list[Count]\ntyping.cast(Own, self.t) == 6",
    },
    "class in a union": {
        "top": "class C:\n def late(self, x): return x.t == 6\nRule = C | None",
        "late": "typing.get_args(Rule)[0]().late(self)",
    },
    "class in a generic alias": {
        "top": "class C:\n def late(self, x): return x.t == 6\nRules = list[C]",
        "late": "typing.get_args(Rules)[0]().late(self)",
    },
    "annotations that never run": {"late": "def same(x: pathlib.Path) -> Unknown: return x\nsame(self.t) == 6"},
    "protocol": {
        "top": "class P(typing.Protocol):\n t: Unknown\nclass C(P):\n t = 0",
        "start": "self.c = C()",
        "late": "self.c.t == 6",
        "tick": f"self.c.t = {STEP}",
    },
    "replace": {
        "top": RECORD,
        "start": "self.c = C(0)",
        "late": "self.c.t == 6",
        "tick": f"self.c = copy.replace(self.c, t={STEP})",
    },
    "own replace": {
        "top": "class C:\n def __replace__(self, of): return of.t == 6",
        "start": "self.c = C()",
        "late": "copy.replace(self.c, of=self)",
    },
    "replace under another name": {
        "top": "from copy import replace as changed\n@dataclasses.dataclass\nclass C:\n of: object = None\n"
        " def __post_init__(self): self.late = self.of and self.of.t == 6",
        "start": "self.c = C()",
        "late": "changed(self.c, of=self).late",
    },
    "placeholder": {
        "start": "self.less = functools.partial(operator.sub, functools.Placeholder, 6)",
        "late": "self.less(self.t) == 0",
    },
    "partial as a method": {
        "member": "late = functools.partial(lambda n, self: self.t == n, 6)",
        "late": "self.late()",
    },
    "cycle": {
        "start": "self.c = itertools.cycle([0, 0, 0, 0, 0, 1]); [next(self.c) for _ in range(6)]",
        "late": "self.t == 1",
        "tick": "self.t = 2 if self.t else next(self.c)",
    },
    "new functions": {
        "late": "heap = [*next(itertools.batched([0, self.t], 2))]; heapq.heapify_max(heap)\n"
        "math.integer.gcd(0, int(math.fma(math.sumprod(heap, [1, 0]), 1, 0))) == 6 and not operator.is_none(heap)"
    },
}


@pytest.mark.usefixtures("search_alone")
@pytest.mark.parametrize("case", CLOSING)
def test_the_search_closes_on_the_right_count(write, case):
    result = verify(write("mine.py", source(**CLOSING[case])), "star:k=3", max_states=500)
    assert (result.mistakes, result.scope) == (3, "exact"), result.notes


OPEN = {
    "get_type_hints": {"top": "def f(x: NOW[0].t): pass\nNOW = []", "late": "self.t < 0 and typing.get_type_hints(f)"},
    "__annotate__": {"top": "def f(x: time.time()): pass", "late": "f.__annotate__(1)['x'] < 0"},
    "evaluate_value": {"top": "type Now = time.time()", "late": "Now.evaluate_value(1) < 0"},
    "__value__": {"top": "type Now = time.time()", "start": "self.off = Now.__value__ < 0", "late": "self.off"},
    "locals": {"late": "t = self.t\nlocals()['t'] == 6"},
    "kde_random": {"late": "statistics.kde_random([0], 1)() > 99"},
    "chain": {"start": "self.c = itertools.chain(range(9))", "late": "next(self.c, 0) == 6"},
    "defines a class": {"late": "class C[T]: pass\nC is None"},
}


@pytest.mark.usefixtures("search_alone")
@pytest.mark.parametrize("named", OPEN)
def test_what_is_not_read_is_an_obstacle(write, named):
    result = verify(write("mine.py", source(**OPEN[named])), "star:k=3", max_states=30)
    assert result.scope in ("horizon", "at-least") and named in result.notes[1]


def test_every_instruction_in_the_standard_librarys_functions_is_understood():
    def functions(code):
        if code.co_flags & 1 and "__classdict__" not in code.co_freevars:  # neither a module's nor a class's code
            yield code
        for each in code.co_consts:
            yield from functions(each) if isinstance(each, types.CodeType) else ()

    unsupported = set()
    for name in ("contextlib.py", "dataclasses.py", "asyncio/taskgroups.py", "asyncio/streams.py", "traceback.py"):
        for code in functions(compile(Path(sysconfig.get_path("stdlib"), name).read_bytes(), name, "exec")):
            statements = (each for step in steps_of(code, 0) for each in step.statements)
            unsupported |= {each.name for each in statements if each.kind == "unsupported"}
    assert unsupported <= {"LOAD_BUILD_CLASS"}


@pytest.mark.parametrize("name", ["LOAD_LOCALS", "SETUP_ANNOTATIONS", "EXIT_INIT_CHECK"])
def test_an_instruction_that_is_not_listed_is_unsupported(name):
    code = (lambda: None).__code__
    code = code.replace(co_code=bytes([dis.opmap[name], 0]) + code.co_code, co_linetable=code.co_linetable * 2)
    assert [(each.kind, each.name) for each in steps_of(code, 0)[0].statements] == [("unsupported", name)]


NOTEBOOK = """
import dataclasses, functools, typing
lazy import math
lazy import not_installed
lazy from heapq import nlargest
type Nodes = frozenset[Unknown]
NONE = sentinel("NONE")
LIMITS = frozendict(t=7)
less = functools.partial(min, functools.Placeholder, 7)

@dataclasses.dataclass(frozen=True)
class Clock[T: int]:
    t: T
    note: Unknown = NONE

class Mine:
    alive: list[Unknown]
    def __init__(self, problem: Unknown) -> None:
        self.alive, self.clock, self.label = list(problem.hypotheses), Clock[int](0), t"{LIMITS}"
    def classifier(self) -> Nodes:
        late = self.clock.note is NONE and math.isclose(self.clock.t, LIMITS["t"] - 1)
        return typing.cast(Nodes, [] if late else [*h for h in self.alive])
    def update(self, node: Unknown, label: int) -> None:
        self.alive = [h for h in self.alive if label or node not in h]
        self.clock = Clock(less(self.clock.t + 1))
    def plot(self) -> not_installed.Figure:
        not_installed.plot(nlargest(2, self.alive))
"""


def test_a_class_from_a_notebook_is_audited_in_new_processes():
    cell = {"__name__": "__main__"}
    exec(compile(NOTEBOOK, "<cell>", "exec"), cell)
    result = verify(cell["Mine"], "star:k=3")
    assert (result.mistakes, result.scope, result.audit.failure, len(result.audit.same)) == (3, "exact", None, 3)


def test_a_file_gives_no_warning(cli, write, monkeypatch):
    monkeypatch.setenv("PYTHONWARNINGS", "error")
    write("mine.py", NOTEBOOK)
    done = cli("verify", "mine.py", "star:k=3", "--json")
    assert (done.stderr, done.json["mistakes"], done.json["scope"]) == ("", 3, "exact")
    write("mine.py", learner(update="1 / 0"))
    done = cli("verify", "mine.py", "star:k=3")
    assert "ZeroDivisionError" in done.stderr and "Warning" not in done.stderr
