"""The order of the variables, on which the size of every diagram depends. It comes from the graph, not from names."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from lowerbounds.core.bits import members
from lowerbounds.core.budget import Budget
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.game.rules import Rules
from lowerbounds.solver.symbolic.diagrams import Name


class Layout:
    """Nodes are numbered through all copies. Each node's variables come together, and the hypotheses sit among them."""

    def __init__(self, rules: Rules, alive: Sequence[int], budget: Budget) -> None:
        self.rules, numbered = rules, rules.instance.numbered
        self.hypotheses = [distinct(numbered, each) for each in alive]
        """Of each copy, those that need variables."""
        self._compared = [set[int]() for _ in range(numbered.size)]
        for nodes in numbered.neighbourhoods:
            budget.tick()
            for node in (listed := list(members(nodes))):
                self._compared[node].update(listed)
        self._order = _most_compared_first(self._compared)
        self._place = {node: place for place, node in enumerate(self._order)}
        self._firsts = range(0, len(rules.instance.nodes), numbered.size)
        self.nodes = [first + node for first in self._firsts for node in self._order]

    def earlier(self, node: int) -> list[int]:
        """The nodes before it in the order that some agent compares it with."""
        first, own = node - node % len(self._order), node % len(self._order)
        before = sorted(self._place[other] for other in self._compared[own] if self._place[other] < self._place[own])
        return [first + self._order[place] for place in before]

    @cached_property
    def _hypotheses_at(self) -> list[int]:
        """A hypothesis follows the smallest neighbourhood whose agent tells it apart from most of the others."""
        numbered = self.rules.instance.numbered
        rare = [min(ones, numbered.all_hypotheses ^ ones, key=int.bit_count) for ones in numbered.qualifying]
        placed, unplaced = [0] * len(rare), numbered.all_hypotheses
        for agent in sorted(self._order, key=lambda x: (rare[x].bit_count(), len(numbered.successors[x]))):
            placed[max(numbered.successors[agent], key=self._place.__getitem__)] |= rare[agent] & unplaced
            unplaced &= ~rare[agent]
        placed[self._order[-1]] |= unplaced
        return placed

    def names(self, of_node: Callable[[int], Iterable[Name]]) -> Iterator[Name]:
        for node in self.nodes:
            copy, own = divmod(node, len(self._order))
            yield from of_node(node)
            for hypothesis in members(self._hypotheses_at[own] & self.hypotheses[copy]):
                yield from (life(copy, hypothesis, errors) for errors in range(self.rules.variant.errors + 1))


def distinct(numbered: NumberedInstance, alive: int) -> int:
    """One of each group of hypotheses that give every agent the same label."""
    groups = [alive]
    for ones in set(numbered.qualifying):
        groups = [part for group in groups for part in (group & ones, group & ~ones) if part]
    return sum(group & -group for group in groups)


def life(copy: int, hypothesis: int, errors: int) -> Name:
    """The variable that is true while the hypothesis may still make so many errors."""
    return "life", copy, hypothesis, errors


def _most_compared_first(compared: list[set[int]]) -> list[int]:
    """Next comes the node that is compared with the most that are placed, then the latest of them, then the most."""
    keys = [(0, 0, -len(others), node) for node, others in enumerate(compared)]
    heap, order = sorted(keys), dict[int, None]()
    while heap:
        if (node := heapq.heappop(heap)[-1]) not in order:
            order[node] = None
            for other in compared[node] - order.keys():
                keys[other] = keys[other][0] - 1, -len(order), *keys[other][2:]
                heapq.heappush(heap, keys[other])
    return list(order)
