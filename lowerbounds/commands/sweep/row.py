"""A row of a sweep, and what a user has written beside it."""

import json
from typing import Any, NamedTuple

import msgspec

from lowerbounds.commands.sweep.tasks import all_jobs, location_of

SWEEP_FORMAT = "lowerbounds-sweep/1"

Fields = dict[str, Any]

_VALUES: dict[str, tuple[object, ...]] = {
    "scope": (None, "exact", "horizon", "at-least", "unbounded", "sample", "one-size", "all-sizes"),
    "verdict": (None, "holds", "refuted", "inconclusive"),
    "exit_code": (0, 1, 2, 3, 4),
}


class Row(msgspec.Struct, kw_only=True):
    """One job. A field that does not apply to it is None."""

    format: str = SWEEP_FORMAT
    job: str = "verify"
    learner: str | None = None
    instance: str
    parameters: dict[str, int | float] = {}
    """The numbers that the sweep varied."""
    mistakes: int | float | None = None
    guarantee: int | float | None = None
    claim: int | float | None = None
    """The value of the claim, or of the lower bound asked for."""
    regret: float | None = None
    gain: float | None = None
    scope: str | None = None
    verdict: str | None = None
    exit_code: int = 0
    error: str | None = None
    trace: str | None = None
    seconds: float | None = None
    learner_pattern: str | None = None
    instance_pattern: str | None = None
    """The learner and the instance as they were given, with their ranges."""
    options: dict[str, Any] = {}
    details: dict[str, Any] = {}
    """All that the job's own command prints with `--json`."""
    digest: str = ""
    """Of the budgets, and of the files that were known before the row ran."""
    opened_files: dict[str, str | None] | None = None
    """The hash of each file that the row read, or None for one that it missed. Earlier releases kept no record."""


class Entry(NamedTuple):
    """A line of a sweep's file."""

    row: Fields | None
    """None for a line that the user added, such as a total."""
    remarks: dict[Any, Any]
    """The user's values: by key in JSON lines, and by the column's number in CSV."""


def identity(row: Fields) -> str:
    """Equal for rows that ask the same question."""
    return json.dumps([row[name] for name in ("job", "learner", "instance", "options")], sort_keys=True)


def checked(fields: Fields) -> Fields:
    """All the fields of `Row`, each of its type. Raises `ValueError`."""
    if (found := fields.get("format")) != SWEEP_FORMAT:
        raise ValueError(f"its format is {found!r}")
    row = msgspec.structs.asdict(msgspec.convert(fields, Row, strict=False))
    jobs = {} if location_of(row["job"]) else {"job": tuple(all_jobs())}
    for name, values in (jobs | _VALUES).items():
        if row[name] not in values:
            known = ", ".join(str(each) for each in values if each is not None)
            raise ValueError(f"its {name} is {row[name]!r}, and not one of {known}")
    for name in ("mistakes", "guarantee", "claim"):
        if isinstance(row[name], float) and row[name].is_integer():
            row[name] = int(row[name])  # other tools write the count 1 as 1.0
    return row


def numbers_in(details: Fields) -> Fields:
    """The numbers of a job's result that have fields of their own."""
    numbers = {name: details.get(name) for name in ("mistakes", "guarantee", "regret", "gain")}
    numbers["claim"] = claim.get("value") if isinstance(claim := details.get("claim"), dict) else None
    return {name: value if isinstance(value, int | float) else None for name, value in numbers.items()}
