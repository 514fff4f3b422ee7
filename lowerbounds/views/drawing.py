"""The geometry that every picture shares, in pixels: nodes, boxes, and edges that go round the nodes in their way.

A point is a complex number, with the imaginary part growing downwards.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowerbounds.core.errors import InputError
from lowerbounds.game.instance import Instance
from lowerbounds.views.layout import Arrangement, Layout, arrange, packed_in_rows
from lowerbounds.views.node_labels import labels_for, width_of

MOST_NODES = 30_000
MOST_NODES_ON_A_PHONE = 64
"""A larger graph has no narrow drawing, and is shrunk to fit until the reader zooms."""
_PHONE, _NARROW_MARGIN = 356, 8
_MOST_CURVES = 24
_MOST_EDGES = 3000
_BENDS = (0, 35, 44, 53, 62, 71, 80)


type _Placed = tuple[NDArray[Any], list[list[int]]]


class Curve(NamedTuple):
    """A quadratic Bézier curve from the rim of one node to the rim of another."""

    start: complex
    control: complex
    end: complex

    @property
    def straight(self) -> bool:
        return abs(((self.control - self.start) / (self.end - self.start)).imag) < 0.01

    def shifted(self, offset: complex) -> Curve:
        return Curve(*(point + offset for point in self))


class Link(NamedTuple):
    """A line in the picture, for the edge in one or both directions."""

    source: int
    destination: int | None
    """None for the box around a group of nodes."""
    curve: Curve
    forward: bool
    backward: bool


class Box(NamedTuple):
    low: complex
    high: complex
    caption: str = ""


def check_drawable(nodes: int) -> None:
    if nodes > MOST_NODES:
        raise InputError(f"Too many nodes to draw: {nodes:,}, and the limit is {MOST_NODES:,}.")


class Drawing:
    """Where an instance's nodes, edges and boxes go. The SVG, TikZ and DOT writers all draw from this."""

    def __init__(self, instance: Instance, layout: Layout | None = None, *, narrow: bool = False) -> None:
        """A `narrow` one is for a phone."""
        check_drawable(len(instance.names))
        self.instance = instance
        self.numbered = numbered = instance.numbered
        self.labels = labels_for(numbered.names)
        """The lines that are written in each node of one copy."""
        longest, lines = max(width_of(line) for each in self.labels for line in each), max(map(len, self.labels))
        self.radii = complex(max(24, (4.3 if lines == 1 else 4.7) * longest + 5), 24 + 11 * (lines - 1))
        self._places, self._groups = self._upright(layout) if narrow else self._across(layout)
        self._middle = complex(self._places.mean())
        self._routes: dict[tuple[int, int], Curve] = {}
        self._boxes = [self._around(self._places[group].tolist(), 8 + 8j) for group in self._groups]
        self._links, self.left_out = self._linked()
        """How many edges of each copy are not drawn, because they would hide the rest."""
        apexes = [(link.curve.start + link.curve.end) / 4 + link.curve.control / 2 for link in self._links]
        frame = self._around(self._places.tolist(), complex(_NARROW_MARGIN if narrow else 24, 24), apexes)
        size = frame.high - frame.low + (14 + 14j) * (instance.copies > 1)
        corners = packed_in_rows(
            [np.array([size.real, size.imag])] * instance.copies, *((0, 0) if narrow else (700, 2.2))
        )
        extent = complex(*corners.max(axis=0)) + size
        self.emphasis = 1.0 if narrow else max(1.0, extent.real / 1200, extent.imag / 600)
        """How much to enlarge marks, so that they stay visible when a large picture is shrunk to fit."""
        margin = 2 + 26 * (self.emphasis - 1)
        self._offsets = [complex(x + margin, y + margin) - frame.low for x, y in corners]
        self._frame = frame
        self.width, self.height = extent.real + 2 * margin, extent.imag + 2 * margin

    def _across(self, layout: Layout | None) -> _Placed:
        """A small graph that would come out wide, as with long names, takes the rows that fill a screen best."""
        placed = [self._spread(arrange(self.numbered, layout))]
        if np.ptp(placed[0][0].real) > 800 and self.numbered.size <= MOST_NODES_ON_A_PHONE:
            placed += [self._spread(arrange(self.numbered, layout, room)) for room in (2, 3, 4, 6, 8)]

        def size(each: _Placed) -> float:
            return float(max(np.ptp(each[0].real) + 2 * self.radii.real, 1.7 * np.ptp(each[0].imag) + 170))

        return min(placed, key=size)

    def _spread(self, arrangement: Arrangement) -> _Placed:
        places, groups = arrangement
        across, down = np.ptp(places, axis=0)
        layered = groups or (across > max(4, 1.3 * down) and len(set(places[:, 1])) <= 4)
        step = 2 * self.radii.real + (14 if layered else 42)
        rise = 90 if groups else float(np.clip(across * step / max(down, 1) / 3.2, 90, 170))
        return places[:, 0] * step + 1j * places[:, 1] * rise * self.radii.imag / 24, groups

    def _upright(self, layout: Layout | None) -> _Placed:
        room, least = _PHONE - 2 * (self.radii.real + _NARROW_MARGIN), 2 * self.radii.real + 10
        places, _ = arrange(self.numbered, layout, room / least)
        step = np.clip(room / (np.ptp(places[:, 0]) or 1), least, least + 60)
        return places[:, 0] * step + 1j * places[:, 1] * (2 * self.radii.imag + 20), []

    def place(self, node: int) -> complex:
        copy, local = divmod(node, self.numbered.size)
        return complex(self._places[local]) + self._offsets[copy]

    def route(self, source: int, destination: int) -> Curve:
        """The way between two nodes of one copy."""
        size = self.numbered.size
        return self._route(source % size, destination % size).shifted(self._offsets[source // size])

    def links(self) -> Iterator[Link]:
        for copy, offset in enumerate(self._offsets):
            first = copy * self.numbered.size
            for source, destination, curve, forward, backward in self._links:
                end = None if destination is None else first + destination
                yield Link(first + source, end, curve.shifted(offset), forward, backward)

    def boxes(self) -> Iterator[Box]:
        for copy, offset in enumerate(self._offsets, 1):
            if self.instance.copies > 1:
                yield Box(self._frame.low + offset, self._frame.high + offset, f"copy {copy}")
            for box in self._boxes:
                yield Box(box.low + offset, box.high + offset)

    @property
    def notes(self) -> list[str]:
        """What a reader must know to read the edges rightly."""
        notes = ["An edge to a box goes to every node in it."] * bool(self._groups)
        return notes + [f"{self.left_out:,} longer edges are not drawn."] * bool(self.left_out)

    def _around(self, nodes: list[complex], margin: complex, others: list[complex] | None = None) -> Box:
        extent = self.radii + margin
        points = np.array([*(node + side * extent for node in nodes for side in (1, -1)), *(others or [])])
        return Box(complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max()))

    def _linked(self) -> tuple[list[Link], int]:
        reach, places = self.numbered.reach, self._places.tolist()
        links = []
        for group, box in zip(self._groups, self._boxes, strict=True):
            inside, top = group[0], complex((box.low.real + box.high.real) / 2, box.low.imag)
            for node in sorted({*self.numbered.successors[inside], *self.numbered.predecessors[inside]} - {inside}):
                start = self._rim(places[node], top)
                ways = bool(reach[node] >> inside & 1), bool(reach[inside] >> node & 1)
                links.append(Link(node, None, Curve(start, (start + top) / 2, top), *ways))
        boxed = {node for group in self._groups for node in group}
        pairs = sorted(
            (
                (x, v)
                for x, nodes in enumerate(self.numbered.successors)
                for v in nodes
                if (x < v or not reach[v] >> x & 1) and x not in boxed and v not in boxed
            ),
            key=lambda pair: abs(self._scaled(places[pair[0]] - places[pair[1]])),
        )
        kept = pairs[: max(_MOST_EDGES, 2 * self.numbered.size)]
        if len(pairs) > 2.5 * (self.numbered.size - len(boxed)):  # a dense graph: edges along a line of nodes can go
            clear = [pair for pair in kept if not self._hits(places[pair[0]], places[pair[1]], 0, 0.1)]
            kept = clear if len(kept) - len(clear) > _MOST_CURVES else kept
        for x, v in kept:
            curve = self._route(x, v) if len(kept) <= 400 else self._curve(places[x], places[v], 0)
            self._routes[x, v], self._routes[v, x] = curve, Curve(*reversed(curve))
            links.append(Link(x, v, curve, True, bool(reach[v] >> x & 1)))
        return links, len(pairs) - len(kept)

    def _route(self, source: int, destination: int) -> Curve:
        if (source, destination) not in self._routes:
            start, end = complex(self._places[source]), complex(self._places[destination])
            outward = 1 if (((start + end) / 2 - self._middle) / (end - start)).imag >= 0 else -1
            least = min(abs(end - start) / 6.2, _BENDS[-1])  # longer edges bend further, so that they stay apart
            bends = [side * bend for bend in _BENDS if not bend or bend >= least for side in (outward, -outward)]
            bend = next((bend for bend in bends if not self._hits(start, end, bend, 1.12)), None)
            if bend is None:
                bend = min(bends[2:], key=lambda bend: self._hits(start, end, bend, 1))
            self._routes[source, destination] = self._curve(start, end, bend)
        return self._routes[source, destination]

    def _hits(self, start: complex, end: complex, bend: float, radii: float) -> int:
        """How many other nodes lie within this many radii of the curve whose apex is `bend` off the straight line."""
        length = abs(end - start)
        seen = (self._places - start) / (end - start)
        along = seen.real[(between := (seen.real > 1e-6) & (seen.real < 1 - 1e-6))]
        across = self._scaled(1j * (end - start) / length)
        return int((np.abs(seen.imag[between] * length - 4 * bend * along * (1 - along)) * abs(across) < radii).sum())

    def _curve(self, start: complex, end: complex, bend: float) -> Curve:
        control = (start + end) / 2 + 2j * bend * (end - start) / abs(end - start)
        first, last = self._rim(start, control), self._rim(end, control)
        return Curve(first, control - (first + last - start - end) / 2, last)  # the apex stays where it was planned

    def _scaled(self, vector: complex) -> complex:
        return complex(vector.real / self.radii.real, vector.imag / self.radii.imag)

    def _rim(self, centre: complex, towards: complex) -> complex:
        return centre + (towards - centre) / (abs(self._scaled(towards - centre)) or math.inf)


def for_screens(instance: Instance, layout: Layout | None) -> list[Drawing]:
    """The usual drawing, and then a narrow one if a phone gains by it."""
    usual = Drawing(instance, layout)
    if usual.width <= _PHONE or len(instance.names) > MOST_NODES_ON_A_PHONE:
        return [usual]
    narrow = Drawing(instance, layout, narrow=True)
    return [usual, narrow] if narrow.width < usual.width else [usual]
