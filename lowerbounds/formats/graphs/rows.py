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
_TRAILING_COMMENT = re.compile(r'("[^"]*")|\s#(\s.*)?$')
_ATTRIBUTES = re.compile(r"""[\s,;|]"?\{(['"].*:.*)?\}"?$""")
_TUPLE = re.compile(r"(?<![^\s,;|])\(-?\d+(, -?\d+)+\)(?![^\s,;|])")


class TextRow(NamedTuple):
    """One line of a file, with its number and its cells."""

    line: int
    text: str
    cells: list[str]
    """Without the empty cells at the end."""

    def cell(self, place: int | None) -> str:
        return self.cells[place] if place is not None and place < len(self.cells) else ""

    def error(self, problem: str) -> InputError:
        return InputError(f"Line {self.line}, {self.text[:60]!r}: {problem}")


class TextTable(NamedTuple):
    rows: list[TextRow]
    delimiter: str
    directed: bool | None
    """Whether the edges are directed, if a comment such as `# directed` says so."""
    comments: list[TextRow]
    """The comment lines, each with its words as its cells."""


def read_table(text: str, delimiter_name: str) -> TextTable:
    """Split the text at the delimiter that is named, such as `comma`, or else at the commonest one."""
    if delimiter_name and delimiter_name not in _DELIMITERS:
        raise unknown("delimiter", delimiter_name, _DELIMITERS)
    delimiter = _DELIMITERS[delimiter_name] if delimiter_name else _commonest_delimiter(text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # an unused cell may be of any length
    rows, comments = [], []
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        line = line.rstrip().lstrip(" " if delimiter == "\t" else None)  # a leading tab may end an empty cell
        if _COMMENT.match(line.lstrip()):
            comments.append(TextRow(number, line, re.findall(r"\w+", line)))
            continue
        bare = _TRAILING_COMMENT.sub(r"\1", line) if delimiter == " " and "#" in line else line
        bare = _ATTRIBUTES.sub("", bare) if "}" in bare else bare
        if bare.startswith("(") and '"' not in bare:  # the nodes of a grid, as networkx writes them
            bare = _TUPLE.sub(r'"\g<0>"', bare)
        cells = _split(number, bare, delimiter, (later for _, later in lines) if delimiter != " " else ())
        if cells and line.strip(",;\t "):
            rows.append(TextRow(number, line, cells))
    directions = {not stated[1] for comment in comments if (stated := _DIRECTION.match(comment.text))}
    return TextTable(rows, delimiter, directions.pop() if len(directions) == 1 else None, comments)


def _split(number: int, line: str, delimiter: str, later: Iterable[str]) -> list[str]:
    """A quoted cell that holds line breaks takes what it needs of the `later` lines."""
    if '"' not in line:
        cells = line.split() if delimiter == " " else line.split(delimiter)
    else:
        lines = (f"{each}\n" for each in chain([line], later))
        try:
            cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            raise TextRow(number, line, []).error("a quote is not closed, or text follows it.") from None
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _commonest_delimiter(text: str) -> str:
    """The delimiter that most lines have, and otherwise a space."""
    lines = _NO_DELIMITERS.sub("x", text[:200_000]).split("\n")
    counts = {each: sum(each in line.strip() for line in lines if line.strip(",;\t ")) for each in "\t;,|"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else " "
