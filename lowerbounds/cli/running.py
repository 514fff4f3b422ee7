"""Running one command: its worker, its output and its exit code."""

import gc
import json
import os
import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import click

if TYPE_CHECKING:
    from lowerbounds.api.result import Result


def run(
    command: Callable[..., "Result"], options: dict[str, Any], *, supervise: bool = True, document: bool = False
) -> NoReturn:
    """Call a function of the API with the options that were given, print its result and exit.

    It runs in a supervised worker, unless it is told not to. A `document` is the text of a file, so it is printed
    in UTF-8 whatever the locale.
    """
    as_json, full = options.pop("as_json", False), options.pop("full", False)
    trace_file = options.pop("trace_file", None)

    from lowerbounds.api.outputs import check_outputs
    from lowerbounds.commands.jobs import Job, report_of
    from lowerbounds.core.errors import LowerboundsError
    from lowerbounds.core.notices import no_effect
    from lowerbounds.submissions.supervisor import Limits

    given = {name: value for name, value in options.items() if value is not None}
    _show_warnings_plainly()
    for name in ("call_timeout", "max_memory"):
        if name in given and os.name != "posix":
            no_effect(f"--{name.replace('_', '-')}", "submitted code is not supervised on Windows")
    try:
        if trace_file is not None:
            check_outputs(given | {"trace_file": trace_file})
        limits = Limits.taken_from(given) if supervise else None
        job = Job(command, given, as_json, full, trace_file)
        report = job.run() if limits is None else job.supervise(limits)
    except LowerboundsError as error:
        report = report_of(error)
    if report.failed:
        click.echo(report.text, err=True)
    elif not as_json:
        click.echo(report.text.encode(errors="backslashreplace") if document else report.text)
    if as_json:
        click.echo(json.dumps(report.fields, indent=2))
    gc.freeze()  # the process is about to end, so its objects need no last walk
    sys.exit(report.exit_code)


def _show_warnings_plainly() -> None:
    """Each `UserWarning` once, as one line. Other kinds are for programmers, and keep their file and line."""
    from lowerbounds.views.text import printable

    usual, shown = warnings.showwarning, set[str]()

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, UserWarning):
            usual(message, category, *place, **more)
        elif (text := " ".join(str(message).split())) not in shown:
            shown.add(text)
            click.echo(f"Warning: {printable(text)}", err=True)

    warnings.showwarning = show
