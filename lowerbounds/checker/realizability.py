"""Does one hypothesis give every agent of a trace its label? z3 decides, for each copy on its own unless the copies
share some label errors.

There is a variable for each hypothesis of one copy and for each node that matters, so the product
class is never listed.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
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
    if trace.variant.errors:
        return _with_errors(trace, graph, stated)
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


def _declared(
    hypotheses: Mapping[str, list[str]], facts: Collection[tuple[str, int]], graph: Graph, prefix: str = ""
) -> tuple[list[str], dict[tuple[str, int], str]]:
    """Lines that choose one hypothesis of a copy, and for each (agent, label) the term that says that it fits."""
    nodes = {node: None for agent, _ in facts for node in graph.within_copy(agent)}
    variables = {node: f"{prefix}v{number}" for number, node in enumerate(nodes)}
    labelling: dict[str, list[str]] = {node: [] for node in nodes}
    chosen = [f"{prefix}h{number}" for number in range(len(hypotheses))]
    for name, positives in zip(chosen, hypotheses.values(), strict=True):
        for node in nodes.keys() & positives:
            labelling[node].append(name)
    lines = [f"(declare-const {name} Bool)" for name in (*chosen, *variables.values())]
    lines.append(f"(assert (and {_any(chosen)} ((_ at-most 1) {' '.join(chosen)})))")
    lines += [f"(assert (= {variables[node]} {_any(labelling[node])}))" for node in nodes]
    qualifies = {agent: _any(variables[node] for node in graph.within_copy(agent)) for agent, _ in facts}
    return lines, {(agent, label): qualifies[agent] if label else f"(not {qualifies[agent]})" for agent, label in facts}


def _decided(solver: Any, assumptions: Sequence[Any] = ()) -> bool:
    answer = smt.answer(solver, assumptions)
    if answer == "unknown":
        raise Undecided(f"z3 could not decide whether the trace is realizable: {solver.reason_unknown()}.")
    return answer == "sat"


def _with_errors(trace: Trace, graph: Graph, stated: list[str] | None) -> list[str] | Fault:
    """The copies share the errors, so they are one query. A fault names the round at which the errors run out."""

    def first_excess(target: list[str] | None) -> int:
        rounds = range(len(trace.rounds) + 1)
        return bisect_left(rounds, True, key=lambda length: _erring_target(trace, graph, target, length) is None)

    if (found := _erring_target(trace, graph, stated, len(trace.rounds))) is not None:
        return found
    most = f"at most {trace.variant.errors} label error{'s' * (trace.variant.errors > 1)}"
    most += ", none of them in the loop" * (trace.loop is not None)
    if stated is not None and (other := _erring_target(trace, graph, None, len(trace.rounds))) is not None:
        number = first_excess(stated)
        return Fault(
            "target", (number,), f"The target does not fit up to round {number} with {most}; {other[0]!r} would."
        )
    number = first_excess(None)
    return Fault("unrealizable", (number,), f"No hypothesis fits rounds 1 to {number} with {most}.")


def _erring_target(trace: Trace, graph: Graph, stated: list[str] | None, length: int) -> list[str] | None:
    """A target that errs seldom enough in the first rounds. An error in a loop would repeat, so it is too many."""
    allowed, hypotheses = trace.variant.errors, trace.instance.hypotheses
    costs = [Counter[tuple[str, int]]() for _ in range(graph.copies)]
    for index, each in enumerate(trace.rounds[:length]):
        if place := graph.locate(each.agent):
            costs[place[0]][place[1], each.label] += 1 if trace.loop is None or index < trace.loop else allowed + 1
    classes = [hypotheses if stated is None else {stated[c]: hypotheses[stated[c]]} for c in range(graph.copies)]
    lines, wrong, weights = list[str](), ["false"], [1]
    for copy, shown in enumerate(costs):
        declarations, fits = _declared(classes[copy], shown, graph, f"c{copy}")
        lines += declarations
        wrong += [f"(not {fits[fact]})" for fact in shown]
        weights += [min(cost, allowed + 1) for cost in shown.values()]
    lines.append(f"(assert ((_ pble {allowed} {' '.join(map(str, weights))}) {' '.join(wrong)}))")
    solver = z3.SolverFor("QF_FD", ctx=smt.context())
    solver.from_string("\n".join(lines))
    if not _decided(solver):
        return None
    model = solver.model()
    return [
        next(name for n, name in enumerate(names) if z3.is_true(model.eval(z3.Bool(f"c{copy}h{n}", smt.context()))))
        for copy, names in enumerate(classes)
    ]


class _Query:
    def __init__(self, hypotheses: Mapping[str, list[str]], facts: _Facts, graph: Graph) -> None:
        self._names = list(hypotheses)
        self._rounds = sorted(facts.values())
        lines, fits = _declared(hypotheses, facts, graph)
        for fact, number in facts.items():
            lines += [f"(declare-const r{number} Bool)", f"(assert (=> r{number} {fits[fact]}))"]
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
        return _decided(self._solver, assumptions)
