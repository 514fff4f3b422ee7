"""The result of `sweep`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from lowerbounds.api.result import Result, shown
from lowerbounds.core.errors import Cancelled
from lowerbounds.views.sweep_words import bracket, horizon, outcome
from lowerbounds.views.text import counted, fields, table

_EXIT_CODES = (1, 4, 2, 3, 0)
"""A sweep exits with the first that any row has."""

_SHOWN_ROWS = 60
_NUMBERS = ("mistakes", "regret", "gain", "guarantee", "claim")


def outcome_of(row: dict[str, Any]) -> str:
    return f"{outcome(row)}: {row['error'].splitlines()[0][:100]}" if row["error"] else outcome(row)


@dataclass(frozen=True, kw_only=True)
class SweepResult(Result):
    rows: list[dict[str, Any]]
    """The finished rows, without what the user has added to the file."""
    path: str
    planned: int
    resumed: int
    """How many rows were in the file already."""
    interrupted: bool
    report: str | None = None
    """The index of the report, if one was written."""
    notes: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int:
        if self.interrupted:
            return Cancelled.exit_code
        codes = {row["exit_code"] for row in self.rows} | {3 if len(self.rows) < self.planned else 0}
        return next(code for code in _EXIT_CODES if code in codes)

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "notes": list(self.notes)}

    def text(self, *, full: bool = False) -> str:
        counts = Counter(map(outcome, sorted(self.rows, key=lambda row: _EXIT_CODES.index(row["exit_code"]))))
        tally = ", ".join(f"{count:,} {word}" for word, count in counts.items())
        missing = self.planned - len(self.rows)
        summary = [
            ("rows", f"{len(self.rows):,} in {self.path}{': ' * bool(tally)}{tally}"),
            ("resumed", f"{counted(self.resumed, 'row')} from before" if self.resumed else None),
            ("unfinished", f"{counted(missing, 'row')}; run the same command to go on" if missing else None),
            ("report", self.report),
            ("table", f"the first {_SHOWN_ROWS} rows" if len(self.rows) > _SHOWN_ROWS and not full else None),
            *(("note", each) for each in self.notes),
        ]
        rows = self.rows if full else self.rows[:_SHOWN_ROWS]
        return "\n\n".join([*([_table(rows)] if rows else []), fields(summary)])


def mistakes_of(row: dict[str, Any]) -> str | None:
    """Only an exact count is a bare number."""
    if row["mistakes"] is None:
        return None
    if row["scope"] == "unbounded":
        return "unbounded"
    count = {"at-least": "at least ", "sample": "about "}.get(row["scope"], "") + shown(row["mistakes"])
    if ends := bracket(row):
        count = "between {} and {}".format(*map(shown, ends))
    return " ".join(filter(None, (count, horizon(row))))


def _table(rows: list[dict[str, Any]]) -> str:
    options = dict.fromkeys(name for row in rows for name in row["options"])
    columns = {name: [row[name] for row in rows] for name in ("learner", "instance")}
    if len(set(jobs := [row["job"] for row in rows])) > 1:
        columns["job"] = jobs
    for name in options:
        if len({str(row["options"][name]) for row in rows if name in row["options"]}) > 1:
            columns[name] = [row["options"].get(name) for row in rows]
    columns |= {name: [None if row[name] is None else shown(row[name]) for row in rows] for name in _NUMBERS}
    columns["mistakes"] = list(map(mistakes_of, rows))
    columns |= {"scope": [row["scope"] for row in rows], "outcome": list(map(outcome_of, rows))}
    kept = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    lines = [["" if cell is None else cell for cell in line] for line in zip(*kept.values(), strict=True)]
    return table(list(kept), lines, [number for number, name in enumerate(kept) if name in _NUMBERS])
