"""An instance as text for a terminal: the nodes' names set out as in the picture, and lists of edges and hypotheses."""

import numpy as np
from numpy.typing import NDArray

from lowerbounds.core.bits import members
from lowerbounds.core.errors import abridged
from lowerbounds.game.instance import Instance
from lowerbounds.views.layout import Layout, arrange
from lowerbounds.views.narration import weight_text
from lowerbounds.views.text import counted, printable

_COLUMNS = 100
_MOST_NODES = 100
_MOST_LINES = 16


def sketch(
    instance: Instance, layout: Layout | None, classifier: int = 0, weights: NDArray[np.float64] | None = None
) -> str:
    """Positive nodes are in brackets, and weights are under the names. A large graph is summed up in a line."""
    numbered = instance.numbered
    if len(instance.names) > _MOST_NODES:
        positives = abridged(instance.named(classifier), 12) or "none"
        return printable(
            f"{counted(len(instance.names), 'node')}: {abridged(instance.names, 8)}. Positive: {positives}."
        )
    cells = [[printable(f"[{name}]" if classifier >> node & 1 else name)] for node, name in enumerate(instance.names)]
    if weights is not None:
        cells = [[*cell, weight_text(weight)] for cell, weight in zip(cells, weights, strict=True)]
    width = max(5, *(len(printable(name)) + 3 for name in instance.names))
    places = arrange(numbered, layout).places
    places -= places.min(axis=0)
    spots = np.rint(places * [width, 1]).astype(int)
    if len({(x // width, y) for x, y in spots.tolist()}) < numbered.size or spots[:, 0].max() + width > _COLUMNS:
        across = max(1, _COLUMNS // width)
        spots = np.array([(node % across * width, node // across) for node in range(numbered.size)])
    lines = []
    for first in range(0, len(cells), numbered.size):
        for y in sorted(set(spots[:, 1])):
            row = sorted((x, first + node) for node, (x, level) in enumerate(spots.tolist()) if level == y)
            for part in range(len(cells[0])):
                line = ""
                for x, node in row:
                    line = line.ljust(x) + cells[node][part].center(width)
                lines.append(f"  {line}".rstrip())
            lines.append("")
    return "\n".join(lines).rstrip()


def _edge_lines(instance: Instance) -> str:
    """One copy's edges, with a line for each node that has some not yet listed."""
    numbered, lines = instance.numbered, []
    for x, nodes in enumerate(numbered.successors):
        both = [numbered.names[v] for v in nodes if v > x and numbered.reach[v] >> x & 1]
        onward = [numbered.names[v] for v in nodes if not numbered.reach[v] >> x & 1]
        parts = [f"{arrow} {abridged(names, 10)}" for arrow, names in (("<->", both), ("->", onward)) if names]
        if parts:
            lines.append(printable(f"  {numbered.names[x]} {'   '.join(parts)}"))
    return _cut(lines) or "  (no edges)"


def hypothesis_list(instance: Instance) -> str:
    numbered = instance.numbered
    positives = [[numbered.names[node] for node in members(nodes)] for nodes in numbered.hypotheses]
    if all(nodes == [name] for name, nodes in zip(numbered.hypothesis_names, positives, strict=True)):
        return printable(f"  one node each: {abridged(numbered.hypothesis_names, 16)}")
    pairs = zip(numbered.hypothesis_names, positives, strict=True)
    return _cut([printable(f"  {name}: {abridged(nodes, 10) or 'no node'}") for name, nodes in pairs])


def described(instance: Instance, layout: Layout | None) -> str:
    """The instance before any round."""
    each = " of each copy" * (instance.copies > 1)
    edges, hypotheses = (
        f"Edges{each}, each listed once:\n{_edge_lines(instance)}",
        f"Hypotheses{each}:\n{hypothesis_list(instance)}",
    )
    return f"{sketch(instance, layout)}\n\n{edges}\n{hypotheses}"


def _cut(lines: list[str]) -> str:
    more = [f"  and {len(lines) - _MOST_LINES:,} more lines"] * (len(lines) > _MOST_LINES)
    return "\n".join([*lines[:_MOST_LINES], *more])
