"""The value against weighted agents from all that is known: the solver, a construction's proof and our learners."""

import math
from dataclasses import replace
from fractions import Fraction

from lowerbounds.core.budget import Budget
from lowerbounds.search.question import Question
from lowerbounds.search.solving import Value, witnessed_value
from lowerbounds.solver.strategy import SOLVER
from lowerbounds.solver.weighted import WeightedSolver
lazy from lowerbounds.proofs.prover import example_game, forces
lazy from lowerbounds.search.built_in_bounds import ever_better

_STATES_OF_A_LEARNER = 100_000


def best_bracket(question: Question, budget: Budget, at_least: Fraction | None = None) -> Value:
    """If the solver is not done early, the others have a turn before it goes on."""
    SOLVER.require(question.rules)
    enough, first = None if at_least is None else math.ceil(at_least), budget.part(1 / 2)
    solver = WeightedSolver(question.rules, question.targets, question.rounds, first)
    solver.narrow(enough, pause_after=first.elapsed + first.left / 4)
    budget.states, (low, high) = first.states, solver.bracket
    if enough is not None and not low < enough <= high:
        solver.stopped = "the answer to --at-least"
        return witnessed_value(question, solver)
    if solver.solved or budget.spent():
        return witnessed_value(question, solver)
    promised = math.floor(question.guarantee or 0) if question.rounds is None else 0
    proved = promised if promised > low and forces(question, promised, budget.part(1 / 4)) else 0
    states = min(_STATES_OF_A_LEARNER, budget.max_states)
    *_, best = None, *ever_better(question, high, budget.part(1 / 3), int(states))
    if budget.timeout < math.inf:
        solver.budget = budget
        solver.shown_elsewhere = max(low, proved), high if best is None else best[1].mistakes
        solver.narrow(enough)
    value = witnessed_value(question, solver)
    if proved > value.low:
        sources = "the construction's proof, which z3 has checked", value.sources[1]
        value = replace(value, low=proved, witness=example_game(question, Fraction(proved)), sources=sources)
    if best is not None and best[1].mistakes < value.high:
        sources = value.sources[0], f"the worst case of {best[0].name}"
        witness = best[1] if best[1].mistakes == value.low else value.witness
        value = replace(value, high=best[1].mistakes, witness=witness, sources=sources)
    return value if value.low < value.high else replace(value, stopped=None)
