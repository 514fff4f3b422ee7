"""Exact fractions whose digits are worked out only when they are needed.

A weight gains digits in every round, but an adversary mostly adds and scales a few weights and compares the result.
A `LazyFraction` carries a float and a bound on that float's error through such steps. A comparison uses the floats
if they differ by more than their errors. Otherwise, and for every other use, the exact value is worked out.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

_ROUNDING = 2.0**-52
"""Twice the share of a result that one rounding can lose."""
_WIDER = 1 + 2.0**-48
"""An error bound is computed in floats too. This factor covers its own roundings."""
_UNDERFLOW = 2.0**-1000
"""More than is lost where a result is too small for a float."""

_Estimate = tuple[float, float]
"""A float, and the most that it can be off. After an overflow that is infinite or NaN, and decides nothing."""
_Bound = Callable[[float, float, float, float], _Estimate]


def _estimate(number: Any) -> _Estimate | None:
    """None for a kind of number that `Fraction` should deal with."""
    kind = type(number)
    if kind is LazyFraction:
        return number._near, number._error
    if kind is not int and kind is not Fraction and kind is not bool:
        return None
    above, below = number.as_integer_ratio()
    try:
        near = above / below
    except OverflowError:
        return 0.0, math.inf
    return near, abs(near) * _ROUNDING + _UNDERFLOW


def _sum(a: float, a_error: float, b: float, b_error: float) -> _Estimate:
    return a + b, a_error + b_error


def _difference(a: float, a_error: float, b: float, b_error: float) -> _Estimate:
    return a - b, a_error + b_error


def _product(a: float, a_error: float, b: float, b_error: float) -> _Estimate:
    return a * b, abs(a) * b_error + abs(b) * a_error + a_error * b_error


def _quotient(a: float, a_error: float, b: float, b_error: float) -> _Estimate:
    if not abs(b) > 2 * b_error:
        return 0.0, math.inf
    return a / b, 2 * (a_error + (abs(a / b) + _UNDERFLOW) * b_error + _UNDERFLOW) / abs(b)


def _arithmetic(operation: Callable[[Any, Any], Any], bound: _Bound, *, reflected: bool = False) -> Any:
    """The method for an operator. `bound` gives its result in floats, and the error that the operands bring."""
    plain = getattr(Fraction, f"__{'r' * reflected}{operation.__name__}__")

    def method(self: LazyFraction, other: Any) -> Any:
        if (estimate := _estimate(other)) is None:
            return plain(self, other)
        b, b_error = estimate
        if reflected:
            near, error = bound(b, b_error, self._near, self._error)
        else:
            near, error = bound(self._near, self._error, b, b_error)
        error = (error + abs(near) * _ROUNDING) * _WIDER + _UNDERFLOW
        if not error < math.inf:  # so a division by zero raises at once
            return plain(self, other)
        return lazy_fraction(near, error, operation, (other, self) if reflected else (self, other))

    return method


def _comparison(relation: Callable[[Any, Any], bool]) -> Any:
    plain = getattr(Fraction, f"__{relation.__name__}__")

    def method(self: LazyFraction, other: Any) -> Any:
        if estimate := (other, 0.0) if type(other) is float else _estimate(other):
            near, error = estimate
            if abs(self._near - near) > (self._error + error) * _WIDER:
                return relation(self._near, near)
            if (sign := _sign_by_rank(self, other)) is not None:
                return relation(sign, 0)
        return plain(self, other)

    return method


def _sign_by_rank(first: Any, second: Any) -> int | None:
    """The sign of `first - second`, if it follows from a known order. So do those of `a - b` and 0."""
    if type(second) is not LazyFraction:
        if second or first._operation is not operator.sub:
            return None
        first, second = first._operands
    if type(first) is type(second) is LazyFraction and first._rank and second._rank:
        (order, place), (other_order, other_place) = first._rank, second._rank
        return other_place - place if order is other_order else None
    return None


class LazyFraction(Fraction):
    """A `Fraction` in every respect. Make one with `lazy_fraction`.

    The methods that it inherits read `_numerator` and `_denominator`, which are filled in on first use.
    """

    __slots__ = ("_error", "_near", "_operands", "_operation", "_rank")
    _near: float
    _error: float
    _operation: Callable[..., Fraction | int] | None
    """None once the exact value is known."""
    _operands: tuple[Any, ...]
    _rank: tuple[object, int] | None
    _numerator: int
    _denominator: int

    def __new__(cls, *arguments: Any) -> Any:
        """Copies and unpickled values are plain fractions."""
        return Fraction(*arguments)

    _from_coprime_ints = staticmethod(Fraction)
    """So are those that `from_float` and its like make."""

    def __getattr__(self, name: str) -> int:
        if name not in ("_numerator", "_denominator"):
            raise AttributeError(f"'Fraction' object has no attribute {name!r}")
        waiting = [self]  # without recursion, since a sum may have thousands of terms
        while waiting:
            last = waiting[-1]
            if unknown := [each for each in last._operands if type(each) is LazyFraction and each._operation]:
                waiting += unknown
                continue
            waiting.pop()
            if last._operation:
                operands = [each._plain() if type(each) is LazyFraction else each for each in last._operands]
                last._numerator, last._denominator = last._operation(*operands).as_integer_ratio()
                last._operation, last._operands = None, ()
        return self._numerator if name == "_numerator" else self._denominator

    def _plain(self) -> Fraction:
        return Fraction(self)

    def __repr__(self) -> str:
        return repr(self._plain())

    def __bool__(self) -> bool:
        return self != 0

    def __neg__(self) -> Fraction:
        return lazy_fraction(-self._near, self._error, operator.neg, (self,))

    def __abs__(self) -> Fraction:
        return lazy_fraction(abs(self._near), self._error, abs, (self,))

    __add__ = _arithmetic(operator.add, _sum)
    __radd__ = _arithmetic(operator.add, _sum, reflected=True)
    __sub__ = _arithmetic(operator.sub, _difference)
    __rsub__ = _arithmetic(operator.sub, _difference, reflected=True)
    __mul__ = _arithmetic(operator.mul, _product)
    __rmul__ = _arithmetic(operator.mul, _product, reflected=True)
    __truediv__ = _arithmetic(operator.truediv, _quotient)
    __rtruediv__ = _arithmetic(operator.truediv, _quotient, reflected=True)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    __eq__ = _comparison(operator.eq)
    __hash__ = Fraction.__hash__


def lazy_fraction(
    near: float,
    error: float,
    operation: Callable[..., Fraction | int],
    operands: tuple[Any, ...],
    rank: tuple[object, int] | None = None,
) -> Fraction:
    """The number `operation(*operands)`, which must lie within `error` of `near`.

    A `rank` is an order and a place in it. Of two numbers in one order, that with the earlier place is the greater.
    """
    number = object.__new__(LazyFraction)
    number._near = near
    number._error = error
    number._operation = operation
    number._operands = operands
    number._rank = rank
    return number
