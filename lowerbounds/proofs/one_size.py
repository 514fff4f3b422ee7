"""The states of one copy of a built instance, for the induction in z3."""

from collections.abc import Hashable
from itertools import combinations
from typing import Any

from lowerbounds.adversaries.construction import Case, Construction
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.queries import OneSizeQueries, Queries
from lowerbounds.proofs.report import Failure, phase_name
from lowerbounds.proofs.responses import INDUCTION
from lowerbounds.proofs.symbolic import SymbolicView, may_move
from lowerbounds.proofs.terms import number

MOST_COMPARED = 8
"""An invariant may use that this many weights stay distinct."""


class OneSize:
    """Implements `induction.States`."""

    def __init__(self, construction: Construction, count: int, queries: OneSizeQueries) -> None:
        self.agents = queries.agents
        INDUCTION.require_agents(self.agents)
        self.queries: Queries = queries
        self.count = f"{count:,} mistakes"
        self._construction, self._instance, self._count = construction, construction.one_copy, count
        self._example = queries.example

    def construction(self, path: Path) -> Construction:
        return self._construction

    def view(self, path: Path, phase: Hashable, **kind: Any) -> SymbolicView:
        return SymbolicView(path, self._instance, self.agents, phase, **kind)

    def first_view(self, path: Path, phase: Hashable) -> SymbolicView:
        path.assume(f"(= n {len(self._instance.numbered.hypotheses)})")
        return self.view(path, phase, blank=self._construction.d == 1)

    def view_after(
        self, path: Path, phase: Hashable, agent: Any, node: Any, label: int, case: Case | None
    ) -> SymbolicView:
        instance, agents = self._instance, self.agents
        numbered, reached = instance.numbered, instance.numbers[node]
        candidates = numbered.predecessors[reached] if agent is None else [instance.numbers[agent]]
        if path.decide(may_move(instance, agents, candidates, reached)):
            return self.view(path, phase, survivors=numbered.fitting(candidates, label))
        survivors = 0
        for mover in candidates:
            fitting = numbered.fitting([mover], label)
            if fitting & ~survivors and path.decide(may_move(instance, agents, [mover], reached)):
                survivors |= fitting
        return self.view(path, phase, survivors=survivors)

    def covers_count(self, path: Path, owed: Any) -> str:
        return f"(>= {number(owed)} {number(self._count)})"

    def distinct_weights(self, after: SymbolicView) -> list[str]:
        if not 0 < self.agents.discount < 1 or len(after.weighed) > MOST_COMPARED:
            return []
        later = {node: after.weight(self._instance.nodes[node]).text for node in sorted(after.weighed)}
        return [f"(=> (distinct w{a} w{b}) (distinct {later[a]} {later[b]}))" for a, b in combinations(later, 2)]

    def failure(self, path: Path, phase: Hashable, obligation: str, reason: str, fact: str) -> Failure:
        values, numbered = self._example([*path.exact_facts(), fact]), self._instance.numbered
        hypotheses, nodes = range(len(numbered.hypotheses)), list(enumerate(numbered.names))
        named = [each for each in hypotheses if values.get(f"a{each}")]
        unnamed = [each for each in hypotheses if f"a{each}" not in values]
        alive = sorted([*named, *unnamed][: int(values["n"])])
        classifier = tuple(name for node, name in nodes if values.get(f"h{node}"))
        return Failure(
            obligation,
            reason,
            phase_name(phase),
            tuple(numbered.hypothesis_names[each] for each in alive),
            {name: str(values[f"w{node}"]) for node, name in nodes if values.get(f"w{node}")},
            None if obligation in ("start", "end") else classifier,
            reachable=obligation == "start",
            involved=tuple(name for node, name in nodes if {f"h{node}", f"w{node}"} & values.keys()),
        )
