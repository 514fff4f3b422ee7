"""The settings over which `confirm` tests the paper's results."""

from collections.abc import Sequence
from dataclasses import dataclass

from lowerbounds.commands.confirm.result import Status
from lowerbounds.game.agents import Agents

STATES = 30_000
"""The budget of each search, in states, so that a run is repeatable."""
REVEALED = Agents("revealed-arb")


@dataclass(frozen=True)
class Grid:
    sides: Sequence[tuple[int, int]]
    copies: Sequence[int]
    gammas: Sequence[str]
    rooks: Sequence[int]
    horizons: Sequence[int]
    random_instances: int
    seed: int = 0


DEFAULT_GRID = Grid(
    sides=[(1, 2), (2, 2), (2, 3), (3, 4), (4, 8), (8, 8), (8, 16)],
    copies=(1, 2, 4),
    gammas=("1/2", "3/4", "9/10", "19/20", "99/100"),
    rooks=(2, 3, 5, 8),
    horizons=(10, 25, 50, 100),
    random_instances=120,
)
FULL_GRID = Grid(
    sides=[*DEFAULT_GRID.sides, (16, 16), (16, 32)],
    copies=(1, 2, 4, 8),
    gammas=(*DEFAULT_GRID.gammas, "199/200"),
    rooks=(*DEFAULT_GRID.rooks, 12, 16),
    horizons=(*DEFAULT_GRID.horizons, 200),
    random_instances=1000,
)


def status_of(*outcomes: tuple[bool, Status]) -> Status:
    """The first status whose condition the run has met."""
    return next((status for met, status in outcomes if met), "inconclusive")


def weighted(*gammas: str) -> list[Agents]:
    return [Agents("weighted", gamma=gamma) for gamma in gammas]
