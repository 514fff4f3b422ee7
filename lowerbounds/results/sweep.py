"""The result of `sweep`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from lowerbounds.core.errors import Cancelled
from lowerbounds.results.base import Result, shown
from lowerbounds.views.text import counted, fields, table

OUTCOMES = {1: "refuted", 4: "failed", 2: "bad input", 3: "inconclusive", 0: "done"}
"""By exit code. A sweep exits with the first that any row has."""

_SHOWN_ROWS = 60
_NUMBERS = ("mistakes", "regret", "gain", "guarantee", "claim")


def outcome_of(row: dict[str, Any]) -> str:
    if row["error"]:
        return f"{OUTCOMES[row['exit_code']]}: {row['error'].splitlines()[0][:100]}"
    return "holds" if row["verdict"] == "holds" and not row["exit_code"] else OUTCOMES[row["exit_code"]]


@dataclass(frozen=True, kw_only=True)
class SweepResult(Result):
    rows: list[dict[str, Any]]
    """The finished rows, as they are in the file."""
    path: str
    planned: int
    resumed: int
    """How many rows were in the file already."""
    interrupted: bool
    notes: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int:
        if self.interrupted:
            return Cancelled.exit_code
        codes = {row["exit_code"] for row in self.rows} | {3 if len(self.rows) < self.planned else 0}
        return next(code for code in OUTCOMES if code in codes)

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "notes": list(self.notes)}

    def text(self, *, full: bool = False) -> str:
        counts = Counter(row["exit_code"] for row in self.rows)
        tally = ", ".join(f"{counts[code]:,} {word}" for code, word in OUTCOMES.items() if counts[code])
        missing = self.planned - len(self.rows)
        summary = [
            ("rows", f"{len(self.rows):,} in {self.path}{': ' * bool(tally)}{tally}"),
            ("resumed", f"{counted(self.resumed, 'row')} from before" if self.resumed else None),
            ("unfinished", f"{counted(missing, 'row')}; run the same command to go on" if missing else None),
            ("table", f"the first {_SHOWN_ROWS} rows" if len(self.rows) > _SHOWN_ROWS and not full else None),
            *(("note", each) for each in self.notes),
        ]
        rows = self.rows if full else self.rows[:_SHOWN_ROWS]
        return "\n\n".join([*([_table(rows)] if rows else []), fields(summary)])


def _table(rows: list[dict[str, Any]]) -> str:
    options = dict.fromkeys(name for row in rows for name in row["options"])
    columns = {name: [row[name] for row in rows] for name in ("learner", "instance")}
    for name in options:
        if len(set(values := [row["options"].get(name) for row in rows])) > 1:
            columns[name] = values
    columns |= {name: [None if row[name] is None else shown(row[name]) for row in rows] for name in _NUMBERS}
    columns |= {"scope": [row["scope"] for row in rows], "outcome": list(map(outcome_of, rows))}
    kept = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    lines = [["" if cell is None else cell for cell in line] for line in zip(*kept.values(), strict=True)]
    return table(list(kept), lines, [number for number, name in enumerate(kept) if name in _NUMBERS])
