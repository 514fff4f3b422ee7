"""Arithmetic that a construction can use both in a real game and in a proof, where a number may be unknown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, wraps
from typing import Any

from lowerbounds.core.numbers import rounds_to_fade

_refusals: ContextVar[list[NotSymbolic]] = ContextVar("refusals")


class NotSymbolic(TypeError):
    """The construction does something to an unknown value that has no exact meaning in a proof."""

    def __init__(self, what: str) -> None:
        super().__init__(what)
        _refusals.get([]).append(self)


@contextmanager
def no_refusal_caught() -> Iterator[None]:
    """Raise a `NotSymbolic` again if the code inside has caught it, and so taken a way that no real game takes."""
    refusals: list[NotSymbolic] = []
    with _refusals.set(refusals):
        try:
            yield
        except Exception:
            if not refusals:
                raise
    if refusals:
        raise refusals[0]


class Unknown:
    """A number that stands for many values at once: a size, a discount or a weight in a proof."""

    __slots__ = ()

    def rounds_above_one(self, value: Any) -> Any:
        """What the function of this name gives, if this number is its discount."""
        raise NotImplementedError


def rounds_above_one(gamma: Fraction, value: Fraction | int, most: int | None = None) -> int:
    """The number of j ≥ 0 with gamma**j * value > 1, for 0 < gamma < 1; or `most`, if that is less.

    Give `most` if the value depends on weights: a proof for one discount then compares it with that many powers.
    """
    count: int
    if isinstance(gamma, Unknown):
        count = gamma.rounds_above_one(value)
    elif not isinstance(value, Unknown):
        count = rounds_to_fade(gamma, 1 / Fraction(value)) if value > 1 else 0
    elif isinstance(most, int):
        return sum(value > power for power in _inverse_powers(gamma, most))
    else:
        raise TypeError("rounds_above_one of a weight needs a whole number as `most`")
    return count if most is None else min(count, most)


@cache
def _inverse_powers(gamma: Fraction, count: int) -> list[Fraction]:
    return [gamma**-exponent for exponent in range(count)]


def cache_numbers[*Arguments, T](function: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
    """Like `functools.cache`, for a function of a size or a discount. A proof for all of them passes the cache by."""
    cached: Callable[..., T] = cache(function)

    @wraps(function)
    def call(*arguments: *Arguments) -> T:
        for each in arguments:
            if isinstance(each, Unknown):
                return function(*arguments)
        return cached(*arguments)

    return call
