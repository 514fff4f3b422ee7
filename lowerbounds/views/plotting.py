"""Making a matplotlib figure without a screen, and saving it. matplotlib is optional, and imported on first use."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, check_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLOURS = ("#14508c", "#c8500a", "#00795c", "#a8487f", "#56a4d9", "#b08500", "#444b55")
"""Told apart without full colour vision. Give each series its own marker as well."""
MARKERS = "os^Dv<>"
_FORMATS = (".svg", ".pdf", ".png")


def new_figure(width: float = 6.4, height: float = 4.0) -> Figure:
    """An empty figure, in inches, that leaves pyplot and its backend alone."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError(
            'Plots need matplotlib. Install the plot extra: pip install ".[plot]" in a clone of lowerbounds.'
        ) from None
    return Figure(figsize=(width, height), layout="constrained")


def figure_svg(figure: Figure) -> str:
    """The figure as an `<svg>` element for a page."""
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return "<svg" + text.getvalue().partition("<svg")[2]


def save_figure(figure: Figure, path: PathLike) -> None:
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"Cannot tell the format of {path}: a plot's name ends in {', '.join(_FORMATS)}.")
    check_writable(path)
    drawn = io.BytesIO()
    figure.savefig(drawn, format=suffix[1:], dpi=150)
    try:
        Path(path).write_bytes(drawn.getvalue())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
