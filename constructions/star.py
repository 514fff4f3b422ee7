"""The star: manipulation alone costs a factor of the out-degree.

A centre is joined both ways to k leaves, and each hypothesis labels one leaf. The Littlestone dimension
is 1, yet every deterministic learner makes k - 1 mistakes against `revealed-std` agents.

    lowerbounds attack experts star:k=5
"""

from dataclasses import dataclass
from typing import ClassVar

from lowerbounds import Agents, Case, HypothesisFamily, IndexedConstruction, NodeFamily, observe, send


@dataclass(frozen=True)
class Star(IndexedConstruction):
    """A centre x0 joined both ways to `k` leaves; each hypothesis labels one leaf."""

    k: int

    source = "Ahmadi, Blum and Yang 2023; Cohen, Mansour, Moran and Shao 2024, Theorem 10"
    promise = "d*(k - 1)"
    invariant = (
        "Each round is a mistake and rules out one hypothesis at most. There are `k` hypotheses, and the game goes on "
        "until one is left, so there are at least `k - 1` rounds."
    )
    significance = (
        "The out-degree is `k + 1` and the Littlestone dimension is `d`, so this is `Ω(k_out*d)`: that agents can move "
        "multiplies the mistakes by about the out-degree."
    )
    agents = Agents("revealed-std")
    least: ClassVar = {"k": 1}

    centre = NodeFamily("x0", to=lambda self: self.leaves)
    leaves = NodeFamily("x{}", "k", to=lambda self, i: self.centre)
    targets = HypothesisFamily("x{}", "k", positive=lambda self, i: self.leaves[i])

    def layout(self) -> dict[str, tuple[float, float]]:
        return {self.centre: ((self.k - 1) / 2, 0), **{leaf: (i, 1) for i, leaf in enumerate(self.leaves)}}

    def guarantee(self, agents: Agents, rounds: int | None) -> int | None:
        return self.k - 1 if agents == self.agents else None

    def cases(self) -> list[Case]:
        return [
            Case(
                "positive centre",
                when=lambda view: view.label(self.centre),
                move=lambda view: observe(self.centre, 0),
                says="A leaf that is not the target moves to the centre, and the learner cannot tell which.",
            ),
            Case(
                "positive leaf",
                when=lambda view: view.some_positive(self.leaves),
                move=lambda view: send(view.positive(self.leaves), 0),
                says="The adversary declares that this leaf is not the target's: a false positive.",
                drops=1,
            ),
            Case(
                "all negative",
                when=lambda view: True,
                move=lambda view: send(self.centre, 1),
                says="The centre's true label is 1 under every hypothesis, and with no positive neighbour it stays.",
            ),
        ]
