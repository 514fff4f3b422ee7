"""The rook's graph: Ω(k_in·k_out·d) mistakes for every discount.

The nodes form an m × m grid, joined within each row and each column, and each hypothesis labels one
node. Anywhere, a positive agent may have come from the target's row or column, and a negative one rules
out only the node where it is seen. So every deterministic learner makes m² - 1 mistakes against weighted
agents with any γ and arbitrary ties, and against `revealed-arb` agents, while k_in = k_out = 2m - 1.

    lowerbounds attack conservative rook:m=4 --gamma 9/10
"""

from dataclasses import dataclass
from typing import ClassVar

from lowerbounds import Agents, Case, HypothesisFamily, IndexedConstruction, NodeFamily, observe


@dataclass(frozen=True)
class Rook(IndexedConstruction):
    """An `m` by `m` grid, with all nodes of a row or a column joined; each hypothesis labels one node."""

    m: int

    source = "this project, to repair the first part of Theorem 4.4 of Shao, Xie and Yang 2025"
    promise = "d*(m^2 - 1)"
    invariant = (
        "Each round is a mistake and rules out one hypothesis at most. There are `m^2` hypotheses, and the game goes "
        "on until one is left, so there are at least `m^2 - 1` rounds."
    )
    significance = (
        "It holds for every discount `gamma`. Both degrees are `2*m - 1` and the Littlestone dimension is `d`, so this "
        "is `Ω(k_in*k_out*d)`."
    )
    glossary: ClassVar = {"Favourite": "The first heaviest node. Every agent in its row or column may go there."}
    agents = Agents("weighted", gamma="1/2")
    least: ClassVar = {"m": 2}

    grid = NodeFamily("r{}c{}", "m", "m", to=lambda self, row, column: [self.grid[row, :], self.grid[:, column]])
    targets = HypothesisFamily("r{}c{}", "m", "m", positive=lambda self, row, column: self.grid[row, column])

    def layout(self) -> dict[str, tuple[float, float]]:
        return {self.grid[row, column]: (column, row) for row in range(self.m) for column in range(self.m)}

    def guarantee(self, agents: Agents, rounds: int | None) -> int | None:
        return self.m**2 - 1 if agents.takes_any_best_response else None

    def cases(self) -> list[Case]:
        return [
            Case(
                "positive favourite",
                when=lambda view: view.label(view.heaviest()),
                move=lambda view: observe(view.heaviest(), 0),
                says="Unless the target labels the heaviest node, some agent in its row or column has true label 0.",
                drops=1,
            ),
            Case(
                "negative favourite",
                when=lambda view: True,
                move=lambda view: observe(view.heaviest(), 1),
                says="Whatever the target, some agent shares a row or a column both with its node and the heaviest.",
            ),
        ]
