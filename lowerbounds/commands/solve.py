"""`solve`: what is the best that any learner can do?"""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, Unpack

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.api.result import GameResult, Verdict, shown_exactly
from lowerbounds.commands.names import InstanceLike
from lowerbounds.commands.setting import GameOptions, lower_bound_for, question_about
from lowerbounds.core.budget import DEFAULT_MEMORY, Budget
from lowerbounds.core.claims import Claim
from lowerbounds.core.numbers import Number, fraction_text
from lowerbounds.search.question import Question
from lowerbounds.search.solving import game_value, randomized_value
from lowerbounds.views.text import counted
lazy from lowerbounds.proofs.brackets import best_bracket


@dataclass(frozen=True, kw_only=True)
class SolveResult(GameResult):
    """`mistakes` is the least worst case of any deterministic learner, and `claim` is the lower bound asked about."""

    scope: Literal["exact", "horizon", "at-least"]
    lower: int | float
    upper: int | float
    """The value lies between `lower` and `upper`, which are equal unless the scope is `at-least`."""
    lower_source: str
    upper_source: str
    """What shows each of them."""
    ends: tuple[Fraction, Fraction] | None = None
    """For randomized learners, the same two exactly."""
    states: int

    @property
    def exit_code(self) -> int:
        """A guarantee that the best learner stays below is refuted, as a claim would be."""
        return 1 if self.guarantee is not None and self.upper < self.guarantee else super().exit_code

    def to_dict(self) -> dict[str, Any]:
        own = {
            name: getattr(self, name) for name in ("scope", "lower", "upper", "lower_source", "upper_source", "states")
        }
        lower, upper = (None, None) if self.ends is None else map(fraction_text, self.ends)
        return super().to_dict() | own | {"lower_fraction": lower, "upper_fraction": upper}

    def _findings(self) -> list[tuple[str, object]]:
        if self.ends is not None:
            low, high = map(shown_exactly, self.ends)
            length = f"within {counted(self.rounds, 'round')}" if self.rounds else "over sequences of every length"
            if self.scope != "at-least":
                return [
                    ("mistakes", low),
                    ("scope", f"{self.scope}: what the best randomized learner expects, {length}"),
                ]
            bracket = f"at-least: the best randomized learner expects between {low} and {high}, {length}"
            return [("mistakes", f"at least {low}"), ("scope", bracket), *self._sources()]
        meaning = {
            "exact": "the worst case of the best deterministic learner, over sequences of every length",
            "horizon": f"the worst case of the best deterministic learner within {counted(self.rounds or 0, 'round')}",
            "at-least": f"the search did not finish; the value is between {self.lower:,} and {self.upper:,}",
        }[self.scope]
        promised = None if self.guarantee is None else f"{self.guarantee:,}, as the construction promises"
        count = [("mistakes", f"{self.mistakes:,}"), ("scope", f"{self.scope}: {meaning}")]
        return [*count, *self._sources(), ("guarantee", promised)]

    def _sources(self) -> list[tuple[str, object]]:
        if self.lower_source == self.upper_source:
            return []
        return [("lower end", f"from {self.lower_source}"), ("upper end", f"from {self.upper_source}")]


@command(
    shared.INSTANCE,
    shared.HYPOTHESES,
    shared.AT_LEAST,
    *shared.AGENTS,
    *shared.VARIANT,
    Parameter("randomized", help="Find the best randomized learner, by its expected mistakes.", type=bool),
    shared.ROUNDS,
    shared.TARGET,
    replace(shared.SEED, only="python"),
    *shared.BUDGET,
    shared.TRACE,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds solve layered-tree:k1=3,k2=4 --at-least 'k1*k2 - 1'",
    sweepable=True,
)
def solve(
    instance: InstanceLike,
    *,
    at_least: Number | None = None,
    randomized: bool = False,
    timeout: float | None = None,
    max_states: int | None = None,
    memory: int = DEFAULT_MEMORY,
    **game: Unpack[GameOptions],
) -> SolveResult:
    """The value of the game over all deterministic learners, from the instance's structure alone.

    Out of budget, the result is the bracket that was proved, with the source of each end.
    `at_least` is a claimed lower bound to test. With `randomized`, the value is the least expected count of any
    randomized learner: exact where origins are told, and otherwise perhaps a bracket.
    """
    name, question = question_about(instance, **game)
    claim = None if at_least is None else lower_bound_for(question, at_least)
    guarantee = question.guarantee if question.rounds is None else None
    budget = Budget(timeout, max_states, memory)
    if randomized:
        return _randomized(name, question, claim, budget)
    search = game_value if question.agents.sees_classifier else best_bracket
    value = search(question, budget, None if claim is None else claim.value)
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
        lower_source=value.sources[0],
        upper_source=value.sources[1],
        scope="at-least" if value.stopped else "horizon" if question.rounds else "exact",
        rounds=question.rounds,
        guarantee=guarantee,
        claim=claim,
        verdict=_verdict(claim, value.low, value.high),
        witness=value.witness,
        states=budget.states,
        notes=tuple(notes),
    )


def _verdict(claim: Claim | None, low: int | Fraction, high: int | Fraction) -> Verdict | None:
    return (
        None
        if claim is None
        else "holds"
        if low >= claim.value
        else "refuted"
        if high < claim.value
        else "inconclusive"
    )


def _randomized(name: str, question: Question, claim: Claim | None, budget: Budget) -> SolveResult:
    value = randomized_value(question, budget)
    is_exact = value.low == value.high
    return SolveResult(
        learner=str(value.witness.trace.learner),
        instance=name,
        agents=question.agents,
        mistakes=float(value.low),
        fraction=fraction_text(value.low),
        lower=float(value.low),
        upper=float(value.high),
        lower_source="the search" if is_exact else "the value if origins are told",
        upper_source="the search" if is_exact else f"the worst case of {value.witness.trace.learner}",
        ends=(value.low, value.high),
        scope="at-least" if not is_exact else "horizon" if question.rounds else "exact",
        rounds=question.rounds,
        guarantee=None,
        claim=claim,
        verdict=_verdict(claim, value.low, value.high),
        witness=value.witness,
        states=budget.states,
    )
