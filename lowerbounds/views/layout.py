"""Placing the nodes of one copy of a graph, by the layout that a construction gives or else from the graph alone.

Any two places are at least 1 apart.
"""

import math
from collections.abc import Sequence
from itertools import count, groupby
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from lowerbounds.game.numbered import NumberedInstance

type Points = NDArray[np.float64]
type Layout = Sequence[tuple[float, float]]

_WIDE = 17
"""A row longer than this is wrapped or folded."""
_ASPECT = 2.4
_MOST_FOR_STRESS = 1200
_PIVOTS = 60
"""The first guess at a layout comes from the distances to this many nodes."""


class Arrangement(NamedTuple):
    places: Points
    groups: list[list[int]]
    """Blocks of nodes with the same neighbours, to be drawn in one box that takes their edges."""


def arrange(numbered: NumberedInstance, layout: Layout | None, room: float | None = None) -> Arrangement:
    """With `room`, no wider than that where turning and stacking the graph's parts can make it so."""
    graph: nx.Graph[int] = nx.Graph()
    graph.add_nodes_from(range(numbered.size))
    graph.add_edges_from((x, v) for x, nodes in enumerate(numbered.successors) for v in nodes if v != x)
    parts = [sorted(nodes) for nodes in nx.connected_components(graph)]
    if layout is not None and len(set(layout)) == len(layout) == numbered.size and np.all(np.abs(layout) < 1e9):
        places = _spaced(np.array(layout, dtype=float))
        if np.ptp(places[:, 0]) <= (_WIDE if room is None else room):
            return Arrangement(places, [])
    else:
        places = np.zeros((numbered.size, 2))
        for nodes in parts:
            places[nodes] = _from_graph(graph, nodes, room)
    if room is None:
        groups = [group for nodes in parts for group in _fold(numbered, places, nodes)]
        corners = packed_in_rows([np.ptp(places[nodes], axis=0) + np.array([1.5, 1.2]) for nodes in parts], 8, _ASPECT)
    else:
        for nodes in parts:
            across, down = np.ptp(places[nodes], axis=0)
            places[nodes] = places[nodes][:, ::-1] if across > max(room, down) else places[nodes]
        sizes = [np.ptp(places[nodes], axis=0) + 1.1 for nodes in parts]
        groups, corners = [], packed_in_rows(sizes, room + 1.1 - max(width for width, _ in sizes) / 2, 0)
    for nodes, corner in zip(parts, corners, strict=True):
        places[nodes] += corner - places[nodes].min(axis=0)
    return Arrangement(places, groups)


def packed_in_rows(sizes: Sequence[Points], least_width: float, aspect: float) -> Points:
    """The top left corners of boxes that are set in rows, like words on a page."""
    width = max(least_width, math.sqrt(aspect * sum(w * h for w, h in sizes)))
    corners, x, y, tallest = [], 0.0, 0.0, 0.0
    for w, h in sizes:
        if x and x + w / 2 > width:
            x, y, tallest = 0.0, y + tallest, 0.0
        corners.append((x, y))
        x, tallest = x + w, max(tallest, h)
    return np.array(corners)


def _spaced(places: Points) -> Points:
    """Scaled so that the nearest two are 1 apart."""
    points = places[:, 0] + 1j * places[:, 1]
    points = points[np.argsort(places[:, np.ptp(places, axis=0).argmax()])]
    along = np.sort(places[:, np.ptp(places, axis=0).argmax()])
    nearest = math.inf
    for step in range(1, len(points)):
        if (along[step:] - along[:-step]).min() >= nearest:
            break
        nearest = min(nearest, np.abs(points[step:] - points[:-step]).min())
    return places / max(nearest, 1e-6) if len(places) > 1 else places


def _from_graph(graph: nx.Graph[int], nodes: list[int], room: float | None) -> Points:
    if len(nodes) == 1:
        return np.zeros((1, 2))
    part = graph.subgraph(nodes).copy()
    if part.number_of_edges() == len(nodes) - 1 and part.number_of_edges() > 1 and max(dict(part.degree).values()) > 2:
        return _tree(part, nodes)
    if len(nodes) <= _MOST_FOR_STRESS and part.number_of_edges() >= len(nodes):
        return _stress_layout(part, nodes)
    return _snake(part, nodes, room)


def _tree(tree: nx.Graph[int], nodes: list[int]) -> Points:
    """Layers under the centre, with each parent above the middle of its children."""
    far = max(nx.shortest_path_length(tree, nodes[0]).items(), key=lambda pair: pair[1])[0]
    longest = max(nx.single_source_shortest_path(tree, far).values(), key=len)
    root = longest[len(longest) // 2]
    depth, children = nx.shortest_path_length(tree, root), nx.dfs_successors(tree, root)
    across: dict[int, float] = {}
    leaves = count()
    for node in nx.dfs_postorder_nodes(tree, root):
        below = children.get(node)
        across[node] = (across[below[0]] + across[below[-1]]) / 2 if below else next(leaves)
    return np.array([(across[node], depth[node]) for node in nodes], dtype=float)


def _snake(part: nx.Graph[int], nodes: list[int], room: float | None) -> Points:
    """Rows that run back and forth, in the order of a walk: a path, or a graph too large for anything better."""
    columns = max(8, math.ceil(math.sqrt(_ASPECT * len(nodes)))) if room is None else 1 + int(room / 1.3)
    places = {}
    for step, node in enumerate(nx.dfs_preorder_nodes(part, min(nodes, key=lambda node: len(part[node])))):
        row, column = divmod(step, columns)
        places[node] = 1.3 * (columns - 1 - column if row % 2 else column), row
    return np.array([places[node] for node in nodes], dtype=float)


def _stress_layout(part: nx.Graph[int], nodes: list[int]) -> Points:
    """Distances on the page that follow distances in the graph (stress majorization), then made free of overlaps."""
    size = len(nodes)
    adjacent = nx.to_numpy_array(part, nodes, dtype=np.dtype(np.float32))
    if size <= 12 and adjacent.sum() > size * (size - 1) * 0.6:
        turns = 2 * np.pi * np.arange(size) / size
        return _spaced(np.column_stack([np.sin(turns), -np.cos(turns)])) * 1.3
    hops = np.array([[far[v] for v in nodes] for far in (nx.shortest_path_length(part, x) for x in nodes)], float)
    squares = hops[:, :: -(-size // _PIVOTS)] ** 2
    squares -= squares.mean(axis=0)
    axes = np.linalg.svd(squares - squares.mean(axis=1, keepdims=True), full_matrices=False)[0]
    places = axes[:, :2] * math.sqrt(size) + np.random.default_rng(0).normal(0, 0.02, (size, 2))
    pull = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    inverse = np.linalg.inv(np.diag(pull.sum(axis=1)) - pull + 1 / size)
    for _ in range(200 if size < 200 else 30):
        points = places[:, 0] + 1j * places[:, 1]
        push = pull * hops / np.maximum(np.abs(points[:, None] - points), 1e-9)
        places = inverse @ (push.sum(axis=1, keepdims=True) * places - push @ places)
    room = np.prod(np.ptp(places, axis=0) + 0.5)
    places *= max(1.4, math.sqrt(2.2 * size / room))
    spaced = _spaced(places)
    if np.ptp(spaced) <= 1.5 * np.ptp(places):
        return spaced if np.ptp(spaced) > np.ptp(places) else places
    return _snapped(places)


def _snapped(places: Points) -> Points:
    """Each place moved to the nearest point of a triangular lattice that is still free."""
    low, high = np.floor(places.min(axis=0)) - 2, places.max(axis=0) + 3
    xs, ys = np.meshgrid(np.arange(low[0], high[0]), np.arange(low[1], high[1]))
    free: Any = (xs + ys % 2 / 2 + 1j * ys).ravel()
    for place in places:
        nearest = np.abs(free - complex(*place)).argmin()
        place[:], free[nearest] = (free[nearest].real, free[nearest].imag), np.inf
    return places


def _fold(numbered: NumberedInstance, places: Points, nodes: list[int]) -> list[list[int]]:
    """Stack a long bottom row in blocks of nodes with the same neighbours, and narrow the rows above to match."""
    bottom = places[nodes, 1].max()
    row = sorted((node for node in nodes if places[node, 1] == bottom), key=lambda node: places[node, 0])
    above = [node for node in nodes if places[node, 1] != bottom]

    def neighbours(node: int) -> tuple[set[int], set[int]]:
        return set(numbered.successors[node]) - {node}, set(numbered.predecessors[node]) - {node}

    blocks = [list(block) for _, block in groupby(row, neighbours)] if len(row) > _WIDE and above else []
    if not blocks or min(map(len, blocks)) < 3:
        return []
    deepest = math.ceil(math.sqrt(len(row) / _ASPECT))
    folded, x = places.copy(), 0.0
    old, new = [], []
    for block in blocks:
        columns = max(1, round(len(block) / deepest))
        folded[block] = [(x + i % columns, bottom + 0.72 * (i // columns)) for i in range(len(block))]
        old.append(places[block, 0].mean())
        new.append(x + (columns - 1) / 2)
        x += columns + 0.4
    folded[above, 0] = np.interp(places[above, 0], old, new)
    folded[above, 1] = bottom + (places[above, 1] - bottom) * np.clip(np.ptp(new) / 7, 1.3, 6)
    if len(set(map(tuple, folded[above]))) < len(above) or np.ptp(_spaced(folded[above])) > np.ptp(folded[above]):
        return []
    places[nodes] = folded[nodes]
    return blocks
