"""`solve`: what is the best that any learner can do?"""

from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.result import GameResult, Verdict
from lowerbounds.commands.names import InstanceLike
from lowerbounds.commands.setting import GameOptions, lower_bound_for, question_about
from lowerbounds.core.budget import DEFAULT_MEMORY, Budget
from lowerbounds.core.numbers import Number
from lowerbounds.search.solving import game_value
from lowerbounds.views.text import counted


@dataclass(frozen=True, kw_only=True)
class SolveResult(GameResult):
    """`mistakes` is the least worst case of any deterministic learner, and `claim` is the lower bound asked about."""

    scope: Literal["exact", "horizon", "at-least"]
    lower: int
    upper: int
    """The value lies between `lower` and `upper`, which are equal unless the scope is `at-least`."""
    states: int

    @property
    def exit_code(self) -> int:
        """A guarantee that the best learner stays below is refuted, as a claim would be."""
        return 1 if self.guarantee is not None and self.upper < self.guarantee else super().exit_code

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {name: getattr(self, name) for name in ("scope", "lower", "upper", "states")}

    def _findings(self) -> list[tuple[str, object]]:
        meaning = {
            "exact": "the worst case of the best deterministic learner, over sequences of every length",
            "horizon": f"the worst case of the best deterministic learner within {counted(self.rounds or 0, 'round')}",
            "at-least": f"the search did not finish; the value is between {self.lower:,} and {self.upper:,}",
        }[self.scope]
        promised = None if self.guarantee is None else f"{self.guarantee:,}, as the construction promises"
        return [("mistakes", f"{self.mistakes:,}"), ("scope", f"{self.scope}: {meaning}"), ("guarantee", promised)]


@command(
    shared.INSTANCE,
    shared.HYPOTHESES,
    shared.AT_LEAST,
    *shared.AGENTS,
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
    timeout: float | None = None,
    max_states: int | None = None,
    memory: int = DEFAULT_MEMORY,
    **game: Unpack[GameOptions],
) -> SolveResult:
    """The value of the game over all deterministic learners, from the instance's structure alone.

    Weighted agents with γ above 1/2 need `rounds`. Out of budget, the result is the bracket that was proved.
    `at_least` is a claimed lower bound to test.
    """
    name, question = question_about(instance, **game)
    claim = None if at_least is None else lower_bound_for(question, at_least)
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
