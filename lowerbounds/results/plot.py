"""The result of `plot`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lowerbounds.results.base import Result
from lowerbounds.views.plotting import figure_svg
from lowerbounds.views.text import counted, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class PlotResult(Result):
    figure: Figure
    """A matplotlib figure, to restyle or to save again."""
    panels: tuple[str, ...]
    left_out: int
    """The rows of a sweep that have no count, as their jobs failed."""
    path: str | None

    def to_dict(self) -> dict[str, Any]:
        return {"panels": list(self.panels), "left_out": self.left_out, "path": self.path}

    def text(self, *, full: bool = False) -> str:
        panels = counted(len(self.panels), "panel")
        done = f"A plot with {panels}." if self.path is None else f"Wrote {self.path}, with {panels}."
        return printable(done + f" It leaves out {counted(self.left_out, 'row')} with no count." * bool(self.left_out))

    def _repr_html_(self) -> str:
        return f"<div>{figure_svg(self.figure)}</div>"
