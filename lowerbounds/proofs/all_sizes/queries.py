"""Asking z3 about a construction whose sizes are unknown.

size_k is the parameter k, and gamma the discount. For a family called leaves, the functions h_leaves and w_leaves give
a node's label and weight from its indices, and a_leaves says that a hypothesis is alive. n counts those that are, and t
is the round. i0, x0, ... are other integers, and q0, q1, ... are reals that are known only by some facts about them,
such as a power of gamma.

z3 does well with quantifiers and with products of unknowns, but not with both. So it first gets the facts without the
one or the other: if some of the facts cannot hold, neither can all.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

lazy import z3

from lowerbounds.checker import smt
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import Undecided
from lowerbounds.proofs.queries import Queries, Query, asserted, solved, values_in
from lowerbounds.proofs.terms import negation

_CONSTANT = re.compile(r"\b(?:size_\w+|[ixq]\d+|n|t|gamma)\b")
_FUNCTION = re.compile(r"\b[hwa]_[\w.]+")
_STATE = re.compile(r"\b(?:[hwa]_|[ixq]\d|n\b|t\b)")
_APPLICATION = re.compile(r"\(([hwa]_\w+(?: \w+)+)\)")
_QUANTIFIER = re.compile(r"\((?:forall|exists) ")
_NONLINEAR = re.compile(r"\bgamma\b|\bq\d|\(\* size_\w+ size_")

_FEW_STEPS = 300_000
_MANY_STEPS = 20_000_000


class IndexedQueries(Queries):
    def __init__(self, budget: Budget, asked: dict[str, Query] | None = None) -> None:
        super().__init__(budget, asked)
        self.premises: list[str] = []
        """What every query assumes about the parameters."""
        self.functions: dict[str, tuple[int, str]] = {}
        """The number of indices and the sort of the value, by name."""
        self._given_up: dict[str, int] = {}

    def assuming(self, *premises: str) -> IndexedQueries:
        narrower = IndexedQueries(self.budget, self.asked)
        narrower.premises, narrower.functions = [*self.premises, *premises], dict(self.functions)
        return narrower

    def possible(self, facts: Sequence[str], purpose: str) -> bool:
        if len(facts) > 1 and not _STATE.search(facts[-1]):  # many paths ask the same about the parameters
            if not self.possible(facts[-1:], purpose):
                return False
            if self.implied([], facts[-1], purpose):
                return True
        return not self._ruled_out(facts, purpose, _FEW_STEPS)

    def implied(self, facts: Sequence[str], fact: str, purpose: str) -> bool:
        """True only if the fact follows."""
        return fact == "true" or self._ruled_out([*facts, negation(fact)], purpose, _FEW_STEPS)

    def _ruled_out(self, facts: Sequence[str], purpose: str, steps: int) -> bool:
        return any(self._answer(part, purpose, steps) is False for part in self._parts(facts))

    def satisfiable(self, facts: Sequence[str], purpose: str) -> bool:
        everything = self._all(facts)
        for steps in (_FEW_STEPS, _MANY_STEPS):
            if self._ruled_out(facts, purpose, steps):
                return False
            if (answer := self._answer(everything, purpose, steps)) is not None:
                return answer
        raise Undecided(f"z3's answer `unknown` to the query for {purpose}")

    def example(self, facts: Sequence[str]) -> dict[str, Fraction] | None:
        """Values of the constants that make the facts true, if z3 finds some."""
        text = self._text(self._all(facts))
        answer, solver = _solved(text, self.budget, _MANY_STEPS // 10)
        return values_in(solver.model()) if answer == "sat" else None

    def parsed(self, term: str) -> Any:
        """A term as z3's own tree."""
        return z3.parse_smt2_string(self._text([f"(= {term} {term})"]), ctx=smt.context())[0].arg(0)

    def _all(self, facts: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(part for fact in (*self.premises, *facts) for part in _conjuncts(fact)))

    def _parts(self, facts: Sequence[str]) -> Iterator[list[str]]:
        """Subsets of the facts that z3 is good at. The last fact is the question, so each holds a part of that."""
        everything, question = self._all(facts), _conjuncts(facts[-1]) if facts else ()
        if not any(map(_NONLINEAR.search, everything)):
            yield everything
            return
        if not question or not all(map(_NONLINEAR.search, question)):
            yield [fact for fact in everything if not _NONLINEAR.search(fact)]
        if not question or not all(map(_QUANTIFIER.search, question)):
            # With a constant in place of each value of a function, only arithmetic is left.
            plain = (fact for fact in everything if not _QUANTIFIER.search(fact))
            yield [_APPLICATION.sub(lambda found: found[1].replace(" ", "."), fact) for fact in plain]

    def _text(self, facts: Sequence[str]) -> str:
        body = asserted(facts)
        constants = {name: "Real" if name[0] in "gq" else "Int" for name in _CONSTANT.findall(body)}
        lines = [f"(declare-const {name} {sort})\n" for name, sort in constants.items()]
        for name in dict.fromkeys(_FUNCTION.findall(body)):
            function, applied, _ = name.partition(".")
            arity, sort = self.functions[function]
            lines.append(f"(declare-fun {name} ({' '.join(['Int'] * (0 if applied else arity))}) {sort})\n")
        return "".join(lines) + body

    def _answer(self, facts: Sequence[str], purpose: str, steps: int) -> bool | None:
        self.budget.tick()
        text = self._text(facts)
        if text not in self.asked:
            if self._given_up.get(text, 0) >= steps:
                return None
            self.budget.add_state()
            answer, _ = _solved(text, self.budget, steps)
            if answer == "unknown":
                self._given_up[text] = steps
                return None
            self.asked[text] = Query(purpose, answer == "sat")
        return self.asked[text].satisfiable


def expanded(tree: Any) -> Any:
    """A term of z3's, multiplied out."""
    return z3.simplify(tree, som=True)


def _solved(text: str, budget: Budget, steps: int) -> tuple[str, Any]:
    """z3 has a second procedure for polynomials. Each of the two is quick where the other is stuck."""
    if _NONLINEAR.search(text) and not _QUANTIFIER.search(text):
        answer, solver = solved(text, budget, steps, z3.Tactic("qfnra-nlsat", smt.context()).solver())
        if answer != "unknown":
            return answer, solver
    return solved(text, budget, steps)


@lru_cache(maxsize=4096)
def _conjuncts(fact: str) -> tuple[str, ...]:
    """The parts of a conjunction, or the fact itself."""
    if not fact.startswith("(and "):
        return () if fact == "true" else (fact,)
    parts, depth, start = list[str](), 0, len("(and ")
    for mark in re.compile(r"[() ]").finditer(fact, start):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if depth < 0 or (mark[0] == " " and not depth):
            parts += _conjuncts(fact[start : mark.start()])
            start = mark.end()
    return tuple(parts)
