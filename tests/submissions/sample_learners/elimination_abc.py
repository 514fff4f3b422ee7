"""Candidate elimination with pluggable rules and a quorum vote."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import networkx as nx


class Feedback(NamedTuple):
    node: str
    label: int
    published: frozenset[str]


class Rule(ABC):
    def __init__(self) -> None:
        self.times_fired = 0

    @abstractmethod
    def refutes(self, hypothesis: frozenset[str], feedback: Feedback) -> bool: ...


class NegativeRule(Rule):
    def refutes(self, hypothesis: frozenset[str], feedback: Feedback) -> bool:
        return feedback.label == 0 and feedback.node in hypothesis


class PositiveRule(Rule):
    def __init__(self, graph: nx.DiGraph) -> None:
        super().__init__()
        self._graph = graph

    def refutes(self, hypothesis: frozenset[str], feedback: Feedback) -> bool:
        if feedback.label == 0:
            return False
        return all(hypothesis.isdisjoint(self._graph[x]) for x in self._graph.predecessors(feedback.node))


class EliminationLearner:
    def __init__(self, problem, quorum: int = 1, listeners: Sequence[Callable[[Feedback], None]] = ()) -> None:
        self._nodes = tuple(problem.graph)
        self._candidates = list(problem.hypotheses)
        self._rules: list[Rule] = [NegativeRule(), PositiveRule(problem.graph)]
        self._quorum = quorum
        self._listeners = list(listeners)

    def __len__(self) -> int:
        return len(self._candidates)

    def classifier(self) -> frozenset[str]:
        needed = min(self._quorum, len(self))
        return frozenset(v for v in self._nodes if sum(v in h for h in self._candidates) >= needed)

    def update(self, node: str, label: int) -> None:
        if label not in (0, 1):
            raise ValueError(f"Unexpected label: {label!r}")
        feedback = Feedback(node, label, self.classifier())
        for rule in self._rules:
            survivors = [h for h in self._candidates if not rule.refutes(h, feedback)]
            rule.times_fired += len(self) - len(survivors)
            self._candidates = survivors
        for listener in self._listeners:
            listener(feedback)
