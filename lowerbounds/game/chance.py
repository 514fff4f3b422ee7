"""Where random agents go, and how likely each destination is."""

import math
from fractions import Fraction

from lowerbounds.game.memory import Weights, best_of


def chances(counts: Weights, agent: int, rate: Fraction | float) -> list[tuple[int, Fraction | float]]:
    """Each destination that the agent can draw, with its probability: a `Fraction` where that is rational."""
    board = counts.board
    nodes = board.successors[agent]
    best = best_of(counts.levels, board.reach[agent])
    if counts.agents.model == "eps-greedy":
        explore, exploit = rate / len(nodes), (1 - rate) / best.bit_count()
        return [(v, explore + exploit if best >> v & 1 else explore) for v in nodes if rate or best >> v & 1]
    if best == board.reach[agent] or not rate:
        return [(v, Fraction(1, len(nodes))) for v in nodes]
    sums = [counts.numerator(v) for v in nodes]
    top, scale = max(sums), float(rate)
    odds = [math.exp(scale * (each - top)) for each in sums]
    total = sum(odds)
    return [(v, each / total) for v, each in zip(nodes, odds, strict=True)]
