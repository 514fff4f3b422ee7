"""`verify`: what is this learner's worst case, and does its claimed bound hold?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal, Unpack

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.api.result import GameResult, Verdict, shown, shown_exactly
from lowerbounds.commands.assumptions import STOPPED_AT_INVARIANT, assumption_fields, obstacles, state_notes
from lowerbounds.commands.error_budgets import at_each_budget, over_budgets
from lowerbounds.commands.names import InstanceLike, LearnerLike, Trust, learner_factory
from lowerbounds.commands.setting import GameOptions, question_about, with_horizon
from lowerbounds.core.budget import DEFAULT_MEMORY, Budget
from lowerbounds.core.errors import InputError, LowerboundsError, Undecided
from lowerbounds.core.numbers import Number, fraction_in, fraction_text, whole
from lowerbounds.learners.handle import LearnerFactory, LearnerHandle
from lowerbounds.search.audit import audit, elsewhere, other_seeds
from lowerbounds.search.broken_invariant import refutation
from lowerbounds.search.expectation import worst_expectation
from lowerbounds.search.invariant_watch import BrokenInvariant, InvariantReport
from lowerbounds.search.question import Question, Scope
from lowerbounds.search.solving import game_value, randomized_value
from lowerbounds.search.worst_case import worst_case
from lowerbounds.submissions.new_processes import MOST_HASH_SEED, NoAnswer, own_hash_seed
from lowerbounds.views.text import counted
lazy from lowerbounds.search.randomized import worst_against_draws

_MORE_SEEDS = 4
"""If play depends on the hash seed, the search is run again under so many others."""


@dataclass(frozen=True, kw_only=True)
class VerifyResult(GameResult):
    """`rounds` is the horizon if the scope is `horizon`, and otherwise the rounds that the user asked about."""

    scope: Scope | Literal["sample"]
    states: int
    changing: tuple[str, ...] = ()
    """The learner's attributes that keep a search from closing."""
    best: tuple[float, float] | None = None
    """If asked for: the best learner's worst case lies between these."""

    def to_dict(self) -> dict[str, Any]:
        best = self.best and {"lower": self.best[0], "upper": self.best[1]}
        own = {"scope": self.scope, "states": self.states, "changing": list(self.changing), "best": best}
        return super().to_dict() | own

    def _distance(self) -> str | None:
        if self.best is None:
            return None
        low, high = self.best
        if low < high:
            why = "the origins are hidden" if self.trace.randomized else "the solver did not finish"
            return f"between {shown(low)} and {shown(high)}; {why}"
        extra, finished = self.mistakes - low, self.scope == "exact"
        if finished and not extra:
            return f"{shown(low)}, which this learner matches"
        if self.scope == "unbounded" or extra <= 0:
            return shown(low)
        return f"{shown(low)}; this learner makes {'' if finished else 'at least '}{shown(extra)} more"

    def _findings(self) -> list[tuple[str, object]]:
        meaning = {
            "exact": "the true worst case, over sequences of every length",
            "horizon": f"the true worst case over sequences of at most {counted(self.rounds or 0, 'round')}",
            "at-least": "a lower bound on the worst case; the search did not finish",
            "unbounded": "the loop adds mistakes for ever, so no bound holds",
            "sample": "the mistakes of one game that chance allows",
        }[self.scope]
        count = shown(self.mistakes)
        if self.trace.strategy is not None:
            exact = None if self.fraction is None else fraction_in(self.fraction)
            count = f"{'endless' if exact is None else shown_exactly(exact)} in expectation; "
            count += f"a likely play of the best adversary is shown, with {self.witness.mistakes:,}"
            meaning = meaning.replace("the loop adds", "the adversary's strategy adds")
        elif self.agents.random and self.scope != "sample":
            count += f" in expectation; one game of the best adversary is shown, with {self.witness.mistakes:,}"
        forced = None if self.guarantee is None else f"{shown(self.guarantee)}, forced from every learner"
        return [
            ("mistakes", count),
            ("scope", f"{self.scope}: {meaning}"),
            ("guarantee", forced),
            ("best", self._distance()),
        ]


@command(
    *shared.LEARNER_IN_A_GAME,
    replace(shared.HASH_SEED, only=None),
    Parameter("best", help="Also solve the game, and say how far the learner is from the best.", type=bool),
    *shared.BUDGET,
    shared.TRACE,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds verify mine.py star:k=4 --claim 'k_out*ldim'",
    sweepable=True,
)
def verify(
    learner: LearnerLike,
    instance: InstanceLike,
    *,
    claim: Number | None = None,
    parameters: Mapping[str, Any] | None = None,
    trust: Trust = (),
    ignore_state_key: bool = False,
    hash_seed: int | None = None,
    best: bool = False,
    timeout: float | None = None,
    max_states: int | None = None,
    memory: int = DEFAULT_MEMORY,
    **game: Unpack[GameOptions],
) -> VerifyResult:
    """Search over all agents and tie-breaks for the most mistakes, and check the worst game.

    `scope` says what was established. A claim holds only if the search covered every game, or every game
    within `rounds`. `parameters` are keyword arguments for the learner, and `memory` is in megabytes.
    `trust` names modules that keep no state. With a `hash_seed` other than this process's, another one searches.
    With `best`, the game is also solved, in at most half of the time, to show how far the learner is from the best.
    """
    name, question = question_about(instance, **game)
    if question.agents.random and question.rounds is None:
        raise InputError(
            "With random agents, verify needs --rounds T, and maximises the expected mistakes within T rounds. "
            "For long games use attack."
        )
    factory = with_horizon(learner_factory(learner, parameters, trust, ignore_state_key), question)
    questions, budget = at_each_budget(question, claim, factory), Budget(timeout, max_states, memory)
    ends = _best_learner(question, factory, budget.part(1 / 2)) if best else None
    if hash_seed is None or _checked_seed(hash_seed) == own_hash_seed():
        result = _at_each_budget(name, questions, factory, budget)
    else:
        with LearnerHandle(factory, question.rules) as handle:
            (result,) = elsewhere(
                handle, partial(_at_each_budget, name, questions, budget=budget), [int(hash_seed)], None
            )
        if isinstance(result, NoAnswer):
            raise InputError(f"hash_seed needs a new process, and {result}. Set PYTHONHASHSEED before Python starts.")
        if isinstance(result, LowerboundsError):
            raise result
    return replace(result, best=ends) if result.trace.variant == question.rules.variant else result


def _best_learner(question: Question, factory: LearnerFactory, budget: Budget) -> tuple[float, float]:
    """Bounds on the worst case of the best learner of this one's kind: deterministic or randomized."""
    with budget.shared(), LearnerHandle(factory, question.rules) as handle:
        question = question.against(handle)
    if question.randomized:
        mixed = randomized_value(question, budget)
        return float(mixed.low), float(mixed.high)
    value = game_value(question, budget)
    return value.low, value.high


def _at_each_budget(name: str, questions: list[Question], factory: LearnerFactory, budget: Budget) -> VerifyResult:
    return over_budgets(questions, budget, lambda question, share: verified(name, question, factory, share))


def _checked_seed(seed: int) -> int:
    if whole(seed, "hash-seed", 0) > MOST_HASH_SEED:
        raise InputError(f"hash-seed may be at most {MOST_HASH_SEED}.")
    return int(seed)


def verified(
    name: str, question: Question, factory: LearnerFactory, budget: Budget, *, alone: bool = False
) -> VerifyResult:
    """`verify`, once the names are resolved. `alone` starts no other process."""
    with budget.shared(), LearnerHandle(factory, question.rules, with_invariant=True) as handle:
        question = question.against(handle)
        search = _against_draws if question.randomized else _expected if question.agents.random else _worst
        try:
            found = search(question, handle, budget)
        except BrokenInvariant as broken:
            found = _broken(question, handle, broken, budget)
        games, notes = found.pop("games"), found.pop("notes")
        with budget.paused():
            audited = None if games is None or alone else audit(handle, games)
        result = VerifyResult(
            learner=factory.name,
            instance=name,
            agents=question.agents,
            guarantee=question.guarantee,
            claim=question.claim,
            states=budget.states,
            notes=(*notes[:1], *state_notes(handle), *notes[1:]),
            **assumption_fields(handle, audited, covers=found["scope"] not in ("at-least", "sample")),
            **found,
        )
        if audited is None or not audited.different or result.verdict == "refuted" or result.scope == "unbounded":
            return result
        seeds = sorted({*audited.different, *other_seeds(_MORE_SEEDS)})
        others = elsewhere(handle, partial(_verified_in_time, name, question, budget=budget.part()), seeds, None)
    return _beside_other_seeds(result, dict(zip(seeds, others, strict=True)))


def _verified_in_time(name: str, question: Question, factory: LearnerFactory, budget: Budget) -> VerifyResult:
    """For another process. The monotonic clock is the machine's, so the budget ends there when it does here."""
    if not budget.left:
        raise Undecided("no time was left; raise --timeout")
    return verified(name, question, factory, budget, alone=True)


def _beside_other_seeds(result: VerifyResult, others: Mapping[int, VerifyResult | Exception]) -> VerifyResult:
    """A claim holds only if it does under every hash seed that was tried."""

    def count(other: VerifyResult | Exception) -> str:
        if isinstance(other, Exception):
            return f"unknown ({other})"
        finished = other.scope == result.scope and other.rounds == result.rounds
        return (
            "unbounded" if other.scope == "unbounded" else f"{'' if finished else 'at least '}{shown(other.mistakes)}"
        )

    counts = ", ".join(f"{count(other)} under seed {seed}" for seed, other in others.items())
    notes = [
        f"Play depends on Python's hash seed, which orders sets of strings. The worst case is {counts}. "
        "Sort a set before you take an item from it."
    ]
    verdicts = {seed: getattr(other, "verdict", "inconclusive") for seed, other in others.items()}
    if refuting := [seed for seed, verdict in verdicts.items() if verdict == "refuted"]:
        notes.append(f"The claim fails under hash seed {refuting[0]}: --hash-seed {refuting[0]} shows the game.")
    verdict = result.verdict if set(verdicts.values()) == {result.verdict} else "inconclusive"
    if any(getattr(other, "invariant", None) != result.invariant for other in others.values()):
        notes.append("Under another of these seeds the invariant has another result. --hash-seed shows it.")
    return replace(result, verdict=result.verdict and verdict, notes=(*result.notes, *notes))


def _verdict(question: Question, low: Fraction | float, high: Fraction | int | None) -> Verdict | None:
    """On the claim, given proved bounds on the worst case."""
    if question.claim is None:
        return None
    if low > question.claim.value:
        return "refuted"
    return "holds" if high is not None and high <= question.claim.value else "inconclusive"


def _worst(question: Question, handle: LearnerHandle, budget: Budget) -> dict[str, Any]:
    worst = worst_case(question, handle, budget)
    mistakes, unbounded = worst.witness.mistakes, worst.scope == "unbounded"
    high = None if worst.stopped or unbounded else mistakes
    return {
        "mistakes": mistakes,
        "scope": worst.scope,
        "rounds": worst.rounds or question.rounds,
        "verdict": _verdict(question, float("inf") if unbounded else mistakes, high),
        "witness": worst.witness,
        "invariant": worst.invariant,
        "changing": tuple(worst.changing),
        "notes": list(obstacles(question, handle, worst.stopped, worst.changing)) if worst.stopped else [],
        "games": None if worst.stopped else worst.games,
    }


def _broken(question: Question, handle: LearnerHandle, broken: BrokenInvariant, budget: Budget) -> dict[str, Any]:
    witness, report = refutation(question, handle, broken, budget)
    return {
        "mistakes": witness.mistakes,
        "scope": "sample" if question.agents.random or question.randomized else "at-least",
        "rounds": question.rounds,
        "verdict": "refuted",
        "witness": witness,
        "invariant": report,
        "notes": [STOPPED_AT_INVARIANT],
        "games": None,
    }


def _against_draws(question: Question, handle: LearnerHandle, budget: Budget) -> dict[str, Any]:
    worst = worst_against_draws(question, handle, budget)
    is_finite = worst.value < math.inf
    return {
        "mistakes": float(worst.value) if is_finite else worst.witness.mistakes,
        "fraction": fraction_text(worst.value) if is_finite else None,
        "stderr": 0.0 if is_finite else None,
        "scope": worst.scope,
        "rounds": worst.rounds or question.rounds,
        "verdict": _verdict(question, worst.value, None if worst.stopped else worst.value),
        "witness": worst.witness,
        "invariant": InvariantReport("sample") if handle.has_invariant else None,
        "notes": list(obstacles(question, handle, worst.stopped, ())) if worst.stopped else [],
        "games": None if worst.stopped else worst.games,
    }


def _expected(question: Question, handle: LearnerHandle, budget: Budget) -> dict[str, Any]:
    best = worst_expectation(question, handle, budget)
    verdict = _verdict(question, best.low, None if best.stopped else best.high)
    notes = []
    if best.stopped:
        notes = [
            *obstacles(question, handle, best.stopped, ()),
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
        "invariant": best.invariant,
        "notes": notes,
        "games": None if best.stopped else best.games,
    }
