"""The header of an edge list: whether there is one, and which columns hold the edges."""

import re

from lowerbounds.core.errors import InputError, abridged, unknown
from lowerbounds.core.numbers import is_number
from lowerbounds.formats.graphs.rows import TextRow
from lowerbounds.formats.node_names import normalized

_ENDS = [("source", "target"), ("source", "destination"), ("from", "to"), ("src", "dst"), ("tail", "head")]
_COLUMN_NAME = re.compile(
    r"node|vert|edge|source|target|origin|dest|agent|parent|child|name|^(from|to|src|dst|start|end)|id\d?$",
    re.IGNORECASE,
)


def _titles(row: TextRow) -> list[str]:
    return [normalized(cell).lower().lstrip("#") for cell in row.cells]


def named_ends(row: TextRow, ends: tuple[str, str] = ("", "")) -> tuple[int, int] | None:
    """Where the source and the target are, if the row names them: as the user's `ends`, or else with usual words."""
    titles = _titles(row)
    pairs = [(normalized(ends[0]).lower(), normalized(ends[1]).lower())] if any(ends) else _ENDS
    return next(((titles.index(a), titles.index(b)) for a, b in pairs if a in titles and b in titles), None)


def has_header(rows: list[TextRow], *, spaced: bool) -> bool:
    """Whether the first row names the columns. If it could be either a header or an edge, that is an error.

    `spaced` is true if spaces separate the cells and the user has not said so.
    """
    first, rest = rows[0], rows[1:]
    ends = named_ends(first)
    named, places = ends is not None, ends or (0, 1)
    names = {cell for cell in map(first.cell, places) if not is_number(cell)}
    others = {row.cell(place) for row in rest if row.cells != first.cells for place in places} - {""}
    recurs = not names.isdisjoint(others)
    if not (named or recurs) and (late := next((row for row in rest[:20] if named_ends(row)), None)):
        raise first.error(f"this stands above the header in line {late.line}. Start it with '# ', or remove it.")
    like_header = not recurs and bool(rest) and len(first.cells) > 1 and len(names) == len(set(first.cells[:2]))
    if spaced:  # networkx writes no header, so it takes a sign of one to doubt the first edge
        has_column_words = all(map(_COLUMN_NAME.search, first.cells)) and not any(map(_COLUMN_NAME.search, others))
        like_header = like_header and len(first.cells) == 2 and not first.text.startswith("#")
        like_header = like_header and (has_column_words or (bool(others) and all(map(is_number, others))))
    if recurs if named else like_header or (not first.cells[0] and len(first.cells) > 2):
        raise first.error("this may be a header or an edge. Add :header=true or :header=false to the file's name.")
    return named


def refuse_commented_header(comments: list[TextRow], first: TextRow) -> None:
    """A comment that names the columns is harmless only if the source and the target come first."""
    for comment in comments:
        fits = len(first.cells) - len(comment.cells) in (0, 1)
        if comment.line < first.line and fits and (ends := named_ends(comment)):
            numbered = len(comment.cells) < len(first.cells) and comment.text.startswith("#\t")
            if ends != (0, 1) or numbered:
                raise comment.error("this may be a comment or a header. Remove the #, or give that column a name.")


def below_header(rows: list[TextRow], ends: tuple[str, str]) -> list[TextRow]:
    """Each row as a source, a target, a weight and a type, or as one node."""
    first = rows[0]
    rest = [row for row in rows[1:] if row.cells != first.cells]
    titles = _titles(first)
    if any(ends) and (not all(ends) or ends[0].lower() == ends[1].lower()):
        raise InputError("`source` and `target` go together, and name two columns.")
    for end in filter(None, ends):
        if normalized(end).lower() not in titles:
            raise unknown("column", end, first.cells)
    places = [*(named_ends(first, ends) or _unnamed_ends(first, rest))]
    extras = [titles.index(title) if title in titles else None for title in ("weight", "type")]
    data = []
    for row in rest:
        if len(row.cells) > len(titles):
            raise row.error(
                f"there are more cells than the header's {len(titles)}. "
                "Give every column a name, and quote a name with a delimiter in it."
            )
        cells = [row.cell(place) for place in (*places, *extras)]
        if cells[2] and not cells[1]:
            raise row.error("there is a weight but no target. A node without edges has a line to itself.")
        data.append(row._replace(cells=cells if cells[1] else cells[:1]))
    return data


def _unnamed_ends(first: TextRow, rest: list[TextRow]) -> tuple[int, int]:
    """The first two columns, past a first without a name, where R and pandas number the rows."""
    titles = _titles(first)
    places = [place for place, title in enumerate(titles) if (place or title) and title not in ("weight", "type")]
    columns = [[row.cell(place) for row in rest] for place in places]
    if len(places) > 2:  # only the first two may hold nodes, and the first must not number the rows
        counts = all(cell.isdecimal() for cell in columns[0]) and len(set(columns[0])) == len(rest)
        sharing = [not (set(columns[1]) - {""}).isdisjoint(column) for column in columns]
        numeric = [all(map(is_number, filter(None, column))) for column in columns]
        alike = sharing[0] or (not any(numeric[:2]) and all(numeric[2:]))
        places = places[:2] if alike and not any(sharing[2:]) and not counts else []
    if len(places) != 2 or any(titles[places[0]] == target for _, target in _ENDS):
        raise first.error(
            f"which columns hold the edges? Add :source=NAME,target=NAME to the file's name, "
            f"with two of {abridged(filter(None, first.cells))}."
        )
    return places[0], places[1]
