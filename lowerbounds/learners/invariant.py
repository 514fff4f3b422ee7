"""A learner's `invariant(self, space)`: finding it, and reading its answer."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from lowerbounds.core.specs import signature_of


def for_each_target[Method](method: Method) -> Method:
    """Marks a built-in invariant that is true of a version space just if it is true of each hypothesis in it.

    A search can then check all the hypotheses that reach a state together, in place of each version space.
    """
    vars(method)["for_each_target"] = True
    return method


def require(fact: bool, otherwise: str) -> None:
    """An `assert` that `python -O` does not remove."""
    if not fact:
        raise AssertionError(otherwise)


def may_state_invariant(create: object) -> bool:
    """False if no learner that this makes has an invariant, as far as can be told before one is made."""
    if not isinstance(create, type):
        return True
    method = inspect.getattr_static(create, "invariant", None)
    return method is not None and (not inspect.isfunction(method) or _takes(method, 2))


def invariant_of(learner: object) -> Callable[[Any], object] | None:
    """A method of that name that does not take one argument is the learner's own affair."""
    method = None if inspect.getattr_static(learner, "invariant", None) is None else learner.invariant  # type: ignore[attr-defined]
    return method if callable(method) and _takes(method, 1) else None


def _takes(function: Callable[..., object], count: int) -> bool:
    try:
        signature_of(function).bind(*[None] * count)
    except TypeError, ValueError:
        return False
    return True


def objection(method: Callable[[Any], object], space: object) -> str | None:
    """Why the invariant is broken, or None. One that returns None has made its checks with `assert`."""
    try:
        answer = method(space)
    except AssertionError as failed:
        return " ".join(str(failed).split()) or f"an assert failed {_place(failed)}"
    if isinstance(answer, Iterator):
        raise TypeError("it returned an iterator, which is always true. Is all() missing?")
    return None if answer is None or answer else f"it returned {repr(answer)[:60]}"


def _place(error: AssertionError) -> str:
    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"at line {last.lineno}: {last.line}" if last.line else f"at line {last.lineno}"
