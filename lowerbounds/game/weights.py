"""The memory of agents that go by weights. A node's weight is the discounted sum of the labels that it has had.

All arithmetic is on integers.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from operator import itemgetter
from typing import Self

from lowerbounds.game.memory import Levels, Memory
from lowerbounds.game.numbered import NumberedInstance


class Order(Memory):
    """For γ ≤ 1/2 a round outweighs all earlier ones, so the order of the nodes is all there is to keep.

    At γ = 0 each round `forgets` the order before it.
    """

    def __init__(self, numbered: NumberedInstance, levels: Levels, *, forgets: bool, stays: bool) -> None:
        self.numbered, self.stays, self.levels, self._forgets = numbered, stays, levels, forgets

    @cached_property
    def key(self) -> Hashable:
        """The order within each neighbourhood: nodes that no agent compares may swap freely."""
        levels = self.levels
        return tuple([part for nodes in self.numbered.neighbourhoods for level in levels if (part := level & nodes)])

    def after(self, classifier: int) -> Order:
        old = (self.numbered.all_nodes,) if self._forgets else self.levels
        levels = [part for side in (classifier, ~classifier) for level in old if (part := level & side)]
        return self if levels == self.levels else Order(self.numbered, levels, forgets=self._forgets, stays=self.stays)

    def ranking(self, classifier: int) -> Levels:
        return self.levels


class Weights(Memory):
    """The weights themselves: level i has the weight values[i] / scale. `discount` is a numerator and denominator."""

    def __init__(
        self,
        numbered: NumberedInstance,
        discount: tuple[int, int],
        parts: Iterable[tuple[int, int]] = (),
        scale: int = 1,
        *,
        stays: bool = False,
    ) -> None:
        self.numbered, self.stays, self.discount, self.scale = numbered, stays, discount, scale
        self.values: list[int] = []
        self.levels: list[int] = []
        for value, nodes in sorted(parts, key=itemgetter(0), reverse=True) or [(0, numbered.all_nodes)]:
            if self.values and self.values[-1] == value:
                self.levels[-1] |= nodes
            else:
                self.values.append(value)
                self.levels.append(nodes)

    @cached_property
    def key(self) -> Hashable:
        """The differences between weights, which alone decide moves."""
        gaps = tuple([value - self.values[-1] for value in self.values[:-1]])
        return tuple(self.levels), gaps, self.scale if gaps else 1

    def after(self, classifier: int) -> Self:
        scale = self.scale * self.discount[1]
        return type(self)(
            self.numbered, self.discount, self._discounted_plus(classifier, scale), scale, stays=self.stays
        )

    def _discounted_plus(self, classifier: int, gain: int) -> list[tuple[int, int]]:
        factor = self.discount[0]
        parts = []
        for value, level in zip(self.values, self.levels, strict=True):
            value *= factor
            if positive := level & classifier:
                parts.append((value + gain, positive))
            if positive != level:
                parts.append((value, level ^ positive))
        return parts

    def ranking(self, classifier: int) -> Levels:
        return self.levels

    def numerator(self, node: int) -> int:
        bit = 1 << node
        return next(value for value, level in zip(self.values, self.levels, strict=True) if level & bit)

    def weight(self, node: int) -> Fraction | int:
        return Fraction(self.numerator(node), self.scale) if self.scale > 1 else self.numerator(node)

    def periodic(self, cycle: Sequence[int]) -> Iterator[Weights]:
        """From blank weights: for each round of a cycle of classifiers, what the last full pass before it adds.

        For γ < 1 this is the periodic limit up to a positive factor. For γ = 1 it is the drift per pass.
        """
        weights: Weights = self
        for classifier in cycle:
            weights = weights.after(classifier)
        numerator, denominator = self.discount
        gain = (denominator ** len(cycle) - numerator ** len(cycle)) * denominator
        for classifier in cycle:
            yield weights
            parts = [(value // denominator, nodes) for value, nodes in weights._discounted_plus(classifier, gain)]
            weights = Weights(self.numbered, self.discount, parts, weights.scale, stays=self.stays)
