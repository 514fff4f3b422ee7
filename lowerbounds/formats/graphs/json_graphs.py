"""Node-link JSON and Cytoscape's JSON.

networkx's readers would add a node for a misspelt end of an edge, and fail on the files of Cytoscape itself.
"""

from dataclasses import replace
from typing import Any

import msgspec

from lowerbounds.core.errors import InputError
from lowerbounds.formats.fields import converted
from lowerbounds.formats.graphs.file_graph import Edge, FileGraph, graph_from_declarations

_Attributes = dict[str, Any]


class _GraphFile(msgspec.Struct, kw_only=True):
    directed: bool | None = None
    hypotheses: Any = None
    copies: Any = None
    agents: Any = None


class _NodeLinkFile(_GraphFile):
    nodes: list[_Attributes]
    links: list[_Attributes] | None = None
    edges: list[_Attributes] | None = None
    graph: Any = None


class _Element(msgspec.Struct):
    data: _Attributes
    group: str | None = None

    def is_edge(self) -> bool:
        return self.group == "edges" if self.group else "source" in self.data and "target" in self.data


class _Elements(msgspec.Struct, forbid_unknown_fields=True):
    nodes: list[_Element]
    edges: list[_Element] = []


class _CytoscapeFile(_GraphFile):
    elements: _Elements | list[_Element]
    multigraph: Any = None


def json_graph(fields: object, names: str) -> FileGraph | None:
    """None if the value is in neither format."""
    if not isinstance(fields, dict):
        return None
    nodes = fields.get("nodes")
    if isinstance(nodes, list) and any(isinstance(node, dict) for node in nodes):
        file_graph = _node_link(converted(fields, _NodeLinkFile, None), names)
    elif nodes is None and "elements" in fields:
        file_graph = _cytoscape(converted(fields, _CytoscapeFile, None), names)
    else:
        return None
    extras = {key: fields[key] for key in ("hypotheses", "copies", "agents") if fields.get(key) is not None}
    if isinstance(graph := fields.get("graph"), dict):
        extras.setdefault("hypotheses", graph.get("hypotheses"))
    return replace(file_graph, extras=extras)


def _node_link(file: _NodeLinkFile, names: str) -> FileGraph:
    links = file.edges if file.links is None else file.links
    if links is None or (file.links is not None and file.edges is not None and file.edges != links):
        raise InputError('Node-link JSON has its edges under one key, either "links" or "edges".')
    by_position = not any("id" in node for node in file.nodes)
    nodes = [(place if by_position else node.get("id"), node) for place, node in enumerate(file.nodes)]
    return graph_from_declarations(nodes, _edges(links, file.directed), names or "id")


def _cytoscape(file: _CytoscapeFile, names: str) -> FileGraph:
    if isinstance(file.elements, list):
        nodes = [element.data for element in file.elements if not element.is_edge()]
        links = [element.data for element in file.elements if element.is_edge()]
    else:
        nodes, links = ([element.data for element in group] for group in (file.elements.nodes, file.elements.edges))
    # In networkx's files, edges refer to a node's "value". In the desktop program's, an id is a serial number.
    key = "value" if file.multigraph is not None and all("value" in node for node in nodes) else "id"
    default = "name" if all("SUID" in node and "name" in node for node in nodes) else "id"
    return graph_from_declarations(
        [(node.get(key), node) for node in nodes], _edges(links, file.directed), names or default
    )


def _edges(links: list[_Attributes], directed: bool | None) -> list[Edge]:
    return [Edge(link.get("source"), link.get("target"), directed, link.get("weight")) for link in links]
