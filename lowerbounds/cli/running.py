"""Running one command: its output, its errors and its exit code."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any, NoReturn

import click

from lowerbounds.core.errors import LowerboundsError, SubmissionError
from lowerbounds.core.files import check_writable
from lowerbounds.views.text import printable

if TYPE_CHECKING:
    from lowerbounds.results.base import Result

_SHOWN_ROUNDS = 20


def run(command: Callable[..., "Result"], options: dict[str, Any]) -> NoReturn:
    """Call a function of the API with the options that were given, print its result and exit."""
    as_json, full = options.pop("as_json", False), options.pop("full", False)
    trace_file = options.pop("trace_file", None)
    try:
        if trace_file is not None:
            check_writable(trace_file)
        with redirect_stdout(sys.stderr):  # what submitted code prints is not part of the result
            result = command(**{name: value for name, value in options.items() if value is not None})
        if trace_file is not None:
            result.save_trace(trace_file)
    except LowerboundsError as error:
        fail(error, as_json)
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else result.text(full=full))
    sys.exit(result.exit_code)


def fail(error: LowerboundsError, as_json: bool) -> NoReturn:
    report: dict[str, object] = {"error": str(error), "exit_code": error.exit_code}
    lines = [f"Error: {error}"]
    if isinstance(error, SubmissionError):
        report |= {"traceback": error.traceback, "observations": error.observations}
        if seen := error.observations:
            listed = " ".join(f"({node}, {label})" for node, label in seen[-_SHOWN_ROUNDS:])
            lines.append(f"The learner had been shown: {'... ' * (len(seen) > _SHOWN_ROUNDS)}{listed}")
        lines.append(error.traceback.rstrip())
    click.echo("\n".join(map(printable, "\n".join(lines).strip().splitlines())), err=True)
    if as_json:
        click.echo(json.dumps(report, indent=2))
    sys.exit(error.exit_code)
