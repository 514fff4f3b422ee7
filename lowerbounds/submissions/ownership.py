"""Telling our code from the user's, and turning the user's exceptions into errors that show only their frames."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from lowerbounds.core.budget import Interrupted
from lowerbounds.core.errors import LowerboundsError, SubmissionError
from lowerbounds.submissions import calls

OUR_PACKAGES = ("lowerbounds", "lowerbounds_constructions")


def package_of(module_name: object) -> str:
    return str(module_name).partition(".")[0]


def is_ours(module_name: object) -> bool:
    return package_of(module_name) in OUR_PACKAGES


def failure(what: str, error: BaseException) -> SubmissionError:
    """The error for submitted code that raised, with its own frames and none of ours."""
    if isinstance(error, Interrupted):
        raise error
    if isinstance(error, calls.Stopped):
        return SubmissionError(f"{what} {error}", traceback=error.traceback)
    report = traceback.TracebackException.from_exception(error)
    modules = [frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)]
    report.stack[:] = [
        frame
        for frame, module in zip(report.stack, modules, strict=False)
        if not is_ours(module) and package_of(module) not in ("importlib", "contextlib")
    ]
    text = "".join(report.format(chain=False)) if report.stack or isinstance(error, SyntaxError) else ""
    if isinstance(error, SystemExit):
        return SubmissionError(f"{what} called sys.exit({error.code!r}).", traceback=text)
    detail = f": {error}" if str(error) else ""
    return SubmissionError(f"{what} raised {type(error).__name__}{detail}", traceback=text)


@contextmanager
def submitted(what: str) -> Iterator[None]:
    """Run submitted code as one call, and turn whatever it raises into a `SubmissionError`."""
    try:
        outer = calls.enter()
        try:
            yield
        finally:
            calls.leave(outer)
    except LowerboundsError:
        raise
    except (Exception, SystemExit) as error:
        raise failure(what, error) from error
