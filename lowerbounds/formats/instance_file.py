"""The instance file: its fields, reading and writing."""

from collections.abc import Callable
from typing import Any

import msgspec

from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, json_text, write_text
from lowerbounds.core.limits import check_size
from lowerbounds.core.numbers import whole
from lowerbounds.formats.classes import CLASS_NAMES, NamedHypotheses, class_from
from lowerbounds.formats.fields import agents_from, converted
from lowerbounds.formats.node_names import NodeNames
from lowerbounds.game.agents import Agents

INSTANCE_FORMAT = "lowerbounds-instance/1"


class InstanceData(msgspec.Struct, frozen=True):
    """One copy of an instance by name, as a file holds it."""

    nodes: list[str]
    edges: list[tuple[str, str]]
    hypotheses: dict[str, list[str]]
    copies: int = 1
    agents: Agents | None = None

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"format": INSTANCE_FORMAT, "nodes": self.nodes}
        fields |= {"edges": [list(edge) for edge in self.edges], "hypotheses": self.hypotheses}
        if self.copies > 1:
            fields["copies"] = self.copies
        if self.agents is not None:
            fields["agents"] = self.agents.to_dict()
        return fields

    def save(self, path: PathLike) -> None:
        write_text(path, json_text(self.to_dict()))


class _InstanceFile(msgspec.Struct):
    nodes: list[Any]
    edges: list[tuple[Any, Any]]
    hypotheses: Any = None
    copies: int = 1
    agents: dict[str, Any] | None = None


def instance_data_from(
    fields: object, hypotheses: Callable[[NodeNames], NamedHypotheses] | None = None
) -> InstanceData:
    """The instance in a JSON value. `hypotheses` makes a class that replaces the value's own."""
    file = converted(fields, _InstanceFile, INSTANCE_FORMAT)
    check_size(nodes=len(file.nodes), edges=len(file.edges), copies=whole(file.copies, "copies", 1))
    node_names = NodeNames(file.nodes)
    if not node_names.names:
        raise InputError("An instance needs at least one node.")
    edges = node_names.edges(file.edges)
    if hypotheses is None and file.hypotheses is None:
        raise InputError(f'The file has no "hypotheses". Give --hypotheses a JSON file, or {CLASS_NAMES}.')
    named = class_from(file.hypotheses, node_names) if hypotheses is None else hypotheses(node_names)
    return InstanceData(node_names.names, edges, named, file.copies, agents_from(file.agents))
