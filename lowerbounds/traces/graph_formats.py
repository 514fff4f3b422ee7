"""Node-link JSON, GraphML and GML, read by networkx, with checks for what it would add or drop in silence."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

import msgspec

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.limits import check_size
from lowerbounds.traces.drawing import Drawing
from lowerbounds.traces.fields import converted
from lowerbounds.traces.roster import Roster, name_of, plain

if TYPE_CHECKING:
    import networkx as nx

_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"
_GML_OPENING = re.compile(r'(?:"[^"]*"|#.*|[^"#])*?\bgraph\s*\[')


class _Link(msgspec.Struct):
    source: Any
    target: Any


class _NodeLinkFile(msgspec.Struct):
    nodes: list[dict[str, Any]]
    links: list[_Link] | None = None
    edges: list[_Link] | None = None
    directed: bool | None = None
    graph: Any = None
    hypotheses: Any = None
    copies: Any = None
    agents: Any = None


def is_node_link(fields: object) -> bool:
    nodes = fields.get("nodes") if isinstance(fields, dict) else None
    return isinstance(nodes, list) and any(isinstance(node, dict) for node in nodes)


def node_link(fields: object, names: str) -> Drawing:
    file = converted(fields, _NodeLinkFile, None)
    links = file.edges if file.links is None else file.links
    if links is None or (file.edges is not None and file.edges != links):
        raise InputError('Node-link JSON has its edges under one key, either "links" or "edges".')
    check_size(nodes=len(file.nodes), edges=len(links))
    anonymous = [number for number, node in enumerate(file.nodes, 1) if "id" not in node]
    if 0 < len(anonymous) < len(file.nodes):
        raise InputError(f'Node {anonymous[0]} has no "id", though others do.')
    nodes = [node | {"id": name_of(node.get("id", number))} for number, node in enumerate(file.nodes)]
    pairs = Roster(node["id"] for node in nodes).edges((link.source, link.target) for link in links)
    with _networkx("node-link JSON") as nx:
        edges = [{"source": source, "target": target} for source, target in pairs]
        graph = nx.node_link_graph({"nodes": nodes, "edges": edges}, directed=True, multigraph=False, edges="edges")
    carried = file.graph if isinstance(file.graph, dict) else {}
    hypotheses = carried.get("hypotheses") if file.hypotheses is None else file.hypotheses
    extras = {"hypotheses": hypotheses, "copies": file.copies, "agents": file.agents}
    return _drawing(graph, file.directed, names, {key: value for key, value in extras.items() if value is not None})


def graphml(data: bytes, names: str) -> Drawing:
    check_size(nodes=data.count(b"<node "), edges=data.count(b"<edge "))
    with _networkx("GraphML") as nx:
        root = ElementTree.fromstring(data)
        for element in root.iter():  # files typed by hand leave the namespace out
            element.tag = element.tag if element.tag.startswith("{") else _GRAPHML + element.tag
        direction = _checked_graphml(root)
        graph = nx.parse_graphml(ElementTree.tostring(root), force_multigraph=True)
    return _drawing(graph, direction, names, {})


def _checked_graphml(root: ElementTree.Element) -> bool | None:
    """Whether the one graph is directed. Each edge is given its ends' declared spelling, and its own direction."""
    graphs = list(root.iter(f"{_GRAPHML}graph"))
    if len(graphs) != 1:
        raise InputError(f"The file has {len(graphs)} <graph> elements, and an instance needs one, without groups.")
    graph = graphs[0]
    nodes, edges = graph.findall(f"{_GRAPHML}node"), graph.findall(f"{_GRAPHML}edge")
    for what, elements, keys in (("Node", nodes, ["id"]), ("Edge", edges, ["source", "target"])):
        for number, element in enumerate(elements, 1):
            if missing := [key for key in keys if element.get(key) is None]:
                raise InputError(f"{what} {number} has no {missing[0]}.")
    default = graph.get("edgedefault")
    if default not in (None, "directed", "undirected"):
        raise unknown("edgedefault", str(default), ["directed", "undirected"])
    pairs = Roster(node.get("id") for node in nodes).edges((edge.get("source"), edge.get("target")) for edge in edges)
    usual = None if default is None else default == "directed"
    ways = [{"true": True, "1": True, "false": False, "0": False}.get(e.get("directed", ""), usual) for e in edges]
    graph.set("edgedefault", "directed")
    for edge, (source, target), way in zip(edges, pairs, ways, strict=True):
        edge.clear()
        edge.attrib = {"source": source, "target": target}
        if way is False:
            ElementTree.SubElement(graph, edge.tag, source=target, target=source)
    return None if None in ways else True


def gml(text: str, names: str) -> Drawing:
    check_size(nodes=len(re.findall(r"\bnode\s*\[", text)), edges=len(re.findall(r"\bedge\s*\[", text)))
    if opening := _GML_OPENING.match(text):  # networkx takes an edge twice only in a multigraph
        text = f"{opening[0]} multigraph 1 {text[opening.end() :]}"
    with _networkx("GML") as nx:
        graph = nx.parse_gml(text.split("\n"), label=None)
    labelled = any(label not in (None, "") for _, label in graph.nodes(data="label"))
    return _drawing(graph, graph.is_directed(), names or ("label" if labelled else "id"), {})


@contextmanager
def _networkx(kind: str) -> Iterator[Any]:
    import networkx

    try:
        with warnings.catch_warnings(action="ignore"):  # they are about attributes and ports, which do not count
            yield networkx
    except InputError:
        raise
    except Exception as error:  # its readers let KeyError, TypeError and others through
        raise InputError(f"This is not valid {kind}: {str(error)[:200]}.") from None


def _drawing(graph: nx.Graph[Any], directed: bool | None, names: str, extras: dict[str, Any]) -> Drawing:
    """Nodes are named by their ids, or by the attribute `names`."""
    named: dict[object, str] = {}
    owners: dict[str, object] = {}
    for node, attributes in graph.nodes(data=True):
        value = node if names in ("", "id") else attributes.get(names)
        if value in (None, ""):
            raise InputError(f"Node {node!r} has no {names or 'id'}. Give it one, or add :names=id to the file's name.")
        named[node] = name_of(value)
        other = owners.setdefault(plain(named[node]), node)
        if other != node:
            fix = "" if names in ("", "id") else " Rename one, or add :names=id to the file's name."
            raise InputError(f"The nodes {other!r} and {node!r} are both named {named[node]!r}.{fix}")
    edges = [(named[source], named[target]) for source, target in graph.edges()]
    return Drawing(list(named.values()), edges, directed, _other_names(graph.nodes, names or "id"), extras)


def _other_names(nodes: Mapping[Any, Mapping[str, Any]], used: str) -> str:
    offered = [key for key in ("label", "name") if all(key in attributes for attributes in nodes.values())]
    others = [key for key in ("id", *offered) if key != used]
    return f"To name nodes by their {others[0]}, add :names={others[0]} to the graph's file name." if others else ""
