"""Sets of nodes or hypotheses of unknown size, as unions of boxes, and quantifiers over them, in SMT-LIB text."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import NamedTuple

from lowerbounds.proofs.terms import conjunction, disjunction, implication

_depth = ContextVar("depth", default=0)
"""How many quantifiers enclose the fact being written. Variables are named by it, so equal facts get equal text."""


class Element(NamedTuple):
    """A node or a hypothesis: its family, and a term for each index."""

    family: str
    indices: tuple[str, ...]

    def under(self, letter: str) -> str:
        """The value here of the family's function with this letter."""
        name = f"{letter}_{self.family}"
        return f"({name} {' '.join(self.indices)})" if self.indices else name

    def same(self, other: Element) -> str:
        return only(other).holds(self)


class Span(NamedTuple):
    """The indices that are at least every low and below every high."""

    lows: tuple[str, ...]
    highs: tuple[str, ...]

    def holds(self, index: str) -> str:
        return conjunction([*(f"(<= {x} {index})" for x in self.lows), *(f"(< {index} {x})" for x in self.highs)])


def span_of(coordinate: str | Span) -> Span:
    return coordinate if isinstance(coordinate, Span) else Span((coordinate,), (f"(+ {coordinate} 1)",))


class Box(NamedTuple):
    """The members of one family whose indices are each fixed, or in a span. It is empty unless `guard` is true."""

    family: str
    coordinates: tuple[str | Span, ...]
    guard: str = "true"

    def holds(self, element: Element) -> str:
        if element.family != self.family:
            return "false"
        return conjunction([self.guard, *map(_allows, self.coordinates, element.indices)])

    def meets(self, other: Box) -> str:
        if other.family != self.family:
            return "false"
        return conjunction([self.guard, other.guard, *map(_overlap, self.coordinates, other.coordinates)])

    def element(self, name: Callable[[int], str]) -> Element:
        """With the variable `name(place)` for each index that is not fixed."""
        indices = (name(place) if isinstance(each, Span) else each for place, each in enumerate(self.coordinates))
        return Element(self.family, tuple(indices))


def _allows(coordinate: str | Span, index: str) -> str:
    if isinstance(coordinate, Span):
        return coordinate.holds(index)
    return "true" if coordinate == index else f"(= {index} {coordinate})"


def _overlap(first: str | Span, second: str | Span) -> str:
    if isinstance(first, str):
        return _allows(second, first)
    if isinstance(second, str):
        return _allows(first, second)
    return conjunction(f"(< {low} {high})" for low in first.lows + second.lows for high in first.highs + second.highs)


def only(element: Element) -> Box:
    return Box(element.family, element.indices)


def contains(boxes: Iterable[Box], element: Element) -> str:
    return disjunction(box.holds(element) for box in boxes)


def inhabited(boxes: Iterable[Box]) -> str:
    return disjunction(box.meets(box) for box in boxes)


def some(boxes: Iterable[Box], fact: Callable[[Element], str]) -> str:
    return disjunction(_quantified("exists", box, fact) for box in boxes)


def every(boxes: Iterable[Box], fact: Callable[[Element], str]) -> str:
    return conjunction(_quantified("forall", box, fact) for box in boxes)


def _quantified(quantifier: str, box: Box, fact: Callable[[Element], str]) -> str:
    element = box.element(lambda place: f"b{_depth.get()}_{place}")
    with _depth.set(_depth.get() + 1):
        inner = fact(element)
    body = (
        conjunction([box.holds(element), inner]) if quantifier == "exists" else implication(box.holds(element), inner)
    )
    bound = [f"({x} Int)" for x, each in zip(element.indices, box.coordinates, strict=True) if isinstance(each, Span)]
    trivial = body == ("false" if quantifier == "exists" else "true")
    return body if trivial or not bound else f"({quantifier} ({' '.join(bound)}) {body})"


def precedes(first: Sequence[str], second: Sequence[str], *, if_equal: bool = False) -> str:
    """The order of a dictionary, on equally many indices."""
    fact = "true" if if_equal else "false"
    for one, other in zip(reversed(first), reversed(second), strict=True):
        if one != other:
            fact = disjunction([f"(< {one} {other})", conjunction([f"(= {one} {other})", fact])])
    return fact
