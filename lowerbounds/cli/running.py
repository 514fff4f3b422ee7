"""Running one command: its worker, its output and its exit code."""

import gc
import json
import os
import sys
import warnings
from dataclasses import replace
from typing import Any, NoReturn

import click

from lowerbounds.api import shared
from lowerbounds.api.declaration import Command
from lowerbounds.api.outputs import check_outputs
from lowerbounds.commands.jobs import Job, report_of
from lowerbounds.core.errors import LowerboundsError
from lowerbounds.core.notices import no_effect
from lowerbounds.submissions.supervisor import Limits
from lowerbounds.views.text import printable


def run(command: Command, typed: dict[str, Any]) -> NoReturn:
    """Call the command's function with the options that were typed, print its result and exit."""
    given = {name: value for name, value in typed.items() if value is not None}
    as_json, trace_file = shared.JSON.name in given, given.get(shared.TRACE.name)
    _show_warnings_plainly()
    for limit in shared.LIMITS:
        if limit.name in given and os.name != "posix":
            no_effect(limit.spellings[0], "submitted code is not supervised on Windows")
    try:
        if trace_file is not None:  # the function checks its other outputs itself
            check_outputs(command.parameters, given)
        if command.in_terminal is not None:
            command = replace(command, function=command.in_terminal(command.function, given))
        arguments = {name: value for name, value in given.items() if name in command.keywords}
        job = Job(command, arguments, as_json, shared.FULL.name in given, trace_file)
        report = job.supervise(Limits.taken_from(given)) if command.supervised else job.run()
    except LowerboundsError as error:
        report = report_of(error)
    if report.failed:
        click.echo(report.text, err=True)
    elif not as_json:
        is_file = command.prints_file and shared.OUTPUT.name not in given
        click.echo(report.text.encode(errors="backslashreplace") if is_file else report.text)
    if as_json:
        click.echo(json.dumps(report.fields, indent=2))
    gc.freeze()  # the process is about to end, so its objects need no last walk
    sys.exit(report.exit_code)


def _show_warnings_plainly() -> None:
    """Each `UserWarning` once, as one line. Other kinds are for programmers, and keep their file and line."""
    usual, shown = warnings.showwarning, set[str]()

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, UserWarning):
            usual(message, category, *place, **more)
        elif (text := " ".join(str(message).split())) not in shown:
            shown.add(text)
            click.echo(f"Warning: {printable(text)}", err=True)

    warnings.showwarning = show
