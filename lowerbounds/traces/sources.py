"""An instance from a data file in any format, with a class from the file, another file or a name."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.files import PathLike, read_bytes, read_json, read_text
from lowerbounds.core.limits import within_limit
from lowerbounds.core.numbers import whole
from lowerbounds.game.instance import Hypotheses
from lowerbounds.runtime.specs import bind, parse_spec
from lowerbounds.traces.classes import CLASS_SHAPE, CLASSES, Class, class_from
from lowerbounds.traces.drawing import Drawing
from lowerbounds.traces.edge_list import edge_list
from lowerbounds.traces.graph_formats import gml, graphml, is_node_link, node_link
from lowerbounds.traces.instance_file import InstanceData, instance_data_from
from lowerbounds.traces.roster import Roster, UndeclaredNode

_SUFFIXES = {".json": "json", ".graphml": "graphml", ".xml": "graphml", ".gml": "gml", ".csv": "csv", ".tsv": "csv"}
_SUFFIXES |= dict.fromkeys([".edgelist", ".edges", ".el", ".txt"], "edgelist")
_PARAMETERS = re.compile(r"(.+?)(:\w+=.*)", re.DOTALL)


def split_parameters(name: str) -> tuple[str, str]:
    """The path in `edges.txt:directed=true`, and the rest."""
    match = None if os.path.exists(name) else _PARAMETERS.fullmatch(name)
    return (match[1], match[2]) if match else (name, "")


def read_instance(name: str, hypotheses: Callable[[Roster], Class] | None = None) -> InstanceData:
    """The instance that a path, with any parameters, stands for."""
    path, parameters = split_parameters(name)
    given = parse_spec(f"file{parameters}").parameters
    return _read(path, hypotheses, **bind(_read, given, path, skip=2))


def _read(
    path: str,
    hypotheses: Callable[[Roster], Class] | None,
    format: str = "",
    directed: bool | None = None,
    names: str = "",
    delimiter: str = "",
    header: bool | None = None,
    d: int | None = None,
) -> InstanceData:
    for key, flag in {"directed": directed, "header": header}.items():
        if flag is not None and not isinstance(flag, bool):
            raise InputError(f"{key} must be true or false, not {flag}.")
    kind = format or _SUFFIXES.get(Path(path).suffix.lower())
    if kind is not None and kind not in _SUFFIXES.values():
        raise unknown("format", kind, dict.fromkeys(_SUFFIXES.values()))
    _check_length(path)
    content = _content(path, kind)
    with _about(path):
        drawing = _drawing(content, kind, names, delimiter, header)
        if drawing is not None:
            content = {"nodes": drawing.nodes, "edges": drawing.arcs(directed, path), **drawing.extras}
        elif directed is not None:
            raise InputError("The edges of an instance file are directed, so `directed` does not apply.")
        if d is not None and isinstance(content, dict):
            content["copies"] = whole(d, "d", 1)
        try:
            return instance_data_from(content, hypotheses)
        except UndeclaredNode as error:
            raise InputError(f"{error} {drawing.advice if drawing else ''}".strip()) from None


def _content(path: str, kind: str | None) -> object:
    if kind == "graphml":
        return read_bytes(path)
    if kind not in (None, "json"):
        return read_text(path)
    try:
        return read_json(path)
    except InputError as error:
        if kind is not None or not os.path.isfile(path):
            raise
        raise InputError(f"{error} For another format add :format=graphml, gml, edgelist or csv to its name.") from None


def _drawing(content: object, kind: str | None, names: str, delimiter: str, header: bool | None) -> Drawing | None:
    """The graph in another tool's format. None if the format is ours."""
    if isinstance(content, str) and kind in ("edgelist", "csv"):
        if names:
            raise InputError("The nodes of an edge list have no attributes, so `names` does not apply.")
        if content.lstrip().startswith(("{", "<?xml", "<graphml", "graph [")):
            raise InputError("This is not an edge list. Add :format=json, graphml or gml to the file's name.")
        return edge_list(content, table=kind == "csv", delimiter=delimiter, header=header)
    if delimiter or header is not None:
        raise InputError("`delimiter` and `header` apply to edge lists only.")
    if isinstance(content, bytes):
        return graphml(content, names)
    if isinstance(content, str) and kind == "gml":
        return gml(content, names)
    if is_node_link(content):
        return node_link(content, names)
    if names:
        raise InputError("The nodes of an instance file have no attributes, so `names` does not apply.")
    return None


def read_class(source: PathLike | Hypotheses, roster: Roster) -> Class:
    """On these nodes: a named class such as `up-to:k=2`, the class in a JSON file, or one given in Python."""
    if isinstance(source, Mapping):
        return class_from({str(name): _listed(nodes) for name, nodes in source.items()}, roster)
    if not isinstance(source, str | os.PathLike):
        return class_from(list(map(_listed, source)) if isinstance(source, Iterable) else source, roster)
    name = os.fspath(source)
    head = name.partition(":")[0]
    if isinstance(source, str) and head in CLASSES:
        return CLASSES[head](roster.names, **bind(CLASSES[head], parse_spec(name).parameters, head, skip=1))
    if not (os.path.exists(name) or Path(head).suffix or os.sep in head):
        raise InputError(f"{unknown('class', head, CLASSES)} No such file exists either.")
    _check_length(name)
    try:
        listed = read_json(name)
    except InputError as error:
        raise InputError(f"{error} {CLASS_SHAPE if os.path.isfile(name) else ''}".strip()) from None
    if isinstance(listed, dict) and _holds_class(listed.get("hypotheses")):
        listed = listed["hypotheses"]
    with _about(name):
        return class_from(listed, roster)


def _listed(nodes: object) -> object:
    return list(nodes) if isinstance(nodes, Iterable) and not isinstance(nodes, str | Mapping) else nodes


def _holds_class(value: object) -> bool:
    """False for the nodes of one hypothesis that happens to be named "hypotheses"."""
    return isinstance(value, dict) or (isinstance(value, list) and all(isinstance(each, list) for each in value))


def _check_length(path: str) -> None:
    if os.path.isfile(path):
        with _about(path):
            within_limit("bytes in a graph or hypotheses file", os.path.getsize(path))


@contextmanager
def _about(path: str) -> Iterator[None]:
    """Name the file in any error."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
