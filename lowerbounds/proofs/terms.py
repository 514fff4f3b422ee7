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
from typing import Any, Literal, Protocol, cast

from lowerbounds.core.unknowns import NotSymbolic, Unknown

Kind = Literal["logical", "whole", "fraction", "number"]
"""What Python would have: a bool, an int, a Fraction, or one of the last two. To z3 the last two are reals."""

_HIGHEST_POWER = 16


class Run(Protocol):
    eager: bool
    """True in the adversary's own code, which must get real truth values: `is True` cannot be intercepted."""

    def decide(self, fact: str) -> bool: ...


def logical(fact: str, run: Run) -> Any:
    return run.decide(fact) if run.eager else Term(fact, run, "logical")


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
    return _joined("and", "true", "false", facts)


def disjunction(facts: Iterable[str]) -> str:
    return _joined("or", "false", "true", facts)


def _joined(symbol: str, neutral: str, decisive: str, facts: Iterable[str]) -> str:
    """In strict SMT-LIB, `and` and `or` take at least two facts."""
    kept = [fact for fact in facts if fact != neutral]
    if decisive in kept:
        return decisive
    return f"({symbol} {' '.join(kept)})" if len(kept) > 1 else kept[0] if kept else neutral


def implication(premise: str, conclusion: str) -> str:
    return disjunction([negation(premise), conclusion])


def negation(fact: str) -> str:
    return {"true": "false", "false": "true"}.get(fact) or f"(not {fact})"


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
        if value.kind == "logical":
            return indicator(value.text)
        return f"(to_real {value.text})" if value.kind == "whole" else value.text
    if not isinstance(value, Rational):
        raise NotSymbolic(f"arithmetic with the {type(value).__name__} {value!r}; use int or Fraction")
    return _literal(int(value.numerator), int(value.denominator))


def integer(value: object) -> str:
    """A whole term or an int, as an integer."""
    if not _is_whole(value):
        raise NotSymbolic("a number that may not be whole, used as an index, a size or an exponent")
    if isinstance(value, Term):
        return f"(ite {value.text} 1 0)" if value.kind == "logical" else value.text
    whole = cast(int, value)
    return _digits(whole) if whole >= 0 else f"(- {_digits(-whole)})"


def truth(value: object) -> str:
    if isinstance(value, Term):
        return value.text if value.kind == "logical" else f"(distinct {number(value)} 0.0)"
    return "true" if value else "false"


def _kind(value: object) -> Kind:
    return value.kind if isinstance(value, Term) else "whole" if isinstance(value, int) else "fraction"


def _is_whole(value: object) -> bool:
    return _kind(value) in ("whole", "logical")


def alike(first: object, second: object) -> tuple[str, str, Kind]:
    """Two numbers in one of z3's sorts, and the kind of their sum."""
    terms = [each.kind for each in (first, second) if isinstance(each, Term)]
    if "whole" in terms and _is_whole(first) and _is_whole(second):
        return integer(first), integer(second), "whole"
    return number(first), number(second), "fraction" if "fraction" in (_kind(first), _kind(second)) else "number"


def _arithmetic(symbol: str, *, swapped: bool = False) -> Callable[[Term, object], Term]:
    def apply(self: Term, other: object) -> Term:
        first, second = (other, self) if swapped else (self, other)
        left, right, kind = alike(first, second)
        if symbol == "/" and kind != "fraction":  # Python could round
            raise NotSymbolic("a division in which neither side is known to be a Fraction")
        if symbol == "/" and second == 0:
            raise ZeroDivisionError("division by zero")
        if symbol == "*" and isinstance(other, Term) and "logical" in (self.kind, other.kind):  # keeps it linear
            flag, factor = (self, other) if self.kind == "logical" else (other, self)
            amount, nothing, _ = alike(factor, 0)
            return Term(f"(ite {flag.text} {amount} {nothing})", self.run, kind)
        return Term(f"({symbol} {left} {right})", self.run, kind)

    return apply


def _whole_division(symbol: str) -> Callable[[Term, object], Term]:
    def apply(self: Term, other: object) -> Term:
        if symbol == "mod" and isinstance(other, Term):
            return _wrapped(self, other)
        if not (isinstance(other, int) and other > 0):  # elsewhere z3 rounds the other way
            raise NotSymbolic("// or % by something other than a positive int")
        return Term(f"({symbol} {integer(self)} {integer(other)})", self.run, "whole")

    return apply


def _wrapped(index: Term, size: Term) -> Term:
    """`index % size`, as in a cycle. It stays linear, since the index may go round at most once."""
    if index.kind == size.kind == "whole":
        for candidate in (index, index - size, index + size):
            if (candidate >= 0) & (candidate < size):
                return candidate
    raise NotSymbolic("% by a size, of a number that may be more than that size out of range")


def _comparison(symbol: str, concretely: Callable[[float, float], bool]) -> Callable[[Term, object], Any]:
    def compare(self: Term, other: object) -> Any:
        if isinstance(other, float):  # Python compares floats exactly
            if not math.isfinite(other):
                return concretely(0, other)
            other = Fraction(other)
        if not isinstance(other, Term | Rational):
            return NotImplemented
        left, right, _ = alike(self, other)
        return logical(f"({symbol} {left} {right})", self.run)

    return compare


def _logic(symbol: str) -> Callable[[Term, object], Term]:
    def combine(self: Term, other: object) -> Term:
        if self.kind != "logical" or not (other.kind == "logical" if isinstance(other, Term) else other in (0, 1)):
            raise NotSymbolic("a bitwise operation on a number")
        return Term(f"({symbol} {self.text} {truth(other)})", self.run, "logical")

    return combine


class Term(Unknown):
    __slots__ = ("kind", "run", "text")

    def __init__(self, text: str, run: Run, kind: Kind = "number") -> None:
        self.text = text
        self.run = run
        self.kind = kind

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
        raise NotSymbolic("a symbolic value turned into text, or given where a fixed number is needed")

    def __neg__(self) -> Term:
        return 0 - self

    def __abs__(self) -> Term:
        return -self if self < 0 else self

    def __floor__(self) -> Term:
        return self if self.kind == "whole" else Term(f"(to_int {number(self)})", self.run, "whole")

    def __ceil__(self) -> Term:
        return -(-self).__floor__()

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, int) or abs(exponent) > _HIGHEST_POWER:
            raise NotSymbolic(f"a power of a symbolic number, other than by an int up to {_HIGHEST_POWER}")
        power: Any = self if exponent else 0 * self + 1
        for _ in range(abs(exponent) - 1):
            power *= self
        return power if exponent >= 0 else 1 / power

    def rounds_above_one(self, value: Any) -> Any:
        raise NotSymbolic("rounds_above_one with a discount other than the agents' own")

    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", swapped=True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", swapped=True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", swapped=True)
    __truediv__, __rtruediv__ = _arithmetic("/"), _arithmetic("/", swapped=True)
    __floordiv__, __mod__ = _whole_division("div"), _whole_division("mod")
    __lt__, __le__ = _comparison("<", operator.lt), _comparison("<=", operator.le)
    __gt__, __ge__ = _comparison(">", operator.gt), _comparison(">=", operator.ge)
    __eq__, __ne__ = _comparison("=", operator.eq), _comparison("distinct", operator.ne)
    __and__ = __rand__ = _logic("and")
    __or__ = __ror__ = _logic("or")
    __xor__ = __rxor__ = _logic("xor")
