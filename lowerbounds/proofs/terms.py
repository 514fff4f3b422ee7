"""Symbolic numbers and truth values, as SMT-LIB text.

They behave as Python's own do, so a table of cases runs on them unchanged. Where a real truth value is
needed, the run forks: see `paths`.
"""

import math
import operator
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any, Protocol, cast


class NotSymbolic(TypeError):
    """The adversary does something to a symbolic value that has no exact meaning in z3."""


class Run(Protocol):
    eager: bool
    """True in the adversary's own code, which must get real truth values: `is True` cannot be intercepted."""

    def decide(self, fact: str) -> bool: ...


def logical(fact: str, run: Run) -> Any:
    return run.decide(fact) if run.eager else Term(fact, run, logical=True)


def concrete(phase: object) -> Hashable:
    """A phase without terms, which would mean something else in the next round."""
    if isinstance(phase, Term):
        return int(phase)
    if isinstance(phase, tuple | frozenset):
        parts = map(concrete, phase)
        remade: Hashable = phase._make(parts) if hasattr(phase, "_make") else type(phase)(parts)
        return remade
    if phase is None or isinstance(phase, str | Rational | Enum):
        return cast(Hashable, phase)
    raise NotSymbolic(f"a phase that is a {type(phase).__name__}; use strings, numbers and tuples of them")


def conjunction(facts: Iterable[str]) -> str:
    return f"(and true {' '.join(facts)})"


def disjunction(facts: Iterable[str]) -> str:
    return f"(or false {' '.join(facts)})"


def negation(fact: str) -> str:
    return f"(not {fact})"


def indicator(fact: str) -> str:
    return f"(ite {fact} 1.0 0.0)"


@lru_cache(maxsize=4096)
def _literal(numerator: int, denominator: int) -> str:
    size = f"{_digits(abs(numerator))}.0"
    size = size if denominator == 1 else f"(/ {size} {_digits(denominator)}.0)"
    return size if numerator >= 0 else f"(- {size})"


def _digits(number: int) -> str:
    return format(Decimal(number), "f")  # `str` refuses very long integers


def number(value: object) -> str:
    """A term or a rational number, as a real."""
    if isinstance(value, Term):
        return indicator(value.text) if value.logical else value.text
    if not isinstance(value, Rational):
        raise NotSymbolic(f"arithmetic with the {type(value).__name__} {value!r}; use int or Fraction")
    return _literal(int(value.numerator), int(value.denominator))


def truth(value: object) -> str:
    if isinstance(value, Term):
        return value.text if value.logical else f"(distinct {value.text} 0.0)"
    return "true" if value else "false"


def _arithmetic(symbol: str, *, swapped: bool = False) -> Callable[[Term, object], Term]:
    def apply(self: Term, other: object) -> Term:
        first, second = (other, self) if swapped else (self, other)
        if symbol == "/" and not (isinstance(second, Fraction) and second):  # Python would round, or raise
            raise NotSymbolic("a division by something other than a Fraction that is not 0")
        if symbol == "*" and isinstance(other, Term) and (self.logical or other.logical):  # keeps it linear
            flag, factor = (self, other) if self.logical else (other, self)
            return Term(f"(ite {flag.text} {number(factor)} 0.0)", self.run)
        return Term(f"({symbol} {number(first)} {number(second)})", self.run)

    return apply


def _comparison(symbol: str, concretely: Callable[[float, float], bool]) -> Callable[[Term, object], Any]:
    def compare(self: Term, other: object) -> Any:
        if isinstance(other, float):  # Python compares floats exactly
            if not math.isfinite(other):
                return concretely(0, other)
            other = Fraction(other)
        if not isinstance(other, Term | Rational):
            return NotImplemented
        return logical(f"({symbol} {number(self)} {number(other)})", self.run)

    return compare


def _logic(symbol: str) -> Callable[[Term, object], Term]:
    def combine(self: Term, other: object) -> Term:
        if not self.logical or not (other.logical if isinstance(other, Term) else other in (0, 1)):
            raise NotSymbolic("a bitwise operation on a number")
        return Term(f"({symbol} {self.text} {truth(other)})", self.run, logical=True)

    return combine


class Term:
    __slots__ = ("logical", "run", "text")

    def __init__(self, text: str, run: Run, *, logical: bool = False) -> None:
        self.text = text
        self.run = run
        self.logical = logical
        """True for a truth value, which counts as 0 or 1 in arithmetic."""

    def __bool__(self) -> bool:
        return self.run.decide(truth(self))

    def __index__(self) -> int:
        for value in (0, 1):
            if self == value:
                return value
        raise NotSymbolic("a symbolic number used as an index or a plain int")

    def __float__(self) -> float:
        raise NotSymbolic("a symbolic number turned into a float")

    def __hash__(self) -> int:
        return hash(int(self))

    def __repr__(self) -> str:
        raise NotSymbolic("a symbolic value turned into text")

    def __neg__(self) -> Term:
        return 0 - self

    def __abs__(self) -> Term:
        return -self if self < 0 else self

    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", swapped=True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", swapped=True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", swapped=True)
    __truediv__, __rtruediv__ = _arithmetic("/"), _arithmetic("/", swapped=True)
    __lt__, __le__ = _comparison("<", operator.lt), _comparison("<=", operator.le)
    __gt__, __ge__ = _comparison(">", operator.gt), _comparison(">=", operator.ge)
    __eq__, __ne__ = _comparison("=", operator.eq), _comparison("distinct", operator.ne)
    __and__ = __rand__ = _logic("and")
    __or__ = __ror__ = _logic("or")
    __xor__ = __rxor__ = _logic("xor")
