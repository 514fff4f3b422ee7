"""The graph of a trace, by the names of its nodes. With copies, node x of copy 2 is named `x@2`."""

from collections.abc import Iterable

from lowerbounds.formats.instance_file import InstanceData


class Graph:
    """The nodes and neighbours of all copies."""

    def __init__(self, instance: InstanceData) -> None:
        self.copies = instance.copies
        self._neighbours = {node: {node: None} for node in instance.nodes}
        for source, destination in instance.edges:
            self._neighbours[source][destination] = None
        self._suffixes = {f"@{copy + 1}": copy for copy in range(self.copies)}
        self._named: dict[str, list[str]] = {}

    def locate(self, name: str) -> tuple[int, str] | None:
        """The copy that a node is in and its name there, or None if there is no such node."""
        if self.copies == 1:
            return (0, name) if name in self._neighbours else None
        node, at, number = name.rpartition("@")
        copy = self._suffixes.get(at + number)
        return (copy, node) if copy is not None and node in self._neighbours else None

    def name(self, copy: int, node: str) -> str:
        return node if self.copies == 1 else f"{node}@{copy + 1}"

    def within_copy(self, node: str) -> Iterable[str]:
        return self._neighbours[node]

    def neighbours(self, name: str) -> list[str]:
        if name not in self._named:
            place = self.locate(name)
            self._named[name] = [self.name(place[0], v) for v in self._neighbours[place[1]]] if place else []
        return self._named[name]
