"""A theorem and its machine-checked proof, as a LaTeX document."""

from collections.abc import Iterable, Sequence

from lowerbounds.proofs.report import Argument, Obligation, effect_of, phase_name
from lowerbounds.views.latex import prose, prose_with_formulas

_START = r"""% A theorem proved by lowerbounds.
\documentclass{article}
\usepackage{amsthm,array,longtable}
\newtheorem{theorem}{Theorem}
\newcolumntype{P}[1]{>{\raggedright\arraybackslash}p{#1\linewidth}}
\sloppy
\begin{document}
"""
_TABLE = (
    "The adversary plays the copies of the graph in turn. In each round it takes the first case below that applies. "
    "It keeps a count of the mistakes that it is still owed."
)
_INDUCTION = (
    "The count starts high enough, falls only with a mistake, and is at most 0 when the adversary stops. "
    "If it never stops, there are mistakes without end. A machine has checked each of these steps:"
)
_GENERIC = (
    "Suppose that every classifier allows a mistake that rules out at most `k` hypotheses. The adversary plays one "
    "while more than `k` are left, so a copy with `h` hypotheses costs `floor((h - 1)/k)` mistakes. "
    "A machine has checked each of these steps:"
)


def proof_document(theorem: str, argument: Argument, obligations: Sequence[Obligation], trusted: Sequence[str]) -> str:
    """`theorem` has its formulas between backticks."""
    parts = [_environment("theorem", prose_with_formulas(theorem))]
    parts += [f"\\noindent {prose(argument.summary)}"] * bool(argument.summary)
    parts += [f"\\noindent Source: {prose(argument.source)}."] * bool(argument.source)
    proof = []
    if argument.cases:
        rows = [
            (
                case.name + ("" if case.phase is None else f" (phase {phase_name(case.phase)})"),
                case.says,
                effect_of(case),
            )
            for case in argument.cases
        ]
        proof += [_TABLE, _table({"Case": 0.22, "Argument": 0.45, "The move": 0.22}, rows)]
    is_generic = any(each.name == "generic" for each in obligations)
    proof += [prose_with_formulas(argument.invariant), prose_with_formulas(_GENERIC if is_generic else _INDUCTION)]
    steps = [(each.name, each.statement, f"{each.status}: {each.method}") for each in obligations]
    proof += [_table({"Step": 0.24, "Statement": 0.45, "Check": 0.2}, steps), "These steps are taken on trust:"]
    proof += [_environment("itemize", "\n".join(f"\\item {prose(each)}" for each in trusted))] * bool(trusted)
    parts.append(_environment("proof", "\n\n".join(proof if trusted else proof[:-1])))
    return _START + "\n\n".join(parts) + "\n\\end{document}\n"


def _environment(name: str, body: str, options: str = "") -> str:
    return f"\\begin{{{name}}}{options}\n{body}\n\\end{{{name}}}"


def _table(widths: dict[str, float], rows: Iterable[Sequence[str]]) -> str:
    lines = [" & ".join(widths) + r" \\ \hline \endhead", *(" & ".join(map(prose, row)) + r" \\[2pt]" for row in rows)]
    return _environment("longtable", "\n".join(lines), "{" + "".join(f"P{{{x}}}" for x in widths.values()) + "}")
