"""Marks on the chart of a sweep for what a point cannot show: bounds on a value, a limit on rounds, and a verdict."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

lazy from matplotlib.transforms import offset_copy

from lowerbounds.views.charts import DataPoint, Panel, coordinates, legend
from lowerbounds.views.sweep_words import SweepRow, bracket, horizon, outcome

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_GREY, _RED, _GREEN = "#444b55", "#b3261e", "#00795c"
_VERDICTS = {"holds": (r"$\checkmark$", _GREEN), "refuted": ("x", _RED), "inconclusive": ("$?$", _GREY)}
_OTHER = ("$!$", _RED)
_STEP = 10
"""The gap, in typographic points, between the verdicts of rows that are plotted at the same place."""


def mark_rows(figure: Figure, panels: Sequence[Panel]) -> None:
    for axes, panel in zip(figure.axes, panels, strict=True):
        placed = [(_place(row, panel), row) for row in panel.rows]
        _extend_legend(axes, _brackets(axes, placed) | _verdicts(axes, placed, panel.y_name))
        _bands(axes, placed, panel.x_name)
        _horizons(axes, placed)


def _horizons(axes: Axes, placed: list[tuple[Any, SweepRow]]) -> None:
    """Write each count's limit on rounds beside it. A limit that all the rows share is written once, on the axis."""
    counts = {(x, row["mistakes"], horizon(row)) for x, row in placed if row["mistakes"] is not None}
    if len(shared := {words for _, _, words in counts}) == 1 and None not in shared:
        axes.set_ylabel(f"{axes.get_ylabel()} {shared.pop()}")
        return
    for x, y, words in sorted(each for each in counts if each[2] is not None):
        axes.annotate(str(words), (x, y), (0, -12), textcoords="offset points", ha="center", fontsize=6)


def _place(row: SweepRow, panel: Panel) -> Any:
    return coordinates([DataPoint(row["parameters"].get(panel.x_name, row["instance"]), 0)])[0][0]


def _brackets(axes: Axes, placed: list[tuple[Any, SweepRow]]) -> dict[str, Any]:
    spans = [(x, *ends) for x, row in placed if (ends := bracket(row))]
    if not spans:
        return {}
    xs, lowers, uppers = zip(*spans, strict=True)
    heights = [[0.0] * len(spans), [upper - lower for _, lower, upper in spans]]
    bars = axes.errorbar(xs, lowers, heights, fmt="none", ecolor=_GREY, elinewidth=1.2, capsize=5, zorder=1.5)
    axes.set_ylim(top=max(axes.get_ylim()[1], 1.12 * max(uppers)))
    return {"the value is in this bracket": bars}


def _bands(axes: Axes, placed: list[tuple[Any, SweepRow]], x_name: str) -> None:
    """Along each curve of `solve` that has a bracket, shade all between its lower and its upper ends."""
    curves: dict[str, list[tuple[Any, float, float]]] = defaultdict(list)
    for x, row in placed:
        if row["job"] == "solve" and row["mistakes"] is not None and not isinstance(x, str):
            setting = {name: value for name, value in {**row["parameters"], **row["options"]}.items() if name != x_name}
            curves[str(setting)].append((x, *(bracket(row) or (row["mistakes"],) * 2)))
    for points in curves.values():
        if any(lower < upper for _, lower, upper in points):
            axes.fill_between(*zip(*sorted(points), strict=True), color=_GREY, alpha=0.18, linewidth=0, zorder=1)


def _verdicts(axes: Axes, placed: list[tuple[Any, SweepRow]], measure: str) -> dict[str, Any]:
    """Each stands to the left of its row's point, or of its guarantee if the row counts nothing itself."""
    keys: dict[str, Any] = {}
    beside: dict[tuple[Any, float | None], list[str]] = defaultdict(list)
    for x, row in placed:
        if row["verdict"] or row["exit_code"]:
            height = row["guarantee"] if row[measure] is None else row[measure]
            words = beside[x, None if row["scope"] == "unbounded" else height]
            words += [outcome(row)] * (outcome(row) not in words)
    for (x, y), words in beside.items():
        for number, word in enumerate(words, 1):
            marker, colour = _VERDICTS.get(word, _OTHER)
            scale = axes.get_xaxis_transform() if y is None else axes.transData
            moved = offset_copy(scale, axes.figure, x=-_STEP * number, y=4, units="points")  # type: ignore[arg-type]
            style: dict[str, Any] = {"marker": marker, "color": colour, "linestyle": "", "clip_on": False}
            (keys[word],) = axes.plot(
                [x], [1 if y is None else y], transform=moved, scalex=False, scaley=False, label=word, **style
            )
    return keys


def _extend_legend(axes: Axes, keys: dict[str, Any]) -> None:
    if keys and (old := axes.get_legend()) is not None:
        labels = [*(text.get_text() for text in old.get_texts()), *(f" {name}" for name in keys)]
        legend(axes, [*filter(None, old.legend_handles), *keys.values()], labels)
