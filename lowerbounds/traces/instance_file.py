"""The instance file: its fields, reading and writing."""

from typing import Any

import msgspec

from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, json_text, read_json, write_text
from lowerbounds.core.limits import check_size
from lowerbounds.core.numbers import whole
from lowerbounds.game.agents import Agents
from lowerbounds.traces.fields import Name, agents_from, converted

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
    nodes: list[Name]
    edges: list[tuple[Name, Name]]
    hypotheses: dict[str, list[Name]] | list[list[Name]]
    copies: int = 1
    agents: dict[str, Any] | None = None


def read_instance_data(path: PathLike) -> InstanceData:
    fields = read_json(path)
    try:
        return instance_data_from(fields)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def instance_data_from(fields: object) -> InstanceData:
    file = converted(fields, _InstanceFile, INSTANCE_FORMAT)
    listed = file.hypotheses
    named = listed if isinstance(listed, dict) else {f"h{n}": nodes for n, nodes in enumerate(listed, 1)}
    check_size(
        nodes=len(file.nodes),
        edges=len(file.edges),
        hypotheses=len(named),
        labels=sum(map(len, named.values())),
        copies=whole(file.copies, "copies", 1),
    )
    nodes = dict.fromkeys(map(str, file.nodes))
    edges = [(str(source), str(destination)) for source, destination in file.edges]
    hypotheses = {name: list(map(str, positives)) for name, positives in named.items()}
    for number, edge in enumerate(edges, 1):
        for node in edge:
            if node not in nodes:
                raise InputError(f'Edge {number}, {list(edge)}, names {node!r}, which is not in "nodes".')
    for name, positives in hypotheses.items():
        if strangers := set(positives).difference(nodes):
            raise InputError(f'Hypothesis {name!r} names {min(strangers)!r}, which is not in "nodes".')
    if not nodes or not hypotheses:
        raise InputError("An instance needs at least one node and one hypothesis.")
    return InstanceData(list(nodes), edges, hypotheses, file.copies, agents_from(file.agents))
