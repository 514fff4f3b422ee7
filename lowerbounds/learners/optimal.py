"""The learner that plays the solved game."""

from lowerbounds.core.budget import Budget, learners_budget
from lowerbounds.core.errors import Undecided
from lowerbounds.core.numbers import whole
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Problem, computed_once, instance_of
from lowerbounds.game.rules import Rules
from lowerbounds.solver.base import Solver
from lowerbounds.solver.strategy import solver_for


def solution(problem: Problem, rounds: int | None, budget: Budget) -> Solver:
    """The solved game. The first call for a problem solves it, within this budget."""

    def solved() -> Solver:
        solver = solver_for(Rules(instance_of(problem), problem.agents), budget, rounds=rounds)
        solver.narrow()
        if not solver.solved:
            low, high = solver.bracket
            raise Undecided(
                f"optimal has no strategy: the solver stopped at {solver.stopped}, with the value between {low} "
                f"and {high}. Raise --timeout."
            )
        return solver

    return computed_once(problem, (Solver, rounds), solved)


class Strategy:
    """Plays the learner's side of a solver."""

    def __init__(self, problem: Problem, solver: Solver) -> None:
        self.instance = instance_of(problem)
        self.solver = computed_once(problem, id(solver), lambda: solver)
        self.state = solver.opening()

    def classifier(self) -> NodeSet:
        return NodeSet(self.instance, self.solver.classifier(self.state))

    def update(self, node: Node, label: int) -> None:
        self.state = self.solver.after(self.state, self.instance.numbers[node], label)


class Optimal(Strategy):
    """Plays the solved game, so its worst case is the least that any learner has (within `rounds`, if given)."""

    def __init__(self, problem: Problem, rounds: int | None = None) -> None:
        super().__init__(problem, solution(problem, rounds and whole(rounds, "rounds", 1), learners_budget()))
