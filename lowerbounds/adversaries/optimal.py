"""The adversary that plays the solved game."""

from lowerbounds.game.referee import Step
from lowerbounds.solver.base import Solver


class OptimalAdversary:
    """Forces `solver.bounds[0]` mistakes from every learner. Make the solver with `solver.strategy.solver_for`,
    and call its `narrow()` first.
    """

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._plan = solver.first_plan()

    @property
    def owed(self) -> int:
        """The mistakes that it can still force."""
        return self._solver.owed(self._plan)

    def finished(self) -> bool:
        return not self.owed

    def origin(self) -> int:
        return self._solver.origin(self._plan)

    def step(self, classifier: int) -> Step:
        step, self._plan = self._solver.reply(self._plan, classifier)
        return step
