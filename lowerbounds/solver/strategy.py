"""Choosing the solver for a game, and asking it for a move."""

from collections.abc import Sequence
from typing import NamedTuple

from lowerbounds.core.budget import Budget
from lowerbounds.game.engines import EVERY_VARIANT, Engine
from lowerbounds.game.referee import Referee
from lowerbounds.game.rules import Rules
from lowerbounds.game.variant import PLAIN
from lowerbounds.solver.base import Reductions, Solver
from lowerbounds.solver.revealed import RevealedSolver
from lowerbounds.solver.variants import VariantSolver
lazy from lowerbounds.solver.weighted import WeightedSolver

SOLVER = Engine("The solver", ("revealed-std", "revealed-arb", "weighted"), EVERY_VARIANT)
ALL_REDUCTIONS = Reductions()


def solver_for(
    rules: Rules,
    budget: Budget,
    *,
    targets: Sequence[int] | None = None,
    rounds: int | None = None,
    reductions: Reductions = ALL_REDUCTIONS,
) -> Solver:
    """A solver that has not searched yet."""
    SOLVER.require(rules)
    targets = targets or rules.instance.targets()
    if rules.agents.sees_classifier:
        is_plain = rules.variant == PLAIN and rules.agents.ties is None
        return (RevealedSolver if is_plain else VariantSolver)(rules, targets, rounds, budget, reductions)
    return WeightedSolver(rules, targets, rounds, budget)


class Outlook(NamedTuple):
    """The mistakes that can still be forced lie between `least` and `most`."""

    least: int
    most: int
    classifier: int | None
    """One that keeps to `most`, if the search found one."""


def outlook(referee: Referee, budget: Budget, rounds: int | None = None) -> Outlook | None:
    """After this game so far, which has at most so many `rounds` in all. None if the solver does not take its rules."""
    if not SOLVER.supports(referee.rules):
        return None
    if rounds == len(referee.rounds):
        return Outlook(0, 0, None)
    solver = solver_for(referee.rules, budget, rounds=rounds and rounds - len(referee.rounds))
    if referee.rounds:
        solver.resume(referee)
    solver.narrow()
    return Outlook(*solver.bracket, solver.classifier(solver.opening()) if solver.has_learner else None)
