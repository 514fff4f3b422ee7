"""GML, read by networkx once the comments and the unused attributes, on which it can fail, are gone."""

import re

lazy import networkx as nx

from lowerbounds.core.errors import InputError
from lowerbounds.core.limits import check_size
from lowerbounds.formats.graphs.file_graph import Edge, FileGraph, graph_from_declarations

_ENTRY = re.compile(
    r"""\#.* | (?P<end>\])
    | (?P<key>[^\W\d][^\s\[\]"]*+) (?:\s | \#(?![0-9a-fA-F]{6}\b).*)*+ (?P<value>"[^"]*" | \[ | [^\s\[\]"]+)
    | (?P<stray>\S+)""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]*)?")
_DIRECTED = {0: False, 1: True, "false": False, "true": True, "0": False, "1": True}


def gml(text: str, names: str) -> FileGraph:
    check_size(nodes=len(re.findall(r"\bnode\s*\[", text)), edges=len(re.findall(r"\bedge\s*\[", text)))
    bare = _used_entries(text, names)
    try:
        graph = nx.parse_gml(bare.split("\n"), label="id")
    except Exception as error:  # it lets TypeError, AttributeError and others through
        raise InputError(f"This is not valid GML: {str(error)[:200]}.") from None
    default = graph.graph.get("stated", 0)
    edges = []
    for source, target, found in graph.edges(data=True):
        stated = found.get("stated", default)  # Gephi marks each edge of a mixed graph
        if isinstance(stated, list | dict) or stated not in _DIRECTED:
            raise InputError(f"`directed` must be 0 or 1, not {stated}.")
        edges.append(Edge(source, target, _DIRECTED[stated], found.get("weight", found.get("value"))))
    nodes = list(graph.nodes(data=True))
    labelled = any(found.get("label") not in (None, "") for _, found in nodes)
    return graph_from_declarations(nodes, edges, names or ("label" if labelled else "id"))


def _used_entries(text: str, names: str) -> str:
    """The text as a directed multigraph, in which networkx keeps each edge as written. `directed` becomes `stated`."""
    used = {
        (): {"graph"},
        ("graph",): {"directed", "node", "edge"},
        ("graph", "node"): {"id", "label", "name", names},
        ("graph", "edge"): {"source", "target", "directed", "weight", "value"},
    }
    inside: list[str] = []

    def kept(entry: re.Match[str]) -> str:
        key, value, newlines = entry["key"], entry["value"], "\n" * entry[0].count("\n")
        if entry["stray"] or (entry["end"] and not inside):
            line = text.count("\n", 0, entry.start()) + 1
            raise InputError(
                f"This is not valid GML: line {line} has {entry[0][:40]!r} where a key and a value belong."
            )
        if entry["end"]:
            closed = inside.pop()
            return " ] " if closed in used.get(tuple(inside), ()) else " "
        wanted = key in used.get(tuple(inside), ())
        if value == "[":
            inside.append(key)
            value += " directed 1 multigraph 1" * (inside == ["graph"])
        elif wanted and not _NUMBER.fullmatch(value):
            value = '"' + re.sub(r"\s*\n\s*", " ", value.strip('"')) + '"'
        return f"{'stated' if key == 'directed' else key} {value} {newlines}" if wanted else newlines

    return _ENTRY.sub(kept, text)
