"""Asking z3 about one copy's state, and keeping the queries.

Variables: h3 is node 3's label and w3 its weight (at γ = 0, its previous label), a3 says that hypothesis 3 is
alive, n counts those that are, t is the round, and m0, m1, ... name maxima. Queries that differ only in these
numbers are asked once.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

lazy import z3

from lowerbounds.checker import smt
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.core.files import PathLike, write_text
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.terms import indicator, number
from lowerbounds.submissions import calls

_VARIABLE = re.compile(r"(?<=[ (])([hwam]\d+)")


@dataclass(frozen=True)
class Query:
    purpose: str
    text: str
    satisfiable: bool


class Queries:
    def __init__(self, agents: Agents, hypotheses: int, budget: Budget) -> None:
        self._agents, self._hypotheses, self._budget = agents, hypotheses, budget
        self.asked: dict[str, Query] = {}

    def satisfiable(self, facts: Iterable[str], purpose: str) -> bool:
        self._budget.tick()
        pieces = _VARIABLE.split(_asserted(facts))
        names = {name: f"{name[0]}{index}" for index, name in enumerate(dict.fromkeys(pieces[1::2]))}
        pieces[1::2] = map(names.__getitem__, pieces[1::2])
        body = "".join(pieces)
        if body not in self.asked:
            self._budget.add_state()
            text = self._premises(list(names.values())) + body
            self.asked[body] = Query(purpose, text, self._model(text) is not None)
        return self.asked[body].satisfiable

    def example(self, facts: Iterable[str]) -> dict[str, Fraction]:
        """Values of the variables, with 0 and 1 for truth values, that make satisfiable facts true."""
        body = _asserted(facts)
        model = self._model(self._premises(list(dict.fromkeys(_VARIABLE.findall(body)))) + body)
        values = {str(name): model[name] for name in model.decls()}
        return {name: _value(value) for name, value in values.items()}

    def _premises(self, variables: Sequence[str]) -> str:
        """Declarations, and what holds of these variables in every game."""
        lines = ["(declare-const n Int)", "(declare-const t Int)", "(assert (>= t 1))"]
        gamma = self._agents.gamma
        logical = "haw" if gamma == 0 else "ha"
        lines += [f"(declare-const {name} {'Bool' if name[0] in logical else 'Real'})" for name in variables]
        for weight in variables:
            if gamma and weight[0] == "w":
                top = f"(< {weight} {number(1 / (1 - gamma))})" if gamma < 1 else "true"
                lines.append(f"(assert (and (<= 0.0 {weight}) {top}))")
        named = [indicator(name) for name in variables if name[0] == "a"]
        others = f"(- (to_real n) (+ 0.0 0.0 {' '.join(named)}))"
        lines.append(f"(assert (and (>= n 1) (<= 0.0 {others} {number(self._hypotheses - len(named))})))")
        return "\n".join(lines) + "\n"

    def _model(self, text: str) -> Any:
        solver = z3.SimpleSolver(ctx=smt.context())
        solver.set(timeout=int(1000 * min(self._budget.left, 10**6)) + 1)
        solver.from_string(text)
        asking = calls.enter()
        calls.leave(0)  # the time that z3 takes is not the construction's, even in the middle of a case
        answer = smt.answer(solver)
        calls.leave(asking)
        if answer == "unknown":
            self._budget.tick()
            raise Undecided(f"z3's answer `unknown` ({solver.reason_unknown()})")
        return solver.model() if answer == "sat" else None

    def save(self, folder: PathLike) -> None:
        """Write each query, with its purpose and z3's answer, for another solver."""
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
        for index, query in enumerate(self.asked.values(), 1):
            status, purpose = "sat" if query.satisfiable else "unsat", ascii(query.purpose)[1:-1]
            name = f"{index:04}-{re.sub('[^a-z0-9]+', '-', purpose.lower())[:60].strip('-')}.smt2"
            header = f"; {purpose}\n(set-logic ALL)\n(set-info :status {status})\n"
            write_text(Path(folder, name), f"{header}{query.text}(check-sat)\n")


def _asserted(facts: Iterable[str]) -> str:
    return "".join([f"(assert {fact})\n" for fact in facts])


def _value(value: Any) -> Fraction:
    if str(value) in ("True", "False"):
        return Fraction(str(value) == "True")
    return Fraction((value.approx(20) if hasattr(value, "approx") else value).as_string())
