"""The result of `prove`."""

from dataclasses import asdict, dataclass
from typing import Any

from lowerbounds.core.claims import Claim
from lowerbounds.core.errors import abridged
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.escapes import Escape
from lowerbounds.proofs.report import Failure, Obligation
from lowerbounds.results.base import Judged, Traced, Verdict, shown
from lowerbounds.search.question import Witness
from lowerbounds.traces.trace_file import Trace
from lowerbounds.views.rounds import rounds_table
from lowerbounds.views.text import counted, fields, printable, table


@dataclass(frozen=True, kw_only=True)
class ProveResult(Judged, Traced):
    instance: str
    agents: Agents
    rounds: int | None
    guarantee: int | float | None
    """What the construction promises for these agents; None where it promises nothing."""
    count: int | float
    """What was tested: `at_least`, else the guarantee, else the guarantee for the construction's own agents."""
    claim: Claim | None
    verdict: Verdict
    value: float | None
    """With random agents, the fewest expected mistakes of any learner against this adversary."""
    obligations: tuple[Obligation, ...]
    trusted: tuple[str, ...]
    """The steps that no machine checked."""
    failure: Failure | None
    escapes: tuple[Escape, ...]
    witness: Witness | None
    """A checked game: of an escape, or of the adversary against one learner."""
    notes: tuple[str, ...]

    @property
    def trace(self) -> Trace | None:
        return None if self.witness is None else self.witness.trace

    def to_dict(self) -> dict[str, Any]:
        plain = ("instance", "rounds", "guarantee", "count", "verdict", "value", "trusted", "notes")
        return {name: getattr(self, name) for name in plain} | {
            "agents": self.agents.to_dict(),
            "claim": self.claim and self.claim.to_dict(),
            "obligations": [asdict(each) for each in self.obligations],
            "failure": self.failure and asdict(self.failure),
            "escapes": [
                {
                    "learner": each.learner,
                    "mistakes": each.witness.mistakes,
                    "from_every_adversary": each.from_every_adversary,
                    "script": each.script and asdict(each.script),
                }
                for each in self.escapes
            ],
        }

    def text(self, *, full: bool = False) -> str:
        rows = [(each.name, each.status, each.method, each.statement) for each in self.obligations]
        blocks = [fields([("instance", self.instance), ("agents", self.agents)])]
        blocks += [table(["obligation", "status", "by", "statement"], rows)] if rows else []
        blocks += [] if self.failure is None else [_failure(self.failure)]
        blocks += [self._escape(each, full) for each in self.escapes]
        count = shown(self.count) + (f" in expectation, within {counted(self.rounds, 'round')}" if self.rounds else "")
        meaning = {
            "holds": "the adversary forces the count from every deterministic learner",
            "refuted": "the proof fails",
            "inconclusive": "the proof was neither completed nor refuted",
        }[self.verdict]
        summary = [
            ("count", count),
            ("best reply", None if self.value is None else f"{shown(self.value)}, over all sequences of classifiers"),
            ("verdict", f"{self.verdict}: {meaning}"),
            *(("on trust", each) for each in self.trusted if self.verdict == "holds"),
            *(("note", each) for each in self.notes),
        ]
        return "\n\n".join([*blocks, fields(summary)])

    def _escape(self, escape: Escape, full: bool) -> str:
        mistakes = counted(escape.witness.mistakes, "mistake")
        if escape.from_every_adversary:
            heading = f"The learner {escape.learner} escapes every adversary: at most {mistakes} in one copy."
        elif self.agents.random:
            heading = f"This adversary is escaped by {escape.learner}. One game:"
        else:
            heading = f"This adversary is escaped by {escape.learner}, with {mistakes} in one copy."
        return f"{printable(heading)}\n{rounds_table(escape.witness.trace, escape.witness.target, full=full)}"


def _failure(failure: Failure) -> str:
    weights = abridged((f"{node} = {weight}" for node, weight in failure.weights.items()), 12)
    known = "yes" if failure.reachable else "not known: the state may be one that a stronger invariant rules out"
    return fields(
        [
            ("fails", f"{failure.obligation}: {failure.reason}"),
            ("phase", failure.phase),
            ("alive", abridged(failure.alive, 12)),
            ("weights", f"{weights}; others 0" if weights else None),
            ("classifier", None if failure.classifier is None else "{" + abridged(failure.classifier, 12) + "}"),
            ("reachable", known),
        ]
    )
