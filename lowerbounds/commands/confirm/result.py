"""The result of `confirm`."""

import textwrap
from dataclasses import asdict, dataclass
from typing import Any, Literal

from lowerbounds.api.result import Result
from lowerbounds.views.text import table

Status = Literal["confirmed", "corrected", "fails", "fails on its instance", "inconclusive"]
"""As stated; with another constant or a further assumption; false; not shown by its own construction; undecided."""

_WIDTH = 110


@dataclass(frozen=True)
class Point:
    """One cell of a grid: a computed value beside the rate that theory gives for it."""

    setting: str
    value: float
    rate: float


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One claim of a source, and what this run computed about it."""

    id: str
    claim: str
    status: Status
    evidence: str
    """The kind of evidence, such as "proved with z3" or "checked by exhaustive search, not proved"."""
    computed: str
    """The values, in a sentence or two."""
    value_name: str = "forced mistakes"
    rate_name: str | None = None
    points: tuple[Point, ...] = ()

    @property
    def ratios(self) -> tuple[float, float] | None:
        """The least and the greatest value / rate on the grid."""
        ratios = [point.value / point.rate for point in self.points if point.rate]
        return (min(ratios), max(ratios)) if ratios else None


@dataclass(frozen=True)
class ConfirmResult(Result):
    claims: tuple[Finding, ...]
    complete: bool = True
    """False if the run was interrupted before the last result."""

    @property
    def exit_code(self) -> int:
        """A claim that fails is a finding, not a fault of the run."""
        return 3 if not self.complete or any(finding.status == "inconclusive" for finding in self.claims) else 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "claims": [asdict(finding) | {"ratios": finding.ratios} for finding in self.claims],
            "complete": self.complete,
        }

    def text(self, *, full: bool = False) -> str:
        summary = table(
            ["result", "status", "evidence"], [(each.id, each.status, each.evidence) for each in self.claims]
        )
        details = [_details(finding, full) for finding in self.claims]
        return "\n\n".join([summary, *details, *([] if self.complete else ["Interrupted: some results are missing."])])


def _details(finding: Finding, full: bool) -> str:
    parts = [("claim", finding.claim), ("computed", finding.computed)]
    if finding.ratios is not None:
        low, high = finding.ratios
        ratio = f"{finding.value_name} / ({finding.rate_name})"
        parts.append(("grid", f"{ratio} lies in [{low:.3g}, {high:.3g}] over {len(finding.points)} settings."))
    lines = [f"{finding.id}: {finding.status}"]
    for name, words in parts:
        lines.append(
            textwrap.fill(
                words, _WIDTH, break_on_hyphens=False, initial_indent=f"  {name + ':':<10}", subsequent_indent=" " * 12
            )
        )
    if full and finding.points:
        rows = [(point.setting, f"{point.value:g}", f"{point.rate:g}") for point in finding.points]
        lines.append(
            textwrap.indent(table(["setting", finding.value_name, str(finding.rate_name)], rows, (1, 2)), " " * 12)
        )
    return "\n".join(lines)
