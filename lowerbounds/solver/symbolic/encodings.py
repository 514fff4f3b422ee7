"""Ways to write the agents' memory in Boolean variables.

An encoding that is not exact loses something, and leaves it to the adversary. A learner that wins on it then also wins
the real game, so it gives an upper bound.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import pairwise
from typing import Any

from lowerbounds.core.bits import members
from lowerbounds.core.budget import Budget
from lowerbounds.solver.symbolic.diagrams import Diagram, Diagrams, Name
from lowerbounds.solver.symbolic.layout import Layout


class Encoding(ABC):
    """`turn` counts the rounds from 0, and matters only to `History`. A memory is a plain value."""

    is_exact = True

    def __init__(self, layout: Layout, capacity: int, budget: Budget) -> None:
        self.layout, self.gamma = layout, layout.rules.agents.discount
        self.diagrams = Diagrams(layout.names(self._variables), capacity, budget)

    @abstractmethod
    def _variables(self, node: int) -> Iterator[Name]:
        """The node's labels, and the part of the memory that goes with it."""

    def label(self, turn: int, node: int) -> Name:
        """The variable for the node's label in this round's classifier."""
        return "label", node

    @abstractmethod
    def heavier(self, turn: int, first: int, second: int) -> Diagram:
        """That the first node is certainly the heavier."""

    def may_be_heavier(self, turn: int, first: int, second: int) -> Diagram:
        return self.heavier(turn, first, second)

    @abstractmethod
    def one_round_earlier(self, positions: Diagram) -> Diagram:
        """The memories and classifiers that certainly lead to these positions."""

    @abstractmethod
    def start(self, played: Sequence[int]) -> Hashable:
        """The memory after these classifiers."""

    @abstractmethod
    def after(self, memory: Any, classifier: int) -> Hashable: ...

    @abstractmethod
    def true_in(self, memory: Any) -> Iterator[Name]: ...


class LastClassifier(Encoding):
    """For γ ≤ 1/2, where the last round outweighs all the others. It is exact at γ = 0.

    With `ever`, it also keeps which nodes were ever positive, since for γ > 0 those outweigh the rest for good.
    """

    def __init__(self, layout: Layout, capacity: int, budget: Budget, ever: bool) -> None:
        self.is_exact, self._kinds = not layout.rules.agents.discount, ("last", "ever")[: 1 + ever]
        super().__init__(layout, capacity, budget)
        diagrams, labels = self.diagrams, {node: self.diagrams[self.label(0, node)] for node in layout.nodes}
        following: dict[Name, Diagram] = {("last", node): label for node, label in labels.items()}
        if ever:
            following |= {("ever", node): label | diagrams["ever", node] for node, label in labels.items()}
        self._following = diagrams.substitution(following)

    def _variables(self, node: int) -> Iterator[Name]:
        yield from (self.label(0, node), *((kind, node) for kind in self._kinds))

    def heavier(self, turn: int, first: int, second: int) -> Diagram:
        return self.diagrams.some(self.diagrams[kind, first] & ~self.diagrams[kind, second] for kind in self._kinds)

    def may_be_heavier(self, turn: int, first: int, second: int) -> Diagram:
        if self.is_exact:
            return self.heavier(turn, first, second)
        unbeaten = ~self.heavier(turn, second, first)
        return unbeaten & self.diagrams["ever", first] if "ever" in self._kinds else unbeaten

    def one_round_earlier(self, positions: Diagram) -> Diagram:
        return positions.substitute(self._following)

    def start(self, played: Sequence[int]) -> tuple[int, int]:
        return reduce(self.after, played, (0, 0))

    def after(self, memory: tuple[int, int], classifier: int) -> tuple[int, int]:
        return classifier, memory[1] | classifier if "ever" in self._kinds else 0

    def true_in(self, memory: tuple[int, int]) -> Iterator[Name]:
        return ((kind, node) for kind, nodes in zip(("last", "ever"), memory, strict=True) for node in members(nodes))


_Cell = tuple[Fraction | float, Fraction | float]
"""An open interval, or a single number if its ends are equal."""


class Differences(Encoding):
    """For each pair of nodes that some agent compares, the cell in which the difference of their weights lies.

    At `depth` 0 the cells are the three signs, which is exact for γ ≤ 1/2. Each further depth splits the cells at the
    differences from which one more round can lead to a tie. The adversary chooses among the cells that may follow.
    """

    def __init__(self, layout: Layout, capacity: int, budget: Budget, depth: int = 0) -> None:
        self.is_exact = layout.rules.agents.finite_state
        self._cells = _cells(layout.rules.agents.discount, depth)
        self._bits, self._tie = (len(self._cells) - 1).bit_length(), self._cells.index((0, 0))
        super().__init__(layout, capacity, budget)
        self._pairs = [(first, second) for second in layout.nodes for first in layout.earlier(second)]
        self._known, diagrams = set(self._pairs), self.diagrams
        self._in_cell = cache(self._in_cell_anew)
        bits = [(pair, bit) for pair in self._pairs for bit in range(self._bits)]
        self._to_next = diagrams.substitution({("now", *each): diagrams["next", *each] for each in bits})
        following = {change: [self._following(cell, change) for cell in self._cells] for change in (-1, 0, 1)}
        self._steps = [self._step(pair, following) for pair in reversed(self._pairs)]

    def _variables(self, node: int) -> Iterator[Name]:
        yield self.label(0, node)
        for other in self.layout.earlier(node):
            yield from ((when, (other, node), bit) for bit in range(self._bits) for when in ("now", "next"))

    def _digits(self, cell: int) -> list[int]:
        return [cell >> place & 1 for place in reversed(range(self._bits))]

    def _in_cell_anew(self, when: str, pair: tuple[int, int], cell: int) -> Diagram:
        """The last cell also has the numbers that no cell needs."""
        diagrams = self.diagrams
        if when == "now" and cell == len(self._cells) - 1:
            return ~diagrams.some(self._in_cell(when, pair, other) for other in range(cell))
        digits = ((diagrams[when, pair, bit], digit) for bit, digit in enumerate(self._digits(cell)))
        return diagrams.every(variable if digit else ~variable for variable, digit in digits)

    def _following(self, cell: _Cell, change: int) -> list[int]:
        """For γ < 1 two nodes tie only while their histories are equal, by the rational root theorem."""
        low, high = (self.gamma * end + change for end in cell)
        if low == high:
            return [self._cell_of(low)]
        meeting = (number for number, (start, end) in enumerate(self._cells) if start < high and low < end)
        return [number for number in meeting if self.gamma == 1 or number != self._tie]

    def _cell_of(self, difference: Fraction | float) -> int:
        return self._tie if not difference else bisect_left(self._cells, difference, key=lambda cell: cell[1])

    def _step(self, pair: tuple[int, int], following: dict[int, list[list[int]]]) -> tuple[Diagram, Diagram]:
        """How the pair's next cell may follow from its cell and labels, and the variables of that next cell."""
        diagrams, (first, second) = self.diagrams, (self.diagrams[self.label(0, node)] for node in pair)
        relation = diagrams.some(
            labels & self._in_cell("now", pair, cell) & diagrams.some(self._in_cell("next", pair, to) for to in cells)
            for change, labels in ((1, first & ~second), (-1, second & ~first), (0, first.equiv(second)))
            for cell, cells in enumerate(following[change])
        )
        return relation, diagrams.every(diagrams["next", pair, bit] for bit in range(self._bits))

    def heavier(self, turn: int, first: int, second: int) -> Diagram:
        pair, cells = (first, second), range(self._tie + 1, len(self._cells))
        if pair not in self._known:
            pair, cells = (second, first), range(self._tie)
        return self.diagrams.some(self._in_cell("now", pair, cell) for cell in cells)

    def one_round_earlier(self, positions: Diagram) -> Diagram:
        positions = positions.substitute(self._to_next)
        for relation, variables in self._steps:
            positions = self.diagrams.wherever(relation, positions, variables)
        return positions

    def start(self, played: Sequence[int]) -> tuple[Fraction | int, ...]:
        return reduce(self.after, played, (0,) * len(self._pairs))

    def after(self, memory: tuple[Fraction | int, ...], classifier: int) -> tuple[Fraction | int, ...]:
        """The differences themselves, or their signs where those are exact."""
        changes = ((classifier >> first & 1) - (classifier >> second & 1) for first, second in self._pairs)
        pairs = zip(memory, changes, strict=True)
        return tuple([change or old if self.is_exact else self.gamma * old + change for old, change in pairs])

    def true_in(self, memory: tuple[Fraction | int, ...]) -> Iterator[Name]:
        for pair, difference in zip(self._pairs, memory, strict=True):
            yield from (("now", pair, bit) for bit, one in enumerate(self._digits(self._cell_of(difference))) if one)


def _cells(gamma: Fraction, depth: int) -> list[_Cell]:
    if gamma == 1:  # differences are whole numbers
        points: list[_Cell] = [(each, each) for each in map(Fraction, range(-depth, depth + 1))]
        return [(-math.inf, -depth - Fraction(1, 2)), *points, (depth + Fraction(1, 2), math.inf)]
    largest, ends = 1 / (1 - gamma), {Fraction(0)}
    for _ in range(depth):
        ends |= {earlier for end in ends for change in (-1, 0, 1) if abs(earlier := (end - change) / gamma) < largest}
    return sorted([*pairwise([-largest, *sorted(ends), largest]), (0, 0)])


class History(Encoding):
    """Every classifier of a game of so many `rounds`, after those that were `played`. It is exact for every γ."""

    def __init__(self, layout: Layout, capacity: int, budget: Budget, rounds: int, played: Sequence[int]) -> None:
        self._rounds = rounds
        super().__init__(layout, capacity, budget)
        self._leads = cache(self._leads_anew)
        self._first_weights = {
            node: reduce(lambda weight, each: self.gamma * weight + (each >> node & 1), played, Fraction(0))
            for node in layout.nodes
        }
        self._largest = [max(self._first_weights.values())]
        """No difference is larger at the start of each turn."""
        for _ in range(rounds):
            self._largest.append(self.gamma * self._largest[-1] + 1)

    def _variables(self, node: int) -> Iterator[Name]:
        return (self.label(turn, node) for turn in reversed(range(self._rounds)))

    def label(self, turn: int, node: int) -> Name:
        return "label", node, turn

    def heavier(self, turn: int, first: int, second: int) -> Diagram:
        return self._leads(turn, first, second, Fraction(0))

    def _leads_anew(self, turn: int, first: int, second: int, margin: Fraction) -> Diagram:
        """That the first node's weight is above the second's by more than the margin."""
        diagrams = self.diagrams
        diagrams.tick()
        if not turn:
            return (
                diagrams.true if self._first_weights[first] - self._first_weights[second] > margin else diagrams.false
            )
        if not -self._largest[turn] <= margin < self._largest[turn]:
            return diagrams.true if margin < 0 else diagrams.false
        own, other = (diagrams[self.label(turn - 1, node)] for node in (first, second))
        if not self.gamma:
            return own & ~other
        gained, lost, same = (self._leads(turn - 1, first, second, (margin - by) / self.gamma) for by in (1, -1, 0))
        return (own ^ other).ite(own.ite(gained, lost), same)

    def one_round_earlier(self, positions: Diagram) -> Diagram:
        return positions

    def start(self, played: Sequence[int]) -> tuple[int, ...]:
        return ()

    def after(self, memory: tuple[int, ...], classifier: int) -> tuple[int, ...]:
        return *memory, classifier

    def true_in(self, memory: tuple[int, ...]) -> Iterator[Name]:
        return (self.label(turn, node) for turn, classifier in enumerate(memory) for node in members(classifier))
