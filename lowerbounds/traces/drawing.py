"""A graph as another tool saved it, before it has a class."""

from dataclasses import dataclass, field
from typing import Any

from lowerbounds.core.errors import InputError


@dataclass(frozen=True)
class Drawing:
    nodes: list[str]
    edges: list[tuple[str, str]]
    directed: bool | None
    """None if the file does not say."""
    advice: str = ""
    """What to try if a hypothesis names a node that is not here."""
    extras: dict[str, Any] = field(default_factory=dict)
    """Keys of our own format that the file carries, such as its hypotheses."""

    def arcs(self, directed: bool | None, path: str) -> list[tuple[str, str]]:
        """The directed edges. `directed` is the user's word, which overrides the file's."""
        directed = self.directed if directed is None else directed
        if directed:
            return self.edges
        if directed is not None:
            return self.edges + [(destination, source) for source, destination in self.edges]
        listed = set(self.edges)
        for source, destination in self.edges:
            if (destination, source) not in listed:
                raise InputError(
                    f"The file does not say whether the edge from {source!r} to {destination!r} also goes back. "
                    f"Write {path}:directed=true if edges go one way, or {path}:directed=false if both."
                )
        return self.edges
