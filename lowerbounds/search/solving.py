"""The value of a game, with a checked game between the two best strategies."""

from contextlib import suppress
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from math import ceil

from lowerbounds.adversaries.optimal import OptimalAdversary
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import Undecided
from lowerbounds.core.limits import LIMITS
from lowerbounds.learners.conservative import Conservative
from lowerbounds.learners.handle import LearnerFactory, LearnerHandle
from lowerbounds.learners.optimal import RandomizedStrategy, Strategy
from lowerbounds.search.guesses import GreedyAdversary, GreedyStyle
from lowerbounds.search.playing import play
from lowerbounds.search.question import Question, Witness
from lowerbounds.solver.base import Solver
from lowerbounds.solver.strategy import solver_for
lazy from lowerbounds.search.randomized import worst_against_draws
lazy from lowerbounds.solver.randomized import RANDOMIZED_SOLVER, RandomizedSolver, Stage

_QUIET_ROUNDS = 4
_SECONDS_OF_A_GREEDY_GAME = 1.0


@dataclass(frozen=True)
class Value:
    """Every learner can be made to err `low` times, and some learner never errs more than `high` times."""

    low: int
    high: int
    witness: Witness
    """The best adversary against the best learner, or against Algorithm 2 if the search did not finish."""
    stopped: str | None
    sources: tuple[str, str]
    """What shows `low`, and what shows `high`."""


@dataclass(frozen=True, kw_only=True)
class Solved(Question):
    """A question whose adversary, and so whose guarantee, come from the solver."""

    solver: Solver

    @cached_property
    def guarantee(self) -> int:
        return self.solver.bounds[0]


def solved(question: Question, budget: Budget, enough: int | None = None) -> Solved:
    solver = solver_for(question.rules, budget, targets=question.targets, rounds=question.rounds)
    solver.narrow(enough)
    return Solved(**{field.name: getattr(question, field.name) for field in fields(Question)}, solver=solver)


@dataclass(frozen=True)
class RandomizedValue:
    """No randomized learner expects fewer than `low` mistakes, and one expects at most `high`."""

    low: Fraction
    high: Fraction
    witness: Witness
    """The best adversary against that learner."""


def randomized_value(question: Question, budget: Budget) -> RandomizedValue:
    solving = budget.part(2 / 3)
    solver, start = (
        RandomizedSolver(question.rules, solving),
        Stage(question.rules.start(question.targets).alive, question.rounds),
    )
    try:
        low, high = solver.with_origins.value(start), solver.value(start)
    except OutOfBudget as limit:
        raise Undecided(f"{RANDOMIZED_SOLVER.name} stopped at {limit}, with no value yet.") from None
    solver.lift_limits()
    name = "optimal:randomized=true" + f",rounds={question.rounds}" * bool(question.rounds)
    learner = LearnerFactory(name, RandomizedStrategy, {"solver": solver, "start": start})
    with LearnerHandle(learner, question.rules) as handle:
        worst = worst_against_draws(question.against(handle), handle, budget)
    budget.states = solving.states
    if worst.value > high or (worst.stopped is None and worst.value < low):
        raise Undecided(
            f"The best strategy expects {worst.value} mistakes, not {low} to {high}: a fault in lowerbounds."
        )
    return RandomizedValue(low, high if worst.stopped else worst.value, worst.witness)


def game_value(question: Question, budget: Budget, at_least: Fraction | None = None) -> Value:
    return witnessed_value(question, solved(question, budget, None if at_least is None else ceil(at_least)).solver)


def witnessed_value(question: Question, solver: Solver) -> Value:
    low, high = solver.bracket
    learner = LearnerFactory("conservative", Conservative)
    if solver.solved:
        name = "optimal" if question.rounds is None else f"optimal:rounds={question.rounds}"
        learner = LearnerFactory(name, Strategy, {"solver": solver})
    referee = question.referee()
    with LearnerHandle(learner, question.rules) as handle:
        if solver.bounds[0] == low:
            play(handle, referee, OptimalAdversary(solver), rounds=question.rounds or LIMITS["rounds"])
        else:  # the lower end is then only as much as this game reaches in its time
            greedy, rounds = GreedyAdversary(referee, GreedyStyle(), quiet=_QUIET_ROUNDS), _QUIET_ROUNDS * low
            with suppress(OutOfBudget):
                seconds = max(_SECONDS_OF_A_GREEDY_GAME, solver.budget.timeout / 4)
                play(handle, referee, greedy, rounds=min(rounds, question.rounds or rounds), budget=Budget(seconds))
        witness = question.witness(referee, handle)
    if solver.solved and witness.mistakes != low:
        raise Undecided(f"The best strategies make {witness.mistakes} mistakes, not {low}: a fault in lowerbounds.")
    low = min(low, witness.mistakes)
    return Value(low, high, witness, (solver.stopped or "its limits") if low < high else None, solver.sources)
