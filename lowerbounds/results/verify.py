"""The result of `verify`."""

from dataclasses import dataclass
from typing import Any

from lowerbounds.results.base import GameResult, shown
from lowerbounds.search.worst_case import Scope
from lowerbounds.views.text import counted


@dataclass(frozen=True, kw_only=True)
class VerifyResult(GameResult):
    """`rounds` is the horizon if the scope is `horizon`, and otherwise the rounds that the user asked about."""

    scope: Scope
    states: int
    changing: tuple[str, ...] = ()
    """The learner's attributes that keep a search from closing."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "scope": self.scope,
            "states": self.states,
            "changing": list(self.changing),
        }

    def _findings(self) -> list[tuple[str, object]]:
        meaning = {
            "exact": "the true worst case, over sequences of every length",
            "horizon": f"the true worst case over sequences of at most {counted(self.rounds or 0, 'round')}",
            "at-least": "a lower bound on the worst case; the search did not finish",
            "unbounded": "the loop adds mistakes for ever, so no bound holds",
        }[self.scope]
        count = shown(self.mistakes)
        if self.agents.random:
            count += f" in expectation; one game of the best adversary is shown, with {self.witness.mistakes:,}"
        forced = None if self.guarantee is None else f"{shown(self.guarantee)}, forced from every learner"
        return [("mistakes", count), ("scope", f"{self.scope}: {meaning}"), ("guarantee", forced)]
