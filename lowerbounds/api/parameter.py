"""One parameter of a command: how it is typed, and whether it names code, an input file or an output file."""

import os
from collections.abc import Callable, Container, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Parameter:
    name: str
    """The function's keyword. On the command line, `max_states` is `--max-states`."""
    metavar: str | None = None
    help: str | None = None
    _: KW_ONLY
    type: Callable[[str], object] | range = str
    """`bool` makes a switch, and a range allows its whole numbers."""
    flags: tuple[str, ...] = ()
    """Spellings to use in place of the name's own. `--on/--off` is a switch with an opposite."""
    positional: bool = False
    multiple: bool = False
    required: bool = False
    only: Literal["python", "command line"] | None = None
    """Set if the command line does not offer it, or if the function does not take it."""
    file: Literal["input", "output"] | None = None
    """Set if a value may name a file that the command reads or writes."""
    code: Literal["learner", "construction", "mechanism", "strategy"] | None = None
    """Set if a value may name submitted code of this kind. Its files are inputs."""
    built_in: Callable[[], Container[str]] = tuple
    """Returns the names that stand for something built in, even if a file has the same name."""

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.flags or (f"--{self.name.replace('_', '-')}",)

    @property
    def is_input(self) -> bool:
        return self.file == "input" or self.code is not None

    def texts(self, arguments: Mapping[str, Any]) -> list[str]:
        """The names and paths that a call gives for this parameter. Classes and other objects are left out."""
        value = arguments.get(self.name)
        values = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
        return [os.fspath(each) for each in values if isinstance(each, str | os.PathLike)]
