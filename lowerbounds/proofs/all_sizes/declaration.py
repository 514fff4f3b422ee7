"""The graph and the class of an indexed construction at every size, read by running its declaration on terms."""

import re
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from lowerbounds.adversaries.groups import Block, Member, group_of
from lowerbounds.adversaries.indexed import FamilyDeclaration, HypothesisFamily, IndexedConstruction, NodeFamily
from lowerbounds.core.errors import Undecided
from lowerbounds.core.unknowns import NotSymbolic
from lowerbounds.proofs.all_sizes.boxes import Box, Element, Span, contains, every, inhabited, only, precedes, some
from lowerbounds.proofs.all_sizes.names import same_name
from lowerbounds.proofs.all_sizes.unbuilt import FailsAt, Unbuilt
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.terms import Term, conjunction, disjunction, integer, negation

STATEMENT = "Names are distinct, every edge ends at a node, and the hypotheses are distinct and at least one."
OWN_INDEX = re.compile(r"\bx(\d+)\b")
"""In the boxes of a member, x0, x1, ... stand for its own indices."""


class Declaration:
    def __init__(self, unbuilt: Unbuilt) -> None:
        """Raises `FailsAt` unless `STATEMENT` is true at every size."""
        kind = unbuilt.kind
        for name in ("graph", "hypotheses", "one_copy", "instance"):
            if getattr(kind, name) is not getattr(IndexedConstruction, name):
                raise Undecided(f"a construction with its own `{name}`, which may differ from its families")
        nodes, hypotheses = kind.declared(NodeFamily), kind.declared(HypothesisFamily)
        self.declared: dict[str, FamilyDeclaration] = {
            each.name if each.name.isascii() else str(place): each for place, each in enumerate([*nodes, *hypotheses])
        }
        """By the family's name in queries."""
        self._names = {each.name: family for family, each in self.declared.items()}
        self.sizes = {family: self._sizes(unbuilt, each) for family, each in self.declared.items()}
        whole = [Box(family, tuple(Span(("0",), (x,)) for x in sizes)) for family, sizes in self.sizes.items()]
        self.nodes, self.hypotheses = whole[: len(nodes)], whole[len(nodes) :]
        self.boxes = {box.family: self._boxes_of_member(unbuilt, box) for box in whole}
        products = [_folded("*", self.sizes[box.family], "1") for box in self.hypotheses]
        self.class_size = _folded("+", products, "0")
        self._earlier = {box.family: _folded("+", products[:place], "0") for place, box in enumerate(self.hypotheses)}
        self._check(unbuilt)

    def _sizes(self, unbuilt: Unbuilt, declared: FamilyDeclaration) -> tuple[str, ...]:
        found = unbuilt.explored(lambda path: tuple(map(integer, declared.family(unbuilt.construction(path)).sizes)))
        _, sizes = found.pop()
        for path, others in found:
            pairs = zip(others, sizes, strict=True)
            sizes = tuple(a if a == b else f"(ite {conjunction(path.facts)} {a} {b})" for a, b in pairs)
        return sizes

    def _boxes_of_member(self, unbuilt: Unbuilt, whole: Box) -> list[Box]:
        own = whole.element("x{}".format)

        def run(path: Path) -> list[Box]:
            indices = tuple(Term(index, path, "whole") for index in own.indices)
            return self.nodes_in(self.declared[whole.family].nodes_of(unbuilt.construction(path), indices))

        inside = unbuilt.assuming(whole.holds(own))
        try:
            found = inside.explored(run)
        except FailsAt as failure:
            failure.facts.append(whole.holds(own))
            raise
        if len(found) == 1:
            return found[0][1]
        return [box._replace(guard=conjunction(path.facts)) for path, boxes in found for box in boxes]

    def _check(self, unbuilt: Unbuilt) -> None:
        def alike(first: Element, second: Element) -> str:
            return every(self.nodes, lambda node: f"(= {self.labels(first, node)} {self.labels(second, node)})")

        def has_twin(first: Element) -> str:
            return some(self.hypotheses, lambda other: conjunction([self.before(first, other), alike(first, other)]))

        def shares_name(members: list[Box]) -> str:
            def with_later(first: Element, other: Element) -> str:
                one, another = (self.declared[each.family].pattern for each in (first, other))
                order = self.before(first, other)
                return order if order == "false" else conjunction([order, same_name(first, one, other, another)])

            return some(members, lambda first: some(members, partial(with_later, first)))

        faults = {
            "a size is negative": disjunction(f"(< {size} 0)" for sizes in self.sizes.values() for size in sizes),
            "there is no node": negation(inhabited(self.nodes)),
            "there is no hypothesis": negation(inhabited(self.hypotheses)),
            "two nodes have the same name": shares_name(self.nodes),
            "two hypotheses have the same name": shares_name(self.hypotheses),
            "two hypotheses label the same nodes": some(self.hypotheses, has_twin),
        }
        for reason, fault in faults.items():
            if unbuilt.queries.satisfiable([fault], "declaration"):
                raise FailsAt("declaration", reason, [fault])

    def element(self, member: Any) -> Element:
        """A family without indices may be given by its one name."""
        if isinstance(member, Member):
            return Element(self._names[member.family.name], tuple(map(integer, member.indices)))
        for family, declared in self.declared.items():
            if not declared.sizes and isinstance(declared, NodeFamily) and member == declared.pattern.format():
                return Element(family, ())
        raise NotSymbolic(f"the name {member!r}; take a member from its family, as in self.leaves[0]")

    def is_node(self, element: Element | Box) -> bool:
        return isinstance(self.declared[element.family], NodeFamily)

    def nodes_in(self, group: Any) -> list[Box]:
        boxes = [self._box(x) if isinstance(x, Block) else only(self.element(x)) for x in group_of(group).parts]
        if not all(map(self.is_node, boxes)):
            raise NotSymbolic("a hypothesis used as a node")
        return boxes

    def _box(self, block: Block) -> Box:
        def coordinate(given: Any, size: str) -> str | Span:
            if not isinstance(given, slice):
                return integer(given)
            lows, highs = dict.fromkeys(["0", integer(given.start)]), dict.fromkeys([size, integer(given.stop)])
            return Span(tuple(lows), tuple(highs))

        family = self._names[block.family.name]
        return Box(family, tuple(map(coordinate, block.coordinates, self.sizes[family])))

    def _of(self, member: Element) -> list[Box]:
        filled = partial(OWN_INDEX.sub, lambda index: member.indices[int(index[1])])

        def coordinate(each: str | Span) -> str | Span:
            return Span(*(tuple(map(filled, ends)) for ends in each)) if isinstance(each, Span) else filled(each)

        boxes = self.boxes[member.family]
        return [Box(box.family, tuple(map(coordinate, box.coordinates)), filled(box.guard)) for box in boxes]

    def neighbours(self, agent: Element) -> list[Box]:
        """The first box is the agent itself."""
        return [only(agent), *self._of(agent)]

    def labels(self, hypothesis: Element, node: Element) -> str:
        return contains(self._of(hypothesis), node)

    def qualifies(self, hypothesis: Element, agent: Element) -> str:
        """The fact that the agent's true label is 1: the hypothesis labels one of its neighbours."""
        return disjunction(near.meets(positive) for near in self.neighbours(agent) for positive in self._of(hypothesis))

    def before(self, first: Element, second: Element) -> str:
        """The order of the built graph, or of the built class."""
        order = list(self.declared)
        declared_first = order.index(first.family) < order.index(second.family)
        if not self.is_node(first) and first.family != second.family:
            return "true" if declared_first else "false"
        if len(first.indices) != len(second.indices):
            return "true" if len(first.indices) < len(second.indices) else "false"
        return precedes(first.indices, second.indices, if_equal=declared_first)

    def position(self, hypothesis: Element) -> str:
        """In the class, from 0."""
        place = "0"
        for index, size in zip(hypothesis.indices, self.sizes[hypothesis.family], strict=True):
            place = index if place == "0" else f"(+ (* {place} {size}) {index})"
        return _folded("+", [self._earlier[hypothesis.family], place], "0")

    def several(self, count: int, fact: Callable[[Element], str], after: Element | None = None) -> str:
        """The fact that at least so many hypotheses are like this."""

        def with_more(each: Element) -> str:
            order = "true" if after is None else self.before(after, each)
            return order if order == "false" else conjunction([order, fact(each), self.several(count - 1, fact, each)])

        return some(self.hypotheses, with_more) if count else "true"


def _folded(symbol: str, terms: list[str] | tuple[str, ...], neutral: str) -> str:
    kept = [term for term in terms if term != neutral]
    return reduce(lambda first, second: f"({symbol} {first} {second})", kept) if kept else neutral
