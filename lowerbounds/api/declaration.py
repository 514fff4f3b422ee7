"""What every function of the API passes through."""

import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from lowerbounds.api.outputs import OUTPUTS, check_outputs
from lowerbounds.core.exclusive import exclusive

P = ParamSpec("P")
T = TypeVar("T")


def command(function: Callable[P, T]) -> Callable[P, T]:
    """Run it in one thread at a time, without losing Ctrl-C, and only if its outputs replace nothing of the user's."""
    signature = inspect.signature(function)
    writes = not signature.parameters.keys().isdisjoint(OUTPUTS)

    @functools.wraps(function)
    def guarded(*arguments: P.args, **options: P.kwargs) -> T:
        with exclusive():
            if writes:
                check_outputs(dict(zip(signature.parameters, arguments, strict=False)) | options)
            return function(*arguments, **options)

    return guarded
