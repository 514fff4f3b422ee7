"""Moving all the numbers of a strategy at once, by the covariance matrix adaptation evolution strategy (CMA-ES)."""

from collections.abc import Callable

import numpy as np
lazy from cmaes import CMA

from lowerbounds.bandits.instances import Floats
from lowerbounds.bandits.search.variation import coordinates, moved
from lowerbounds.bandits.strategies.profiles import ArmStrategy

_SMALLEST_POPULATION = 6
_BIDS = ("to", "over", "fallback")
"""These sit just above a rival's report, so that nearly every random move would spoil them."""


class Optimiser:
    """Proposes strategies of the same form as `centre`, and learns from their scores where to look next."""

    def __init__(self, centre: ArmStrategy, step: float, population: int, seed: int) -> None:
        self.centre, self.population = centre, max(_SMALLEST_POPULATION, population)
        self.axes = [axis for axis in coordinates(centre) if axis.key not in _BIDS]
        self.asked: list[tuple[Floats, ArmStrategy]] = []
        self.cma = None
        if len(self.axes) > 1:  # one number is better served by its neighbours on a line
            self.cma = CMA(np.zeros(len(self.axes)), step / 2, seed=seed, population_size=self.population)

    def ask(self) -> list[ArmStrategy]:
        if self.cma is not None:
            points = [self.cma.ask() for _ in range(self.population)]
            self.asked = [
                (each, moved(self.centre, list(zip(self.axes, each.tolist(), strict=True)))) for each in points
            ]
        return [strategy for _, strategy in self.asked]

    def tell(self, score: Callable[[ArmStrategy], float]) -> None:
        if self.cma is not None:
            self.cma.tell([(point, -score(strategy)) for point, strategy in self.asked])

    def follows(self, leader: ArmStrategy) -> bool:
        """False if the leader was found in another way, so that the optimiser should start again from it."""
        return leader == self.centre or any(leader == strategy for _, strategy in self.asked)
