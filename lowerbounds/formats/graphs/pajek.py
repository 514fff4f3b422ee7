"""Pajek's .net files.

networkx's reader takes every heading after the first *Arcs or *Edges for an edge, and merges nodes with equal labels.
"""

import re

from lowerbounds.core.errors import InputError
from lowerbounds.core.limits import check_size
from lowerbounds.formats.graphs.file_graph import Edge, FileGraph, graph_from_declarations
from lowerbounds.formats.graphs.matrix import number_in
from lowerbounds.formats.graphs.rows import TextRow

_CELL = re.compile(r'"([^"]*)"|(\S+)')
_EDGE_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_NODE_DATA = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def pajek(text: str, names: str) -> FileGraph:
    labels: dict[int, str] = {}
    edges: list[Edge] = []
    sections = _sections(text)
    if not sections or sections[0][0].cells[0].lower() != "*vertices":
        raise InputError("This is not Pajek: it does not start with *Vertices and their number.")
    (heading, *vertices), *others = sections
    if not re.fullmatch(r"[0-9]{1,18}", heading.cell(1)):
        raise heading.error("the number of vertices is missing.")
    size = int(heading.cells[1])
    check_size(nodes=size)

    def vertex(row: TextRow, cell: str) -> int:
        if not (re.fullmatch(r"[0-9]{1,18}", cell) and 1 <= int(cell) <= size):
            raise row.error(f"{cell!r} is not the number of a vertex, from 1 to {size}.")
        return int(cell)

    for row in vertices:
        if vertex(row, row.cells[0]) in labels:
            raise row.error("this vertex is listed twice. Is *Arcs or *Edges missing above it?")
        if row.cell(1).startswith('"'):
            raise row.error("a quote is not closed.")
        labels[int(row.cells[0])] = row.cell(1)
    for title, *rows in others:
        section = title.cells[0].lower()
        directed = not section.startswith("*edges")
        if section not in _EDGE_SECTIONS:
            raise title.error("an instance is one network, of *Arcs, *Edges, *Arcslist, *Edgeslist or *Matrix.")
        if section == "*matrix":
            weights = [number_in(cell) for row in rows for cell in row.cells]
            if len(weights) != size**2 or None in weights:
                raise title.error(f"{size} rows of {size} numbers must follow.")
            edges += [Edge(at // size + 1, at % size + 1, True, weight) for at, weight in enumerate(weights) if weight]
        elif section.endswith("list"):
            edges += [Edge(vertex(row, row.cells[0]), vertex(row, v), directed) for row in rows for v in row.cells[1:]]
        else:
            for row in rows:
                edges.append(Edge(vertex(row, row.cell(0)), vertex(row, row.cell(1)), directed, number_in(row.cell(2))))
    nodes = [(number, {"label": labels.get(number) or number}) for number in range(1, size + 1)]
    return graph_from_declarations(nodes, edges, names or "label")


def _sections(text: str) -> list[list[TextRow]]:
    """Each heading with the rows below it. Data on nodes, which a project file holds after a network, is left out."""
    sections: list[list[TextRow]] = []
    skipping = False
    for number, line in enumerate(text.split("\n"), 1):
        row = TextRow(number, line.strip(), [quoted or bare for quoted, bare in _CELL.findall(line)])
        word = row.cell(0).lower()
        if word in ("*network", *_NODE_DATA):
            skipping = word != "*network"
        elif row.cells and not word.startswith(("%", "#")) and (not skipping or word in _EDGE_SECTIONS):
            skipping = False
            if word.startswith("*") or not sections:
                sections.append([])
            sections[-1].append(row)
    return sections
