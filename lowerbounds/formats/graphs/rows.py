"""The rows of a text file, split into cells by the csv module, for edge lists and matrices."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from lowerbounds.core.errors import InputError, unknown

_DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
_COMMENT = re.compile(r'[#%]+(\s|$)|#(un)?directed\W*$|"# [^"]*"[,;\t]*$|sep=.$', re.IGNORECASE)
_DIRECTION = re.compile(r'[#%"\s]*(un)?directed(\s+graph\b|\W*$)', re.IGNORECASE)
_NO_DELIMITERS = re.compile(r'"[^"]*"|^[ \t]*[#%]+(\s.*)?$| # .*|\{.*\}|\(-?\d+(, -?\d+)+\)', re.MULTILINE)
_REMARK = re.compile(r'("[^"]*")|\s#(\s.*)?$')
_ATTRIBUTES = re.compile(r"""[\s,;|]"?\{(['"].*:.*)?\}"?$""")
_TUPLE = re.compile(r"(?<![^\s,;|])\(-?\d+(, -?\d+)+\)(?![^\s,;|])")


class Row(NamedTuple):
    line: int
    text: str
    cells: list[str]
    """Without the empty cells at the end."""

    def cell(self, place: int | None) -> str:
        return self.cells[place] if place is not None and place < len(self.cells) else ""

    def fault(self, problem: str) -> InputError:
        return InputError(f"Line {self.line}, {self.text[:60]!r}: {problem}")


class Table(NamedTuple):
    rows: list[Row]
    mark: str
    """The delimiter."""
    directed: bool | None
    """What a comment says of the edges."""
    comments: list[Row]
    """Each with its words as cells."""


def read_table(text: str, delimiter: str) -> Table:
    if delimiter and delimiter not in _DELIMITERS:
        raise unknown("delimiter", delimiter, _DELIMITERS)
    mark = _DELIMITERS[delimiter] if delimiter else _commonest_mark(text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # an unused cell may be of any length
    rows, comments = [], []
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        line = line.rstrip().lstrip(" " if mark == "\t" else None)  # a leading tab may end an empty cell
        if _COMMENT.match(line.lstrip()):
            comments.append(Row(number, line, re.findall(r"\w+", line)))
            continue
        bare = _REMARK.sub(r"\1", line) if mark == " " and "#" in line else line
        bare = _ATTRIBUTES.sub("", bare) if "}" in bare else bare
        if bare.startswith("(") and '"' not in bare:  # the nodes of a grid, as networkx writes them
            bare = _TUPLE.sub(r'"\g<0>"', bare)
        row = _split(number, bare, mark, (later for _, later in lines) if mark != " " else ())
        if row.cells and line.strip(",;\t "):
            rows.append(Row(number, line, row.cells))
    directions = {not said[1] for comment in comments if (said := _DIRECTION.match(comment.text))}
    return Table(rows, mark, directions.pop() if len(directions) == 1 else None, comments)


def _split(number: int, line: str, mark: str, later: Iterable[str] = ()) -> Row:
    """A quoted cell that holds line breaks takes what it needs of the `later` lines."""
    if '"' not in line:
        cells = line.split() if mark == " " else line.split(mark)
    else:
        lines = (f"{each}\n" for each in chain([line], later))
        try:
            cells = next(csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True))
        except csv.Error:
            raise Row(number, line, []).fault("a quote is not closed, or text follows it.") from None
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, line, cells)


def _commonest_mark(text: str) -> str:
    """The mark that most lines have, and otherwise a space."""
    lines = _NO_DELIMITERS.sub("x", text[:200_000]).split("\n")
    counts = {mark: sum(mark in line.strip() for line in lines if line.strip(",;\t ")) for mark in "\t;,|"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else " "
