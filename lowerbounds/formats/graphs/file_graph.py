"""The nodes and edges that every reader of a graph file returns. Unlike an instance, it needs no hypothesis class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lowerbounds.core.errors import InputError
from lowerbounds.core.limits import check_size
from lowerbounds.formats.node_names import NodeNames, name_of, normalized

EDGE_TYPES = {"directed": True, "undirected": False, "mutual": False}
"""Whether an edge goes one way, by the word that GraphML, GEXF and Gephi's tables have for it."""


class Edge(NamedTuple):
    source: Any
    target: Any
    directed: bool | None
    """None if the file does not say."""
    weight: object = None


@dataclass(frozen=True)
class FileGraph:
    nodes: list[str]
    edges: list[Edge]
    advice: str = ""
    """What to try if a hypothesis names a node that is not here."""
    extras: dict[str, Any] = field(default_factory=dict)
    """Keys of our own format that the file carries, such as its hypotheses."""

    def arcs(self, directed: bool | None, name: str) -> list[tuple[str, str]]:
        """The directed edges, with an undirected one in both directions. `name` is the file's, for messages.

        `directed` is the user's parameter. It applies to the edges whose direction the file does not state. If the file
        states every direction, it overrides them all.
        """
        unstated = [edge for edge in self.edges if edge.directed is None]
        arcs = [(edge.source, edge.target) for edge in self.edges]
        for source, target, stated, _ in self.edges:
            if (directed if stated is None or (directed is not None and not unstated) else stated) is False:
                arcs.append((target, source))
        if unstated and directed is None:
            listed = set(arcs)
            for source, target, _, _ in unstated:
                if (target, source) not in listed:
                    raise InputError(
                        f"The file does not say whether the edge from {source!r} to {target!r} also goes back. "
                        f"Write {name}:directed=true if edges go one way, or {name}:directed=false if both."
                    )
        return arcs


def has_weights(weights: Iterable[object]) -> bool:
    """Tools write the weight 1 on every edge of a graph that has none."""
    written = (str(each).replace(",", ".") for each in weights if each not in (None, "", 1))
    return any(normalized(each) not in ("", "1") for each in written)


def graph_from_declarations(
    nodes: Sequence[tuple[Any, Mapping[str, Any]]], edges: Sequence[Edge], names: str
) -> FileGraph:
    """The graph of a file that declares each node with an id and attributes. The attribute `names` names the nodes."""
    check_size(nodes=len(nodes), edges=len(edges))
    named: dict[str, str] = {}
    owners: dict[str, Any] = {}
    for number, (node, attributes) in enumerate(nodes, 1):
        if node in (None, ""):
            raise InputError(f'Node {number} has no "id".')
        value = node if names == "id" else attributes.get(names)
        if value in (None, ""):
            raise InputError(f"Node {node!r} has no {names}. Give it one, or add :names=id to the file's name.")
        name = name_of(value)
        if named.setdefault(name_of(node), name) != name:
            raise InputError(f"Two nodes have the id {node!r}.")
        other = owners.setdefault(normalized(name), node)
        if name_of(other) != name_of(node):
            fix = "" if names == "id" else " Rename one, or add :names=id to the file's name."
            raise InputError(f"The nodes {other!r} and {node!r} are both named {name!r}.{fix}")
    for number, edge in enumerate(edges, 1):
        if edge.source is None or edge.target is None:
            raise InputError(f"Edge {number} has no {'source' if edge.source is None else 'target'}.")
    ends = NodeNames(named).edges((edge.source, edge.target) for edge in edges)
    edges = [Edge(named[a], named[b], edge.directed, edge.weight) for (a, b), edge in zip(ends, edges, strict=True)]
    offered = [key for key in ("label", "name") if all(key in attributes for _, attributes in nodes)]
    others = [key for key in ("id", *offered) if key != names]
    advice = f"To name nodes by their {others[0]}, add :names={others[0]} to the graph's file name." if others else ""
    return FileGraph(list(dict.fromkeys(named.values())), edges, advice)
