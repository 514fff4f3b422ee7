"""The view of an adversary on a graph of unknown size. `adversaries/view.py` says what each answer means."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lowerbounds.adversaries.groups import Group, Member
from lowerbounds.adversaries.indexed import IndexedConstruction
from lowerbounds.adversaries.view import NO_CLASSIFIER
from lowerbounds.core.unknowns import NotSymbolic
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.all_sizes.boxes import Box, Element, every, inhabited, some
from lowerbounds.proofs.all_sizes.declaration import Declaration
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.responses import has_real_scores, no_better
from lowerbounds.proofs.terms import Term, conjunction, implication, indicator, logical, negation, number

FINITE = "A group of nodes that is not empty has a first heaviest node, and a set of hypotheses has a first one."


@dataclass(frozen=True)
class Survivors:
    """What is alive after a round."""

    count: str = "n"
    fits: Callable[[Element], str] | None = None
    """None if no hypothesis was dropped."""


class IndexedView:
    """Answers for any state at all. A node comes out as a `Member`, whose family is found by forking.

    `when` is "blank" before the first round of a game, "between" before any round, "in round" once the classifier
    is known, and "after" once the round has left `survivors`.
    """

    rounds = None

    def __init__(
        self,
        path: Path,
        declaration: Declaration,
        construction: IndexedConstruction,
        agents: Agents,
        phase: Hashable,
        when: Literal["blank", "between", "in round", "after"],
        survivors: Survivors | None = None,
    ) -> None:
        self.agents, self.phase = agents, phase
        self.weighed: dict[Element, str] = {}
        """The weights that were asked for."""
        self._path, self._declaration, self._construction = path, declaration, construction
        self._when, self._survivors = when, survivors or Survivors()

    @property
    def round(self) -> Any:
        self._path.assume("(>= t 1)")
        return Term({"blank": "1", "after": "(+ t 1)"}.get(self._when, "t"), self._path, "whole")

    @property
    def alive(self) -> Any:
        return Term(self._survivors.count, self._path, "whole")

    def first_alive(self) -> Any:
        first = self._first_hypothesis("alive", lambda each: each.under("a"))
        self._path.assume(implication("(= n 1)", self._no_other(first)))
        if (fits := self._survivors.fits) is not None and not self._path.decide(fits(first)):
            first = self._first_hypothesis("alive after", self._is_alive)
        return Term(self._declaration.position(first), self._path, "whole")

    def _no_other(self, first: Element) -> str:
        return every(self._declaration.hypotheses, lambda each: implication(each.under("a"), each.same(first)))

    def _first_hypothesis(self, key: str, fact: Callable[[Element], str]) -> Element:
        return self._first(key, self._declaration.hypotheses, fact)

    def _is_alive(self, hypothesis: Element) -> str:
        fits = self._survivors.fits
        return conjunction([hypothesis.under("a"), "true" if fits is None else fits(hypothesis)])

    def survives(self, hypothesis: str) -> Any:
        element = self._declaration.element(hypothesis)
        if self._declaration.is_node(element):
            raise NotSymbolic("a node used as a hypothesis; take it from its HypothesisFamily")
        return logical(self._is_alive(element), self._path)

    def _label(self, node: Element) -> str:
        if self._when != "in round":
            raise ValueError(NO_CLASSIFIER)
        return node.under("h")

    def label(self, node: Any) -> int:
        return int(self._path.decide(self._label(self._node(node))))

    def some_positive(self, group: Iterable[Any]) -> bool:
        return self._path.decide(some(self._nodes(group), self._label))

    def positive(self, group: Iterable[Any]) -> Any:
        boxes = self._nodes(group)  # once, as the group may be an iterator
        if not self._path.decide(some(boxes, self._label)):
            raise ValueError("the group holds no such node")
        return self._member(self._first("positive", boxes, self._label))

    def _score(self, node: Element) -> str:
        if self.agents.sees_classifier:
            return self._label(node)
        if not has_real_scores(self.agents):
            return {"blank": "false", "after": node.under("h")}.get(self._when, node.under("w"))
        later = f"(+ (* {number(self.agents.discount)} {node.under('w')}) {indicator(node.under('h'))})"
        return {"blank": "0.0", "after": later}.get(self._when, node.under("w"))

    def weight(self, node: Any) -> Any:
        element = self._node(node)
        score = self._score(element)
        if not has_real_scores(self.agents):
            return Term(indicator(score), self._path)
        self.weighed[element], old = score, element.under("w")
        self._path.assume(f"(and (<= 0.0 {old}) (< (* (- 1.0 {number(self.agents.discount)}) {old}) 1.0))")
        return Term(score, self._path)

    def _no_heavier(self, node: Element, other: Element) -> str:
        return no_better(self.agents, self._score(node), self._score(other))

    def _first_heaviest(self, boxes: Sequence[Box]) -> Element:
        def is_first_heaviest(node: Element) -> str:
            def beaten(other: Element) -> str:
                strictly = implication(self._declaration.before(other, node), negation(self._no_heavier(node, other)))
                return conjunction([self._no_heavier(other, node), strictly])

            return every(boxes, beaten)

        moment = self._when if self._when in ("blank", "after") else "now"
        return self._chosen(("heaviest", moment), boxes, is_first_heaviest)

    def heaviest(self, group: Iterable[Any] | None = None) -> Any:
        boxes = self._declaration.nodes if group is None else self._nodes(group)
        if not self._path.decide(inhabited(boxes)):
            raise ValueError("the group holds no such node")
        return self._member(self._first_heaviest(boxes))

    def outweighs(self, group: Iterable[Any], others: Iterable[Any]) -> Any:
        nodes, rivals = map(self._nodes, (group, others))
        if not self._path.decide(inhabited(rivals)):
            return True
        if not self._path.decide(inhabited(nodes)):
            return False
        best, rival = map(self._first_heaviest, (nodes, rivals))
        return logical(negation(self._no_heavier(best, rival)), self._path)

    def destination(self, agent: Any) -> Any:
        home = self._node(agent)
        elsewhere = self._declaration.neighbours(home)[1:]
        stays = self._path.decide(every(elsewhere, lambda other: self._no_heavier(other, home)))
        return self._member(home if stays else self._first_heaviest(elsewhere))

    def _first(self, key: Hashable, boxes: Sequence[Box], fact: Callable[[Element], str]) -> Element:
        """The first member of which the fact is true. There must be one."""

        def is_first(element: Element) -> str:
            before = self._declaration.before
            earlier = some(boxes, lambda other: conjunction([before(other, element), fact(other)]))
            return conjunction([fact(element), negation(earlier)])

        return self._chosen(key, boxes, is_first)

    def _chosen(self, key: Hashable, boxes: Sequence[Box], fact: Callable[[Element], str]) -> Element:
        """The run forks on the box that holds the one member of which the fact is true."""
        path, key = self._path, (key, *boxes)
        named = [box.element(lambda place: path.name((key, place), "i")) for box in boxes]
        return named[path.choose(key, len(boxes), lambda i: conjunction([boxes[i].holds(named[i]), fact(named[i])]))]

    def _node(self, node: Any) -> Element:
        if not self.is_node(node):
            raise NotSymbolic("a hypothesis used as a node")
        return self._declaration.element(node)

    def _nodes(self, group: Iterable[Any]) -> list[Box]:
        """A declaration may nest its groups, but the view of a real game takes only a group or a flat list."""
        if isinstance(group, Member | str):
            raise NotSymbolic("one node where the view needs a group; put it in a list")
        if not isinstance(group, Group):
            group = list(group)
            if not all(isinstance(each, Member | str) for each in group):
                raise NotSymbolic("a list that holds more than nodes, given to the view; join groups with `|`")
        return self._declaration.nodes_in(group)

    def _member(self, element: Element) -> Member:
        family = self._declaration.declared[element.family].family(self._construction)
        return family.member(tuple(Term(index, self._path, "whole") for index in element.indices))

    def is_node(self, node: Any) -> bool:
        return self._declaration.is_node(self._declaration.element(node))

    def name(self, node: Any) -> str:
        return self._declaration.declared[self._node(node).family].pattern.replace("{}", "?")

    def __getattr__(self, name: str) -> Any:
        raise NotSymbolic(f"view.{name}, which is no part of the view")
