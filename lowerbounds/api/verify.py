"""`verify`: what is this learner's worst case, and does its claimed bound hold?"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, Unpack

from lowerbounds.api.assumptions import fingerprint_assumption, obstacles
from lowerbounds.api.names import InstanceLike, LearnerLike, entrant
from lowerbounds.api.setting import GameOptions, pose, with_claim
from lowerbounds.api.solve import timed
from lowerbounds.core.budget import DEFAULT_MEMORY, Budget
from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import Number
from lowerbounds.game.player import Entrant, Player
from lowerbounds.results.base import Verdict
from lowerbounds.results.verify import VerifyResult
from lowerbounds.search.expectation import worst_expectation
from lowerbounds.search.question import Question
from lowerbounds.search.solving import game_value
from lowerbounds.search.worst_case import worst_case


def verify(
    learner: LearnerLike,
    instance: InstanceLike,
    *,
    claim: Number | None = None,
    parameters: Mapping[str, Any] | None = None,
    best: bool = False,
    timeout: float | None = None,
    max_states: int | None = None,
    memory: int = DEFAULT_MEMORY,
    **game: Unpack[GameOptions],
) -> VerifyResult:
    """Search over all agents and tie-breaks for the most mistakes, and check the worst game.

    `scope` says what was established. A claim holds only if the search covered every game, or every game
    within `rounds`. `parameters` are keyword arguments for the learner, and `memory` is in megabytes.
    With `best`, the game is also solved, on a budget of its own, to show how far the learner is from the best.
    """
    name, question = pose(instance, **game)
    if question.agents.random and question.rounds is None:
        raise InputError(
            "With random agents, verify needs --rounds T, and maximises the expected mistakes within T rounds. "
            "For long games use attack."
        )
    who = timed(entrant(learner, parameters), question)
    question = with_claim(question, claim, who)
    value = game_value(question, Budget(timeout, max_states, memory)) if best else None
    result = verified(name, question, who, Budget(timeout, max_states, memory))
    return result if value is None else replace(result, best=(value.low, value.high))


def verified(name: str, question: Question, who: Entrant, budget: Budget) -> VerifyResult:
    """`verify`, once the names are resolved."""
    guarantee = question.guarantee
    with Player(who, question.instance, question.agents) as player:
        found = (_expected if question.agents.random else _worst)(question, player, budget)
    return VerifyResult(
        learner=who.name,
        instance=name,
        agents=question.agents,
        guarantee=guarantee,
        claim=question.claim,
        states=budget.states,
        **found,
    )


def _verdict(question: Question, low: Fraction | float, high: Fraction | int | None) -> Verdict | None:
    """On the claim, given proved bounds on the worst case."""
    if question.claim is None:
        return None
    if low > question.claim.value:
        return "refuted"
    return "holds" if high is not None and high <= question.claim.value else "inconclusive"


def _worst(question: Question, player: Player, budget: Budget) -> dict[str, Any]:
    worst = worst_case(question, player, budget)
    mistakes, unbounded = worst.witness.mistakes, worst.scope == "unbounded"
    high = None if worst.stopped or unbounded else mistakes
    return {
        "mistakes": mistakes,
        "scope": worst.scope,
        "rounds": worst.rounds or question.rounds,
        "verdict": _verdict(question, float("inf") if unbounded else mistakes, high),
        "witness": worst.witness,
        "changing": tuple(worst.changing),
        "assumptions": (fingerprint_assumption(player),) if worst.assumed else (),
        "notes": tuple(obstacles(question, player, worst.stopped, worst.changing)) if worst.stopped else (),
    }


def _expected(question: Question, player: Player, budget: Budget) -> dict[str, Any]:
    best = worst_expectation(question, player, budget)
    verdict = _verdict(question, best.low, None if best.stopped else best.high)
    notes = []
    if best.stopped:
        notes = [
            *obstacles(question, player, best.stopped, ()),
            f"The value covers the first {best.rounds:,} rounds.",
        ]
    elif verdict == "inconclusive":
        notes = ["The claim and the value are too close to tell apart in floating point."]
    return {
        "mistakes": best.value,
        "stderr": 0.0,
        "scope": "at-least" if best.stopped else "horizon",
        "rounds": question.rounds,
        "verdict": verdict,
        "witness": best.witness,
        "assumptions": (fingerprint_assumption(player),) if best.assumed else (),
        "notes": tuple(notes),
    }
