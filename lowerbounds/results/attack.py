"""The result of `attack`."""

from dataclasses import dataclass
from typing import Any, Literal

from lowerbounds.results.base import GameResult, shown
from lowerbounds.views.text import counted


@dataclass(frozen=True, kw_only=True)
class AttackResult(GameResult):
    """`rounds` is the length of the game, or of each game with random agents."""

    scope: Literal["at-least", "unbounded", "sample"]
    ending: Literal["finished", "loop", "cap", "illegal"]
    """The adversary was done, found a loop, was stopped, or had no legal move."""
    guarantee_met: bool | None
    """None if nothing is promised, or if the game was stopped, or a sample fell, short of it."""
    cut_short: bool = False
    """True if a limit other than the user's `rounds` stopped the game short of the guarantee."""
    runs: int | None = None
    seed: int | None = None

    @property
    def exit_code(self) -> int:
        if self.guarantee_met is False:
            return 1
        return super().exit_code or (3 if self.cut_short else 0)

    def to_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("scope", "ending", "guarantee_met", "runs", "seed")}
        return super().to_dict() | own

    def _findings(self) -> list[tuple[str, object]]:
        rounds = counted(self.rounds or 0, "round")
        if self.scope == "sample":
            error = "" if self.stderr is None else f" ± {self.stderr:.2g} (standard error)"
            games = f"{counted(self.runs or 0, 'game')} of {rounds}, seed {self.seed}"
            count = f"{shown(self.mistakes)}{error}, the mean of a sample: {games}; the worst is shown"
        elif self.scope == "unbounded":
            count = f"unbounded: {shown(self.mistakes)} in {rounds}, and the loop adds more for ever"
        else:
            count = f"{shown(self.mistakes)} in {rounds}, a lower bound on this learner's worst case"
        guarantee = "none for these agents and options"
        if self.guarantee is not None:
            outcome = {True: "reached", False: "MISSED", None: "not reached"}[self.guarantee_met]
            guarantee = f"{shown(self.guarantee)}{' in expectation' * (self.scope == 'sample')}, {outcome}"
        return [("mistakes", count), ("guarantee", guarantee)]
