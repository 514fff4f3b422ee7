"""The weights of nodes and their exact order for 0 < γ < 1, at a cost that does not grow with the round.

Exact weights gain digits in every round. But a round keeps the order among the nodes that it labels alike, so
only a positive and a negative node need comparing. Floats do that when they differ by more than their error can
be, and the exact weights are worked out when they do not.
"""

from collections.abc import Hashable
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from operator import itemgetter

from lowerbounds.game.lazy_fractions import lazy_fraction
from lowerbounds.game.memory import Levels, Memory
from lowerbounds.game.weights import Weights


class _Past:
    """The classifiers so far, as a linked list that ends where the exact weights have been worked out."""

    __slots__ = ("_before", "_classifier")

    def __init__(self, before: _Past | Weights, classifier: int = 0) -> None:
        self._before, self._classifier = before, classifier
        """Either the past up to the last round and that round's classifier, or the weights after it."""

    def weights(self) -> Weights:
        """Each round on the way keeps its result too, for an adversary that holds a weight of that round."""
        waiting, past = [], self
        while isinstance(past._before, _Past):
            waiting.append(past)
            past = past._before
        weights = past._before
        while waiting:
            past = waiting.pop()
            past._before = weights = weights.after(past._classifier)
        return weights

    def weight(self, node: int) -> Fraction | int:
        return self.weights().weight(node)


class Estimates(Memory):
    def __init__(self, like: Memory, past: _Past, parts: list[tuple[float, int]], rule: tuple[float, float]) -> None:
        self.numbered, self.stays = like.numbered, like.stays
        self._past = past
        self._parts = parts
        """Each level with its weight, the heaviest first."""
        self._levels = list(map(itemgetter(1), parts))
        self._rule = rule
        """γ, and the margin past which a difference of two floats has the true sign. No float is off by more."""

    @classmethod
    def of(cls, exact: Weights) -> Estimates:
        """A round adds an error of at most 3·2^-53 / (1 - γ), and old errors fade as weights do."""
        gamma = Fraction(*exact.discount)
        parts = [(value / exact.scale, level) for value, level in zip(exact.values, exact.levels, strict=True)]
        margin = min(1 / (1 - gamma) ** 2 / 2**48, Fraction(2**60))
        return cls(exact, _Past(exact), parts, (float(gamma), float(margin)))

    def after(self, classifier: int) -> Estimates:
        discount, margin = self._rule
        rising = [(discount * value + 1, part) for value, level in self._parts if (part := level & classifier)]
        falling = [(discount * value, part) for value, level in self._parts if (part := level & ~classifier)]
        parts, past = rising + falling, _Past(self._past, classifier)
        if rising and falling and rising[-1][0] - falling[0][0] <= margin:
            parts.sort(key=itemgetter(0), reverse=True)  # stable, so floats that have met stay in their true order
            for (high, first), (low, second) in pairwise(parts):
                if high - low <= margin and bool(first & classifier) != bool(second & classifier):
                    return Estimates.of(past.weights())
        return Estimates(self, past, parts, self._rule)

    @cached_property
    def key(self) -> Hashable:
        return self._past.weights().key

    def ranking(self, classifier: int) -> Levels:
        return self._levels

    def weight(self, node: int) -> Fraction | int:
        """The exact weight, whose digits are worked out only if they are needed."""
        bit, place, past = 1 << node, 0, self._past
        while not self._levels[place] & bit:
            place += 1
        return lazy_fraction(self._parts[place][0], self._rule[1], past.weight, (node,), (past, place))
