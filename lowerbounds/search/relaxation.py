"""A finite over-approximation of weighted agents with γ > 1/2, whose true weights take endless values.

For each pair of nodes that some agent compares, it keeps an interval that holds the difference of their
weights, rounded outwards to a grid. It allows every move that the intervals do not rule out, so a search
over it bounds the true worst case from above. Where a real game meets that bound, the value is exact.
"""

import math
from collections.abc import Hashable, Iterator
from functools import cache, cached_property
from itertools import combinations

from lowerbounds.core.bits import mask_of, members
from lowerbounds.game.agents import Agents
from lowerbounds.game.engines import Engine
from lowerbounds.game.memory import Levels, Memory
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.game.rules import Rules

Interval = tuple[float, float] | None
"""Bounds on a difference in grid units: integers, or infinite at γ = 1. None is a certain tie.

For γ < 1, two nodes tie only while their histories are equal (by the rational root theorem), so a
difference that has an interval is not zero even where the interval touches zero.
"""

RELAXATION = Engine("The relaxation of weights", ("weighted",))

_MOST_PAIRS = 5_000


def relaxations(rules: Rules) -> Iterator[Memory]:
    """Blank memories on finer and finer grids, where that can help. The first keeps little more than signs."""
    numbered, agents, gamma = rules.instance.numbered, rules.agents, rules.agents.discount
    if not RELAXATION.supports(rules) or agents.finite_state:
        return
    if sum(math.comb(nodes.bit_count(), 2) for nodes in numbered.neighbourhoods) > _MOST_PAIRS:
        return
    grids: list[tuple[int, float]] = [(1, 1), (1, 8), (1, 64)]
    if gamma < 1:
        grids = [(1, 0), *((math.ceil(fineness / (1 - gamma)), math.inf) for fineness in (16, 512, 16384))]
    for unit, cap in grids:
        grid = _Grid(numbered, agents, unit, cap)
        yield _Bounds(grid, (None,) * len(grid.pairs))


def possible_fits(memory: Memory, node: int, label: int) -> set[int]:
    """For a memory on a grid: each set of hypotheses that may be just those which fit the observation."""
    assert isinstance(memory, _Bounds)
    numbered = memory.numbered
    movers = [agent for agent in numbered.predecessors[node] if memory.destinations(agent, 0) >> node & 1]
    fits = {numbered.fitting([agent for agent in movers if memory.may_certainly_go(agent, node)], label)}
    for fitting in {numbered.fitting([agent], label) for agent in movers}:
        fits |= {each | fitting for each in fits}
    return fits


class _Grid:
    """`unit` grid steps make a weight of 1. Of a bound beyond ±`cap` steps, only that it is beyond is kept."""

    def __init__(self, numbered: NumberedInstance, agents: Agents, unit: int, cap: float) -> None:
        self.numbered, self.stays = numbered, agents.ties == "stay"
        self.pairs = sorted({pair for nodes in numbered.neighbourhoods for pair in combinations(members(nodes), 2)})
        self.least_lead = int(agents.discount == 1)
        """A lower bound of this much proves that the first node is the heavier."""
        self._gamma, self._unit, self._cap = agents.discount, unit, cap
        self._largest = math.inf if agents.discount == 1 else math.ceil(unit / (1 - agents.discount))
        self.step = cache(self._step)
        self.changes = cache(self._changes)

    def _changes(self, classifier: int) -> list[int]:
        return [(classifier >> first & 1) - (classifier >> second & 1) for first, second in self.pairs]

    def _step(self, interval: Interval, change: int) -> Interval:
        if interval is None and not change:
            return None
        low, high = interval or (0, 0)
        if self._gamma < 1:
            low, high = math.floor(self._gamma * int(low)), math.ceil(self._gamma * int(high))
        low, high = low + change * self._unit, high + change * self._unit
        low = -self._largest if low < -self._cap else max(min(low, self._cap), -self._largest)
        high = self._largest if high > self._cap else min(max(high, -self._cap), self._largest)
        return None if self._gamma == 1 and low == high == 0 else (low, high)


class _Bounds(Memory):
    def __init__(self, grid: _Grid, intervals: tuple[Interval, ...]) -> None:
        super().__init__(grid.numbered, stays=grid.stays)
        self._grid = grid
        self._intervals = intervals

    @cached_property
    def key(self) -> Hashable:
        return self._intervals

    def after(self, classifier: int) -> _Bounds:
        return _Bounds(self._grid, tuple(map(self._grid.step, self._intervals, self._grid.changes(classifier))))

    @cached_property
    def _heavier(self) -> tuple[list[int], list[int]]:
        """For each node, the nodes that are certainly heavier, and those that may be."""
        certainly, maybe = [0] * self.numbered.size, [0] * self.numbered.size
        for (first, second), interval in zip(self._grid.pairs, self._intervals, strict=True):
            if interval is not None:
                low, high = interval
                certainly[second] |= (low >= self._grid.least_lead) << first
                certainly[first] |= (-high >= self._grid.least_lead) << second
                maybe[second] |= (high > 0) << first
                maybe[first] |= (low < 0) << second
        return certainly, maybe

    def ranking(self, classifier: int) -> Levels:
        """Not an order, but all that `destinations` depends on, which is what its cache needs."""
        return [*self._heavier[0], *self._heavier[1]]

    def may_certainly_go(self, agent: int, node: int) -> bool:
        certainly, maybe = self._heavier
        gains = not self.stays or agent == node or certainly[agent] >> node & 1
        return bool(gains) and not maybe[node] & self.numbered.reach[agent]

    def destinations(self, agent: int, classifier: int) -> int:
        certainly, maybe = self._heavier
        reach = self.numbered.reach[agent]
        unbeaten = mask_of(node for node in self.numbered.successors[agent] if not certainly[node] & reach)
        return unbeaten & (maybe[agent] | 1 << agent) if self.stays else unbeaten
