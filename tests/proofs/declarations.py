"""Indexed constructions for tests: changed copies of the built-in ones, and random declarations."""

from dataclasses import dataclass, replace
from random import Random

from lowerbounds import Construction, HypothesisFamily, IndexedConstruction, NodeFamily


def changed(kind, **members):
    return type(kind.__name__, (kind,), members)


def with_case(kind, index, change):
    """`change(self, case)` gives the case's replacement, or None to remove it."""

    def cases(self):
        table = list(kind.cases(self))
        table[index] = change(self, table[index])
        return [case for case in table if case is not None]

    return changed(kind, cases=cases)


def flipped(_, case):
    return replace(case, move=lambda view: replace(move := case.move(view), label=1 - move.label))


def without_table(kind):
    return changed(kind, cases=Construction.cases, guarantee=IndexedConstruction.guarantee)


SHAPES = {"hub": (), "row": ("a",), "twin": ("a",), "grid": ("a", "b")}


def _random_part(random, own):
    """A function from a construction and a member's indices to a member or a slice of a random family."""
    family = random.choice(list(SHAPES))

    def coordinate(size):
        options = [lambda _: slice(None), lambda _: 0, lambda _: slice(1, 3)]
        if own:
            at, shift = random.randrange(len(own)), random.randint(-1, 1)
            options += [lambda i: slice(i[at] + shift, None), lambda i: slice(None, i[at] + shift)]
            options += [lambda i: slice(i[at] + shift, i[at] + 2)] + [lambda i: i[at]] * 3 * (own[at] == size)
        return random.choice(options)

    picks = [coordinate(size) for size in SHAPES[family]]
    return lambda self, i: getattr(self, family)[tuple(pick(i) for pick in picks)] if picks else self.hub


def _random_nodes(random, own, always=lambda self, i: []):
    parts = [always, *(_random_part(random, own) for _ in range(random.randint(0, 2)))]
    return lambda self, *indices: [part(self, indices) for part in parts]


def random_declaration(seed):
    """Hypothesis i labels twin i and no later twin, which keeps the hypotheses distinct."""
    random = Random(seed)

    def not_twins():
        while True:
            state = random.getstate()
            if random.choice(list(SHAPES)) != "twin":
                random.setstate(state)
                return _random_part(random, ("a",))

    extra, lower = not_twins(), random.random() < 0.5

    @dataclass(frozen=True)
    class Drawn(IndexedConstruction):
        a: int
        b: int

        least = {"a": 1, "b": 1}  # noqa: RUF012

        grid = NodeFamily("g{}_{}", "a", "b", to=_random_nodes(random, SHAPES["grid"]))
        row = NodeFamily("r{}", "a", to=_random_nodes(random, SHAPES["row"]))
        hub = NodeFamily("hub", to=_random_nodes(random, ()))
        twin = NodeFamily("t{}", "a", to=_random_nodes(random, SHAPES["twin"]))
        nothing = HypothesisFamily("none", positive=lambda self: [])
        targets = HypothesisFamily(
            "h{}", "a", positive=lambda self, i: [self.twin[0 if lower else i : i + 1], extra(self, (i,))]
        )

    return Drawn
