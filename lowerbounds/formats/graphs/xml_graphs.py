"""GraphML and GEXF. Attributes stay text, so no type or value of one can stop a file.

networkx's readers convert every attribute, and refuse a graph with both directed and undirected edges.
"""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, ParseError, fromstring

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.limits import check_size
from lowerbounds.formats.graphs.file_graph import EDGE_TYPES, Edge, FileGraph, graph_from_declarations

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def xml_graph(data: bytes, kind: str, names: str) -> FileGraph:
    """The root element tells the format. `kind` is the one that the file's name suggests."""
    check_size(nodes=data.count(b"<node "), edges=data.count(b"<edge "))
    try:
        root = fromstring(data)
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"This is not valid {'GEXF' if kind == 'gexf' else 'GraphML'}: {error}.") from None
    if root.tag.rpartition("}")[2] not in ("graphml", "gexf"):
        raise InputError(f"This is neither GraphML nor GEXF: its root element is <{root.tag}>.")
    graphs = root.findall("{*}graph") + root.findall(".//{*}node/{*}graph") + root.findall(".//{*}edge/{*}graph")
    if len(graphs) != 1:
        raise InputError(f"The file has {len(graphs)} <graph> elements, and an instance needs one, without groups.")
    if graphs[0].find("{*}hyperedge") is not None or graphs[0].find("{*}nodes/{*}node/{*}nodes") is not None:
        raise InputError("An instance cannot have hyperedges, or nodes inside nodes.")
    return _gexf(graphs[0], names) if root.tag.endswith("gexf") else _graphml(root, graphs[0], names)


def _graphml(root: Element, graph: Element, names: str) -> FileGraph:
    titles = {key.get("id"): key.get("attr.name") for key in root.iterfind("{*}key")}

    def attributes(element: Element) -> dict[str, str]:
        yed_label = element.findtext("{*}data//{*}NodeLabel")  # where yEd keeps a node's label
        found = {titles.get(data.get("key")) or data.get("key", ""): data.text or "" for data in element}
        return found | {"label": yed_label} if yed_label else found

    default = _direction(graph, "edgedefault", EDGE_TYPES, None)
    nodes = [(node.get("id"), attributes(node)) for node in graph.iterfind("{*}node")]
    links = graph.iterfind("{*}edge")
    edges = [_edge(link, _direction(link, "directed", _BOOLEANS, default), attributes(link)) for link in links]
    return graph_from_declarations(nodes, edges, names or "id")


def _gexf(graph: Element, names: str) -> FileGraph:
    columns = graph.iterfind("{*}attributes[@class='node']/{*}attribute")
    titles = {column.get("id"): column.get("title") for column in columns}

    def attributes(node: Element) -> dict[str, str]:
        values = node.iterfind("{*}attvalues/{*}attvalue")
        return {titles.get(value.get("for")) or "": value.get("value", "") for value in values} | node.attrib

    default = _direction(graph, "defaultedgetype", EDGE_TYPES, False)
    nodes = [(node.get("id"), attributes(node)) for node in graph.iterfind("{*}nodes/{*}node")]
    links = graph.iterfind("{*}edges/{*}edge")
    edges = [_edge(link, _direction(link, "type", EDGE_TYPES, default), link.attrib) for link in links]
    return graph_from_declarations(
        nodes, edges, names or ("label" if all(found.get("label") for _, found in nodes) else "id")
    )


def _direction(element: Element, key: str, words: Mapping[str, bool], default: bool | None) -> bool | None:
    word = element.get(key, "").strip().lower()
    if word and word not in words:
        raise unknown(f"value of {key}", word, words)
    return words.get(word, default)


def _edge(edge: Element, directed: bool | None, attributes: Mapping[str, str]) -> Edge:
    return Edge(edge.get("source"), edge.get("target"), directed, attributes.get("weight", attributes.get("Weight")))
