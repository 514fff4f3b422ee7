"""The result of `solve`."""

from dataclasses import dataclass
from typing import Any, Literal

from lowerbounds.results.base import GameResult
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
