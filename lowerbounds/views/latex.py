"""Names, prose and formulas as LaTeX that pdfLaTeX compiles without any package. A user's text stays text."""

import ast
import re
import unicodedata

_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))
_SYMBOLS = dict(
    zip(
        "≤≥≠·×−→↔√²³∞",
        [
            r"\le",
            r"\ge",
            r"\ne",
            r"\cdot",
            r"\times",
            r"-",
            r"\to",
            r"\leftrightarrow",
            r"\surd",
            r"{}^2",
            r"{}^3",
            r"\infty",
        ],
        strict=True,
    )
)
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_SYMBOLS |= dict(zip("αβγδεζηθικλμνξπρστφχψω", (f"\\{name}" for name in _GREEK.split()), strict=True))
_SYMBOLS |= {"Ω": r"\Omega", "Θ": r"\Theta", "Φ": r"\Phi", "Σ": r"\Sigma", "Δ": r"\Delta", "<": "<", ">": ">", "|": "|"}

_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: r"\cdot", ast.And: "and", ast.Or: "or"}
_RELATIONS = {ast.Lt: "<", ast.LtE: r"\le", ast.Gt: ">", ast.GtE: r"\ge", ast.Eq: "=", ast.NotEq: r"\ne"}
_LOGIC, _RELATION, _SUM, _PRODUCT, _ATOM = range(5)


def _letter(character: str) -> str:
    """What pdfLaTeX has no letter for is spelt U+XXXX."""
    if character.isascii():
        return character if character.isalnum() else r"\ " if character == " " else rf"\symbol{{{ord(character)}}}"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    return "..." if character == "…" else f"U+{ord(character):04X}"


def typewriter(name: str) -> str:
    """In the typewriter font, which has all of ASCII."""
    return rf"\texttt{{{''.join(map(_letter, name))}}}"


def prose(text: str) -> str:
    def spelt(character: str) -> str:
        if character in _SYMBOLS:
            return f"${_SYMBOLS[character]}$"
        if character in ".,;:!?()'/+=-* ":
            return character
        if not character.isprintable():
            return f"U+{ord(character):04X}"
        return typewriter(character) if character.isascii() and not character.isalnum() else _letter(character)

    return "{}" + "".join(map(spelt, " ".join(text.split())))


def prose_with_formulas(text: str) -> str:
    """The formulas stand between backticks, in the notation of claims."""
    parts = text.split("`")
    return "".join(formula(part) if index % 2 else _spaced(part) for index, part in enumerate(parts))


def _spaced(text: str) -> str:
    return " " * text.startswith(" ") + prose(text) + " " * (text.endswith(" ") and bool(text.strip()))


def formula(text: str) -> str:
    """What is no arithmetic is shown as it was typed, and so is a number that a float would change."""
    if re.search(r"\b\d[\d_]*\.?\d*[eE]|\.0000|(?=[\d_]*\.)[\d_.]{16}", text):
        return typewriter(text)
    try:
        return f"${_set(ast.parse(text.replace('^', '**').replace(' = ', ' == '), mode='eval').body)[0]}$"
    except SyntaxError, ValueError, KeyError:
        return typewriter(text)


def _operand(node: ast.expr, least: int) -> str:
    text, binding = _set(node)
    return text if binding >= least else f"({text})"


def _set(node: ast.expr) -> tuple[str, int]:
    """The LaTeX, and how tightly it binds."""
    match node:
        case ast.Constant(value=int() | float()):
            return str(node.value), _ATOM
        case ast.Name(id=name):
            return _symbol(name), _ATOM
        case ast.UnaryOp(op=ast.USub()):
            return f"-{_operand(node.operand, _PRODUCT)}", _SUM
        case ast.BinOp(op=ast.Pow()):
            return f"{_operand(node.left, _ATOM)}^{{{_set(node.right)[0]}}}", _PRODUCT
        case ast.BinOp(op=ast.Div()):
            return f"{_operand(node.left, _PRODUCT)}/{_operand(node.right, _ATOM)}", _PRODUCT
        case ast.BinOp(op=ast.FloorDiv()):
            return rf"\lfloor {_set(ast.BinOp(node.left, ast.Div(), node.right))[0]} \rfloor", _ATOM
        case ast.BinOp(op=ast.Mod()):
            return rf"({_operand(node.left, _ATOM)} \bmod {_operand(node.right, _ATOM)})", _ATOM
        case ast.BinOp(op=ast.Mult(), left=ast.BinOp(op=ast.Div())):  # a/b·c could be read as a/(b·c)
            return rf"({_set(node.left)[0]}) \cdot {_operand(node.right, _ATOM)}", _PRODUCT
        case ast.BinOp(op=op):
            binding = _SUM if isinstance(op, ast.Add | ast.Sub) else _PRODUCT
            return f"{_operand(node.left, binding)} {_SIGNS[type(op)]} {_operand(node.right, binding + 1)}", binding
        case ast.Compare(ops=ops, comparators=others):
            rest = (f"{_RELATIONS[type(op)]} {_operand(other, _SUM)}" for op, other in zip(ops, others, strict=True))
            return " ".join([_operand(node.left, _SUM), *rest]), _RELATION
        case ast.BoolOp(op=op, values=values):
            return rf" \mbox{{ {_SIGNS[type(op)]} }} ".join(_operand(each, _RELATION) for each in values), _LOGIC
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            inside = ", ".join(_set(each)[0] for each in arguments)
            marks = {"floor": r"\lfloor %s \rfloor", "ceil": r"\lceil %s \rceil", "sqrt": r"\sqrt{%s}"}
            return marks[name] % inside if name in marks else f"{_upright(name)}({inside})", _ATOM
    raise ValueError


def _upright(name: str) -> str:
    return rf"\mbox{{{prose(name)}}}"


def _symbol(name: str) -> str:
    if name in _GREEK.split():
        return f"\\{name}"
    if found := re.fullmatch(r"([A-Za-z])(?:(\d+)|_([A-Za-z0-9]+))?", name, re.ASCII):
        return found[1] + (rf"_{{\mathrm{{{found[2] or found[3]}}}}}" if found[2] or found[3] else "")
    return _upright(name)
