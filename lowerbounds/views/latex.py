"""Names, prose and formulas as LaTeX that pdfLaTeX compiles without any package. A user's text stays text."""

import unicodedata

from lowerbounds.views.formulas import GREEK, Notation, with_formulas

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
_SYMBOLS |= {letter: f"\\{name}" for name, letter in GREEK.items()}
_SYMBOLS |= {"Ω": r"\Omega", "Θ": r"\Theta", "Φ": r"\Phi", "Σ": r"\Sigma", "Δ": r"\Delta", "<": "<", ">": ">", "|": "|"}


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
    return with_formulas(text, _LaTeX(), _spaced, typewriter)


def _spaced(text: str) -> str:
    return " " * text.startswith(" ") + prose(text) + " " * (text.endswith(" ") and bool(text.strip()))


def formula(text: str) -> str:
    """What cannot be set is shown as it was typed."""
    return _LaTeX().set(text) or typewriter(text)


class _LaTeX(Notation):
    def letter(self, letter: str, subscript: str) -> str:
        shape = letter if letter.isascii() else _SYMBOLS[letter]
        return shape + rf"_{{\mathrm{{{subscript}}}}}" * bool(subscript)

    def word(self, word: str) -> str:
        return rf"\mbox{{{prose(word)}}}"

    def sign(self, sign: str) -> str:
        words = {"and": r"\mbox{ and }", "or": r"\mbox{ or }", "mod": r"\bmod"}
        return super().sign(words.get(sign) or _SYMBOLS.get(sign, sign))

    def negated(self, operand: str) -> str:
        return f"-{operand}"

    def enclosed(self, brackets: str, inside: str) -> str:
        return {"()": "(%s)", "⌊⌋": r"\lfloor %s \rfloor", "⌈⌉": r"\lceil %s \rceil"}[brackets] % inside

    def power(self, base: str, exponent: str) -> str:
        return f"{base}^{{{exponent}}}"

    def root(self, inside: str) -> str:
        return rf"\sqrt{{{inside}}}"

    def whole(self, formula: str) -> str:
        return f"${formula}$"
