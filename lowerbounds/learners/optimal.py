"""The learner that plays the solved game."""

from fractions import Fraction
from typing import Any

from lowerbounds.core.bits import mask_of
from lowerbounds.core.budget import Budget, OutOfBudget, learners_budget
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.core.numbers import whole
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Problem, computed_once, instance_of, rules_of
from lowerbounds.solver.base import Solver
from lowerbounds.solver.strategy import solver_for
lazy from lowerbounds.solver.randomized import RandomizedSolver, Stage


def solution(problem: Problem, rounds: int | None, budget: Budget) -> Solver:
    """The solved game. The first call for a problem solves it, within this budget."""

    def solved() -> Solver:
        solver = solver_for(rules_of(problem), budget, rounds=rounds)
        solver.narrow()
        if not solver.solved:
            low, high = solver.bracket
            raise Undecided(
                f"optimal has no strategy: the solver stopped at {solver.stopped}, with the value between {low} "
                f"and {high}. Raise --timeout."
            )
        return solver

    return computed_once(problem, (Solver, rounds), solved)


def _agent(problem: Problem, origin: Node, *, first: bool = False) -> int | None:
    """A strategy that counts on the origin must not play without it, as it would inside a learner that drops it."""
    variant = rules_of(problem).variant
    if origin is None and (variant.origin_first if first else variant.tells_origin):
        raise InputError('optimal was not passed the origin. Give it problem.under(agents, "observed") instead.')
    return instance_of(problem).numbers.get(origin)


class Strategy:
    """Plays the learner's side of a solver."""

    def __init__(self, problem: Problem, solver: Solver) -> None:
        self.instance = instance_of(problem)
        self.solver = computed_once(problem, id(solver), lambda: solver)
        self.problem, self.state = problem, solver.opening()

    def classifier(self, origin: Node = None) -> NodeSet:
        return NodeSet(self.instance, self.solver.classifier(self.state, _agent(self.problem, origin, first=True)))

    def update(self, node: Node, label: int, origin: Node = None) -> None:
        self.state = self.solver.after(self.state, self.instance.numbers[node], label, _agent(self.problem, origin))


class RandomizedStrategy:
    """Plays the distributions of a solver for randomized learners."""

    def __init__(self, problem: Problem, solver: RandomizedSolver, start: Stage) -> None:
        self.instance = instance_of(problem)
        self.solver = computed_once(problem, id(solver), lambda: solver)
        self.problem, self.stage = problem, start

    def distribution(self, origin: Node = None) -> list[tuple[Fraction, NodeSet]]:
        chances = self.solver.distribution(self.stage, _agent(self.problem, origin, first=True))
        return [(chance, NodeSet(self.instance, each)) for chance, each in chances]

    def update(self, node: Node, label: int, drawn: frozenset[Node], origin: Node = None) -> None:
        numbers = self.instance.numbers
        classifier = mask_of(map(numbers.__getitem__, drawn))
        self.stage = self.solver.after(self.stage, classifier, numbers[node], label, _agent(self.problem, origin))


def optimal(problem: Problem, rounds: int | None = None, randomized: bool = False) -> Any:
    """Plays the solved game, so its worst case is the least that any learner has (within `rounds`, if given).

    If `randomized`, it is the least in expectation where origins are told, and elsewhere the upper end of `solve`.
    """
    rounds = rounds and whole(rounds, "rounds", 1)
    if not randomized:
        return Strategy(problem, solution(problem, rounds, learners_budget()))
    start = Stage(rules_of(problem).start().alive, rounds)

    def solved() -> RandomizedSolver:
        solver = RandomizedSolver(rules_of(problem), learners_budget())
        try:
            solver.value(start)
        except OutOfBudget as limit:
            raise Undecided(f"optimal has no strategy: the solver stopped at {limit}. Raise --timeout.") from None
        solver.lift_limits()
        return solver

    return RandomizedStrategy(problem, computed_once(problem, (RandomizedSolver, rounds), solved), start)
