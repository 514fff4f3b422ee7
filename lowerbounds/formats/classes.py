"""Hypothesis classes for a graph that has none: listed in a file, or built from a name."""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from lowerbounds.core.errors import InputError, abridged, unknown
from lowerbounds.core.limits import LIMITS, check_size
from lowerbounds.core.numbers import is_number, whole
from lowerbounds.formats.node_names import NodeNames

NamedHypotheses = dict[str, list[str]]
"""The positive nodes of each hypothesis, by name."""

CLASS_NAMES = "singletons, thresholds or up-to:k=2"
CLASS_SHAPE = 'Hypotheses are JSON lists of positive nodes: [["a"], ["a", "b"]], or {"one": ["a"], "two": ["a", "b"]}.'


def class_from(listed: object, node_names: NodeNames) -> NamedHypotheses:
    """The class in a JSON value."""
    if isinstance(listed, list):
        listed = _numbered(listed)
    if not isinstance(listed, dict) or not listed:
        raise InputError(f"An instance needs at least one hypothesis. {CLASS_SHAPE}")
    for name, nodes in listed.items():
        if not isinstance(nodes, list):
            raise InputError(f"Hypothesis {name!r} is {str(nodes)[:40]!r}, not a list. {CLASS_SHAPE}")
    check_size(nodes=len(node_names.names), hypotheses=len(listed), labels=sum(map(len, listed.values())))
    return {name: node_names.positives(nodes, f"Hypothesis {name!r}") for name, nodes in listed.items()}


def _numbered(hypotheses: Sequence[list[str]]) -> NamedHypotheses:
    return {f"h{number}": nodes for number, nodes in enumerate(hypotheses, 1)}


def singletons(nodes: list[str]) -> NamedHypotheses:
    """Exactly one node is positive."""
    return {node: [node] for node in nodes}


def thresholds(nodes: list[str], order: str = "") -> NamedHypotheses:
    """The nodes from some point on are positive, or none is."""
    check_size(nodes=len(nodes), labels=math.comb(len(nodes) + 1, 2))
    numeric = all(map(is_number, nodes))
    by_name = sorted(nodes, key=Fraction) if numeric else sorted(nodes, key=_natural)
    orders = {"name": by_name, "listed": nodes}
    if not order and not numeric and by_name != nodes:
        raise InputError(
            f"Thresholds need an order of the nodes. Choose thresholds:order=listed ({abridged(nodes, 4)}) or "
            f"thresholds:order=name ({abridged(by_name, 4)})."
        )
    if order and order not in orders:
        raise unknown("order", order, orders)
    ordered = orders[order or "name"]
    return {f"from-{node}": ordered[place:] for place, node in enumerate(ordered)} | {"none": []}


def _natural(name: str) -> list[object]:
    """Sorts x2 before x10."""
    return [Fraction(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d{1,200})", name))]


def up_to(nodes: list[str], k: int) -> NamedHypotheses:
    """At most k nodes are positive."""
    sizes = range(min(whole(k, "k", 0), len(nodes)) + 1)
    most = LIMITS["hypotheses in one copy"]
    if any(count > most for count in itertools.accumulate(math.comb(len(nodes), size) for size in sizes)):
        raise InputError(f"Too many hypotheses: up-to:k={k} on {len(nodes):,} nodes passes the limit of {most:,}.")
    chosen = [list(positives) for size in sizes for positives in itertools.combinations(nodes, size)]
    named = {"+".join(positives) or "none": positives for positives in chosen}
    return named if len(named) == len(chosen) else _numbered(chosen)


CLASSES: dict[str, Callable[..., NamedHypotheses]] = {
    "singletons": singletons,
    "thresholds": thresholds,
    "up-to": up_to,
}
