"""Edge lists: two names on a line for an edge, and one for a node without edges.

The format declares nothing, so wherever a line could be read in two ways, it is refused with both.
networkx's reader is of no use here: it cuts names at `#` and at spaces, and drops nodes without edges.
"""

import csv
import re
from collections import Counter
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.limits import LIMITS, TooLarge, check_size
from lowerbounds.core.numbers import is_number
from lowerbounds.traces.drawing import Drawing
from lowerbounds.traces.roster import plain

_LONG = 2_000_000
_DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
_HEADERS = [("source", "target"), ("source", "destination"), ("from", "to"), ("src", "dst"), ("tail", "head")]
_COMMENT = re.compile(r"[#%]+(\s|$)|#(un)?directed$", re.IGNORECASE)
_DIRECTION = re.compile(r"[#%\s]*(un)?directed(\s+graph\b|\W*$)", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_REMARK = re.compile(r'"[^"]*"|(\s#(?:\s.*)?$)')
_ATTRIBUTES = re.compile(r"""[\s,;|]"?\{(['"].*:.*)?\}"?$""")
_TUPLE = re.compile(r"(?<![^\s,;|])\(-?\d+(, -?\d+)+\)(?![^\s,;|])")
_COLUMN_NAME = re.compile(
    r"node|vert|edge|source|target|origin|dest|agent|parent|child|name|^(from|to|src|dst|start|end)|id\d?$",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(r"<?[-=–—]+>?|[→↔]|.*[\x00-\x08\ufeff].*")


class _Row(NamedTuple):
    line: int
    text: str
    cells: list[str]

    def fault(self, problem: str) -> InputError:
        return InputError(f"Line {self.line}, {self.text[:60]!r}: {problem}")


def edge_list(text: str, *, table: bool, delimiter: str, header: bool | None) -> Drawing:
    """`table` is true for a file whose name says that spaces do not separate its columns."""
    check_size(nodes=0, edges=text.count("\n") - text.count("\n\n") - LIMITS["nodes in one copy"])
    if len(text) > _LONG:  # too many nodes show long before a huge file has been read
        try:
            edge_list(text[: text.rfind("\n", 0, len(text) // 8) + 1], table=table, delimiter=delimiter, header=header)
        except TooLarge:
            raise
        except InputError:
            pass  # the rest of the file may explain it
    if delimiter and delimiter not in _DELIMITERS:
        raise unknown("delimiter", delimiter, _DELIMITERS)
    lines, directions = [], set()
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip().lstrip(" " if table else None)  # in a table, a leading tab ends an empty cell
        if not _COMMENT.match(line):
            if line.strip(",;\t "):
                line = _ATTRIBUTES.sub("", line) if "}" in line else line
                if line.startswith("(") and '"' not in line:  # the nodes of a grid, as networkx writes them
                    line = _TUPLE.sub(r'"\g<0>"', line)
                lines.append((number, line))
        elif said := _DIRECTION.match(line):
            directions.add(not said[1])
    mark = _DELIMITERS[delimiter] if delimiter else _delimiter([line for _, line in lines[:1000]])
    rows = [_split(number, line, mark) for number, line in lines]
    if not (table or delimiter or mark in " \t"):
        _refuse_spaces(rows)
    rows, headed = _below_header(rows, header, directions, spaced=mark == " " and not table)
    drawing = _drawing(rows, mark, headed, directions.pop() if len(directions) == 1 else None)
    if not drawing.edges:
        raise InputError("No line holds an edge: two names, with a space, tab, comma or semicolon between them.")
    return drawing


def _delimiter(lines: list[str]) -> str:
    """The mark that most lines have, and otherwise a space."""
    bare = [_QUOTED.sub("", line).partition(" # ")[0] for line in lines]
    counts = {mark: sum(mark in line for line in bare) for mark in "\t;,|"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else " "


def _split(number: int, text: str, mark: str) -> _Row:
    row, line = _Row(number, text, []), text
    if "#" in line and (remark := next((found for found in _REMARK.finditer(line) if found[1]), None)):
        if mark != " ":
            raise row.fault("the # may start a comment or be part of a name. Move the comment, or quote the name.")
        line = line[: remark.start()].rstrip()
    if '"' not in line:
        cells = line.split() if mark == " " else line.split(mark)
    else:
        try:
            cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True, strict=True))
        except csv.Error:
            raise row.fault("a quote is not closed, or text follows it.") from None
    row.cells.extend(map(str.strip, cells))
    while row.cells and not row.cells[-1]:
        row.cells.pop()
    return row


def _refuse_spaces(rows: list[_Row]) -> None:
    for row in rows:
        if '"' not in row.text and any(" " in cell for cell in row.cells):
            raise row.fault(
                "either the spaces or the punctuation may separate the names. Say which after the file's name, "
                "as :delimiter=space, comma, semicolon or bar."
            )


def _columns(row: _Row) -> tuple[int, int] | None:
    """Where the source and the target are, if the row reads like a header."""
    words = [cell.lower().lstrip("#") for cell in row.cells]
    return next(((words.index(a), words.index(b)) for a, b in _HEADERS if a in words and b in words), None)


def _below_header(
    rows: list[_Row], header: bool | None, directions: set[bool], *, spaced: bool
) -> tuple[list[_Row], bool]:
    """The rows of data as source, target and weight, and whether a header said which is which."""
    if not rows or header is False:
        return rows, False
    first, rest = rows[0], rows[1:]
    columns = _columns(first)
    if header is None:
        names = {cell for cell in first.cells[:2] if not is_number(cell)}
        recurs = any(not names.isdisjoint(row.cells) for row in rest if row.cells != first.cells)
        if columns is None and (late := next((row for row in rest[:20] if _columns(row)), None)) and not recurs:
            raise first.fault(f"this stands above the header in line {late.line}. Start it with '# ', or remove it.")
        lonely = not recurs and len(first.cells) > 1 and len(names) == len(set(first.cells[:2])) and bool(rest)
        lonely = lonely and (not spaced or _stands_out(first, rest))
        if (columns is None and lonely) or (columns is not None and recurs):
            raise first.fault("this may be a header or an edge. Add :header=true or :header=false to the file's name.")
        if columns is None:
            _refuse_title(rows)
            return rows, False
    words = [cell.lower() for cell in first.cells]
    kept = [*(columns or (0, 1)), *([words.index("weight")] if "weight" in words else [])]
    if "type" in words:  # as Gephi writes it
        kinds = {cell.lower() for row in rest for cell in row.cells[words.index("type") :][:1]}
        directions.update(kind == "directed" for kind in kinds & {"directed", "undirected"})
    data = []
    for row in rest:
        if len(row.cells) > len(words):
            raise row.fault(
                f"there are more cells than the header's {len(words)}. Quote a name with a delimiter in it."
            )
        if row.cells != first.cells:
            cells = [row.cells[place] if place < len(row.cells) else "" for place in kept]
            if not cells[1] and any(cells[2:]):
                raise row.fault("there is a weight but no target. A node without edges has a line to itself.")
            data.append(row._replace(cells=cells if cells[1] else cells[:1]))
    return data, True


def _stands_out(first: _Row, rest: list[_Row]) -> bool:
    """Lists with spaces, as networkx writes them, have no header, so it takes a sign of one to doubt the first edge."""
    if len(first.cells) > 2 or first.text.startswith("#"):
        return False  # an edge with a weight, or a fault with a message of its own
    others = {cell for row in rest if row.cells != first.cells for cell in row.cells}
    worded = all(map(_COLUMN_NAME.search, first.cells)) and not any(map(_COLUMN_NAME.search, others))
    return worded or (bool(others) and all(map(is_number, others)))


def _refuse_title(rows: list[_Row]) -> None:
    """Single names above the first edge are nodes if some of them have edges. Otherwise they may be a title."""
    above = list(takewhile(lambda row: sum(map(bool, row.cells)) == 1, rows))
    words = {row.cells[-1] for row in above if not is_number(row.cells[-1])}
    if words and len(above) < len(rows) and all(words.isdisjoint(row.cells) for row in rows[len(above) :]):
        raise above[0].fault("this may be a title or a node. Start a title with '# ', or move a node below an edge.")


def _drawing(rows: list[_Row], mark: str, headed: bool, directed: bool | None) -> Drawing:
    nodes: dict[str, None] = {}
    edges = []
    widths = Counter(len(row.cells) for row in rows)

    @cache
    def node(cell: str) -> str:
        if not cell or _NOT_A_NAME.fullmatch(cell):
            raise row.fault(f"{cell!r} is not a name. A line has two names for an edge, or one for a node, in UTF-8.")
        nodes[plain(cell)] = None
        check_size(nodes=len(nodes))
        return plain(cell)

    for row in rows:
        if len(row.cells) > 2:
            _check_weight(row, sure=headed or mark != " " or not widths[2], headed=headed)
        names = tuple(map(node, row.cells[:2]))
        if len(names) == 2:
            edges.append(names)
    _check_doubtful(rows, nodes, mark)
    if not headed:
        _check_third_fields(rows, nodes, mark)
    advice = "In an edge list, a node without edges needs a line of its own."
    return Drawing(list(nodes), edges, directed, advice)


def _check_weight(row: _Row, *, sure: bool, headed: bool) -> None:
    weight = row.cells[2].replace(",", ".")
    if not headed and not (sure and len(row.cells) == 3 and is_number(weight)):
        raise row.fault(
            f"there are {len(row.cells)} fields, but an edge is two names, and perhaps a weight on every line. "
            'Put a name with spaces in "quotes", or name the columns in a header with source and target.'
        )
    if is_number(weight) and not weight.lower().partition("e")[0].strip("+-0."):
        raise row.fault("the weight 0 may mean that there is no edge. Remove the line, or the weight.")


def _check_third_fields(rows: list[_Row], nodes: dict[str, None], mark: str) -> None:
    """A number after two names is a weight, unless the file as a whole suggests otherwise."""
    weighted = [row for row in rows if len(row.cells) == 3]
    fix = "If it is a weight, start the file with a header: source, target, weight."
    if 0 < len(weighted) < len(rows) and all(row.cells[2] in nodes for row in weighted):
        raise weighted[0].fault(f"the number may be a second neighbour, as in an adjacency list. {fix}")
    weights: dict[tuple[str, ...], str] = {}
    for row in weighted if mark == " " else ():
        if weights.setdefault(tuple(row.cells[:2]), row.cells[2]) != row.cells[2]:
            raise row.fault(f"the number may end a name with a space, which needs quotes. {fix}")


def _check_doubtful(rows: list[_Row], nodes: dict[str, None], mark: str) -> None:
    """Lines that the rest of the file may or may not explain."""
    targets = {row.cells[1] for row in rows if len(row.cells) > 1}
    for row in rows:
        if row.text.startswith("#") and row.cells[0].startswith("#") and row.cells[0] not in targets:
            raise row.fault("this may be a comment or a name. Put a space after the #, or put the name in quotes.")
        if len(row.cells) == 1 and not row.text.startswith('"') and mark not in row.text:
            pieces = re.split(r"[\s,;|]+", row.cells[0])
            if len(pieces) > 1 and any(plain(piece) in nodes for piece in pieces):
                raise row.fault("this may be one node, or an edge with another delimiter. Quote a single name.")
