"""Choosing the solver for a game, and asking it for a move."""

from collections.abc import Sequence

from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import InputError
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance
from lowerbounds.game.referee import Referee
from lowerbounds.solver.base import Reductions, Solver
from lowerbounds.solver.revealed import RevealedSolver

ALL_REDUCTIONS = Reductions()


def solvable(agents: Agents, rounds: int | None) -> bool:
    return agents.finite_state or (rounds is not None and not agents.random)


def solver_for(
    instance: Instance,
    agents: Agents,
    budget: Budget,
    *,
    targets: Sequence[int] | None = None,
    rounds: int | None = None,
    reductions: Reductions = ALL_REDUCTIONS,
) -> Solver:
    """A solver that has not searched yet."""
    if agents.random:
        raise InputError(f"The game is solved for deterministic agents only, not for {agents.model}.")
    if not solvable(agents, rounds):
        raise InputError("For gamma above 1/2 the game is solved only within a number of rounds. Set --rounds T.")
    targets = targets or instance.targets()
    if agents.gamma is None:
        return RevealedSolver(instance, agents, targets, rounds, budget, reductions)
    from lowerbounds.solver.weighted import WeightedSolver  # numpy is needed only here

    return WeightedSolver(instance, agents, targets, rounds, budget)


def best_classifier(referee: Referee, budget: Budget) -> tuple[int, int] | None:
    """After this game so far: a best classifier, and the mistakes that can still be forced. None if out of reach."""
    if not solvable(referee.agents, None):
        return None
    solver = solver_for(referee.instance, referee.agents, budget)
    try:
        solver.resume(referee)
    except OutOfBudget:
        return None
    solver.narrow()
    return (solver.classifier(solver.opening()), solver.bounds[1]) if solver.solved else None
