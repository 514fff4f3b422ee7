"""Obstacles: the reasons why two states of a learner cannot be compared, each with a source line and advice."""

import linecache
import sys
from pathlib import Path
from typing import NamedTuple

from lowerbounds.submissions.loading import SUBMITTED
from lowerbounds.submissions.state.allowed import CLOCKS


class SourceLine(NamedTuple):
    file: str
    number: int
    entry: SourceLine | None = None
    """If this line is in an installed package: the user's line that led there."""

    @classmethod
    def of(cls, function: object) -> SourceLine | None:
        code = getattr(function, "__code__", None)
        return None if code is None else cls(code.co_filename, code.co_firstlineno)

    def __str__(self) -> str:
        linecache.checkcache(self.file)
        text = linecache.getline(self.file, self.number).strip()
        own = f"{Path(self.file).name}, line {self.number}" + (f" (`{text[:100]}`)" if text else "")
        return own if self.entry is None else f"{own}, reached from {self.entry},"


class Obstacle(NamedTuple):
    line: SourceLine | None
    what: str
    """What the line does, such as `reads the clock`."""
    advice: str

    def __str__(self) -> str:
        advice = self.advice
        if self.line is not None and self.line.entry is not None:
            parts = Path(self.line.file).with_suffix("").parts
            package = parts[max(n for n, part in enumerate(parts) if part.endswith("-packages")) + 1]
            advice = _advice_to_trust(package)
        return f"{self.line or 'the learner'} {self.what}. {advice}"


def _advice_to_trust(package: str) -> str:
    return f"If `{package}` keeps no state, vouch for it with --trust {package}."


def unsupported(instruction: str, line: SourceLine) -> Obstacle:
    """The obstacle for an instruction that the reader of bytecode does not understand."""
    if instruction == "LOAD_BUILD_CLASS":
        return Obstacle(line, "defines a class as it runs", "Define it at the top of the file.")
    return Obstacle(line, f"needs the instruction {instruction}, which is not understood", "Write it in another way.")


def off_the_list(name: str, line: SourceLine | None) -> Obstacle:
    """The obstacle for a library's function, class or object that is not on the list of pure calls."""
    package, shown = name.partition(".")[0], name.removeprefix("builtins.")
    if name in CLOCKS:
        return Obstacle(line, f"reads the clock with `{name}`", "Only print or record the time.")
    advice = "Keep the state in attributes of the learner."
    if (
        package not in (*sys.stdlib_module_names, "numpy", "networkx", "thread", "lowerbounds")
        and "." in name
        and not name.startswith(SUBMITTED)
    ):
        advice = _advice_to_trust(package)
    elif package in ("numpy", "networkx"):
        advice = f"If it draws no random numbers and keeps no state, vouch for it with --trust {name}."
    elif name in ("io.open", "builtins.open") or package == "pathlib":
        advice = "Read files only in __init__, and keep the state in attributes of the learner."
    return Obstacle(line, f"uses `{shown}`, which is not on the list of pure calls", advice)
