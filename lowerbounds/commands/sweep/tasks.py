"""The kinds of job that a sweep runs, and one row's work in a form that can be sent to another machine."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple

from lowerbounds.commands.setting import GameOptions
from lowerbounds.submissions.supervisor import Limits


class Kind(NamedTuple):
    module: str
    function: str
    player: str | None
    """The name of the argument that takes a learner or a mechanism, if there is one."""

    @property
    def command(self) -> Callable[..., Any]:
        found: Callable[..., Any] = getattr(import_module(self.module), self.function)
        return found

    def options(self) -> set[str]:
        parameters = inspect.signature(self.command).parameters.values()
        names = {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}
        return names | set(GameOptions.__annotations__ if any(p.kind is p.VAR_KEYWORD for p in parameters) else ())


KINDS = {
    "verify": Kind("lowerbounds", "verify", "learner"),
    "attack": Kind("lowerbounds", "attack", "learner"),
    "solve": Kind("lowerbounds", "solve", None),
    "prove": Kind("lowerbounds", "prove", None),
    "bandit-run": Kind("lowerbounds.bandits", "run", "mechanism"),
    "bandit-attack": Kind("lowerbounds.bandits", "attack", "mechanism"),
}


@dataclass(frozen=True)
class Task:
    job: str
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
