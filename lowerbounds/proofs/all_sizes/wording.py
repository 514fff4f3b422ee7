"""Terms as formulas for people, in the notation of claims."""

from collections.abc import Mapping
from typing import Any

from lowerbounds.proofs.all_sizes.queries import IndexedQueries, expanded

_CHOICE, _LOGIC, _COMPARISON, _SUM, _PRODUCT, _ATOM = range(6)
_INFIX = {
    **dict.fromkeys(("and", "or"), _LOGIC),
    **dict.fromkeys(("<", "<=", ">", ">=", "=", "distinct"), _COMPARISON),
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("*", "/", "div", "mod"), _PRODUCT),
}
_SPELLING = {"=": " == ", "distinct": " != ", "*": "*", "/": "/", "div": "//", "mod": "%"}


class Wording:
    def __init__(self, queries: IndexedQueries, names: Mapping[str, str]) -> None:
        self._queries, self.names = queries, dict(names)

    def formula(self, term: str) -> str:
        """A term of integers is first multiplied out."""
        tree = self._queries.parsed(term)
        return self._written(expanded(tree) if tree.is_int() else tree)[0]

    def _operand(self, tree: Any, least: int) -> str:
        text, binding = self._written(tree)
        return text if binding >= least else f"({text})"

    def _written(self, tree: Any) -> tuple[str, int]:
        """The text, and how tightly it binds."""
        symbol, parts = tree.decl().name(), tree.children()
        if not parts:
            text = self.names.get(symbol, str(tree))
            return text, _SUM if text.startswith("-") else _PRODUCT if "/" in text else _ATOM
        if symbol == "to_real":
            return self._written(parts[0])
        if symbol == "if":
            condition, then, otherwise = (self._operand(part, _LOGIC) for part in parts)
            return f"{then} if {condition} else {otherwise}", _CHOICE
        if symbol == "not" and parts[0].decl().name() == "<=":
            return " > ".join(self._operand(part, _SUM) for part in parts[0].children()), _COMPARISON
        if symbol == "+":  # constants last, and a minus in place of "+ -"
            terms = [
                self._operand(part, _SUM) for part in sorted(parts, key=lambda part: str(part).lstrip("-").isdigit())
            ]
            terms = sorted(
                (term.replace("-1*", "-", term.startswith("-1*")) for term in terms), key=lambda x: x[0] == "-"
            )
            return " + ".join(terms).replace("+ -", "- "), _SUM
        if symbol in _INFIX and len(parts) > 1:
            binding = _INFIX[symbol]
            first = self._operand(
                parts[0], _SUM if not parts[0].children() and symbol == "*" else binding + (binding == _LOGIC)
            )
            if symbol in ("div", "mod") and first.startswith("-"):  # a sum would take the minus out of the rounding
                first = f"({first})"
            rest = [self._operand(part, binding + 1) for part in parts[1:]]
            return _SPELLING.get(symbol, f" {symbol} ").join([first, *rest]), binding
        name = {"to_int": "floor"}.get(symbol, symbol)
        return f"{name}({', '.join(self._written(part)[0] for part in parts)})", _SUM if symbol == "-" else _ATOM


def times_copies(copies: str, each: str) -> str:
    """The formula for all copies, from that for one."""
    if "1" in (copies, each) or each == "0":
        return copies if each == "1" else each
    is_one_piece = " " not in each or (each.startswith(("min(", "max(")) and each.count("(") == 1 and each[-1] == ")")
    return f"{copies}*{each}" if is_one_piece and "//" not in each and "%" not in each else f"{copies}*({each})"
