"""Edge lists: two names on a line for an edge, and one for a node without edges.

The format declares nothing, so wherever a line could be read in two ways, it is refused with both.
networkx's reader is of no use here: it cuts names at `#` and at spaces, and drops nodes without edges.
"""

import re
from functools import cache
from itertools import takewhile

from lowerbounds.core.errors import InputError
from lowerbounds.core.limits import check_size
from lowerbounds.core.numbers import is_number
from lowerbounds.formats.graphs.edge_columns import below_header, has_header, named_ends, refuse_commented_header
from lowerbounds.formats.graphs.file_graph import EDGE_TYPES, Edge, FileGraph
from lowerbounds.formats.graphs.matrix import number_in, resembles_matrix
from lowerbounds.formats.graphs.rows import TextRow, TextTable
from lowerbounds.formats.node_names import normalized

_NOT_A_NAME = re.compile(r"<?[-=–—]+>?|[→↔]|.*[\x00-\x08\n\ufeff].*", re.DOTALL)
_WEIGHT = re.compile(r"""\{.*['"]weight['"]+: (?:np\.\w+\()?([^,})]*)""")
_MATRIX = "For an adjacency matrix, add :format=matrix to the file's name."
_HEADER = "start the file with a header: source, target, weight."


def edge_list(table: TextTable, *, delimited: bool, header: bool | None, ends: tuple[str, str]) -> FileGraph:
    """`delimited` is true if the file's name or a parameter tells how cells are separated. `ends` name two columns."""
    rows, delimiter = table.rows, table.delimiter
    if rows and not named_ends(rows[0], ends) and resembles_matrix(rows):
        raise rows[0].error(f"this may be a matrix or edges. {_MATRIX} For edges, {_HEADER}")
    if rows and not (delimited or delimiter in " \t" or named_ends(rows[0], ends)):
        _refuse_spaces(rows)
    if header is None and rows:
        header = any(ends) or has_header(rows, spaced=delimiter == " " and not delimited)
        if not header:
            refuse_commented_header(table.comments, rows[0])
            _refuse_title(rows)
    rows = below_header(rows, ends) if header and rows else rows
    nodes: dict[str, None] = {}
    edges = []
    all_weighted = delimiter != " " or not any(len(row.cells) == 2 for row in rows)

    @cache
    def node(cell: str) -> str:
        if not cell or _NOT_A_NAME.fullmatch(cell):
            raise row.error(f"{cell!r} is not a name. A line has two names for an edge, or one for a node, in UTF-8.")
        if re.search(r"\s#(\s|$)", cell) and f'"{cell}"' not in row.text:
            raise row.error("the # may start a comment or be part of a name. Move the comment, or quote the name.")
        nodes[normalized(cell)] = None
        check_size(nodes=len(nodes))
        return normalized(cell)

    for row in rows:
        weight = row.cell(2)
        if not header and len(row.cells) > 2 and not (all_weighted and row.cells[2:] == [weight] and _numeric(weight)):
            raise row.error(
                f"there are {len(row.cells)} fields, but an edge is two names, and perhaps a weight on every line. "
                f'Put a name with spaces in "quotes", or name the columns in a header with source and target. {_MATRIX}'
            )
        if weight and number_in(weight) == 0:
            raise row.error(f"the weight 0 may mean that there is no edge. Remove the line, or the weight. {_MATRIX}")
        names = [node(cell) for cell in row.cells[:2]]
        if len(names) == 2:
            weight = weight or (found[1] if (found := _WEIGHT.search(row.text)) else "")
            edges.append(Edge(names[0], names[1], EDGE_TYPES.get(row.cell(3).lower(), table.directed), weight))
    _refuse_ambiguous_lines(rows, nodes, delimiter)
    if not header:
        _check_third_fields(rows, nodes, delimiter)
    if not edges:
        raise InputError("No line holds an edge: two names, with a space, tab, comma or semicolon between them.")
    return FileGraph(list(nodes), edges, "In an edge list, a node without edges needs a line of its own.")


def _numeric(cell: str) -> bool:
    return number_in(cell) is not None and not cell.isalpha()


def _refuse_spaces(rows: list[TextRow]) -> None:
    for row in rows:
        if '"' not in row.text and any(" " in cell and not cell.startswith("(") for cell in row.cells):
            raise row.error(
                "either the spaces or the punctuation may separate the names. Say which after the file's name, "
                "as :delimiter=space, comma, semicolon or bar."
            )


def _refuse_title(rows: list[TextRow]) -> None:
    """Single names above the first edge are nodes if some of them have edges. Otherwise they may be a title."""
    above = list(takewhile(lambda row: sum(map(bool, row.cells)) == 1, rows))
    words = {row.cells[-1] for row in above if not is_number(row.cells[-1])}
    if words and len(above) < len(rows) and all(words.isdisjoint(row.cells) for row in rows[len(above) :]):
        raise above[0].error("this may be a title or a node. Start a title with '# ', or move a node below an edge.")


def _check_third_fields(rows: list[TextRow], nodes: dict[str, None], delimiter: str) -> None:
    """A number after two names is a weight, unless the file as a whole suggests otherwise."""
    weighted = [row for row in rows if len(row.cells) == 3]
    fix = f"If it is a weight, {_HEADER}"
    if 0 < len(weighted) < len(rows) and all(row.cells[2] in nodes for row in weighted):
        raise weighted[0].error(f"the number may be a second neighbour, as in an adjacency list. {fix}")
    weights: dict[tuple[str, ...], str] = {}
    for row in weighted if delimiter == " " else ():
        if weights.setdefault(tuple(row.cells[:2]), row.cells[2]) != row.cells[2]:
            raise row.error(f"the number may end a name with a space, which needs quotes. {fix}")


def _refuse_ambiguous_lines(rows: list[TextRow], nodes: dict[str, None], delimiter: str) -> None:
    """Refuse a line that could be read in two ways, unless the rest of the file shows which is meant."""
    targets = {row.cell(1) for row in rows}
    for row in rows:
        if row.text.startswith("#") and row.cells[0].startswith("#") and row.cells[0] not in targets:
            raise row.error("this may be a comment or a name. Put a space after the #, or put the name in quotes.")
        if len(row.cells) == 1 and not row.text.startswith('"') and delimiter not in row.text:
            pieces = re.split(r"[\s,;|]+", row.cells[0])
            if len(pieces) > 1 and any(normalized(piece) in nodes for piece in pieces):
                raise row.error("this may be one node, or an edge with another delimiter. Quote a single name.")
