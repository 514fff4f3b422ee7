"""Whose code is this: the user's, or a library's?"""

import sys
import sysconfig
import traceback
import types
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from lowerbounds.core.budget import Interrupted
from lowerbounds.core.errors import LowerboundsError, SubmissionError
from lowerbounds.runtime import calls

_OURS = ("lowerbounds", "lowerbounds_constructions")
_IMMUTABLE_TYPE = 1 << 8
_HEAP_TYPE = 1 << 9


def package_of(module_name: object) -> str:
    return str(module_name).partition(".")[0]


@cache
def _installed(file: str) -> bool:
    path = Path(file).resolve()
    return path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve()) or any(
        part in ("site-packages", "dist-packages") for part in path.parts
    )


def is_ours(module_name: object) -> bool:
    return package_of(module_name) in _OURS


def is_library(namespace: Mapping[str, Any]) -> bool:
    """True for the globals of a module of ours, of the standard library or of an installed package."""
    name, file = namespace.get("__name__"), namespace.get("__file__")
    if is_ours(name):
        return True
    if file:
        return _installed(str(file))
    module = sys.modules.get(str(name))
    return module is not None and vars(module) is namespace and package_of(name) in sys.stdlib_module_names


def written_in_python(kind: type) -> bool:
    if not kind.__flags__ & _HEAP_TYPE or kind.__flags__ & _IMMUTABLE_TYPE:
        return False
    return not isinstance(vars(kind).get("__new__"), types.BuiltinFunctionType)


def is_library_class(kind: type) -> bool:
    if not written_in_python(kind):
        return True
    module = sys.modules.get(kind.__module__)
    if kind.__module__ in ("builtins", "types", "abc"):  # what `exec` and `type()` leave there
        return getattr(module, kind.__name__, None) is kind
    return module is not None and is_library(vars(module))


def is_foreign_learner(kind: object) -> bool:
    """True for a learner's class that is not ours. Even if it is installed, it is the code under test."""
    if not isinstance(kind, type) or is_ours(kind.__module__):
        return False
    return all(any(method in vars(base) for base in kind.__mro__) for method in ("classifier", "update"))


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
