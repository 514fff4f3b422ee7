"""The layered tree: arbitrary tie-breaking costs a further factor of the in-degree.

A root x0 is joined both ways to k1 middle nodes, and each of those points to k2 leaves. Each hypothesis
labels one leaf. Every deterministic learner makes k1·k2 - 1 mistakes against `revealed-arb` agents.
The paper counts k1·k2, but the last hypothesis needs no mistake. The edges are inferred from its proof.

    lowerbounds attack experts layered-tree:k1=3,k2=4
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import networkx as nx

from lowerbounds import Agents, Case, Construction, observe, send

ROOT = "x0"


@dataclass(frozen=True)
class LayeredTree(Construction):
    """A root, k1 middle nodes and k2 leaves under each; the hypotheses are the leaves."""

    k1: int
    k2: int

    source = "Shao, Xie and Yang 2025, Theorem 3.3"
    promise = "d(k1*k2 - 1)"
    invariant = "Each round is a mistake and drops one hypothesis at most, so there are at least k1*k2 - 1 rounds."
    agents = Agents("revealed-arb")
    least: ClassVar = {"k1": 1, "k2": 1}

    def size(self) -> dict[str, int]:
        return {"nodes": 1 + self.k1 + self.k1 * self.k2}

    @cached_property
    def children(self) -> dict[str, list[str]]:
        return {f"x{i + 1}": [f"x{i + 1}_{j + 1}" for j in range(self.k2)] for i in range(self.k1)}

    @cached_property
    def leaves(self) -> frozenset[str]:
        return frozenset(self.hypotheses())

    @cached_property
    def inner(self) -> frozenset[str]:
        return frozenset([ROOT, *self.children])

    def graph(self) -> nx.DiGraph[str]:
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_edges_from(edge for middle in self.children for edge in [(ROOT, middle), (middle, ROOT)])
        graph.add_edges_from((middle, leaf) for middle, leaves in self.children.items() for leaf in leaves)
        return graph

    def hypotheses(self) -> dict[str, list[str]]:
        return {leaf: [leaf] for leaves in self.children.values() for leaf in leaves}

    def layout(self) -> dict[str, tuple[float, float]]:
        places = {ROOT: ((self.k1 * self.k2 - 1) / 2, 0.0)}
        for i, (middle, leaves) in enumerate(self.children.items()):
            places[middle] = (i * self.k2 + (self.k2 - 1) / 2, 1)
            places |= {leaf: (i * self.k2 + j, 2) for j, leaf in enumerate(leaves)}
        return places

    def guarantee(self, agents: Agents, rounds: int | None) -> int | None:
        return self.k1 * self.k2 - 1 if agents == self.agents else None

    def positive_leaf(self) -> Case:
        return Case(
            "positive leaf",
            when=lambda view: view.some_positive(self.leaves),
            move=lambda view: send(view.positive(self.leaves), 0),
            says="That leaf is not the target: a false positive that rules out one hypothesis at most.",
            drops=1,
        )

    def cases(self) -> list[Case]:
        inner = self.inner
        return [
            Case(
                "positive inner node",
                when=lambda view: view.some_positive(inner),
                move=lambda view: send(ROOT, 0, to=view.positive(inner)),
                says="The root is negative under every hypothesis, and it reaches that node.",
            ),
            self.positive_leaf(),
            Case(
                "all negative",
                when=lambda view: True,
                move=lambda view: observe(ROOT, 1),
                says="The target's parent breaks its tie towards the root, and the learner cannot tell who came.",
            ),
        ]
