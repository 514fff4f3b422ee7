"""Choosing the solver for a game, and asking it for a move."""

from collections.abc import Sequence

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


def best_classifier(referee: Referee, budget: Budget) -> tuple[int, int] | None:
    """After this game so far: a best classifier, and the mistakes that can still be forced. None if out of reach."""
    if not SOLVER.supports(referee.rules):
        return None
    solver = solver_for(referee.rules, budget)
    solver.resume(referee)
    solver.narrow()
    return (solver.classifier(solver.opening()), solver.bounds[1]) if solver.solved else None
