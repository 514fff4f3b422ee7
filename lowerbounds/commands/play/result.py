"""The result of `play`."""

from dataclasses import asdict, dataclass
from typing import Any

from lowerbounds.api.result import Traced, shown
from lowerbounds.commands.play.review import Review
from lowerbounds.formats.trace_file import Trace
from lowerbounds.views.narration import OPPONENTS
from lowerbounds.views.rounds import rounds_table
from lowerbounds.views.text import counted, fields, wrapped


@dataclass(frozen=True, kw_only=True)
class PlayResult(Traced):
    instance: str
    opponent: str
    """One of proof, optimal and greedy."""
    trace: Trace
    mistakes: int
    target: tuple[str, ...]
    guarantee: int | float | None
    finished: bool
    """False if the learner stopped before the game was over."""
    review: Review | None = None
    """At the end of the command. In Python it is `Game.review()`."""

    def to_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("instance", "opponent", "mistakes", "guarantee", "finished")}
        game = {"agents": self.trace.agents.to_dict(), "rounds": len(self.trace.rounds), "target": list(self.target)}
        return own | game | {"review": self.review and asdict(self.review)}

    @property
    def score(self) -> str:
        return f"{counted(self.mistakes, 'mistake')} in {counted(len(self.trace.rounds), 'round')}"

    def text(self, *, full: bool = False) -> str:
        summary = [
            ("against", OPPONENTS[self.opponent]),
            ("result", self.score + ", stopped before the end" * (not self.finished)),
            ("guarantee", None if self.guarantee is None else shown(self.guarantee)),
            ("checked", "every move is legal, and z3 finds the target fits"),
        ]
        review = ["\n".join(map(wrapped, self.review.lines))] if self.review else []
        return "\n\n".join([rounds_table(self.trace, self.target, full=full), fields(summary), *review])
