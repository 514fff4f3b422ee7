"""The layered tree: arbitrary tie-breaking costs a further factor of the in-degree.

A root x0 is joined both ways to k1 middle nodes, and each of those points to k2 leaves. Each hypothesis
labels one leaf. Every deterministic learner makes k1·k2 - 1 mistakes against `revealed-arb` agents.
The paper counts k1·k2, but the last hypothesis needs no mistake. The edges are inferred from its proof.

    lowerbounds attack experts layered-tree:k1=3,k2=4
"""

from dataclasses import dataclass
from typing import ClassVar

from lowerbounds import Agents, Case, HypothesisFamily, IndexedConstruction, NodeFamily, observe, send


@dataclass(frozen=True)
class LayeredTree(IndexedConstruction):
    """A root x0, `k1` middle nodes and `k2` leaves under each; each hypothesis labels one leaf."""

    k1: int
    k2: int

    source = "Shao, Xie and Yang 2025, Theorem 3.3"
    promise = "d*(k1*k2 - 1)"
    invariant = (
        "Each round is a mistake and rules out one hypothesis at most. There are `k1*k2` hypotheses, and the game goes "
        "on until one is left, so there are at least `k1*k2 - 1` rounds."
    )
    significance = (
        "With `k2 >= k1` the degrees are `k_in = k1 + 1` and `k_out = k2 + 2`, and the Littlestone dimension is `d`. "
        "So this is `Ω(k_in*k_out*d)`: ties that the adversary breaks multiply the mistakes by both degrees."
    )
    glossary: ClassVar = {"Inner node": "The root or a middle node."}
    agents = Agents("revealed-arb")
    least: ClassVar = {"k1": 1, "k2": 1}

    root = NodeFamily("x0", to=lambda self: self.middle)
    middle = NodeFamily("x{}", "k1", to=lambda self, i: [self.root, self.leaves[i, :]])
    leaves = NodeFamily("x{}_{}", "k1", "k2")
    targets = HypothesisFamily("x{}_{}", "k1", "k2", positive=lambda self, i, j: self.leaves[i, j])

    def layout(self) -> dict[str, tuple[float, float]]:
        places = {self.root: ((self.k1 * self.k2 - 1) / 2, 0.0)}
        for i, middle in enumerate(self.middle):
            places[middle] = (i * self.k2 + (self.k2 - 1) / 2, 1)
            places |= {leaf: (i * self.k2 + j, 2) for j, leaf in enumerate(self.leaves[i, :])}
        return places

    def guarantee(self, agents: Agents, rounds: int | None) -> int | None:
        return self.k1 * self.k2 - 1 if agents == self.agents else None

    def positive_leaf(self) -> Case:
        return Case(
            "positive leaf",
            when=lambda view: view.some_positive(self.leaves),
            move=lambda view: send(view.positive(self.leaves), 0),
            says="The adversary declares that this leaf is not the target's: a false positive.",
            drops=1,
        )

    def cases(self) -> list[Case]:
        inner = self.root | self.middle
        return [
            Case(
                "positive inner node",
                when=lambda view: view.some_positive(inner),
                move=lambda view: send(self.root, 0, to=view.positive(inner)),
                says="The root's true label is 0 under every hypothesis, and it reaches that node.",
            ),
            self.positive_leaf(),
            Case(
                "all negative",
                when=lambda view: True,
                move=lambda view: observe(self.root, 1),
                says="Nodes all tie, so the middle node above the target's leaf may go to the root, unrecognised.",
            ),
        ]
