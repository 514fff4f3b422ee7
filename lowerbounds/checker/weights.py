"""The checker's exact weights: for each node, the discounted sum of the labels that it has had."""

from collections.abc import Iterable
from fractions import Fraction


class Weights:
    """Weights, as integers over a denominator that all nodes share in each round.

    With γ = p/q, the weight after t rounds is kept times q^(t-1). A node's entry is brought up to date
    only when its label changes or its weight is asked for, by the sum of a geometric series.
    """

    def __init__(self, discount: Fraction, nodes: Iterable[str]) -> None:
        self._p, self._q = discount.as_integer_ratio()
        self._now = 0
        self._entries = dict.fromkeys(nodes, (0, 0, 1, False))  # value, round, q^round, label since then

    def weight(self, node: str) -> int:
        value, then, unit, positive = self._entries[node]
        if (gap := self._now - then) and (value or positive):
            kept, grown = self._p**gap, self._q**gap
            series = gap if self._p == self._q else (grown - kept) // (self._q - self._p)
            value = value * kept + (unit * series if positive else 0)
            self._entries[node] = value, self._now, unit * grown, positive
        return value

    def record(self, added: Iterable[str], removed: Iterable[str]) -> None:
        """Add one round, whose classifier differs from the last one by these nodes."""
        for nodes, positive in ((removed, False), (added, True)):
            for node in nodes:
                if node in self._entries:
                    value = self.weight(node)
                    _, then, unit, _ = self._entries[node]
                    self._entries[node] = value, self._now, unit * self._q ** (self._now - then), positive
        self._now += 1
