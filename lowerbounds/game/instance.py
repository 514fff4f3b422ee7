"""An instance: d disjoint copies of a graph and a class, under the user's names."""

import copy as copying
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Set
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

from lowerbounds.core import display
from lowerbounds.core.bits import members
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.limits import check_size
from lowerbounds.core.numbers import whole
from lowerbounds.game.agents import Agents
from lowerbounds.game.numbered import NumberedInstance

if TYPE_CHECKING:
    import networkx as nx

Node = Hashable
Hypotheses = Mapping[str, Iterable[Any]] | Iterable[Iterable[Any]]
"""Each hypothesis as its positive nodes: by name, or in a list, where they are named h1, h2, ..."""


class Instance:
    """A manipulation graph and a hypothesis class.

    Self-loops are implied, and an undirected edge goes both ways. With `copies` above 1, node x of
    copy c is the string `x@c`, and the class is the product of the copies' classes.

    Inside, node i of copy c has the number c * numbered.size + i, with c counted from 0.
    """

    def __init__(
        self, graph: nx.Graph[Any], hypotheses: Hypotheses, *, copies: int = 1, agents: Agents | None = None
    ) -> None:
        if not hasattr(graph, "adjacency"):
            raise InputError(f"An instance needs a networkx graph, not {type(graph).__name__}.")
        self.agents = agents
        check_size(nodes=len(graph), edges=graph.number_of_edges())
        if not len(graph):
            raise InputError("The graph has no nodes.")
        numbers = {node: number for number, node in enumerate(graph)}
        edges = ((numbers[source], numbers[node]) for source, nodes in graph.adjacency() for node in nodes)
        self.numbered = NumberedInstance(_names(numbers), edges, _node_numbers(hypotheses, numbers))
        self.names = self.numbered.names
        self.nodes: tuple[Node, ...] = tuple(numbers)
        self._repeat(copies)

    def _repeat(self, copies: int) -> None:
        self.copies = whole(copies, "copies", 1)
        check_size(nodes=self.numbered.size, copies=self.copies)
        if self.copies > 1:
            self.names = tuple(f"{name}@{copy + 1}" for copy in range(copies) for name in self.numbered.names)
            self.nodes = self.names

    def _twin(self) -> Self:
        twin = copying.copy(self)
        for cached in ("numbers", "numbers_by_name"):
            vars(twin).pop(cached, None)
        return twin

    def repeated(self, copies: int) -> Self:
        """That many copies of an instance that has one."""
        twin = self._twin()
        twin._repeat(copies)
        return twin

    @cached_property
    def numbers(self) -> Mapping[Node, int]:
        return {node: number for number, node in enumerate(self.nodes)}

    @cached_property
    def numbers_by_name(self) -> Mapping[str, int]:
        """For traces and other text, where a node is its name."""
        return {name: number for number, name in enumerate(self.names)}

    @property
    def size(self) -> int:
        """The number of hypotheses in the whole class."""
        size: int = len(self.numbered.hypotheses) ** self.copies
        return size

    @property
    def ldim(self) -> int:
        """The Littlestone dimension of the whole class, which adds over copies."""
        return self.copies * self.numbered.littlestone.dimension(self.numbered.all_hypotheses)

    @property
    def k_in(self) -> int:
        return max(map(len, self.numbered.predecessors))

    @property
    def k_out(self) -> int:
        return max(map(len, self.numbered.successors))

    def part(self, nodes: int, copy: int) -> int:
        """The nodes of one copy, as a mask that starts at node 0."""
        return nodes >> copy * self.numbered.size & self.numbered.all_nodes

    def joined(self, parts: Iterable[int]) -> int:
        """One mask from the mask of each copy."""
        nodes = 0
        for copy, part in enumerate(parts):
            nodes |= part << copy * self.numbered.size
        return nodes

    def named(self, nodes: int) -> list[str]:
        return [self.names[node] for node in members(nodes)]

    def single(self, copy: int) -> Self:
        """One copy as an instance, under the names that it has here."""
        single = self._twin()
        section = slice(copy * self.numbered.size, (copy + 1) * self.numbered.size)
        single.copies, single.nodes, single.names = 1, self.nodes[section], self.names[section]
        return single

    def targets(self, name: str | None = None) -> tuple[int, ...]:
        """For each copy, the hypotheses that may be the target: all, or those that `name` fixes.

        One name fixes every copy alike. Names separated by commas fix the copies in turn.
        """
        if name is None:
            return (self.numbered.all_hypotheses,) * self.copies
        numbers, name = self.numbered.hypothesis_numbers, str(name)
        names = name.split(",")
        if name in numbers or len(names) != self.copies:
            names = [name] * self.copies
        for each in names:
            if each not in numbers:
                raise unknown("target", each, numbers)
        return tuple(1 << numbers[each] for each in names)

    def __repr__(self) -> str:
        counts = f"{self.numbered.size} nodes, {len(self.numbered.hypotheses)} hypotheses"
        return f"<Instance: {self.copies} copies of {counts}>" if self.copies > 1 else f"<Instance: {counts}>"

    def _repr_svg_(self) -> str | None:
        return display.markup(self)


class NodeSet(Set[Node]):
    """A set of nodes that stays a bitmask, so that built-in learners need not list their classifiers."""

    __slots__ = ("instance", "mask")

    def __init__(self, instance: Instance, mask: int) -> None:
        self.instance = instance
        self.mask = mask

    def __contains__(self, node: object) -> bool:
        number = self.instance.numbers.get(node)
        return number is not None and bool(self.mask >> number & 1)

    def __iter__(self) -> Iterator[Node]:
        return map(self.instance.nodes.__getitem__, members(self.mask))

    def __len__(self) -> int:
        return self.mask.bit_count()

    @classmethod
    def _from_iterable(cls, nodes: Iterable[Any]) -> frozenset[Any]:
        return frozenset(nodes)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}"


def looks_like_mask(items: Collection[Any], numbers: Mapping[Node, int]) -> bool:
    """True for booleans, or a 0 or 1 for each node, which could otherwise be misread as the nodes 0 and 1."""
    kinds = {kind.__name__ for kind in set(map(type, items))}
    if kinds & {"bool", "bool_"}:
        return not any(type(node) is bool for node in numbers)
    if len(items) != len(numbers) or not all(isinstance(item, Real) and item in (0, 1) for item in items):
        return False
    return len(set(items)) < len(items) or any(item not in numbers for item in items)


def _names(nodes: Iterable[Node]) -> list[str]:
    named: dict[str, Node] = {}
    for node in nodes:
        other = named.setdefault(str(node), node)
        if other is not node:
            raise InputError(f"The nodes {other!r} and {node!r} would have the same name in a trace.")
    return list(named)


def _node_numbers(hypotheses: Hypotheses, numbers: Mapping[Node, int]) -> dict[str, list[int]]:
    if isinstance(hypotheses, str) or not isinstance(hypotheses, Iterable):
        raise InputError("hypotheses must be a list or a dict of sets of positive nodes.")
    pairs = (
        hypotheses.items()
        if isinstance(hypotheses, Mapping)
        else ((f"h{number}", nodes) for number, nodes in enumerate(hypotheses, 1))
    )
    numbered: dict[str, list[int]] = {}
    labels = 0
    for name, nodes in pairs:
        if isinstance(nodes, str | Mapping) or not isinstance(nodes, Iterable):
            raise InputError(f"Hypothesis {name!r} must list its positive nodes, but is a {type(nodes).__name__}.")
        if str(name) in numbered:
            raise InputError(f"Two hypotheses are named {str(name)!r}.")
        nodes = list(nodes)
        if looks_like_mask(nodes, numbers):
            raise InputError(f"Hypothesis {name!r} looks like a mask of labels. It must list its positive nodes.")
        try:
            numbered[str(name)] = positives = [numbers[node] for node in nodes]
        except (KeyError, TypeError) as error:
            raise InputError(f"Hypothesis {name!r} names a node that is not in the graph: {error}.") from None
        labels += len(positives)
        check_size(nodes=len(numbers), hypotheses=len(numbered), labels=labels)
    if not numbered:
        raise InputError("The class has no hypotheses.")
    return numbered
