"""Plain text: safe names, counted nouns and aligned tables."""

import textwrap
from collections.abc import Collection, Sequence


def printable(text: object) -> str:
    """A user's text with control characters spelt out, so that it cannot drive the terminal."""
    plain = str(text)
    return plain if plain.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in plain)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def table(header: Sequence[str], rows: Sequence[Sequence[object]], right: Collection[int] = ()) -> str:
    """Columns that line up; those whose index is in `right` do so on the right."""
    cells = [[printable(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell.rjust(width) if index in right else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )


def fields(pairs: Sequence[tuple[str, object]]) -> str:
    """One line for each value that is not None, under its name."""
    shown = [(name, value) for name, value in pairs if value is not None]
    width = max(len(name) for name, _ in shown) + 2
    return "\n".join(f"{name + ':' if name else '':<{width}}{printable(value)}" for name, value in shown)


def wrapped(text: str, indent: str = "", width: int = 100) -> str:
    """A paragraph that may hold a user's text."""
    return textwrap.fill(
        printable(text), width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
