"""Running one command: its worker, its output and its exit code."""

import gc
import json
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import click

if TYPE_CHECKING:
    from lowerbounds.results.base import Result


def fix_hash_seed() -> None:
    """Start the command again, if need be, so that the order of a set of strings is the same in every run."""
    context = click.get_current_context(silent=True)
    is_the_program = context is not None and context.find_root().info_name == "lowerbounds"
    if is_the_program and sys.flags.hash_randomization and os.name == "posix":
        arguments = [sys.executable, "-P", "-m", "lowerbounds", *sys.argv[1:]]
        os.execve(sys.executable, arguments, os.environ | {"PYTHONHASHSEED": "0"})


def run(command: Callable[..., "Result"], options: dict[str, Any], *, supervise: bool = True) -> NoReturn:
    """Call a function of the API with the options that were given, print its result and exit.

    It runs in a supervised worker, unless it is told not to.
    """
    as_json, full = options.pop("as_json", False), options.pop("full", False)
    trace_file = options.pop("trace_file", None)
    if supervise:
        fix_hash_seed()

    from lowerbounds.api.jobs import Job, report_of
    from lowerbounds.core.errors import LowerboundsError
    from lowerbounds.core.files import check_writable
    from lowerbounds.runtime.supervisor import Limits

    given = {name: value for name, value in options.items() if value is not None}
    try:
        if trace_file is not None:
            check_writable(trace_file)
        limits = Limits.taken_from(given) if supervise else None
        job = Job(command, given, as_json, full, trace_file)
        report = job.run() if limits is None else job.supervise(limits)
    except LowerboundsError as error:
        report = report_of(error)
    if report.failed or not as_json:
        click.echo(report.text, err=report.failed)
    if as_json:
        click.echo(json.dumps(report.fields, indent=2))
    gc.freeze()  # the process is about to end, so its objects need no last walk
    sys.exit(report.exit_code)
