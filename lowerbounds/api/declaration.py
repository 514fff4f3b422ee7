"""How a command describes itself: its function, its parameters, and what each parameter is used for.

The command line, the supervision of submitted code, sweeps and the check on outputs all read this one description.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lowerbounds.api.outputs import check_outputs
from lowerbounds.api.parameter import Parameter
from lowerbounds.core.exclusive import exclusive

Function = Callable[..., Any]
TerminalAdapter = Callable[[Function, dict[str, Any]], Function]


@dataclass(frozen=True)
class Command:
    function: Function
    """The function of the Python API. Its return annotation is the command's result."""
    parameters: tuple[Parameter, ...]
    """In the order of `--help`."""
    details: str
    """What `--help` says after the summary, such as an example."""
    sweepable: bool
    """A sweep may run it. Its positional parameters are then a learner or mechanism, an instance, or both."""
    supervised: bool
    """The command line runs it in a worker process, with limits on time and memory."""
    replayed: bool
    """If the learner is a Python file, a second worker plays the result's trace against it again."""
    prints_file: bool
    """Without an output, it prints the contents of a file, which must be UTF-8 in every locale."""
    in_terminal: TerminalAdapter | None
    """Given the function and all that was typed, returns what the command line calls in the function's place."""

    @property
    def keywords(self) -> dict[str, Parameter]:
        """The parameters that the function takes, by name."""
        return {each.name: each for each in self.parameters if each.only != "command line"}


def command[**P, T](
    *parameters: Parameter,
    details: str = "",
    sweepable: bool = False,
    supervised: bool = True,
    replayed: bool = True,
    prints_file: bool = False,
    in_terminal: TerminalAdapter | None = None,
    guarded: bool = True,
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Declare a function as a command. The options are the fields of `Command`.

    A `guarded` function runs in one thread at a time, never loses Ctrl-C, and starts only if its outputs would
    replace nothing of the user's.
    """

    def declare(function: Callable[P, T]) -> Callable[P, T]:
        names = inspect.signature(function).parameters

        @functools.wraps(function)
        def with_guards(*arguments: P.args, **options: P.kwargs) -> T:
            with exclusive():
                check_outputs(parameters, dict(zip(names, arguments, strict=False)) | options)
                return function(*arguments, **options)

        public = with_guards if guarded else function
        vars(public)["declaration"] = Command(
            public, parameters, details, sweepable, supervised, replayed, prints_file, in_terminal
        )
        return public

    return declare


def declaration_of(function: Function) -> Command:
    declaration: Command = vars(function)["declaration"]
    return declaration
