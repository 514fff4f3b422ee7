"""Hubs: Ω(k_in·k_out·d) mistakes for every discount, where the out-degree may be far above the in-degree.

Each cell of an m × m grid has a hub, an aide and s leaves, and each hypothesis labels one leaf. A hub points to every
node of every cell in its row and its column, and an aide points to its own hub. So k_in = 2m and
k_out = (2m - 1)(s + 2). The rook's adversary carries over: some hub sees both the heaviest node and the target, and a
negative agent can always be found at the heaviest node unless that is the target. It forces m²·s - 1 mistakes.

    lowerbounds prove hubs --gamma all
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from lowerbounds import Agents, Case, HypothesisFamily, IndexedConstruction, NodeFamily, observe


@dataclass(frozen=True)
class Hubs(IndexedConstruction):
    """An `m` by `m` grid of cells with a hub, an aide and `s` leaves each; a hypothesis labels one leaf."""

    m: int
    s: int

    source = "this project, to extend the first part of Theorem 4.4 of Shao, Xie and Yang 2025 to unequal degrees"
    promise = "d*(m^2*s - 1)"
    invariant = (
        "Each round is a mistake and rules out one hypothesis at most. There are `m^2*s` hypotheses, and the game goes "
        "on until one is left, so there are at least `m^2*s - 1` rounds."
    )
    significance = (
        "It holds for every discount `gamma`. The degrees are `k_in = 2*m` and `k_out = (2*m - 1)*(s + 2)`, and the "
        "Littlestone dimension is `d`. So this is `Ω(k_in*k_out*d)`, even where the two degrees are far apart."
    )
    glossary: ClassVar = {
        "Hub": "The node h1_2 is the hub of the cell in row 1 and column 2. It reaches all of that row and column.",
        "Aide": "The node a1_2 reaches only its own cell's hub, so its true label is always 0.",
        "Leaf": "The nodes x1_2_1, x1_2_2 and so on are that cell's leaves. They have nowhere to go.",
        "Favourite": "The first heaviest node.",
    }
    lesson_example: ClassVar = {"m": 2, "s": 2}
    agents = Agents("weighted", gamma="1/2")
    least: ClassVar = {"m": 1, "s": 1}

    hubs = NodeFamily(
        "h{}_{}", "m", "m", to=lambda self, r, c: [self.cells(r, slice(None)), self.cells(slice(None), c)]
    )
    aides = NodeFamily("a{}_{}", "m", "m", to=lambda self, r, c: self.hubs[r, c])
    leaves = NodeFamily("x{}_{}_{}", "m", "m", "s")
    targets = HypothesisFamily("x{}_{}_{}", "m", "m", "s", positive=lambda self, r, c, j: self.leaves[r, c, j])

    def cells(self, rows: int | slice, columns: int | slice) -> list[Any]:
        """All nodes of these cells."""
        return [self.hubs[rows, columns], self.aides[rows, columns], self.leaves[rows, columns, :]]

    def layout(self) -> dict[str, tuple[float, float]]:
        width, places = max(self.s, 2) + 0.5, dict[str, tuple[float, float]]()
        for r in range(self.m):
            for c in range(self.m):
                x, y = c * width, r * 2.5
                places |= {self.hubs[r, c]: (x, y), self.aides[r, c]: (x + 1, y)}
                places |= {leaf: (x + j, y + 1) for j, leaf in enumerate(self.leaves[r, c, :])}
        return places

    def guarantee(self, agents: Agents, rounds: int | None) -> int | None:
        return self.m**2 * self.s - 1 if agents.takes_any_best_response else None

    def cases(self) -> list[Case]:
        return [
            Case(
                "positive favourite",
                when=lambda view: view.label(view.heaviest()),
                move=lambda view: observe(view.heaviest(), 0),
                says="A hub is reached by its aide. An aide or a leaf stays, which rules out at most itself.",
                drops=1,
            ),
            Case(
                "negative favourite",
                when=lambda view: True,
                move=lambda view: observe(view.heaviest(), 1),
                says="Whatever the target, some hub reaches both its leaf and the heaviest node, and moves there.",
            ),
        ]
