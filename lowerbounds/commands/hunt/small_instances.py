"""Small instances to hunt through: every tiny one, random ones, and neighbours of a given one."""

from collections.abc import Iterator
from itertools import combinations, permutations
from random import Random
from typing import NamedTuple

lazy import networkx as nx

from lowerbounds.core.bits import mask_of, members
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance

TINY = 3
"""Up to this many nodes there are few enough instances to list them all."""


class SmallInstance(NamedTuple):
    """An instance on the nodes 0 to size - 1. Hypotheses are bitmasks."""

    size: int
    edges: frozenset[tuple[int, int]]
    hypotheses: frozenset[int]

    def instance(self, agents: Agents | None = None) -> Instance:
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(map(_name, range(self.size)))
        graph.add_edges_from((_name(source), _name(node)) for source, node in sorted(self.edges))
        return Instance(graph, [map(_name, members(each)) for each in sorted(self.hypotheses)], agents=agents)

    def relabelled(self, new: dict[int, int]) -> SmallInstance:
        """With the nodes renumbered. Those that `new` leaves out are removed."""
        return SmallInstance(
            len(new),
            frozenset((new[x], new[v]) for x, v in self.edges if x in new and v in new),
            frozenset(mask_of(new[v] for v in members(each) if v in new) for each in self.hypotheses),
        )


def _name(node: int) -> str:
    return f"x{node + 1}"


def every_small_instance(size: int) -> Iterator[SmallInstance]:
    """One instance on this many nodes from each isomorphism class, those with few edges and hypotheses first."""
    pairs, labellings = list(permutations(range(size), 2)), range(1 << size)
    orders = [dict(enumerate(order)) for order in permutations(range(size))]
    seen: set[SmallInstance] = set()
    for total in range(1, len(pairs) + len(labellings) + 1):
        for edge_count in range(total):
            for edges in combinations(pairs, edge_count):
                for hypotheses in combinations(labellings, total - edge_count):
                    small = SmallInstance(size, frozenset(edges), frozenset(hypotheses))
                    if small not in seen:
                        seen.update(map(small.relabelled, orders))
                        yield small


def random_small_instance(random: Random, size: int) -> SmallInstance:
    degree, both_ways = random.uniform(0.3, 2.5), random.random() < 0.3
    edges = {pair for pair in permutations(range(size), 2) if random.random() * (size - 1) < degree}
    edges |= {(node, source) for source, node in edges if both_ways}
    most_positives = random.choice((1, 1, 2, 3, size))
    hypotheses = {
        mask_of(random.sample(range(size), random.randint(1, min(size, most_positives))))
        for _ in range(random.randint(2, 2 * size))
    }
    return SmallInstance(size, frozenset(edges), frozenset(hypotheses))


def mutated(random: Random, small: SmallInstance, most_nodes: int) -> SmallInstance:
    """One small change: an edge, a label or a hypothesis, or a twin of a node."""
    size, edges, hypotheses = small
    node, other = random.randrange(size), random.randrange(size)
    hypothesis = random.choice(sorted(hypotheses))
    match random.randrange(5):
        case 0 if size < most_nodes:
            twins = {(size if x == node else x, size if v == node else v) for x, v in edges if node in (x, v)}
            moved = {each ^ (1 << node | 1 << size) for each in hypotheses if each >> node & 1}
            return SmallInstance(size + 1, edges | twins, hypotheses | moved)
        case 1:
            return SmallInstance(size, edges, hypotheses - {hypothesis} | {hypothesis ^ 1 << node})
        case 2:
            return SmallInstance(size, edges, hypotheses - {hypothesis} or hypotheses)
        case 3 if node != other:
            return SmallInstance(size, edges ^ {(node, other)}, hypotheses)
    return SmallInstance(size, edges, hypotheses | {hypothesis ^ 1 << node})


def smaller(small: SmallInstance) -> Iterator[SmallInstance]:
    """The instance less one node, hypothesis, edge or positive label."""
    size, edges, hypotheses = small
    for node in range(size if size > 1 else 0):
        yield small.relabelled({old: old - (old > node) for old in range(size) if old != node})
    for each in sorted(hypotheses) if len(hypotheses) > 1 else ():
        yield SmallInstance(size, edges, hypotheses - {each})
    for edge in sorted(edges):
        yield SmallInstance(size, edges - {edge}, hypotheses)
    for each in sorted(hypotheses):
        for node in members(each):
            yield SmallInstance(size, edges, hypotheses - {each} | {each ^ 1 << node})
