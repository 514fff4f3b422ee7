"""ε-greedy agents: most go to a neighbour that was labelled positive most often, and a share ε goes anywhere."""

from fractions import Fraction

from lowerbounds.game.agents.mean_based import MeanBased
from lowerbounds.game.memory import best_of
from lowerbounds.game.weights import Weights


class EpsGreedy(MeanBased):
    model = "eps-greedy"
    meaning = "draw any neighbour with probability rate, else one of the greatest weight, the sum of past labels"
    greatest_rate = 1

    @property
    def may_go_anywhere(self) -> bool:
        return self.rate != 0

    def chances(self, memory: Weights, agent: int, rate: Fraction | float) -> list[tuple[int, Fraction | float]]:
        nodes, best = memory.numbered.successors[agent], best_of(memory.levels, memory.numbered.reach[agent])
        explore, exploit = rate / len(nodes), (1 - rate) / best.bit_count()
        return [(v, explore + exploit if best >> v & 1 else explore) for v in nodes if rate or best >> v & 1]

    def least_odds(self, rate: float, behind: int) -> float:
        return rate
