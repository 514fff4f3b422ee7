"""A claim that names OPT speaks of every number of label errors up to B, so each is a run of its own."""

from collections.abc import Callable
from dataclasses import replace

from lowerbounds.api.result import GameResult
from lowerbounds.commands.setting import with_claim
from lowerbounds.core.budget import Budget
from lowerbounds.core.numbers import Number
from lowerbounds.game.rules import Rules
from lowerbounds.learners.handle import LearnerFactory
from lowerbounds.search.question import Question


def at_each_budget(question: Question, claim: Number | None, learner: LearnerFactory) -> list[Question]:
    """With the claim's value for each, the fewest errors first. Without a claim there is only the question itself."""
    if claim is None:
        return [question]
    variant = question.rules.variant
    fewer = (Rules(question.instance, question.agents, replace(variant, errors=b)) for b in range(variant.errors))
    return [with_claim(replace(question, rules=rules), claim, learner) for rules in (*fewer, question.rules)]


def over_budgets[R: GameResult](questions: list[Question], budget: Budget, run: Callable[[Question, Budget], R]) -> R:
    """The result for the most errors, unless fewer refute the claim. It holds only if it does in every run."""
    unsettled = []
    for index, question in enumerate(questions[:-1]):
        result = run(question, budget.part(1 / (len(questions) - index)))
        if result.verdict == "refuted":
            return replace(
                result, notes=(f"This is the game with OPT = {index}, which already refutes.", *result.notes)
            )
        unsettled += [str(index)] * (result.verdict != "holds")
    result = run(questions[-1], budget)
    if unsettled and result.verdict == "holds":
        note = f"The claim holds for OPT = {len(questions) - 1}, but was not settled for OPT = {', '.join(unsettled)}."
        return replace(result, verdict="inconclusive", notes=(note, *result.notes))
    return result
