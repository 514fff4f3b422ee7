"""Agents that learn by multiplicative weights: the more often a node was labelled positive, the likelier it is."""

import math
from fractions import Fraction

from lowerbounds.game.agents.mean_based import MeanBased
from lowerbounds.game.memory import best_of
from lowerbounds.game.weights import Weights


class MultWeights(MeanBased):
    model = "mult-weights"
    meaning = (
        "draw a neighbour with probability proportional to exp(rate × weight), a weight being the sum of past labels"
    )
    greatest_rate = 1000
    may_go_anywhere = True

    def chances(self, memory: Weights, agent: int, rate: Fraction | float) -> list[tuple[int, Fraction | float]]:
        nodes, reach = memory.numbered.successors[agent], memory.numbered.reach[agent]
        if best_of(memory.levels, reach) == reach or not rate:
            return [(v, Fraction(1, len(nodes))) for v in nodes]
        sums = [memory.numerator(v) for v in nodes]
        top, scale = max(sums), float(rate)
        odds = [math.exp(scale * (each - top)) for each in sums]
        total = sum(odds)
        return [(v, each / total) for v, each in zip(nodes, odds, strict=True)]

    def least_odds(self, rate: float, behind: int) -> float:
        return math.exp(-rate * behind)
