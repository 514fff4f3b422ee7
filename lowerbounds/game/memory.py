"""What the agents of one copy remember, and where that lets them go.

A memory is immutable. `after` gives the next one, and two memories with equal `key` allow the same
moves now and after any further classifiers. All arithmetic is on integers.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from operator import itemgetter

from lowerbounds.game.agents import Agents
from lowerbounds.game.board import Board

Levels = Sequence[int]
"""Disjoint sets of nodes that are ranked alike, the best first."""


def best_of(levels: Levels, nodes: int) -> int:
    """Those of the nodes that rank highest."""
    for level in levels:
        if best := level & nodes:
            return best
    return 0


class Memory:
    """The base class is the revealed models' memory: none, as agents see the current classifier."""

    def __init__(self, board: Board, agents: Agents) -> None:
        self.board = board
        self.agents = agents

    @cached_property
    def key(self) -> Hashable:
        return None

    def after(self, classifier: int) -> Memory:
        return self

    def ranking(self, classifier: int) -> Levels:
        return classifier, self.board.all_nodes ^ classifier

    def destinations(self, agent: int, classifier: int) -> int:
        """The nodes where the agent may end up in this round."""
        agents, reach, home = self.agents, self.board.reach[agent], 1 << agent
        if agents.model == "revealed-std":
            return reach & classifier or home
        if agents.random and (agents.model == "mult-weights" or agents.rate != 0):
            return reach
        best = best_of(self.ranking(classifier), reach)
        return home if agents.ties == "stay" and best & home else best

    def movers(self, node: int, classifier: int) -> list[int]:
        """The agents that may end up at the node."""
        return [x for x in self.board.predecessors[node] if self.destinations(x, classifier) >> node & 1]

    def observations(self, classifier: int) -> list[tuple[int, int, int]]:
        """Every (node, label) that the learner can be shown, with the hypotheses that allow it."""
        board, destinations = self.board, self.destinations
        fitting = [0] * (2 * board.size)
        for agent, ones in enumerate(board.qualifying):
            reached, zeros = destinations(agent, classifier), board.all_hypotheses ^ ones
            for node in board.successors[agent]:
                if reached >> node & 1:
                    fitting[2 * node] |= zeros
                    fitting[2 * node + 1] |= ones
        return [(place >> 1, place & 1, hypotheses) for place, hypotheses in enumerate(fitting) if hypotheses]


class Order(Memory):
    """For γ ≤ 1/2 a round outweighs all earlier ones, so the order of the nodes is all there is to keep."""

    def __init__(self, board: Board, agents: Agents, levels: Levels) -> None:
        super().__init__(board, agents)
        self.levels = levels

    @cached_property
    def key(self) -> Hashable:
        """The order within each neighbourhood: nodes that no agent compares may swap freely."""
        levels = self.levels
        return tuple([part for nodes in self.board.neighbourhoods for level in levels if (part := level & nodes)])

    def after(self, classifier: int) -> Order:
        old = self.levels if self.agents.gamma else (self.board.all_nodes,)
        levels = [part for side in (classifier, ~classifier) for level in old if (part := level & side)]
        return self if levels == self.levels else Order(self.board, self.agents, levels)

    def ranking(self, classifier: int) -> Levels:
        return self.levels


class Weights(Memory):
    """The weights themselves: level i has the weight values[i] / scale. Random agents count, as γ = 1 does."""

    def __init__(self, board: Board, agents: Agents, parts: Iterable[tuple[int, int]] = (), scale: int = 1) -> None:
        super().__init__(board, agents)
        self.scale = scale
        self.values: list[int] = []
        self.levels: list[int] = []
        for value, nodes in sorted(parts, key=itemgetter(0), reverse=True) or [(0, board.all_nodes)]:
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

    @property
    def _discount(self) -> tuple[int, int]:
        return (1, 1) if self.agents.gamma is None else self.agents.gamma.as_integer_ratio()

    def after(self, classifier: int) -> Weights:
        scale = self.scale * self._discount[1]
        return Weights(self.board, self.agents, self._discounted_plus(classifier, scale), scale)

    def _discounted_plus(self, classifier: int, gain: int) -> list[tuple[int, int]]:
        factor = self._discount[0]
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

    @classmethod
    def periodic(cls, board: Board, agents: Agents, cycle: Sequence[int]) -> Iterator[Weights]:
        """For each round of a cycle of classifiers, what the last full pass before it adds to the weights.

        For γ < 1 this is the periodic limit up to a positive factor. For γ = 1 it is the drift per pass.
        """
        weights = cls(board, agents)
        for classifier in cycle:
            weights = weights.after(classifier)
        numerator, denominator = weights._discount
        gain = (denominator ** len(cycle) - numerator ** len(cycle)) * denominator
        for classifier in cycle:
            yield weights
            parts = [(value // denominator, nodes) for value, nodes in weights._discounted_plus(classifier, gain)]
            weights = cls(board, agents, parts, weights.scale)


def blank_memory(board: Board, agents: Agents) -> Memory:
    """The smallest memory that decides these agents' moves, before the first round."""
    if not agents.finite_state:
        return Weights(board, agents)
    return Memory(board, agents) if agents.gamma is None else Order(board, agents, [board.all_nodes])
