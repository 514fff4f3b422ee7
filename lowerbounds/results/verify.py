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
    best: tuple[int, int] | None = None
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
            return f"between {low:,} and {high:,}; the solver did not finish"
        extra, finished = self.mistakes - low, self.scope == "exact"
        if finished and not extra:
            return f"{low:,}, which this learner matches"
        if self.scope == "unbounded" or extra <= 0:
            return f"{low:,}"
        return f"{low:,}; this learner makes {'' if finished else 'at least '}{extra:,} more"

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
        return [
            ("mistakes", count),
            ("scope", f"{self.scope}: {meaning}"),
            ("guarantee", forced),
            ("best", self._distance()),
        ]
