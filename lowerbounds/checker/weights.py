"""The checker's weights: for each node, the discounted sum of the labels that it has had.

Exact weights gain digits in every round, but a move depends only on which of two nodes is heavier. So weights are
kept as rounded integers, with a bound on their error. Two nodes that are closer than that are compared exactly, from
their labels.
"""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction


@dataclass(slots=True, eq=False, repr=False)
class _Stretch:
    """The rounds since a node's label last changed. Nodes that have always been labelled alike share one."""

    since: int
    positive: bool
    weight: int
    """The rounded weight before the round `since`."""
    before: _Stretch | None


class Weights:
    """Compares nodes exactly. Rounds count from 0.

    For γ < 1 weights are scaled so that a node that is positive for ever tends to `_full`. At γ = 0 and at γ = 1
    nothing is rounded.
    """

    def __init__(self, discount: Fraction, nodes: Iterable[str]) -> None:
        self._p, self._q = p, q = discount.as_integer_ratio()
        self._bits = 0 if q == 1 else 64 + 8 * (q // (q - p)).bit_length()  # weights lie closer as γ nears 1
        self._full = 1 << self._bits
        self._fades = [self._full]
        """Entry n is γ^n times `_full`, rounded down n times, and so at most n too small."""
        self._now = 0
        self._stretches = dict.fromkeys(nodes, _Stretch(-1, positive=False, weight=0, before=None))
        self._settled: dict[tuple[str, str], tuple[int, int]] = {}
        """For two nodes: the round of their last exact comparison, and its result."""

    def record(self, added: Iterable[str], removed: Iterable[str]) -> None:
        """Add one round, whose classifier differs from the last one by these nodes."""
        following: dict[_Stretch, _Stretch] = {}
        for nodes, positive in ((removed, False), (added, True)):
            for node in nodes:
                if (stretch := self._stretches.get(node)) and stretch.positive != positive:
                    if stretch not in following:
                        following[stretch] = _Stretch(self._now, positive, self._at_end_of(stretch), stretch)
                    self._stretches[node] = following[stretch]
        self._now += 1
        self._fades.append(self._fades[-1] * self._p // self._q)

    def compare(self, first: str, second: str) -> int:
        """A number with the sign of the first node's weight minus the second's."""
        if self._stretches[first] is self._stretches[second]:
            return 0
        lead = self._rounded(first) - self._rounded(second)
        # A stretch of n rounds adds an error of at most n + 1, so a weight is off by at most 2 for each round.
        # One of `LastPass` is off by at most 6, and a lead by twice that.
        if not self._bits or abs(lead) > 12 * self._now:
            return lead
        lead = self._exact_sign(first, second)
        self._settled[first, second] = self._now, lead
        return lead

    def _rounded(self, node: str) -> int:
        return self._at_end_of(self._stretches[node])

    def _at_end_of(self, stretch: _Stretch) -> int:
        if stretch.before is None:
            return 0
        rounds = self._now - stretch.since
        if self._p == self._q:
            return stretch.weight + rounds * stretch.positive
        limit = self._full if stretch.positive else 0
        return limit + ((stretch.weight - limit) * self._fades[rounds] >> self._bits)

    def _first_round_that_counts(self) -> int:
        return 0

    def _exact_sign(self, first: str, second: str) -> int:
        """Add up the lead from the latest round backwards, until the rounds that are left cannot overturn it.

        Rounds that label the two alike keep the sign of a lead, so the sum starts at the last round that does not.
        `lead` and `rest` share a denominator, and the rounds that are left add up to less than `rest`.
        """
        one, other = self._stretches[first], self._stretches[second]
        settled, sign = self._settled.get((first, second), (-1, 0))
        end, oldest = self._now, self._first_round_that_counts()
        lead, rest, stride = 0, 1, 1
        while one is not other and end > oldest and abs(lead) < rest:
            start, difference = max(one.since, other.since, oldest), one.positive - other.positive
            if lead or difference:
                if end - start > stride:  # a part of a long stretch may be enough
                    start, stride = end - stride, 2 * stride
                kept, whole = self._p ** (end - start), self._q ** (end - start)
                lead, rest = lead * whole + difference * rest * (whole - kept), rest * kept
            elif start <= settled:
                return sign
            end = start
            one, other = (each.before if each.before and each.since == start else each for each in (one, other))
        return (lead > 0) - (lead < 0)


class LastPass(Weights):
    """For a cycle of classifiers that repeats: the weights that the last full pass alone has built up.

    It starts after the first pass, and `advance` plays the rounds of the second.
    """

    def __init__(self, discount: Fraction, nodes: Set[str], cycle: Sequence[Set[str]]) -> None:
        super().__init__(discount, nodes)
        self._cycle = cycle
        self._earlier = Weights(discount, nodes)
        """The weights as they were one pass ago."""
        for index in range(len(cycle)):
            self.record(*self._changes(index))

    def advance(self) -> None:
        index = self._earlier._now
        self._earlier.record(*self._changes(index))
        self.record(*self._changes(len(self._cycle) + index))

    def _changes(self, index: int) -> tuple[Set[str], Set[str]]:
        positives = self._cycle[index % len(self._cycle)]
        previous = self._cycle[(index - 1) % len(self._cycle)] if index else frozenset[str]()
        return positives - previous, previous - positives

    def _rounded(self, node: str) -> int:
        return super()._rounded(node) - (self._earlier._rounded(node) * self._fades[len(self._cycle)] >> self._bits)

    def _first_round_that_counts(self) -> int:
        return self._now - len(self._cycle)
