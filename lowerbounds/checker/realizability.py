"""Does one hypothesis give every agent of a trace its label? z3 decides, for each copy on its own.

There is a variable for each hypothesis of one copy and for each node that matters, so the product
class is never listed.
"""

from collections.abc import Iterable, Mapping
from typing import Any

lazy import z3

from lowerbounds.checker import smt
from lowerbounds.checker.graph import Graph
from lowerbounds.checker.legality import Fault
from lowerbounds.core.errors import Undecided
from lowerbounds.core.exclusive import exclusive
from lowerbounds.formats.trace_file import Trace

_Facts = Mapping[tuple[str, int], int]
"""For each (agent, label) of one copy, the first round that shows it."""


@exclusive()
def realize(trace: Trace, graph: Graph) -> list[str] | Fault:
    """For a trace whose rounds are legal: the name of the target in each copy, or why there is none."""
    facts: list[dict[tuple[str, int], int]] = [{} for _ in range(graph.copies)]
    for number, each in enumerate(trace.rounds, 1):
        if place := graph.locate(each.agent):
            facts[place[0]].setdefault((place[1], each.label), number)
    stated = _stated_target(trace, graph)
    if isinstance(stated, Fault):
        return stated
    names = []
    for copy, shown in enumerate(facts):
        if stated is None:
            found = _Query(trace.instance.hypotheses, shown, graph).solve()
        else:
            found = _Query({stated[copy]: trace.instance.hypotheses[stated[copy]]}, shown, graph).solve()
            if not isinstance(found, str):
                others = _Query(trace.instance.hypotheses, shown, graph).solve()
                if isinstance(others, str):
                    reason = f"The target does not give the agent of round {found[0]} its label; {others!r} would."
                    return Fault("target", found, reason)
                found = others
        if not isinstance(found, str):
            listed = ", ".join(map(str, found))
            rounds = f"rounds {listed} together" if len(found) > 1 else f"round {listed}"
            return Fault("unrealizable", found, f"No hypothesis fits {rounds}.")
        names.append(found)
    return names


def _stated_target(trace: Trace, graph: Graph) -> list[str] | Fault | None:
    if trace.target is None:
        return None
    parts: list[set[str]] = [set() for _ in range(graph.copies)]
    for name in trace.target:
        place = graph.locate(name)
        if place is None:
            return Fault("target", (), f"The target names {name!r}, which is not a node.")
        parts[place[0]].add(place[1])
    names = []
    for part in parts:
        equal = (
            name for name, nodes in trace.instance.hypotheses.items() if part.issuperset(nodes) and part == set(nodes)
        )
        if (found := next(equal, None)) is None:
            return Fault("target", (), "The target is not a hypothesis of the class.")
        names.append(found)
    return names


def _any(terms: Iterable[str]) -> str:
    return f"(or false {' '.join(terms)})"


class _Query:
    def __init__(self, hypotheses: Mapping[str, list[str]], facts: _Facts, graph: Graph) -> None:
        self._names = list(hypotheses)
        self._rounds = sorted(facts.values())
        nodes = {node: None for agent, _ in facts for node in graph.within_copy(agent)}
        variables = {node: f"v{number}" for number, node in enumerate(nodes)}
        labelling: dict[str, list[str]] = {node: [] for node in nodes}
        for number, positives in enumerate(hypotheses.values()):
            for node in nodes.keys() & positives:
                labelling[node].append(f"h{number}")
        chosen = [f"h{number}" for number in range(len(hypotheses))]
        lines = [f"(declare-const {name} Bool)" for name in (*chosen, *variables.values())]
        lines.append(f"(assert (and {_any(chosen)} ((_ at-most 1) {' '.join(chosen)})))")
        lines += [f"(assert (= {variables[node]} {_any(labelling[node])}))" for node in nodes]
        for (agent, label), number in facts.items():
            qualifies = _any(variables[node] for node in graph.within_copy(agent))
            lines.append(f"(declare-const r{number} Bool)")
            lines.append(f"(assert (=> r{number} {qualifies if label else f'(not {qualifies})'}))")
        self._solver = z3.SolverFor("QF_FD", ctx=smt.context())
        self._solver.from_string("\n".join(lines))

    def solve(self) -> str | tuple[int, ...]:
        """A hypothesis that fits, or a set of rounds that none fits and from which no round can be left out."""
        self._solver.push()
        self._solver.from_string(f"(assert (and true {' '.join(f'r{number}' for number in self._rounds)}))")
        if self._satisfiable([]):
            model = self._solver.model()
            return next(name for n, name in enumerate(self._names) if z3.is_true(model.eval(self._variable(f"h{n}"))))
        self._solver.pop()
        literals = {number: self._variable(f"r{number}") for number in self._rounds}
        return tuple(self._conflict([], self._rounds, literals))

    def _variable(self, name: str) -> Any:
        return z3.Bool(name, smt.context())

    def _conflict(self, kept: list[int], rounds: list[int], literals: Mapping[int, Any]) -> list[int]:
        """A minimal subset of `rounds` that conflicts with `kept`, preferring early ones (QuickXplain)."""
        if len(rounds) == 1:
            return rounds
        early, late = rounds[: len(rounds) // 2], rounds[len(rounds) // 2 :]
        if not self._satisfiable([literals[number] for number in kept + early]):
            return self._conflict(kept, early, literals)
        needed = self._conflict(kept + early, late, literals)
        if not self._satisfiable([literals[number] for number in kept + needed]):
            return needed
        return self._conflict(kept + needed, early, literals) + needed

    def _satisfiable(self, assumptions: list[Any]) -> bool:
        answer = smt.answer(self._solver, assumptions)
        if answer == "unknown":
            raise Undecided(f"z3 could not decide whether the trace is realizable: {self._solver.reason_unknown()}.")
        return answer == "sat"
