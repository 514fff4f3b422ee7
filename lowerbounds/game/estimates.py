"""The exact order of weighted agents' nodes for 1/2 < γ < 1, at a cost that does not grow with the round.

Exact weights gain digits in every round. But a round keeps the order among the nodes that it labels alike, so
only a positive and a negative node need comparing. Floats do that when they differ by more than their error can
be, and the exact weights are worked out when they do not.
"""

from collections.abc import Hashable
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import Any

from lowerbounds.game.memory import Levels, Memory
from lowerbounds.game.weights import Weights

_Pending = tuple[int, Any] | None
"""The classifiers since some exact weights, as a linked list with the latest first."""


class Estimates(Memory):
    def __init__(
        self, exact: Weights, pending: _Pending, parts: list[tuple[float, int]], rule: tuple[float, float]
    ) -> None:
        self.numbered, self.stays = exact.numbered, exact.stays
        self._exact, self._pending = exact, pending
        self._parts = parts
        """Each level with its weight, the heaviest first."""
        self._levels = list(map(itemgetter(1), parts))
        self._rule = rule
        """γ, and the margin past which a difference of two floats has the true sign."""

    @classmethod
    def of(cls, exact: Weights) -> Estimates:
        """A round adds an error of at most 3·2^-53 / (1 - γ), and old errors fade as weights do."""
        gamma = Fraction(*exact.discount)
        parts = [(value / exact.scale, level) for value, level in zip(exact.values, exact.levels, strict=True)]
        return cls(exact, None, parts, (float(gamma), float(min(1 / (1 - gamma) ** 2 / 2**48, Fraction(2**60)))))

    def after(self, classifier: int) -> Estimates:
        discount, margin = self._rule
        rising = [(discount * value + 1, part) for value, level in self._parts if (part := level & classifier)]
        falling = [(discount * value, part) for value, level in self._parts if (part := level & ~classifier)]
        parts, pending = rising + falling, (classifier, self._pending)
        if rising and falling and rising[-1][0] - falling[0][0] <= margin:
            parts.sort(key=itemgetter(0), reverse=True)  # stable, so floats that have met stay in their true order
            for (high, first), (low, second) in pairwise(parts):
                if high - low <= margin and bool(first & classifier) != bool(second & classifier):
                    return Estimates.of(_caught_up(self._exact, pending))
        return Estimates(self._exact, pending, parts, self._rule)

    @cached_property
    def key(self) -> Hashable:
        return _caught_up(self._exact, self._pending).key

    def ranking(self, classifier: int) -> Levels:
        return self._levels


def _caught_up(weights: Weights, pending: _Pending) -> Weights:
    classifiers = []
    while pending is not None:
        classifier, pending = pending
        classifiers.append(classifier)
    for classifier in reversed(classifiers):
        weights = weights.after(classifier)
    return weights
