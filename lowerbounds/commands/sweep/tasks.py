"""The commands that a sweep can run, which it calls jobs, and one row's work in a form that can be sent elsewhere."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from lowerbounds.commands.table import COMMANDS, load
from lowerbounds.submissions.supervisor import Limits


@cache
def location_of(job: str) -> str | None:
    """Where the job's command is declared, or None if there is no such job. The job `bandit-run` is `bandit run`."""
    for name, (location, _) in COMMANDS.items():
        if name.replace(" ", "-") == job and load(location).sweepable:
            return location
    return None


def all_jobs() -> list[str]:
    """This imports every command, so it is for messages."""
    return [job for name in COMMANDS if location_of(job := name.replace(" ", "-"))]


@dataclass(frozen=True)
class Task:
    location: str
    """Of the command, as `module:function`."""
    arguments: dict[str, Any]
    limits: Limits
    folder: str
    """The folder that relative paths start from."""
    files: tuple[str, ...] = ()
    """The paths in the arguments, as they are written there."""


@dataclass(frozen=True)
class RowResult:
    exit_code: int
    seconds: float
    details: dict[str, Any] = field(default_factory=dict)
    trace: str | None = None
    """The text of the trace file, for a refutation or a failure."""
    opened_files: dict[str, str | None] = field(default_factory=dict)
