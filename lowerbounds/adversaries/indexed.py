"""A construction that declares its nodes, edges and hypotheses once, over indices.

The graph at any size is built from that declaration, and a proof for all sizes reads the same one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

lazy import networkx as nx

from lowerbounds.adversaries.construction import Construction
from lowerbounds.adversaries.groups import Family, Group, group_of
from lowerbounds.core.errors import InputError
from lowerbounds.core.limits import check_size
from lowerbounds.core.numbers import whole
from lowerbounds.core.unknowns import Unknown
from lowerbounds.game.agents import Agents

Size = int | str | Callable[[Any], Any]
"""A number, the name of a parameter, or a function of the construction."""


class FamilyDeclaration:
    """A class attribute. On a construction it is a `Family`, or the one member if there are no indices."""

    name: str

    def __init__(self, pattern: str, sizes: tuple[Size, ...], nodes: Callable[..., Any] | None) -> None:
        if pattern.count("{}") != len(sizes):
            raise InputError(f"The names {pattern!r} need one {{}} for each size, and {len(sizes)} sizes are given.")
        self.pattern, self.sizes, self._nodes = pattern, sizes, nodes

    def __set_name__(self, owner: type, name: str) -> None:
        if vars(self).get("name", name) != name:
            raise InputError(f"The family {self.name} cannot also be called {name}. Use a property for a second name.")
        self.name = name

    def __get__(self, construction: IndexedConstruction | None, owner: type) -> Any:
        if construction is None:
            return self
        family = self.family(construction)
        value = vars(construction)[self.name] = family if self.sizes else family[()]
        return value

    def family(self, construction: IndexedConstruction) -> Family:
        families = vars(construction).setdefault("_families", {})
        if self.name not in families:
            sizes = [self._size(construction, size) for size in self.sizes]
            of_nodes, unknown = isinstance(self, NodeFamily), isinstance(construction.d, Unknown)
            families[self.name] = Family(self.name, self.pattern, sizes, of_nodes=of_nodes, unknown=unknown)
        family: Family = families[self.name]
        return family

    def _size(self, construction: IndexedConstruction, size: Size) -> Any:
        value = getattr(construction, size) if isinstance(size, str) else size(construction) if callable(size) else size
        return value if isinstance(value, Unknown) else whole(value, f"A size of {self.name}", 0)

    def nodes_of(self, construction: IndexedConstruction, indices: tuple[Any, ...]) -> Group:
        """Where a node's edges go, or a hypothesis's positive nodes."""
        return group_of([] if self._nodes is None else self._nodes(construction, *indices))

    def members(self, construction: IndexedConstruction) -> Iterator[tuple[tuple[int, ...], str]]:
        family = self.family(construction)
        return zip(product(*map(range, family.sizes)), family.names(), strict=True)


class NodeFamily(FamilyDeclaration):
    """Nodes named by `pattern`, with one index for each size. `to(self, *indices)` gives a node's out-neighbours."""

    def __init__(self, pattern: str, *sizes: Size, to: Callable[..., Any] | None = None) -> None:
        super().__init__(pattern, sizes, to)


class HypothesisFamily(FamilyDeclaration):
    """Hypotheses named by `pattern`. `positive(self, *indices)` gives the nodes that one labels positive."""

    def __init__(self, pattern: str, *sizes: Size, positive: Callable[..., Any]) -> None:
        super().__init__(pattern, sizes, positive)


@dataclass(frozen=True)
class IndexedConstruction(Construction):
    """Subclass this as a frozen dataclass, with `NodeFamily` and `HypothesisFamily` objects as class attributes.

    Nodes are ordered by their number of indices, then by the indices, and then as their families are declared.
    Hypotheses are ordered family by family.
    """

    def __post_init__(self) -> None:
        if not isinstance(self.d, Unknown):
            super().__post_init__()

    @classmethod
    def declared[Kind: FamilyDeclaration](cls, kind: type[Kind]) -> list[Kind]:
        """A family that a subclass declares again keeps its place."""
        attributes = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
        return [value for value in attributes.values() if isinstance(value, kind)]

    def size(self) -> dict[str, int]:
        kinds = self.declared(NodeFamily), self.declared(HypothesisFamily)
        nodes, hypotheses = (sum(each.family(self).count() for each in kind) for kind in kinds)
        check_size(nodes=nodes, hypotheses=hypotheses)  # before the members are listed
        edges, labels = (
            sum(each.nodes_of(self, indices).count() for each in kind for indices, _ in each.members(self))
            for kind in kinds
        )
        return {"nodes": nodes, "edges": edges, "hypotheses": hypotheses, "labels": labels}

    def graph(self) -> nx.DiGraph[str]:
        nodes = [(indices, name, each) for each in self.declared(NodeFamily) for indices, name in each.members(self)]
        nodes.sort(key=lambda node: (len(node[0]), node[0]))
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(_all_different([name for _, name, _ in nodes], "nodes"))
        graph.add_edges_from(
            (name, other)
            for indices, name, each in nodes
            for other in each.nodes_of(self, indices).names()
            if other != name
        )
        if len(graph) > len(nodes):
            raise InputError(f"An edge ends at {list(graph)[len(nodes)]!r}, which is in no family of nodes.")
        return graph

    def hypotheses(self) -> dict[str, list[str]]:
        listed = [(name, each, at) for each in self.declared(HypothesisFamily) for at, name in each.members(self)]
        _all_different([name for name, _, _ in listed], "hypotheses")
        return {name: list(each.nodes_of(self, indices).names()) for name, each, indices in listed}

    def guarantee(self, agents: Agents, rounds: int | None) -> int | float | None:
        return None


def _all_different(names: list[str], what: str) -> list[str]:
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise InputError(
                f"Two {what} have the name {name!r}. "
                "Give each family a pattern of its own, with a separator between its indices."
            )
        seen.add(name)
    return names
