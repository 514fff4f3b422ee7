"""`solve`: what is the best that any learner can do?"""

from dataclasses import replace
from typing import Unpack

from lowerbounds.api.command import command
from lowerbounds.api.names import InstanceLike
from lowerbounds.api.setting import GameOptions, bound_for, pose
from lowerbounds.core.budget import DEFAULT_MEMORY, Budget
from lowerbounds.core.claims import Claim
from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import Number, written
from lowerbounds.game.player import Entrant
from lowerbounds.learners.optimal import Optimal
from lowerbounds.results.base import Verdict
from lowerbounds.results.solve import SolveResult
from lowerbounds.search.question import Question
from lowerbounds.search.solving import game_value


def lower_bound(question: Question, expression: Number) -> Claim:
    bound = bound_for(question, expression)
    if abs(bound.value) > 10**15:
        raise InputError(f"--at-least may be at most 10^15, not {written(bound.value)}.")
    return replace(bound, vacuous=False)


def timed(learner: Entrant, question: Question) -> Entrant:
    """The learner `optimal` is told the number of rounds that the user asks about."""
    if learner.factory is not Optimal or learner.parameters or question.rounds is None:
        return learner
    return Entrant(f"optimal:rounds={question.rounds}", Optimal, {"rounds": question.rounds})


@command
def solve(
    instance: InstanceLike,
    *,
    at_least: Number | None = None,
    timeout: float | None = None,
    max_states: int | None = None,
    memory: int = DEFAULT_MEMORY,
    **game: Unpack[GameOptions],
) -> SolveResult:
    """The value of the game over all deterministic learners, from the instance's structure alone.

    Weighted agents with γ above 1/2 need `rounds`. Out of budget, the result is the bracket that was proved.
    `at_least` is a claimed lower bound to test.
    """
    name, question = pose(instance, **game)
    claim = None if at_least is None else lower_bound(question, at_least)
    guarantee = question.guarantee if question.rounds is None else None
    budget = Budget(timeout, max_states, memory)
    value = game_value(question, budget, None if claim is None else claim.value)
    verdict: Verdict | None = None
    if claim is not None:
        verdict = "holds" if value.low >= claim.value else "refuted" if value.high < claim.value else "inconclusive"
    notes = [f"The search stopped at {value.stopped}."] if value.stopped else []
    if guarantee is not None and value.high < guarantee:
        notes.append("The construction's guarantee is false: the best learner makes fewer mistakes.")
    return SolveResult(
        learner=str(value.witness.trace.learner),
        instance=name,
        agents=question.agents,
        mistakes=value.low,
        lower=value.low,
        upper=value.high,
        scope="at-least" if value.stopped else "horizon" if question.rounds else "exact",
        rounds=question.rounds,
        guarantee=guarantee,
        claim=claim,
        verdict=verdict,
        witness=value.witness,
        states=budget.states,
        notes=tuple(notes),
    )
