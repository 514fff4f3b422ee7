"""Asking z3, and keeping the queries for another solver."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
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
    satisfiable: bool


class Queries(ABC):
    """What a proof may ask. Facts are SMT-LIB text, whose variables a subclass declares."""

    def __init__(self, budget: Budget, asked: dict[str, Query] | None = None) -> None:
        self.budget = budget
        self.asked = {} if asked is None else asked
        """By their text. Several attempts at one proof may share this."""

    @abstractmethod
    def satisfiable(self, facts: Sequence[str], purpose: str) -> bool:
        """Raises `Undecided` if z3 does not know."""

    def possible(self, facts: Sequence[str], purpose: str) -> bool:
        """False only if the facts cannot all hold. For questions where a needless yes costs only time."""
        return self.satisfiable(facts, purpose)


def solved(text: str, budget: Budget, most_steps: int = 0, solver: Any = None) -> tuple[str, Any]:
    """z3's answer to some declarations and assertions, and the solver that gave it."""
    solver = z3.SimpleSolver(ctx=smt.context()) if solver is None else solver
    solver.set(timeout=int(1000 * min(budget.left, 10**6)) + 1)
    solver.from_string(text)
    asking = calls.enter()
    calls.leave(0)  # the time that z3 takes is not the construction's, even in the middle of a case
    answer = smt.answer(solver, most_steps=most_steps)
    calls.leave(asking)
    if answer == "unknown":
        budget.tick()
    return answer, solver


def values_in(model: Any) -> dict[str, Fraction]:
    """The constants of a model, with 0 and 1 for truth values."""
    return {str(name): _value(model[name]) for name in model.decls() if not name.arity()}


class OneSizeQueries(Queries):
    """Queries about one copy of a built instance.

    h3 is node 3's label and w3 its weight (at γ = 0, its previous label), a3 says that hypothesis 3 is alive, n counts
    those that are, t is the round, and m0, m1, ... name maxima. Queries that differ only in these numbers are asked
    once.
    """

    def __init__(self, agents: Agents, hypotheses: int, budget: Budget, asked: dict[str, Query] | None = None) -> None:
        super().__init__(budget, asked)
        self.agents, self._hypotheses = agents, hypotheses
        self._answers: dict[str, bool] = {}

    def satisfiable(self, facts: Sequence[str], purpose: str) -> bool:
        self.budget.tick()
        pieces = _VARIABLE.split(asserted(facts))
        names = {name: f"{name[0]}{index}" for index, name in enumerate(dict.fromkeys(pieces[1::2]))}
        pieces[1::2] = map(names.__getitem__, pieces[1::2])
        body = "".join(pieces)
        if body not in self._answers:
            self.budget.add_state()
            text = self._premises(list(names.values())) + body
            self._answers[body] = self._model(text) is not None
            self.asked[text] = Query(purpose, self._answers[body])
        return self._answers[body]

    def example(self, facts: Iterable[str]) -> dict[str, Fraction]:
        """Values of the variables that make satisfiable facts true."""
        body = asserted(facts)
        return values_in(self._model(self._premises(list(dict.fromkeys(_VARIABLE.findall(body)))) + body))

    def _premises(self, variables: Sequence[str]) -> str:
        """Declarations, and what holds of these variables in every game."""
        lines = ["(declare-const n Int)", "(declare-const t Int)", "(assert (>= t 1))"]
        gamma = self.agents.gamma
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
        answer, solver = solved(text, self.budget)
        if answer == "unknown":
            raise Undecided(f"z3's answer `unknown` ({solver.reason_unknown()})")
        return solver.model() if answer == "sat" else None


def save_queries(asked: Mapping[str, Query], folder: PathLike) -> None:
    """Write each query, with its purpose and z3's answer, for another solver."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    for index, (text, query) in enumerate(asked.items(), 1):
        status, purpose = "sat" if query.satisfiable else "unsat", ascii(query.purpose)[1:-1]
        name = f"{index:04}-{re.sub('[^a-z0-9]+', '-', purpose.lower())[:60].strip('-')}.smt2"
        header = f"; {purpose}\n(set-logic ALL)\n(set-info :status {status})\n"
        write_text(Path(folder, name), f"{header}{text}(check-sat)\n")


def asserted(facts: Iterable[str]) -> str:
    return "".join([f"(assert {fact})\n" for fact in facts])


def _value(value: Any) -> Fraction:
    if str(value) in ("True", "False"):
        return Fraction(str(value) == "True")
    return Fraction((value.approx(20) if hasattr(value, "approx") else value).as_string())
