"""The view of an adversary at one size, and the moves of one round, in z3's terms."""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from lowerbounds.adversaries.view import NO_CLASSIFIER
from lowerbounds.core.bits import members
from lowerbounds.core.unknowns import NotSymbolic
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.responses import may_leave, no_better
from lowerbounds.proofs.terms import Term, conjunction, disjunction, indicator, logical, negation, number

_FEW = 8
"""Among this many nodes, the first of the heaviest is pinned down at once."""


@lru_cache(maxsize=256)
def _node_numbers(instance: Instance, group: frozenset[Any] | None) -> tuple[int, ...]:
    return tuple(sorted(map(instance.numbers.__getitem__, instance.nodes if group is None else group)))


@lru_cache(maxsize=256)
def _variables(letter: str, nodes: tuple[int, ...]) -> tuple[list[str], str]:
    """A truth value for each node, and the fact that one of them is true."""
    names = [f"{letter}{node}" for node in nodes]
    return names, disjunction(names)


def _old_weight(agents: Agents, node: int) -> str:
    return f"w{node}" if agents.discount else indicator(f"w{node}")


class SymbolicView:
    """Answers as `View` does, for any state at all. Nodes come out concrete, by forking; the rest are terms.

    Only `in_round` does it show the classifier. With `survivors`, it shows the state after a round that kept
    those hypotheses. With `blank`, it shows the first round of a game.
    """

    rounds = None

    def __init__(
        self,
        path: Path,
        instance: Instance,
        agents: Agents,
        phase: Hashable,
        *,
        in_round: bool = False,
        survivors: int | None = None,
        blank: bool = False,
    ) -> None:
        self.agents, self.phase = agents, phase
        self.weighed: set[int] = set()
        """The nodes whose weights were asked for."""
        self._path, self._instance, self._numbered = path, instance, instance.numbered
        self._in_round, self._survivors, self._blank = in_round, survivors, blank
        self._later = survivors is not None

    def _term(self, text: str) -> Term:
        return Term(text, self._path)

    def _numbers(self, group: Iterable[Any] | None) -> tuple[int, ...]:
        return _node_numbers(self._instance, None if group is None else frozenset(getattr(group, "members", group)))

    @property
    def round(self) -> Any:
        return self._term("1.0" if self._blank else "(to_real t)") + self._later

    @property
    def alive(self) -> Any:
        kept = self._numbered.all_hypotheses if self._survivors is None else self._survivors
        dropped = self._numbered.all_hypotheses ^ kept
        fewer = min(dropped, kept, key=int.bit_count)
        counted = f"(+ 0.0 0.0 {' '.join(indicator(f'a{each}') for each in members(fewer))})"
        return self._term(f"(- (to_real n) {counted})" if fewer == dropped else counted)

    def first_alive(self) -> int:
        kept = self._numbered.all_hypotheses if self._survivors is None else self._survivors
        before = self._path.chosen.get(("alive", self._numbered.all_hypotheses))
        if before is not None and kept >> before & 1:
            return before
        candidates = members(kept)
        return candidates[self._first(("alive", kept), [f"a{each}" for each in candidates])]

    def survives(self, hypothesis: str) -> Any:
        index = self._numbered.hypothesis_numbers[hypothesis]
        kept = self._survivors is None or bool(self._survivors >> index & 1)
        return logical(f"a{index}" if kept else "false", self._path)

    def _first(self, key: Hashable, facts: Sequence[str]) -> int:
        return self._path.choose(key, len(facts), facts.__getitem__, lambda i: negation(disjunction(facts[:i])))

    def _labels(self, nodes: tuple[int, ...]) -> tuple[list[str], str]:
        if not self._in_round:
            raise ValueError(NO_CLASSIFIER)
        return _variables("h", nodes)

    def label(self, node: Any) -> int:
        return int(self._path.decide(self._labels((self._instance.numbers[node],))[0][0]))

    def some_positive(self, group: Iterable[Any]) -> bool:
        return self._path.decide(self._labels(self._numbers(group))[1])

    def positive(self, group: Iterable[Any]) -> Any:
        nodes = self._numbers(group)
        labels, some = self._labels(nodes)
        if not self._path.decide(some):
            raise ValueError("the group holds no such node")
        if some in self._path.facts:  # the choice implies it, and its length would keep like queries apart
            self._path.facts.remove(some)
        return self._instance.nodes[nodes[self._first(("positive", nodes), labels)]]

    def _weight(self, node: int) -> str:
        gamma = self.agents.discount
        if self.agents.sees_classifier:
            return indicator(self._labels((node,))[0][0])
        self.weighed.add(node)
        if self._later:
            return f"(+ (* {number(gamma)} w{node}) {indicator(f'h{node}')})" if gamma else indicator(f"h{node}")
        return "0.0" if self._blank else _old_weight(self.agents, node)

    def weight(self, node: Any) -> Any:
        return self._term(self._weight(self._instance.numbers[node]))

    def _first_heaviest(self, nodes: Sequence[int]) -> Any:
        if not nodes:
            raise ValueError("the group holds no such node")
        weights = list(map(self._weight, nodes))

        def heaviest(i: int) -> str:
            return conjunction(f"(>= {weights[i]} {other})" for other in weights[:i] + weights[i + 1 :])

        def first(i: int) -> str:
            return conjunction(f"(> {weights[i]} {other})" for other in weights[:i])

        key = "heaviest", self._later, *nodes
        if len(nodes) <= _FEW:
            index = self._path.choose(key, len(nodes), lambda i: conjunction([heaviest(i), first(i)]))
        else:
            index = self._path.choose(key, len(nodes), heaviest, first)
        return self._instance.nodes[nodes[index]]

    def heaviest(self, group: Iterable[Any] | None = None) -> Any:
        return self._first_heaviest(self._numbers(group))

    def destination(self, agent: Any) -> Any:
        home = self._instance.numbers[agent]
        others = [node for node in self._numbered.successors[home] if node != home]
        own = self._weight(home)
        stays = self._path.decide(conjunction(f"(>= {own} {self._weight(node)})" for node in others))
        return agent if stays else self._first_heaviest(others)

    def outweighs(self, group: Iterable[Any], others: Iterable[Any]) -> Any:
        nodes, rivals = self._numbers(group), self._numbers(others)
        if not nodes or not rivals:
            return not rivals
        return logical(f"(> {self._greatest(nodes)} {self._greatest(rivals)})", self._path)

    def _greatest(self, nodes: tuple[int, ...]) -> str:
        if self.agents.sees_classifier:
            return indicator(self._labels(nodes)[1])
        if self.agents.discount == 0 and not self._blank:
            return indicator(_variables("h" if self._later else "w", nodes)[1])
        path, key = self._path, (self._later, *nodes)
        weights = list(map(self._weight, nodes))
        if key not in path.names:
            top = path.name(key, "m")
            path.facts.append(conjunction(f"(>= {top} {weight})" for weight in weights))
            path.facts.append(disjunction(f"(= {top} {weight})" for weight in weights))
        return path.names[key]

    def is_node(self, node: Any) -> bool:
        return node in self._instance.numbers

    def name(self, node: Any) -> str:
        return self._instance.names[self._instance.numbers[node]]

    def __getattr__(self, name: str) -> Any:
        raise NotSymbolic(f"view.{name}, which is no part of the view")


def may_move(instance: Instance, agents: Agents, movers: Sequence[int], node: int) -> str:
    """The fact that each of these agents may end up at the node."""
    successors = instance.numbered.successors
    if any(node not in successors[agent] for agent in movers):
        return "false"
    rivals = sorted({other for agent in movers for other in successors[agent]} - {node})

    def score(each: int) -> str:
        return f"{'h' if agents.sees_classifier else 'w'}{each}"

    leaving = dict.fromkeys(may_leave(agents, score(agent), score(node)) for agent in movers if agent != node)
    return conjunction([*(no_better(agents, score(other), score(node)) for other in rivals), *leaving])
