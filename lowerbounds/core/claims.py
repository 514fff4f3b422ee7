"""Claimed bounds: arithmetic that is parsed and evaluated here, never passed to `eval`.

Rational operations are exact. Logarithms, exponentials and roots are taken to 90 digits, and a value
that went through one counts as an integer when it lies within 10^-60 of it, so `log(8)/log(2)` is 3.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.numbers import Number, exact, written

Variables = Mapping[str, Callable[[], int | Fraction]]
"""Values by name. Each is computed only if the claim uses it."""

_LONGEST_TEXT = 500
_MOST_BITS = 100_000
_DIGITS = Context(prec=90)
_TOLERANCE = Fraction(1, 10**60)
ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_IRRATIONAL: dict[str, Callable[[Decimal], Decimal]] = {
    "exp": _DIGITS.exp,
    "ln": _DIGITS.ln,
    "log": _DIGITS.ln,
    "log2": lambda x: _DIGITS.divide(_DIGITS.ln(x), _DIGITS.ln(2)),
    "sqrt": _DIGITS.sqrt,
}
_ROUNDING: dict[str, Callable[[Fraction], int]] = {"ceil": math.ceil, "floor": math.floor}
FUNCTIONS = (*_IRRATIONAL, *_ROUNDING, "min", "max")
_MISSING = {"T": "T needs --rounds", "gamma": "gamma needs weighted agents"}


@dataclass(frozen=True)
class Claim:
    """A bound as the user wrote it, with its values filled in, and what it comes to."""

    expression: str
    filled: str
    value: Fraction
    vacuous: bool = False
    """True if the bound is no less than the number of rounds."""

    def __str__(self) -> str:
        steps = dict.fromkeys([self.expression, self.filled, written(self.value)])
        return " = ".join(steps)

    def to_dict(self) -> dict[str, object]:
        value: object = written(self.value)
        if abs(self.value) < 10**300:
            value = int(self.value) if self.value.denominator == 1 else float(self.value)
        return {"expression": self.expression, "filled": self.filled, "value": value, "vacuous": self.vacuous}


def source_of(expression: Number) -> tuple[str, str]:
    """The expression on one line, as it is shown and as Python parses it."""
    text = " ".join(str(expression).split())
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"A claim may have at most {_LONGEST_TEXT} characters.")
    return text, text.replace("^", "**")


def unknown_name(name: str, known: Iterable[str]) -> InputError:
    return InputError(f"{_MISSING[name]}.") if name in _MISSING else unknown("name", name, known)


def evaluate(expression: Number, variables: Variables, rounds: int | None = None) -> Claim:
    text, source = source_of(expression)
    evaluator = _Evaluator(source, variables)
    try:
        value = evaluator.snapped(evaluator.visit(ast.parse(evaluator.source, mode="eval").body))
    except InputError as error:
        raise InputError(f"In the claim {text!r}: {error}") from None
    except SyntaxError, RecursionError, ValueError:
        raise InputError(f"The claim {text!r} is not arithmetic on the names {', '.join(variables)}.") from None
    except ArithmeticError:
        raise InputError(
            f"The claim {text!r} has no value: it divides by zero, or takes a root or logarithm out of range."
        ) from None
    filled = re.sub(r"\b[^\W\d]\w*", lambda name: evaluator.used.get(name[0], name[0]), text)
    return Claim(text, filled, value, vacuous=rounds is not None and value >= rounds)


def _decimal(value: Fraction) -> Decimal:
    return _DIGITS.divide(value.numerator, value.denominator)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


class _Evaluator:
    def __init__(self, source: str, variables: Variables) -> None:
        self.source = source
        self.variables = variables
        self.used: dict[str, str] = {}
        self.approximations = 0

    def snapped(self, value: Fraction, since: int = 0) -> Fraction:
        """The nearest integer if the value is within rounding error of it, and was approximated after the count
        `since`.
        """
        nearest = round(value)
        return Fraction(nearest) if self.approximations > since and abs(value - nearest) < _TOLERANCE else value

    def visit(self, node: ast.expr) -> Fraction:
        value = self._compute(node)
        if _bits(value) > _MOST_BITS:
            raise InputError(f"a number has more than {_MOST_BITS:,} bits.")
        return value

    def _compute(self, node: ast.expr) -> Fraction:
        match node:
            case ast.Constant(value=int() | float()):
                return exact(self._text(node).replace("_", ""), "a constant")
            case ast.Name(id=name):
                return self._variable(name)
            case ast.UnaryOp(op=ast.USub()):
                return -self.visit(node.operand)
            case ast.UnaryOp(op=ast.UAdd()):
                return self.visit(node.operand)
            case ast.BinOp(op=ast.Pow(), left=ast.Name(id="e")) if "e" not in self.variables:
                return self._call("exp", [node.right])
            case ast.BinOp(op=ast.Pow()):
                return self._power(self.visit(node.left), self.visit(node.right))
            case ast.BinOp() if type(node.op) in ARITHMETIC:
                return Fraction(ARITHMETIC[type(node.op)](self.visit(node.left), self.visit(node.right)))
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, node.args)
        raise InputError(f"{self._text(node)!r} is not allowed. Use + - * / ** and {', '.join(FUNCTIONS)}.")

    def _text(self, node: ast.expr) -> str:
        return ast.get_source_segment(self.source, node) or ""

    def _variable(self, name: str) -> Fraction:
        if name == "e" and name not in self.variables:
            self.approximations += 1
            return Fraction(_DIGITS.exp(1))
        if name not in self.variables:
            raise unknown_name(name, self.variables)
        value = Fraction(self.variables[name]())
        self.used[name] = written(value) if value.denominator == 1 and value >= 0 else f"({written(value)})"
        return value

    def _power(self, base: Fraction, exponent: Fraction) -> Fraction:
        if abs(exponent) * (_bits(base) - 1) > _MOST_BITS:
            raise InputError(f"a power has more than {_MOST_BITS:,} bits.")
        if exponent.denominator == 1:
            return base**exponent.numerator
        self.approximations += 1
        return Fraction(_DIGITS.power(_decimal(base), _decimal(exponent)))

    def _call(self, name: str, arguments: list[ast.expr]) -> Fraction:
        if name not in FUNCTIONS:
            raise unknown("function", name, FUNCTIONS)
        before = self.approximations
        values = [self.visit(argument) for argument in arguments]
        if name in ("min", "max") and values:
            return min(values) if name == "min" else max(values)
        if len(values) != 1:
            raise InputError(f"{name} cannot take {len(values)} arguments.")
        if name in _ROUNDING:
            return Fraction(_ROUNDING[name](self.snapped(values[0], before)))
        if name == "exp" and abs(values[0]) > _MOST_BITS:
            raise InputError(f"a power has more than {_MOST_BITS:,} bits.")
        self.approximations += 1
        return Fraction(_IRRATIONAL[name](_decimal(values[0])))
