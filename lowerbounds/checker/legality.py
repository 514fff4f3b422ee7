"""Is every move of a trace legal, and does its loop stay legal for ever?

This is a second statement of the rules, on names and numeric weights. It uses none of the game's
bitmasks, orders or deferred agents, so a fault there cannot hide here.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from lowerbounds.core.errors import abridged
from lowerbounds.formats.instance_file import InstanceData
from lowerbounds.formats.trace_file import Round, Trace
from lowerbounds.game.agents import Agents

Score = Callable[[str], int]


@dataclass(frozen=True)
class Fault:
    """Why a trace is rejected. Rounds count from 1."""

    kind: str
    """One of illegal, unrealizable, target, loop, learner and claim."""
    rounds: tuple[int, ...]
    reason: str


class Graph:
    """The nodes and neighbours of all copies."""

    def __init__(self, instance: InstanceData) -> None:
        self.copies = instance.copies
        self._neighbours = {node: {node: None} for node in instance.nodes}
        for source, destination in instance.edges:
            self._neighbours[source][destination] = None
        self._suffixes = {f"@{copy + 1}": copy for copy in range(self.copies)}
        self._named: dict[str, list[str]] = {}

    def locate(self, name: str) -> tuple[int, str] | None:
        """The copy that a node is in and its name there, or None if there is no such node."""
        if self.copies == 1:
            return (0, name) if name in self._neighbours else None
        node, at, number = name.rpartition("@")
        copy = self._suffixes.get(at + number)
        return (copy, node) if copy is not None and node in self._neighbours else None

    def name(self, copy: int, node: str) -> str:
        return node if self.copies == 1 else f"{node}@{copy + 1}"

    def within_copy(self, node: str) -> Iterable[str]:
        return self._neighbours[node]

    def neighbours(self, name: str) -> list[str]:
        if name not in self._named:
            place = self.locate(name)
            self._named[name] = [self.name(place[0], v) for v in self._neighbours[place[1]]] if place else []
        return self._named[name]


class _Ledger:
    """Weights, as integers over a denominator that all nodes share in each round.

    With γ = p/q, the weight after t rounds is kept times q^(t-1). A node's entry is brought up to date
    only when its label changes or its weight is asked for, by the sum of a geometric series.
    """

    def __init__(self, discount: Fraction, nodes: Iterable[str]) -> None:
        self._p, self._q = discount.as_integer_ratio()
        self._now = 0
        self._entries = dict.fromkeys(nodes, (0, 0, 1, False))  # value, round, q^round, label since then

    def weight(self, node: str) -> int:
        value, then, unit, positive = self._entries[node]
        if (gap := self._now - then) and (value or positive):
            kept, grown = self._p**gap, self._q**gap
            series = gap if self._p == self._q else (grown - kept) // (self._q - self._p)
            value = value * kept + (unit * series if positive else 0)
            self._entries[node] = value, self._now, unit * grown, positive
        return value

    def record(self, added: Iterable[str], removed: Iterable[str]) -> None:
        """Add one round, whose classifier differs from the last one by these nodes."""
        for nodes, positive in ((removed, False), (added, True)):
            for node in nodes:
                if node in self._entries:
                    value = self.weight(node)
                    _, then, unit, _ = self._entries[node]
                    self._entries[node] = value, self._now, unit * self._q ** (self._now - then), positive
        self._now += 1


def first_illegal_round(trace: Trace, graph: Graph) -> Fault | None:
    agents = trace.agents
    remembering = agents.model == "weighted" or (agents.model == "eps-greedy" and agents.rate == 0)
    compared = {v for each in trace.rounds for v in graph.neighbours(each.agent)} if remembering else ()
    ledger = _Ledger(Fraction(1) if agents.gamma is None else agents.gamma, compared)
    positives: set[str] = set()
    for number, each in enumerate(trace.rounds, 1):
        reason = _malformed(each, positives, graph)
        positives.difference_update(each.removed)
        positives.update(each.added)
        if reason is None and (remembering or not agents.random):
            reason = _not_best(agents, each, graph, ledger.weight if remembering else positives.__contains__)
        if reason is not None:
            return Fault("illegal", (number,), f"Round {number} is illegal: {reason}.")
        ledger.record(each.added, each.removed)
    return None


def _malformed(each: Round, before: set[str], graph: Graph) -> str | None:
    for name in (each.agent, each.observed, *each.added, *each.removed):
        if graph.locate(name) is None:
            return f"{name!r} is not a node"
    if each.label not in (0, 1):
        return f"the label {each.label!r} is neither 0 nor 1"
    if not before.issuperset(each.removed):
        return f"it removes {min(set(each.removed) - before)}, which was not positive"
    if not before.isdisjoint(each.added):
        return f"it adds {min(before.intersection(each.added))}, which was already positive"
    if each.observed not in graph.neighbours(each.agent):
        return f"there is no edge from {each.agent} to {each.observed}"
    return None


def _not_best(agents: Agents, each: Round, graph: Graph, score: Score, *, ties: bool = True) -> str | None:
    reached = score(each.observed)
    better = [node for node in graph.neighbours(each.agent) if score(node) > reached]
    if better:
        why = "is labelled positive" if agents.model.startswith("revealed") else "has more weight"
        return f"agent {each.agent} would not end at {each.observed} while {abridged(better, 1)} {why}"
    if ties and each.observed != each.agent:
        if agents.model == "revealed-std" and not reached:
            return f"agent {each.agent} has no positive neighbour, so it stays and does not move to {each.observed}"
        if agents.ties == "stay" and score(each.agent) == reached:
            return f"agent {each.agent} gains nothing at {each.observed}, so it stays"
    return None


def broken_loop(trace: Trace, graph: Graph) -> Fault | None:
    """Given that every written round is legal: why the rounds from `trace.loop` are no loop."""
    start, agents = trace.loop, trace.agents
    if start is None:
        return None
    if not 0 <= start < len(trace.rounds):
        return Fault("loop", (), f"The loop starts at index {start}, but there are {len(trace.rounds)} rounds.")
    if agents.random:
        return Fault("loop", (), "Random agents cannot be made to repeat a loop.")
    if not any(trace.mistakes_by_round()[start:]):
        return Fault("loop", (start + 1,), f"The loop from round {start + 1} holds no mistake.")
    if agents.gamma is None:
        return None
    # From pass to pass, a difference of weights moves monotonically towards its limit (for γ = 1, by a
    # fixed step). The limit has the sign of the difference that one pass alone builds up.
    for number, (each, score) in enumerate(_one_pass(trace, start, agents.gamma, graph), start + 1):
        if reason := _not_best(agents, each, graph, score, ties=agents.gamma == 0):
            return Fault("loop", (number,), f"Round {number} is illegal on a later pass of the loop: {reason}.")
    return None


def _one_pass(trace: Trace, start: int, discount: Fraction, graph: Graph) -> Iterator[tuple[Round, Score]]:
    """Each round of the loop, with the weights that the last full pass before it would leave alone."""
    cycle = trace.rounds[start:]
    compared = {node for each in cycle for node in graph.neighbours(each.agent)}
    classifiers = [positives & compared for n, positives in enumerate(trace.classifiers()) if n >= start]
    early, late = _Ledger(discount, compared), _Ledger(discount, compared)
    previous: set[str] = set()
    for positives in classifiers:
        late.record(positives - previous, previous - positives)
        previous = positives
    fade: int = discount.numerator ** len(cycle)

    def since_early(node: str) -> int:
        return late.weight(node) - fade * early.weight(node)

    before: set[str] = set()
    for each, positives in zip(cycle, classifiers, strict=True):
        yield each, since_early
        early.record(positives - before, before - positives)
        late.record(positives - previous, previous - positives)
        before = previous = positives
