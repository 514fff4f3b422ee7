"""Formulas in the notation of claims, set as plain text, as MathML or in any other `Notation`."""

import ast
import html
import re
import unicodedata
from collections.abc import Callable

from lowerbounds.views.text import printable

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
GREEK = dict(zip(_GREEK.split(), "αβγδεζηθικλμνξπρστφχψω", strict=True))

_SIGNS = {ast.Add: "+", ast.Sub: "−", ast.Mult: "·", ast.And: "and", ast.Or: "or"}
_RELATIONS = {ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥", ast.Eq: "=", ast.NotEq: "≠"}
_BRACKETS = {"floor": "⌊⌋", "ceil": "⌈⌉"}
_LOGIC, _RELATION, _SUM, _PRODUCT, _ATOM = range(5)


class Notation:
    """Plain text. A subclass sets the same parts in its own way."""

    def number(self, digits: str) -> str:
        return digits

    def letter(self, letter: str, subscript: str) -> str:
        return f"{letter}{'_' * subscript.isalpha()}{subscript}"

    def word(self, word: str) -> str:
        return printable(word)

    def sign(self, sign: str) -> str:
        """One that stands between two operands."""
        return {"/": "/", "·": "·", ",": ", "}.get(sign, f" {sign} ")

    def negated(self, operand: str) -> str:
        return f"−{operand}"

    def enclosed(self, brackets: str, inside: str) -> str:
        return f"{brackets[0]}{inside}{brackets[1]}"

    def power(self, base: str, exponent: str) -> str:
        return base + {"2": "²", "3": "³"}.get(exponent, f"^{exponent}" if len(exponent) == 1 else f"^({exponent})")

    def root(self, inside: str) -> str:
        return f"√{inside}" if len(inside) == 1 else f"√({inside})"

    def whole(self, formula: str) -> str:
        return formula

    def set(self, text: str) -> str | None:
        """None for what is no arithmetic, and for a number that a float would change."""
        if re.search(r"\b\d[\d_]*\.?\d*[eE]|\.0000|(?=[\d_]*\.)[\d_.]{16}", text):
            return None
        try:
            return self.whole(self._set(ast.parse(text.replace("^", "**").replace(" = ", " == "), mode="eval").body)[0])
        except SyntaxError, ValueError, KeyError:
            return None

    def _operand(self, node: ast.expr, least: int) -> str:
        text, binding = self._set(node)
        return text if binding >= least else self.enclosed("()", text)

    def _set(self, node: ast.expr) -> tuple[str, int]:
        """The text, and how tightly it binds."""
        operand, sign = self._operand, self.sign
        match node:
            case ast.Constant(value=int() | float()):
                return self.number(str(node.value)), _ATOM
            case ast.Constant(value=str(name)):  # a node's name
                return self.word(name), _ATOM
            case ast.Name(id=name):
                return self._symbol(name), _ATOM
            case ast.UnaryOp(op=ast.USub()):
                return self.negated(operand(node.operand, _PRODUCT)), _SUM
            case ast.BinOp(op=ast.Pow()):
                return self.power(operand(node.left, _ATOM), operand(node.right, _LOGIC)), _PRODUCT
            case ast.BinOp(op=ast.Div()):
                return operand(node.left, _PRODUCT) + sign("/") + operand(node.right, _ATOM), _PRODUCT
            case ast.BinOp(op=ast.FloorDiv()):
                return self.enclosed("⌊⌋", operand(ast.BinOp(node.left, ast.Div(), node.right), _LOGIC)), _ATOM
            case ast.BinOp(op=ast.Mod()):
                return self.enclosed("()", operand(node.left, _ATOM) + sign("mod") + operand(node.right, _ATOM)), _ATOM
            case ast.BinOp(op=ast.Mult(), left=ast.BinOp(op=ast.Div())):  # a/b·c could be read as a/(b·c)
                return operand(node.left, _ATOM) + sign("·") + operand(node.right, _ATOM), _PRODUCT
            case ast.BinOp(op=op):
                binding = _SUM if isinstance(op, ast.Add | ast.Sub) else _PRODUCT
                return operand(node.left, binding) + sign(_SIGNS[type(op)]) + operand(node.right, binding + 1), binding
            case ast.Compare(ops=ops, comparators=others):
                rest = (sign(_RELATIONS[type(op)]) + operand(x, _SUM) for op, x in zip(ops, others, strict=True))
                return operand(node.left, _SUM) + "".join(rest), _RELATION
            case ast.BoolOp(op=op, values=values):
                return sign(_SIGNS[type(op)]).join(operand(each, _RELATION) for each in values), _LOGIC
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                inside = sign(",").join(operand(each, _LOGIC) for each in arguments)
                if name == "sqrt":
                    return self.root(inside), _ATOM
                function = "" if name in _BRACKETS else self._symbol(name)
                return function + self.enclosed(_BRACKETS.get(name, "()"), inside), _ATOM
        raise ValueError

    def _symbol(self, name: str) -> str:
        if found := re.fullmatch(r"([A-Za-zΑ-Ωα-ω])(?:(\d+)|_([A-Za-z0-9]+))?", GREEK.get(name, name)):
            return self.letter(found[1], found[2] or found[3] or "")
        return self.word(name)


class MathML(Notation):
    def number(self, digits: str) -> str:
        return f"<mn>{digits}</mn>"

    def letter(self, letter: str, subscript: str) -> str:
        upright = ' mathvariant="normal"' * unicodedata.name(letter).startswith("GREEK CAPITAL")
        below = self.number(subscript) if subscript.isdigit() else f"<mtext>{subscript}</mtext>"
        return f"<msub><mi>{letter}</mi>{below}</msub>" if subscript else f"<mi{upright}>{letter}</mi>"

    def word(self, word: str) -> str:
        return f"<mtext>{html.escape(printable(word))}</mtext>"

    def sign(self, sign: str) -> str:
        return f"<mo{' lspace="0" rspace="0"' * (sign == '/')}>{html.escape(sign)}</mo>"

    def negated(self, operand: str) -> str:
        return f"<mrow><mo>−</mo>{operand}</mrow>"

    def enclosed(self, brackets: str, inside: str) -> str:
        left, right = (f'<mo stretchy="false">{each}</mo>' for each in brackets)
        return f"<mrow>{left}{inside}{right}</mrow>"

    def power(self, base: str, exponent: str) -> str:
        return f"<msup><mrow>{base}</mrow><mrow>{exponent}</mrow></msup>"

    def root(self, inside: str) -> str:
        return f"<msqrt>{inside}</msqrt>"

    def whole(self, formula: str) -> str:
        return f"<math>{formula}</math>"


def with_formulas(text: str, notation: Notation, prose: Callable[[str], str], code: Callable[[str], str]) -> str:
    """What stands between backticks is a formula, or else code: a name such as `revealed-arb` is no subtraction."""
    parts = re.split(r"`([^`]+)`", text)
    for place, part in enumerate(parts):
        is_name = re.fullmatch(r"[a-z]{2,}(-[a-z]+)*", part) and part not in GREEK
        parts[place] = prose(part) if not place % 2 else (not is_name and notation.set(part)) or code(part)
    return "".join(parts)
