"""A claim or a condition, as a user types it, turned into a term over unknown parameters.

A logarithm, a root or an exponential becomes a new variable, with some facts that are true of it.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

from lowerbounds.core.claims import ARITHMETIC, FUNCTIONS, evaluate, source_of, unknown_name
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.numbers import Number
from lowerbounds.core.unknowns import NotSymbolic
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.terms import Term, alike, conjunction, disjunction, negation, number

IRRATIONAL = "1 - 1/x <= ln(x) <= x - 1 and exp(x) >= 1 + x; constants such as ln(2) are computed to 90 digits."

_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "=", ast.NotEq: "distinct"}
_MARGIN = Fraction(1, 10**12)


class Expression:
    def __init__(self, given: Number, option: str) -> None:
        self.text, self._source = source_of(given)
        self._option = option
        if "#" in self.text:  # Python would skip the rest, and the theorem would still show it
            raise InputError(f"Cannot read {option} {self.text!r}: it has a #.")
        try:
            self._tree = ast.parse(self._source, mode="eval").body
        except SyntaxError, RecursionError, ValueError:
            advice = " Write == for equality." * ("=" in self.text)
            raise InputError(f"Cannot read {option} {self.text!r}.{advice}") from None
        called = {each.func for each in ast.walk(self._tree) if isinstance(each, ast.Call)}
        self.names = {each.id for each in ast.walk(self._tree) if isinstance(each, ast.Name) and each not in called}
        self.is_irrational = False
        """Known once it has been turned into a term."""

    def term(self, path: Path, variables: Mapping[str, Callable[[], Any]]) -> Any:
        """A term, or a Fraction. The run forks where a divisor may be 0, and raises ZeroDivisionError there."""
        return self._read(path, variables, _Reader.value)

    def fact(self, path: Path, variables: Mapping[str, Callable[[], Any]]) -> str:
        fact: str = self._read(path, variables, _Reader.fact)
        if self.is_irrational:
            raise InputError(f"In {self._option} {self.text!r}: a condition cannot use logarithms, roots or exp.")
        return fact

    def _read(self, path: Path, variables: Mapping[str, Callable[[], Any]], how: Callable[[_Reader, Any], Any]) -> Any:
        reader = _Reader(self._source, path, variables)
        try:
            read = how(reader, self._tree)
        except (InputError, NotSymbolic) as error:
            raise InputError(f"In {self._option} {self.text!r}: {str(error).rstrip('.')}.") from None
        self.is_irrational |= reader.is_irrational
        return read


class _Reader:
    def __init__(self, source: str, path: Path, variables: Mapping[str, Callable[[], Any]]) -> None:
        self._source, self._path, self._variables = source, path, variables
        self.is_irrational = False

    def fact(self, node: ast.expr) -> str:
        match node:
            case ast.BoolOp(op=op, values=values):
                return (conjunction if isinstance(op, ast.And) else disjunction)(list(map(self.fact, values)))
            case ast.UnaryOp(op=ast.Not()):
                return negation(self.fact(node.operand))
            case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
                sides = list(map(self.value, [node.left, *node.comparators]))
                pairs = zip(ops, map(alike, sides, sides[1:]), strict=True)
                return conjunction(f"({_COMPARISONS[type(op)]} {left} {right})" for op, (left, right, _) in pairs)
        raise InputError(f"{self._text(node)!r} is no condition. Use < <= == != >= > with `and` and `or`")

    def _text(self, node: ast.expr) -> str:
        return ast.get_source_segment(self._source, node) or ""

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float()):
                return _narrowed(evaluate(self._text(node), {}).value)
            case ast.Name(id=name) if name in self._variables:
                return self._variables[name]()
            case ast.Name(id="e"):
                return self._call("exp", [1])
            case ast.Name(id=name):
                raise unknown_name(name, self._variables)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                return self.value(node.operand) * (-1 if isinstance(node.op, ast.USub) else 1)
            case ast.BinOp(op=ast.Pow(), left=ast.Name(id="e")) if "e" not in self._variables:
                return self._call("exp", [self.value(node.right)])
            case ast.BinOp(op=ast.Pow()):
                return self._power(self.value(node.left), self.value(node.right))
            case ast.BinOp(op=ast.Div()):
                return _narrowed(Fraction(1) * self.value(node.left) / self.value(node.right))
            case ast.BinOp() if type(node.op) in ARITHMETIC:
                return _narrowed(ARITHMETIC[type(node.op)](self.value(node.left), self.value(node.right)))
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, list(map(self.value, node.args)))
        raise InputError(f"{self._text(node)!r} is not allowed. Use + - * / ** and {', '.join(FUNCTIONS)}")

    def _power(self, base: Any, exponent: Any) -> Any:
        if isinstance(exponent, Fraction) and exponent == Fraction(1, 2):
            return self._call("sqrt", [base])
        if not isinstance(exponent, int):
            raise InputError("over all sizes, an exponent must be a fixed whole number or 1/2")
        if not isinstance(base, Term):
            return _narrowed(evaluate(f"({base})**({exponent})", {}).value)
        return (base if exponent >= 0 else Fraction(1) * base) ** exponent

    def _call(self, name: str, values: list[Any]) -> Any:
        if name not in FUNCTIONS:
            raise unknown("function", name, FUNCTIONS)
        if name in ("min", "max") and values:
            return reduce(lambda first, second: self._extreme(name, first, second), values)
        if len(values) != 1:
            raise InputError(f"{name} cannot take {len(values)} arguments")
        if name in ("floor", "ceil"):
            return getattr(math, name)(values[0])
        self.is_irrational = True
        return self._irrational(name, values[0])

    def _extreme(self, name: str, first: Any, second: Any) -> Any:
        if not isinstance(first, Term) and not isinstance(second, Term):
            return first if (operator.le if name == "min" else operator.ge)(first, second) else second
        left, right, kind = alike(first, second)
        return Term(f"(ite ({'<=' if name == 'min' else '>='} {left} {right}) {left} {right})", self._path, kind)

    def _irrational(self, name: str, argument: Any) -> Any:
        path, x = self._path, number(argument)
        if not isinstance(argument, Term):
            near = evaluate(f"{name}({argument})", {}).value
            if near.denominator == 1 and _is_exactly(name, Fraction(argument), int(near)):
                return int(near)
            y, steps = path.name((name, x), "q"), math.floor(near / _MARGIN)
            spread = 2 + abs(steps) // 10**60  # the value has 90 digits
            path.assume(f"(< {number((steps - spread) * _MARGIN)} {y} {number((steps + spread) * _MARGIN)})")
            return Term(y, path, "fraction")
        if name != "exp" and not (argument >= 0 if name == "sqrt" else argument > 0):
            raise ArithmeticError(f"{name} of a number out of its range")
        if name == "log2":
            return self._irrational("ln", argument) / self._irrational("ln", 2)
        y = path.name(("ln" if name == "log" else name, x), "q")
        facts = {"sqrt": f"(and (>= {y} 0.0) (= (* {y} {y}) {x}))", "exp": f"(and (> {y} 0.0) (>= {y} (+ 1.0 {x})))"}
        path.assume(facts.get(name, f"(and (<= (- {x} 1.0) (* {x} {y})) (<= {y} (- {x} 1.0)))"))
        return Term(y, path, "fraction")


def _is_exactly(name: str, argument: Fraction, value: int) -> bool:
    if name in ("sqrt", "log2"):
        return argument == (value**2 if name == "sqrt" else Fraction(2) ** value)
    return argument == (name != "exp") and value == (name == "exp")  # ln(1) and exp(0)


def _narrowed(value: Any) -> Any:
    """Whole numbers stay integers, of which z3 knows more."""
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value
