"""What is set aside, what is a pure memo, and what is an obstacle."""

from pkgutil import resolve_name

import pytest
from processes import learner

from lowerbounds import verify
from lowerbounds.submissions.state import allowed

pytestmark = pytest.mark.usefixtures("search_alone")

TOP = """import collections, dataclasses, enum, functools, logging, operator, types, numpy as np
log = logging.getLogger("a")"""


def verified(write, top="", member="", k=3, states=300, **parts):
    code = learner(top=f"{TOP}\n{top}", **parts) + "".join(f"    {line}\n" for line in member.splitlines())
    return verify(write("mine.py", code), f"star:k={k}", max_states=states)


@pytest.mark.parametrize(
    "parts",
    [
        {"start": "self.n = 0", "update": "self.n += 1 if label else 2"},
        {"start": "self.n = 0", "update": "self.n = self.n + 1; print(f'round {self.n:3d}', file=sys.stderr)"},
        {"start": "self.n = 0", "update": "self.n += 1\n        if self.n % 100 == 0 and label: print(self.n)"},
        {"start": "self.n = 0", "update": "self.n += 1; log.info('%d: %s', self.n, sorted(map(sorted, self.alive)))"},
        {"start": "self.n = 0", "update": "self.n += 1; logging.debug('{} {}'.format(self.n, node))"},
        {"start": "self.n = 0", "update": "self.n += 1", "member": "def __repr__(self): return str(self.n)"},
        {"start": "self.n = 0", "update": "self.n += 1", "member": "def save(self): open(str(self.n), 'w')"},
        {"start": "self.n = 0", "update": "self.n += 1; self.say(self.n)", "member": "def say(self, x): print(x)"},
        {"start": "self.n = []", "update": "self.n.append((len(self.n), [set(h) for h in self.alive], self.alive))"},
        {"start": "self.n = collections.Counter()", "update": "self.n[node, label] += 1"},
        {"start": "self.n = collections.Counter()", "update": "self.n.update([node]); print(self.n.most_common(1))"},
        {"start": "self.n = {}", "update": "self.n[node] = self.n.get(node, 0) + 1"},
        {"start": "self.n = {}", "update": "self.n.setdefault(node, []).append(label)"},
        {"start": "self.n = collections.defaultdict(list)", "update": "self.n[node].append(label)"},
        {"start": "self.n = collections.defaultdict(lambda: 0)", "update": "self.n[node] += 1"},
        {"start": "self.n = np.zeros(2)", "update": "self.n[label] += 1"},
        {"start": "self.n = 0.0; self.t0 = time.time()", "update": "t = time.time(); self.n += t - self.t0"},
        {"start": "self.s = types.SimpleNamespace(n=0)", "update": "self.s.n += 1"},
        {"top": "@dataclasses.dataclass\nclass S:\n n: int = 0", "start": "self.s = S()", "update": "self.s.n += 1"},
        {"start": "self.n = 0", "update": "self.n += 1", "member": "__slots__ = ('n', 'alive')"},
        {
            "start": "self.n = 0",
            "update": "self.n += any(self.alive for _ in 'a')",
            "member": "def __repr__(s): return str(s.n)",
        },
        {"start": "self.n = []", "update": "self.n.append(dict(t=len(self.n), node=node))"},
        {"start": "self.n = []", "update": "self.n.append(node)\n        if len(self.n) > 5: self.n.pop(0)"},
        {"start": "self.n = np.zeros(0)", "update": "self.n = np.append(self.n, label)"},
        {
            "top": "R = collections.namedtuple('R', 'n')",
            "start": "self.n = []",
            "update": "self.n.append(R(len(self.n)))",
        },
        {"top": "n = []", "update": "n.append(node)"},
        {"member": "n = 0", "update": "Mine.n += 1"},
    ],
    ids=lambda parts: parts["update"][:50],
)
def test_what_is_only_written_is_set_aside(write, parts):
    result = verified(write, **parts)
    assert (result.mistakes, result.scope, result.set_aside, result.states) == (2, "exact", ("n",), 6)


COUNT = {"start": "self.t, self.off = 0, False", "classifier": "if self.off: return []"}
INDIRECT_READS = {
    "callback": {"start": "self.call = lambda t: setattr(self, 'off', t > 999)", "update": "self.call(self.t)"},
    "attrgetter": {"start": "self.get = operator.attrgetter('t')", "update": "self.off = self.get(self) > 999"},
    "bound format": {"start": "self.text = '{0.t}'.format", "update": "self.off = len(self.text(self)) > 3"},
    "class pattern": {
        "member": "late = property(lambda self: self.t > 999)",
        "update": "match self:\n            case Mine(late=True): self.off = True",
    },
    "positional pattern": {
        "member": "__match_args__ = ('t',)",
        "update": "match self:\n            case Mine(999): self.off = True",
    },
    "library's attribute": {
        "start": "self.flags = collections.UserList()",
        "update": "self.off = bool(self.flags)\n        if self.t > 999: self.flags.data = [1]",
    },
    "function in an enum": {
        "top": "class E(enum.Enum):\n A = (lambda learner: learner.t > 999,)",
        "update": "self.off = E.A.value[0](self)",
    },
    "attribute of a cache": {
        "top": "@functools.cache\ndef f(): pass\nf.calls = 0",
        "update": "f(); f.calls += 1; self.off = f.calls > 999",
    },
    "list on a library's class": {
        "top": "from fractions import Fraction; Fraction.kept = []",
        "update": "Fraction(1).kept.append(0); self.off = len(Fraction(1).kept) > 999",
    },
    "closures with one code": {
        "top": "def sender(to):\n def send(x): to(x.t)\n return send\nSEEN = [0]\ndef keep(t): SEEN[0] = t > 999\n"
        "one, two, three = sender(print), sender(keep), sender(print)",
        "update": "one(self); two(self); three(self); self.off = SEEN[0]",
    },
    "ufunc": {"top": "f = np.frompyfunc(lambda x: x.t > 999, 1, 1)", "update": "self.off = f(self)"},
    "class as self": {
        "top": "class C:\n n = 0\n def tick(self): self.n += 1",
        "update": "C.tick(C); self.off = C.n > 999",
    },
    "suppress": {
        "top": "from contextlib import suppress as quietly",
        "update": "self.off = True\n        with quietly(Exception): print(1 / (self.t - 999)); self.off = False",
    },
}


@pytest.mark.parametrize("read", INDIRECT_READS)
def test_a_count_that_is_read_indirectly_is_state(write, read):
    parts = COUNT | INDIRECT_READS[read]
    parts["start"] += "; " + COUNT["start"]
    parts["update"] = "self.t += 1\n        " + parts["update"]
    assert verified(write, states=30, **parts).scope in ("horizon", "at-least")


def test_a_memo_that_tells_of_its_misses_is_state(write):
    top = "M, NEW = {}, False\ndef f(key):\n global NEW\n NEW = key not in M\n if NEW: M[key] = 0\n return M[key]"
    result = verified(write, top, update="f(label)", classifier="if NEW: return []")
    assert (result.mistakes, result.scope) == (4, "exact")


@pytest.mark.parametrize(
    ("base", "start"),
    [
        ("lowerbounds.Learner", "pass"),
        ("lowerbounds.learners.built_in.LEARNERS['conservative']", "super().__init__(problem)"),
    ],
)
def test_a_counter_in_a_subclass_of_ours(write, base, start):
    code = learner(top="import lowerbounds.learners", start=f"self.n = 0; {start}", update="self.n += 1")
    result = verify(write("mine.py", code.replace("class Mine:", f"class Mine({base}):")), "star:k=3")
    assert (result.mistakes, result.scope, result.set_aside) == (2, "exact", ("n",))


def test_a_part_of_numpy_that_is_imported_on_demand(cli, write):
    write(
        "mine.py",
        learner(top="import numpy as np", classifier="assert np.fft.fft([1]) and np.ma.array([1]) is not None"),
    )
    done = cli("verify", "mine.py", "star:k=3", "--max-states", 20, "--json")
    assert done.json["mistakes"] == 2 and "numpy.ma" in done.json["notes"][1]


def test_a_large_package_is_not_read(write):
    result = verified(write, "import pytest", states=20, classifier="if not self.alive: pytest.main([])")
    assert result.mistakes == 2 and "--trust" in result.notes[1]


def test_a_global_set_that_is_popped_is_put_back(write):
    result = verified(write, "POOL = set(range(4))", start="self.off = POOL.pop()", classifier="if self.off: return []")
    assert (result.mistakes, result.scope) == (2, "exact")


def test_refilling_a_cache_does_not_disturb_a_restored_state(write):
    member = "@functools.lru_cache(1)\ndef f(self, label):\n self.misses = min(self.misses + 1, 4)"
    parts = {"start": "self.misses = 0", "update": "self.f(label)", "classifier": "if self.misses == 4: return []"}
    result = verified(write, member=member, **parts)
    assert result.scope == "unbounded" and not result.notes


def test_a_local_dict_that_shares_its_name_with_a_keyword(write):
    assert verified(write, update="table = {}; table[node] = 1; assert dict(table=table)").scope == "exact"


def test_a_file_is_read_once_and_a_log_is_written(write):
    data = write("settings.json", {"keep": True})
    start = f"self.keep = json.load(open({str(data)!r}))['keep']; self.out = open(os.devnull, 'w')"
    parts = {"classifier": "assert self.keep", "update": "self.out.write(f'{node} {time.time()}')"}
    assert verified(write, "import json", start=start, **parts).scope == "exact"


@pytest.mark.parametrize(
    ("parts", "named"),
    [
        ({"classifier": "if time.time() < 0: return []"}, "reads the clock"),
        ({"start": "self.t = int(time.time() < 0)", "classifier": "if self.t: return []"}, "reads the clock"),
        ({"classifier": "if os.getenv('OFF'): return []"}, "`os.getenv`"),
        ({"classifier": "if 'OFF' in os.environ: return []"}, "`os.environ`"),
        ({"classifier": "if random.random() > 2: return []"}, "nothing seeds"),
        ({"classifier": "if np.random.random() > 2: return []"}, "nothing seeds"),
        ({"start": "self.off = random.random() > 2", "classifier": "if self.off: return []"}, "nothing seeds"),
        ({"classifier": "if random.Random().random() > 2: return []"}, "from the system"),
        ({"classifier": "if id(self) < 0: return []"}, "`id`"),
        ({"classifier": "if len(vars(self)) > 9: return []"}, "`vars`"),
        ({"classifier": "if len(self.__dict__) > 9: return []"}, "`__dict__`"),
        ({"classifier": "import socket; socket.htons(1)"}, "htons"),
    ],
    ids=lambda each: each if isinstance(each, str) else None,
)
def test_an_obstacle_is_named_with_its_line(write, parts, named):
    result = verified(write, states=30, **parts)
    assert result.scope in ("horizon", "at-least") and not result.set_aside
    assert named in result.notes[1] and f"`{next(iter(parts.values()))}`" in result.notes[1]


UNION = "frozenset().union(*space)"
PURE_MEMOS = {
    "cached function": {"top": f"@functools.cache\ndef f(space): return {UNION}", "call": "f"},
    "cached method": {"member": f"@functools.lru_cache(4)\ndef f(self, space): return {UNION}"},
    "cached static method": {"member": f"@staticmethod\n@functools.cache\ndef f(space): return {UNION}"},
    "cache of its own": {"start": "self.f = functools.cache(self.g)", "member": f"def g(self, space): return {UNION}"},
    "dict on self": {
        "start": "self.memo, self.hits = {}, 0",
        "member": "def f(self, space):\n if space in self.memo:\n  self.hits += 1\n  return self.memo[space]\n"
        f" self.memo[space] = found = set({UNION})\n return found",
    },
    "dict with get": {
        "top": f"M = {{}}\ndef f(space):\n found = M.get(space)\n"
        f" if found is None: found = M[space] = {UNION}\n return found",
        "call": "f",
    },
    "dict with except": {
        "start": "self.memo = {}",
        "member": f"def f(self, space):\n try: return self.memo[space]\n except KeyError: self.memo[space] = {UNION}\n"
        " return self.memo[space]",
    },
}


@pytest.mark.parametrize("memo", PURE_MEMOS)
def test_a_pure_memo_adds_no_states(write, memo):
    parts = dict(PURE_MEMOS[memo])
    result = verified(write, k=6, classifier=f"return {parts.pop('call', 'self.f')}(frozenset(self.alive))", **parts)
    assert (result.mistakes, result.scope, result.states) == (5, "exact", 2**6 - 2)


@pytest.mark.parametrize(
    "parts",
    [
        {"member": "@functools.cache\ndef f(self): return frozenset().union(*self.alive)"},
        {
            "start": "self.memo = {}",
            "member": "def f(self):\n if 0 not in self.memo: self.memo[0] = frozenset().union(*self.alive)\n"
            " return self.memo[0]",
        },
    ],
)
def test_a_stale_memo_is_the_learners_fault_and_not_chance(write, parts):
    assert verified(write, classifier="return self.f()", **parts).scope == "unbounded"


@pytest.mark.parametrize("size", [None, 8])
def test_each_game_starts_with_the_caches_of_the_import(write, size):
    top = f"OFF = True\n@functools.lru_cache({size})\ndef off(key): return OFF and key == 0\noff(0)"
    result = verified(
        write, top, update="off(node)", classifier="if off.cache_info().currsize == 0: return []", states=9
    )
    assert result.mistakes == 2


@pytest.mark.parametrize("test", ["self.now is not self.first", "operator.is_not(self.now, self.first)"])
def test_which_of_two_equal_tuples_it_holds(write, test):
    start = "self.first = self.now = tuple(range(3))"
    update = "self.now = tuple(list(self.now)) if label else self.now"
    result = verified(write, start=start, update=update, classifier=f"if {test}: return []")
    assert result.scope == "unbounded"


def test_the_marks_that_removed_members_leave_in_a_set(write):
    """The set has the same members after every round, but where later ones go depends on those marks."""
    plain = verified(write, start="self.s = {0}", update="self.s.discard(1)")
    marked = verified(write, start="self.s = {0}", update="self.s.add(1); self.s.discard(1)")
    assert marked.scope == "exact" and marked.states > plain.states


def test_every_name_on_the_list_exists():
    """A name that a library has dropped or moved would silently stop learners from closing."""
    for name in allowed.PURE:
        if name.partition(".")[0] in ("numpy", "networkx", "builtins", "statistics"):
            found = resolve_name(name)
            assert not callable(found) or allowed.is_pure(found, ()), name
