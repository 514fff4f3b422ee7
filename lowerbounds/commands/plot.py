"""`plot`: the results of `confirm` or of a sweep against the theoretical curve."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import msgspec

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.api.result import Result
from lowerbounds.commands.confirm.result import ConfirmResult
from lowerbounds.commands.sweep.file import read_rows
from lowerbounds.commands.sweep.result import SweepResult
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, read_json
from lowerbounds.views.charts import chart, claim_panels, has_count, sweep_panels
from lowerbounds.views.plotting import figure_svg, save_figure
from lowerbounds.views.sweep_marks import mark_rows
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


@command(
    Parameter("source", "RESULTS", positional=True, file="input"),
    replace(shared.OUTPUT, help="A name that ends in .svg, .pdf or .png.", required=True),
    Parameter("x", "NAME", "For a sweep: the parameter on the horizontal axis."),
    shared.JSON,
    details="Example: lowerbounds plot results.csv -o results.pdf",
)
def plot(source: Result | PathLike, path: PathLike | None = None, *, x: str | None = None) -> PlotResult:
    """Plot a result of `confirm` or `sweep`, a sweep's file, or a file that holds what `confirm --json` printed.

    `path` ends in .svg, .pdf or .png. For a sweep, `x` is the parameter on the horizontal axis. Needs matplotlib.
    """
    results, left_out = _results(source), 0
    if isinstance(results, ConfirmResult):
        if x is not None:
            raise InputError("--x goes with a sweep. A claim of confirm is plotted against its own rate.")
        panels = claim_panels(results.to_dict()["claims"])
    else:
        panels = sweep_panels(results, x)
        left_out = sum(not has_count(row) for row in results)
    if not panels:
        raise InputError("There is nothing to plot: these results hold no counts.")
    figure = chart(panels)
    mark_rows(figure, panels)
    if path is not None:
        save_figure(figure, path)
    return PlotResult(figure, tuple(panel.title for panel in panels), left_out, None if path is None else str(path))


def _results(source: Result | PathLike) -> ConfirmResult | list[dict[str, Any]]:
    if isinstance(source, ConfirmResult):
        return source
    if isinstance(source, SweepResult):
        return source.rows
    if isinstance(source, Result):
        raise InputError("plot takes a result of confirm or of sweep. To draw one game, use show.")
    try:
        fields = read_json(source)
    except InputError:  # a sweep's file is not one JSON value, and its reader says what else may be wrong
        fields = None
    if not isinstance(fields, dict) or "claims" not in fields or "instance" in fields:
        return read_rows(source)
    try:
        return msgspec.convert(fields, ConfirmResult)
    except msgspec.ValidationError as error:
        raise InputError(f"{source} is not what `confirm --json` prints: {error}.") from None
