"""The degrees, the size of the class and its Littlestone dimension, as formulas in the sizes that z3 has proved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import combinations, product

from lowerbounds.core.errors import Undecided
from lowerbounds.proofs.all_sizes.boxes import Box, Element, Span, only, some, span_of
from lowerbounds.proofs.all_sizes.declaration import OWN_INDEX, Declaration
from lowerbounds.proofs.all_sizes.queries import IndexedQueries, expanded
from lowerbounds.proofs.terms import conjunction, negation

COUNTING = (
    "A box of indices holds the product of its sides, and a union of boxes is counted by inclusion and exclusion."
)

_MOST_BOXES = 7
_DEEPEST_TREE = 3


@dataclass(frozen=True)
class Greatest:
    term: str
    candidates: tuple[str, ...]
    """The term is the greatest of these, and each of them may be the only greatest."""


class Quantities:
    """Of one copy. Each is derived when it is first asked for, and raises `Undecided` if it cannot be."""

    def __init__(self, declaration: Declaration, queries: IndexedQueries) -> None:
        self._declaration, self._queries = declaration, queries

    @cached_property
    def k_out(self) -> Greatest:
        return self._greatest_degree("k_out")

    @cached_property
    def k_in(self) -> Greatest:
        return self._greatest_degree("k_in")

    @cached_property
    def least_ldim(self) -> str:
        """Two distinct hypotheses shatter a node."""
        return self._choice([], f"(>= {self._declaration.class_size} 2)", "1", "0")

    @cached_property
    def most_ldim(self) -> int | None:
        """The least depth past which no tree is shattered, from 1. None if z3 finds no such depth."""
        for depth in range(1, _DEEPEST_TREE):
            if not self._queries.possible([self._shatters(depth + 1, [])], f"ldim is at most {depth}"):
                return depth
        return None

    def _shatters(self, depth: int, above: list[tuple[Element, bool]]) -> str:
        """The fact that the hypotheses which agree with the labels `above` shatter a tree of this depth."""
        declaration = self._declaration

        def agrees(hypothesis: Element) -> str:
            facts = ((declaration.labels(hypothesis, node), positive) for node, positive in above)
            return conjunction(fact if positive else negation(fact) for fact, positive in facts)

        def splits(node: Element) -> str:
            return conjunction(self._shatters(depth - 1, [*above, (node, positive)]) for positive in (True, False))

        return some(declaration.nodes, splits) if depth else some(declaration.hypotheses, agrees)

    def _greatest_degree(self, name: str) -> Greatest:
        """Some likely nodes give candidates. z3 then shows that no node at all has a greater degree."""
        neighbours = self._declaration.neighbours if name == "k_out" else self._predecessors
        candidates, degrees = list[str](), list[tuple[str, str]]()
        for family in self._declaration.nodes:
            node = family.element("i{}".format)
            degree = self._count([family.holds(node)], neighbours(node))
            degrees.append((family.holds(node), degree))
            varies = any(index in degree.replace(")", " ").split() for index in node.indices)
            for indices in product(
                *map(_likely if varies else lambda _: ["0"], self._declaration.sizes[family.family])
            ):
                exists = family.holds(likely := Element(family.family, indices))
                candidates.append(self._choice([], exists, self._count([exists], neighbours(likely)), "0"))
        kept = list(dict.fromkeys(candidates))
        for candidate in reversed(kept.copy()):
            others = [each for each in kept if each != candidate]
            if others and self._queries.implied([], f"(<= {candidate} {reduce(_greater, others)})", name):
                kept = others
        greatest = reduce(_greater, kept)
        for exists, degree in degrees:
            if self._queries.satisfiable([exists, f"(> {degree} {greatest})"], f"no node has a degree above {name}"):
                raise Undecided(f"a graph for whose {name} no formula was found")
        return Greatest(greatest, tuple(kept))

    def _predecessors(self, node: Element) -> list[Box]:
        """Turn each box of edges round. Each of its ends may be one index of the source plus a constant."""
        found = [only(node)]
        for source in self._declaration.nodes:
            for box in (each for each in self._declaration.boxes[source.family] if each.family == node.family):
                if OWN_INDEX.search(box.guard):
                    raise Undecided("edges whose declaration has cases, so that k_in cannot be counted")
                lows, highs = ([list(span_of(each)[end]) for each in source.coordinates] for end in (0, 1))
                guards = [box.guard]
                for index, span in zip(node.indices, map(span_of, box.coordinates), strict=True):
                    for end, is_low in [*((low, True) for low in span.lows), *((high, False) for high in span.highs)]:
                        if own := OWN_INDEX.search(end):  # x + c <= index, or index < x + c
                            limit = f"(+ (- {index} {self._offset(end, own[0])}) 1)"
                            (highs if is_low else lows)[int(own[1])].append(limit)
                        else:
                            guards.append(f"(<= {end} {index})" if is_low else f"(< {index} {end})")
                spans = (Span(tuple(low), tuple(high)) for low, high in zip(lows, highs, strict=True))
                found.append(Box(source.family, tuple(spans), conjunction(guards)))
        return found

    def _offset(self, end: str, index: str) -> str:
        offset = OWN_INDEX.sub("0", end)
        if not self._queries.implied([], f"(= {end} (+ {index} {offset}))", "k_in"):
            raise Undecided("an edge whose index is not the source's plus a constant, so that k_in cannot be counted")
        return offset

    def _count(self, known: Sequence[str], boxes: Sequence[Box]) -> str:
        terms = ["0", "0"]
        for family in dict.fromkeys(box.family for box in boxes):
            terms += self._included_and_excluded(known, [box for box in boxes if box.family == family])
        text: str = expanded(self._queries.parsed(f"(+ {' '.join(terms)})")).sexpr()
        return " ".join(text.split())

    def _included_and_excluded(self, known: Sequence[str], boxes: Sequence[Box]) -> Iterator[str]:
        if len(boxes) > _MOST_BOXES:
            raise Undecided(f"a node with more than {_MOST_BOXES} groups of neighbours in one family")
        for number in range(1, len(boxes) + 1):
            for chosen in combinations(boxes, number):
                guard, volume = conjunction(box.guard for box in chosen), "1"
                for coordinates in zip(*(box.coordinates for box in chosen), strict=True):
                    volume = f"(* {volume} {self._length([*known, guard], list(map(span_of, coordinates)))})"
                volume = self._choice(known, guard, volume, "0")
                yield volume if number % 2 else f"(- {volume})"

    def _length(self, known: Sequence[str], spans: Sequence[Span]) -> str:
        """Of the intersection."""
        choice = partial(self._choice, known)
        low = reduce(lambda a, b: choice(f"(>= {a} {b})", a, b), dict.fromkeys(x for each in spans for x in each.lows))
        high = reduce(
            lambda a, b: choice(f"(<= {a} {b})", a, b), dict.fromkeys(x for each in spans for x in each.highs)
        )
        return choice(f"(< {low} {high})", f"(- {high} {low})", "0")

    def _choice(self, known: Sequence[str], condition: str, then: str, otherwise: str) -> str:
        """An if-then-else, or one branch if that is always its value."""
        if condition == "true":
            return then
        for branch, other_case in ((then, negation(condition)), (otherwise, condition)):
            if self._queries.implied([*known, other_case], f"(= {then} {otherwise})", "counting"):
                return branch
        return f"(ite {condition} {then} {otherwise})"


def _likely(size: str) -> list[str]:
    """The indices at which a degree that varies is looked for at its greatest."""
    return ["0", "1", f"(div {size} 2)", f"(- {size} 1)"]


def _greater(first: str, second: str) -> str:
    return f"(ite (>= {first} {second}) {first} {second})"
