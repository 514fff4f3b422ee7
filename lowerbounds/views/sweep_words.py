"""Describing the result of one job of a sweep, in words that claim no more than was shown."""

from collections.abc import Mapping
from typing import Any

from lowerbounds.views.text import counted

SweepRow = Mapping[str, Any]
"""The result of one job of a sweep, with its fields by name."""

_BY_EXIT_CODE = {1: "refuted", 4: "failed", 2: "bad input", 3: "inconclusive", 0: "done"}


def bracket(row: SweepRow) -> tuple[float, float] | None:
    """The bounds on a game's value, if `solve` did not close the gap between them."""
    lower, upper = row["details"].get("lower"), row["details"].get("upper")
    if isinstance(lower, int | float) and isinstance(upper, int | float) and lower < upper:
        return lower, upper
    return None


def horizon(row: SweepRow) -> str | None:
    """The limit under which a count is the worst case."""
    if row["scope"] != "horizon" and not (row["job"] == "solve" and row["details"].get("rounds")):
        return None
    rounds = row["details"].get("rounds")
    return f"within {counted(int(rounds), 'round') if isinstance(rounds, int | float) else 'a horizon'}"


def outcome(row: SweepRow) -> str:
    """The verdict on the claim, and on the construction's guarantee if that is what decided the exit code."""
    code, verdict = row["exit_code"], row["verdict"]
    if row["error"]:
        return _BY_EXIT_CODE[code]
    if code == 1 and verdict != "refuted":
        return f"claim {verdict}, guarantee refuted" if verdict else "guarantee refuted"
    if code or verdict:
        return str(verdict) if not code else _BY_EXIT_CODE[code]
    unfinished = row["scope"] == "at-least" and row["job"] != "attack"  # an attack never gives more than that
    return "search cut short" if unfinished or row["details"].get("stopped") else "done"
