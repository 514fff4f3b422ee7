"""The result of `check`."""

from dataclasses import dataclass
from typing import Any

from lowerbounds.core.claims import Claim
from lowerbounds.results.base import Judged, Verdict
from lowerbounds.traces.legality import Fault
from lowerbounds.traces.trace_file import Trace
from lowerbounds.views.rounds import rounds_table
from lowerbounds.views.text import counted, fields


@dataclass(frozen=True, kw_only=True)
class CheckResult(Judged):
    trace: Trace
    """The trace that was checked or, with a claim, the game that its agents now play against the learner."""
    mistakes: int | None
    """None if the trace is not legal and realizable."""
    fault: Fault | None
    target: tuple[str, ...] = ()
    learner: str | None = None
    claim: Claim | None = None
    notes: tuple[str, ...] = ()
    settled: bool = True
    """False if the learner was within the claim, but still making mistakes, when the trace's loop was stopped."""

    @property
    def verdict(self) -> Verdict:
        return "refuted" if self.fault else "holds" if self.settled else "inconclusive"

    def to_dict(self) -> dict[str, Any]:
        fault = self.fault
        return {
            "verdict": self.verdict,
            "mistakes": self.mistakes,
            "rounds": len(self.trace.rounds),
            "loop": self.trace.loop,
            "agents": self.trace.agents.to_dict(),
            "target": list(self.target),
            "learner": self.learner,
            "claim": None if self.claim is None else self.claim.to_dict(),
            "fault": fault and {"kind": fault.kind, "rounds": list(fault.rounds), "reason": fault.reason},
            "notes": list(self.notes),
        }

    def text(self, *, full: bool = False) -> str:
        fault, trace = self.fault, self.trace
        if fault is not None:
            meaning = fault.reason
        elif not self.settled:
            meaning = "the learner is within the claim so far, but the trace's loop still makes it err"
        elif self.claim is not None:
            meaning = "on this trace's agents the learner stays within the claim; `verify` covers all others"
        else:
            meaning = "every move is legal and the target fits every round"
            meaning += "" if self.learner is None else ", and the learner plays just these classifiers"
        count = None if self.mistakes is None else f"{self.mistakes:,} in {counted(len(trace.rounds), 'round')}"
        summary = [
            ("agents", trace.agents),
            ("learner", self.learner),
            ("mistakes", count),
            ("claim", self.claim),
        ]
        summary += [("verdict", f"{self.verdict}: {meaning}"), *(("note", each) for each in self.notes)]
        stop = None if fault is None or fault.kind == "claim" else max(fault.rounds, default=len(trace.rounds))
        return f"{rounds_table(trace, self.target, full=full, stop=stop)}\n\n{fields(summary)}"
