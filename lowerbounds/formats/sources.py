"""Reading an instance from a file in any format. Its hypotheses come from that file, another file or a class's name."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.files import PathLike, read_bytes, read_json, read_text
from lowerbounds.core.limits import LIMITS, TooLarge, check_size, within_limit
from lowerbounds.core.notices import have_no_effect
from lowerbounds.core.numbers import whole
from lowerbounds.core.specs import bind, parse_spec
from lowerbounds.formats.classes import CLASS_SHAPE, CLASSES, NamedHypotheses, class_from
from lowerbounds.formats.graphs.edge_list import edge_list
from lowerbounds.formats.graphs.file_graph import FileGraph, has_weights
from lowerbounds.formats.graphs.gml import gml
from lowerbounds.formats.graphs.json_graphs import json_graph
from lowerbounds.formats.graphs.matrix import matrix
from lowerbounds.formats.graphs.pajek import pajek
from lowerbounds.formats.graphs.rows import read_table
from lowerbounds.formats.graphs.xml_graphs import xml_graph
from lowerbounds.formats.instance_file import InstanceData, instance_data_from
from lowerbounds.formats.node_names import NodeNames, UndeclaredNode
from lowerbounds.game.instance import Hypotheses

_FORMATS = {
    "json": [".json", ".cyjs"],
    "graphml": [".graphml", ".xml"],
    "gexf": [".gexf"],
    "gml": [".gml"],
    "pajek": [".net", ".paj"],
    "edgelist": [".edgelist", ".edges", ".el", ".txt"],
    "csv": [".csv", ".tsv"],
    "matrix": [],
}
_SUFFIXES = {suffix: kind for kind, suffixes in _FORMATS.items() for suffix in suffixes}
_SIGNATURES = {
    "json": r"\A\s*(\{|\[\s*\[)",
    "gexf": r"^\s*(<\?xml.*)?<gexf\b",
    "graphml": r"\A\s*<(\?xml|graphml\b)",
    "gml": r"^\s*graph\s*\[",
    "pajek": r"^\s*\*vertices\s+\d",
}
"""Lines that show a file to be no edge list or matrix, whatever its name says."""
_LONG = 2_000_000
_PARAMETERS = re.compile(r"(.+?)(:\w+=.*)", re.DOTALL)


def split_parameters(name: str) -> tuple[str, str]:
    """The path in `edges.txt:directed=true`, and the rest."""
    match = None if os.path.exists(name) else _PARAMETERS.fullmatch(name)
    return (match[1], match[2]) if match else (name, "")


def read_instance(name: str, hypotheses: Callable[[NodeNames], NamedHypotheses] | None = None) -> InstanceData:
    """The instance that a path, with any parameters, stands for."""
    path, parameters = split_parameters(name)
    given: dict[str, str] = {}
    for group in re.split(r":(?=\w+=)", parameters):  # messages say to add `:key=value` to any name, so the last wins
        given |= parse_spec(f"file:{group}").parameters
    return _read(name, hypotheses, **bind(_read, given, path, skip=2))


def _read(
    name: str,
    hypotheses: Callable[[NodeNames], NamedHypotheses] | None,
    format: str = "",
    directed: bool | None = None,
    names: str = "",
    delimiter: str = "",
    header: bool | None = None,
    source: str = "",
    target: str = "",
    d: int | None = None,
) -> InstanceData:
    path = split_parameters(name)[0]
    for key, flag in {"directed": directed, "header": header}.items():
        if flag is not None and not isinstance(flag, bool):
            raise InputError(f"{key} must be true or false, not {flag}.")
    kind = format or _SUFFIXES.get(Path(path).suffix.lower())
    if kind is not None and kind not in _FORMATS:
        raise unknown("format", kind, _FORMATS)
    _check_length(path)
    content = _content(path, kind)
    with _naming_file(path):
        if (source or target) and (kind not in ("edgelist", "csv") or header is False):
            raise InputError("`source` and `target` apply only to an edge list with a header.")
        if kind in ("edgelist", "csv", "matrix"):
            if names:
                raise InputError("The nodes of an edge list or a matrix have no attributes, so `names` does not apply.")
            file_graph: FileGraph | None = _table_graph(str(content), kind, delimiter, header, (source, target))
        elif delimiter or header is not None:
            raise InputError("`delimiter` and `header` apply to edge lists and matrices only.")
        else:
            file_graph = _declared_graph(content, kind or "json", names)
        if file_graph is not None:
            content = {"nodes": file_graph.nodes, "edges": file_graph.arcs(directed, name), **file_graph.extras}
        elif directed is not None:
            raise InputError("The edges of an instance file are directed, so `directed` does not apply.")
        if d is not None and isinstance(content, dict):
            content["copies"] = whole(d, "d", 1)
        try:
            data = instance_data_from(content, hypotheses)
        except UndeclaredNode as error:
            raise InputError(f"{error} {file_graph.advice if file_graph else ''}".strip()) from None
    if file_graph is not None and has_weights(edge.weight for edge in file_graph.edges):
        have_no_effect(f"The edge weights in {path}")
    return data


def _content(path: str, kind: str | None) -> object:
    if kind in ("graphml", "gexf"):
        return read_bytes(path)
    if kind not in (None, "json"):
        return read_text(path)
    try:
        return read_json(path)
    except InputError as error:
        if kind is not None or not os.path.isfile(path):
            raise
        others = "graphml, gml, edgelist, csv, matrix, gexf or pajek"
        raise InputError(f"{error} For another format add :format={others} to its name.") from None


def _table_graph(text: str, kind: str, delimiter: str, header: bool | None, ends: tuple[str, str]) -> FileGraph:
    for other, sign in _SIGNATURES.items():
        if re.search(sign, text[:5000], re.IGNORECASE | re.MULTILINE):
            raise InputError(f"This is not an edge list or a matrix. Add :format={other} to the file's name.")
    if kind == "matrix":
        return matrix(read_table(text, delimiter), header)
    check_size(nodes=0, edges=text.count("\n") - text.count("\n\n") - LIMITS["nodes in one copy"])
    if len(text) > _LONG:  # too many nodes show long before a huge file has been read
        try:
            _table_graph(text[: text.rfind("\n", 0, len(text) // 8) + 1], kind, delimiter, header, ends)
        except TooLarge:
            raise
        except InputError:
            pass  # the rest of the file may explain it
    return edge_list(read_table(text, delimiter), delimited=kind == "csv" or bool(delimiter), header=header, ends=ends)


def _declared_graph(content: object, kind: str, names: str) -> FileGraph | None:
    """The graph in a format that declares its nodes. None if the format is ours."""
    if isinstance(content, bytes):
        return xml_graph(content, kind, names)
    if kind != "json":
        return {"gml": gml, "pajek": pajek}[kind](str(content), names)
    file_graph = json_graph(content, names)
    if file_graph is None and names:
        raise InputError("The nodes of an instance file have no attributes, so `names` does not apply.")
    return file_graph


def read_class(source: PathLike | Hypotheses, node_names: NodeNames) -> NamedHypotheses:
    """On these nodes: a named class such as `up-to:k=2`, the class in a JSON file, or one given in Python."""
    if isinstance(source, Mapping):
        return class_from({str(name): _listed(nodes) for name, nodes in source.items()}, node_names)
    if not isinstance(source, str | os.PathLike):
        return class_from(list(map(_listed, source)) if isinstance(source, Iterable) else source, node_names)
    name = os.fspath(source)
    head = name.partition(":")[0]
    if isinstance(source, str) and head in CLASSES:
        return CLASSES[head](node_names.names, **bind(CLASSES[head], parse_spec(name).parameters, head, skip=1))
    if not (os.path.exists(name) or Path(head).suffix or os.sep in head):
        raise InputError(f"{unknown('class', head, CLASSES)} No such file exists either.")
    _check_length(name)
    try:
        listed = read_json(name)
    except InputError as error:
        raise InputError(f"{error} {CLASS_SHAPE if os.path.isfile(name) else ''}".strip()) from None
    if isinstance(listed, dict) and _holds_class(listed.get("hypotheses")):
        listed = listed["hypotheses"]
    with _naming_file(name):
        return class_from(listed, node_names)


def _listed(nodes: object) -> object:
    return list(nodes) if isinstance(nodes, Iterable) and not isinstance(nodes, str | Mapping) else nodes


def _holds_class(value: object) -> bool:
    """False for the nodes of one hypothesis that happens to be named "hypotheses"."""
    return isinstance(value, dict) or (isinstance(value, list) and all(isinstance(each, list) for each in value))


def _check_length(path: str) -> None:
    if os.path.isfile(path):
        with _naming_file(path):
            within_limit("bytes in a graph or hypotheses file", os.path.getsize(path))


@contextmanager
def _naming_file(path: str) -> Iterator[None]:
    """Name the file in any error."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
