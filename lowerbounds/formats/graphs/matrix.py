"""Adjacency matrices: a number other than 0 is an edge from the row's node to the column's."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from lowerbounds.core.errors import InputError, abridged
from lowerbounds.core.limits import check_size
from lowerbounds.core.numbers import is_number
from lowerbounds.formats.graphs.file_graph import Edge, FileGraph
from lowerbounds.formats.graphs.rows import TextRow, TextTable
from lowerbounds.formats.node_names import normalized


@lru_cache(maxsize=1024)
def number_in(cell: str) -> Fraction | None:
    """The cell's number, or None. Spreadsheets may write a decimal comma, or TRUE and FALSE."""
    text = {"true": "1", "false": "0"}.get(cell.lower(), cell.replace(",", "."))
    return Fraction(text) if is_number(text) else None


def _is_word(cell: str) -> bool:
    return bool(cell) and number_in(cell) is None


def matrix(table: TextTable, header: bool | None) -> FileGraph:
    if not table.rows:
        raise InputError("The matrix has no rows.")
    first, *rest = table.rows
    check_size(nodes=len(rest))
    if rest and len(first.cells) == 1 < len(rest[-1].cells) and number_in(first.cells[0]) is None:
        raise first.error("this is no row of the matrix. Start it with '# ', or remove it.")
    header = _has_header(first, rest) if header is None else header
    rows = rest if header else table.rows
    size = len(rows)
    labelled = all(_is_word(row.cells[0]) for row in rows)
    labelled = labelled or (header and max(len(row.cells) for row in table.rows) > size)
    sources = [normalized(row.cells[0]) for row in rows] if labelled else []
    targets = list(map(normalized, first.cells[labelled and len(first.cells) > size :])) if header else []
    targets = targets or sources or [str(place) for place in range(size)]
    if len(targets) != size or not size:
        raise first.error(f"this names {len(targets)} columns above {size} rows, but an adjacency matrix is square.")
    if not sources or (_are_row_numbers(sources) and set(sources).isdisjoint(targets)):  # R and pandas number the rows
        sources = targets
    if len(set(targets) - {""}) < size or set(sources) != set(targets):
        raise InputError(
            f"The rows ({abridged(sources)}) and the columns ({abridged(targets)}) must name the same nodes, once each."
        )
    entries = [_entries(row, labelled, size, table.delimiter) for row in rows]
    # Empty cells may be the unwritten half of an undirected graph.
    full = all(
        cell or source == target
        for source, cells in zip(sources, entries, strict=True)
        for target, cell in zip(targets, cells, strict=True)
    )
    directed = True if table.directed is None and full else table.directed
    edges = []
    for source, cells in zip(sources, entries, strict=True):
        weights = zip(targets, map(number_in, cells), strict=True)
        edges += [Edge(source, target, directed, weight) for target, weight in weights if weight]
        check_size(nodes=size, edges=len(edges))
    return FileGraph(targets, edges, "" if header or labelled else "The nodes of a matrix without names count from 0.")


def _has_header(first: TextRow, rest: list[TextRow]) -> bool:
    corner, *others = first.cells
    if any(map(_is_word, others)):
        return True
    if number_in(corner) is not None or all(_is_word(row.cells[0]) for row in [first, *rest]):
        return False
    if others == [row.cells[0] for row in rest]:
        return True
    raise first.error("this may be names or entries. Add :header=true or :header=false to the file's name.")


def _entries(row: TextRow, labelled: bool, size: int, delimiter: str) -> list[str]:
    cells = row.cells[labelled:]
    written = len(cells)
    if delimiter != " " and written < size:  # empty cells end the row, and editors trim them if they are tabs
        written = row.text.count(delimiter) + 1
        if labelled:
            written = size if delimiter == "\t" else min(size, written - 1)
    if written != size:
        raise row.error(
            f"there are {written} entries, but the matrix has {size} rows. "
            "If its first row names the columns, add :header=true to the file's name."
        )
    if word := next(filter(_is_word, cells), None):
        raise row.error(f"{word[:40]!r} is not a number. Write 1 for an edge and 0 for none.")
    return cells + [""] * (size - len(cells))


def _are_row_numbers(names: list[str]) -> bool:
    return any(names == [str(place + start) for place in range(len(names))] for start in (0, 1))


def _names_agree(first: TextRow, rest: Sequence[TextRow]) -> bool:
    """True if the first row ends with the names that the first column has."""
    fits = len(rest) > 1 and len(first.cells) - len(rest) in (0, 1)
    return fits and sorted(first.cells[-len(rest) :]) == sorted(row.cells[0] for row in rest)


def resembles_matrix(rows: Sequence[TextRow]) -> bool:
    """True for a square of numbers that has names on two sides, or that makes a poor list of edges."""
    if len(rows) < 2 or len(rows) > len(rows[-1].cells) + 1:
        return False
    first, *rest = rows
    titled = number_in(first.cells[0]) is None
    if titled and all(len(row.cells) == len(rows) and None not in map(number_in, row.cells[1:]) for row in rest):
        binary = all(number_in(cell) in (0, 1) for row in rest for cell in row.cells[1:])
        return _names_agree(first, rest) or (binary and not first.cells[0] and len(rest) > 1)
    square = [tuple(map(number_in, row.cells)) for row in (rest if titled else rows)]
    if len(square) < 2 or any(len(row) != len(square) or None in row for row in square):
        return False
    loops = any(row[0] == row[1] for row in square)
    if len(square) == 2:
        return loops and all(entry in (0, 1) for row in square for entry in row)
    fractions = any(entry and entry.denominator > 1 for row in square for entry in row[:2])
    repeats = len({row[:2] for row in square}) < len(square)
    zero_diagonal = not any(row[place] for place, row in enumerate(square))
    return loops or fractions or repeats or zero_diagonal or square == list(zip(*square, strict=True))
