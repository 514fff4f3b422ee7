"""What is written in a node: its name on at most three lines, and never the same as in another node."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Sequence

from lowerbounds.views.text import printable

_MOST_LINES = 3
_WIDTHS = range(14, 25)
"""The characters of a line. The least is taken in which the name fits."""
_KEPT_AT_THE_END = 10


def labels_for(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Names that would look alike are numbered."""
    labels = [_lines(printable(name)) for name in names]
    alike, seen = Counter(labels), Counter[tuple[str, ...]]()
    for place, lines in enumerate(labels):
        if alike[lines] > 1:
            seen[lines] += 1
            labels[place] = (*lines[:-1], f"{lines[-1]} ({seen[lines]})")
    return labels


def _lines(name: str) -> tuple[str, ...]:
    """A name that is too long keeps both ends, because names that share a start often differ at the end."""
    if len(name) <= _WIDTHS[0] + 2:
        return (name,)
    for width in _WIDTHS:
        if max(map(len, name.split()), default=0) <= width or width == _WIDTHS[-1]:
            lines = textwrap.wrap(name, width) or [name]
            if len(lines) <= _MOST_LINES:
                return tuple(lines)
    return *lines[: _MOST_LINES - 1], f"…{name[-_KEPT_AT_THE_END:]}"


def width_of(line: str) -> float:
    """In characters of the usual width."""
    return sum(1.7 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)
