"""Charts of computed values against the theoretical curve.

There is a panel for each claim of `confirm`, or for each job and pattern of instances in a sweep.
"""

import math
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

lazy import numpy as np
lazy from matplotlib.ticker import MaxNLocator

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.views.plotting import COLOURS, MARKERS, new_figure
from lowerbounds.views.sweep_words import SweepRow
from lowerbounds.views.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INK = "#1c232c"
_ENDLESS = r"$\infty$"
_MOST_PANELS = 24
_MOST_SERIES = 14
_LOG_FROM = 80
"""An axis whose values differ by this factor is logarithmic."""
_CURVES = {"guarantee": "--", "claim": ":", "theory, with constant 1": "--"}
_MEASURES = ("mistakes", "gain", "regret")
"""A panel shows the first that its rows have."""


class DataPoint(NamedTuple):
    x: float | str
    y: float
    """Infinite for a learner that errs for ever."""
    lower_bound_only: bool = False


@dataclass
class Panel:
    title: str
    x_name: str
    y_name: str
    computed: dict[str, list[DataPoint]] = field(default_factory=dict)
    theory: list[tuple[str, str, list[DataPoint]]] = field(default_factory=list)
    """Each curve's kind, name and points."""
    joined: bool = True
    rows: Sequence[SweepRow] = ()
    """The rows of a sweep that the panel shows."""


def claim_panels(claims: Sequence[Mapping[str, Any]]) -> list[Panel]:
    """For the claims of `confirm` that have a grid. The curve is the diagonal, where value and rate agree."""
    panels = []
    for claim in claims:
        if points := [DataPoint(point["rate"], point["value"]) for point in claim["points"]]:
            rate = claim["rate_name"] or "theory"
            diagonal = [DataPoint(x, x) for x in sorted({float(point.x) for point in points})]
            title = f"{claim['id']}: {claim['status']}"
            theory = [("theory, with constant 1", "", diagonal)]
            panels.append(Panel(title, rate, claim["value_name"], {"computed": points}, theory, joined=False))
    return panels


def has_count(row: SweepRow) -> bool:
    return any(row[name] is not None for name in (*_MEASURES, "guarantee"))


def sweep_panels(rows: Sequence[SweepRow], x: str | None) -> list[Panel]:
    """`x` names the parameter on the horizontal axis. By default it is the one with the most values."""
    known = dict.fromkeys(name for row in rows for name in row["parameters"])
    if x is not None and x not in known:
        raise unknown("parameter", x, known)
    by_panel: dict[tuple[str, str], list[SweepRow]] = defaultdict(list)
    for row in rows:
        if has_count(row):
            by_panel[row["job"], row["instance_pattern"] or row["instance"]].append(row)
    return [_sweep_panel(f"{job} on {name}", group, x) for (job, name), group in by_panel.items()]


def _sweep_panel(title: str, rows: list[SweepRow], x: str | None) -> Panel:
    shared = [name for name in rows[0]["parameters"] if all(name in row["parameters"] for row in rows)]
    if x not in shared:
        x = max(shared, key=lambda name: len({row["parameters"][name] for row in rows}), default=None)
    settings = [{k: str(v) for k, v in {**row["parameters"], **row["options"]}.items() if k != x} for row in rows]
    names = dict.fromkeys(name for setting in settings for name in setting)
    varied = [name for name in names if len({setting.get(name) for setting in settings}) > 1]
    measure = next((name for name in _MEASURES if any(row[name] is not None for row in rows)), "mistakes")
    computed: dict[str, list[DataPoint]] = defaultdict(list)
    curves: dict[tuple[str, str, str], list[DataPoint]] = defaultdict(list)
    for row, setting in zip(rows, settings, strict=True):
        who = row["learner_pattern"] or row["learner"] or "best learner"
        rest = [f"{name}={setting[name]}" for name in varied if name in setting]
        series, place = ", ".join([who, *rest]), row["instance"] if x is None else row["parameters"][x]
        if row[measure] is not None:
            value = math.inf if row["scope"] == "unbounded" else row[measure]
            computed[series].append(DataPoint(place, value, row["scope"] == "at-least"))
        for kind in ("guarantee", "claim"):
            if row[kind] is not None:
                curves[kind, who, ", ".join(rest)].append(DataPoint(place, row[kind]))
    if len(computed) > _MOST_SERIES:
        raise InputError(
            f"{title} would have {len(computed)} curves, and a panel holds {_MOST_SERIES}. "
            "Choose another parameter with --x, or sweep fewer at once."
        )
    return Panel(title, x or "instance", measure, dict(computed), _distinct(curves), rows=rows)


def _distinct(curves: Mapping[tuple[str, str, str], list[DataPoint]]) -> list[tuple[str, str, list[DataPoint]]]:
    """A curve that several series share is drawn once. It has a name only if there are others of its kind."""
    first: dict[tuple[str, tuple[DataPoint, ...]], str] = {}
    for (kind, who, setting), points in curves.items():
        first.setdefault((kind, tuple(sorted(points))), setting or who)
    kinds = [kind for kind, _ in first]
    return [(kind, name * (kinds.count(kind) > 1), list(points)) for (kind, points), name in first.items()]


def chart(panels: Sequence[Panel]) -> Figure:
    if len(panels) > _MOST_PANELS:
        raise InputError(f"That would be {len(panels)} panels, and a plot holds {_MOST_PANELS}.")
    columns = min(4, math.ceil(math.sqrt(len(panels))))
    rows = math.ceil(len(panels) / columns)
    figure = new_figure(4.6 * columns + 1.6 * (columns == 1), 4.2 * rows + 0.4)
    for number, panel in enumerate(panels, 1):
        _draw(figure.add_subplot(rows, columns, number), panel)
    return figure


def _draw(axes: Axes, panel: Panel) -> None:
    handles: dict[str, Any] = {}
    ceiling = 1.0
    for number, (name, points) in enumerate(panel.computed.items()):
        lap, shade = divmod(number, len(COLOURS))
        style: dict[str, Any] = {"color": COLOURS[shade], "marker": MARKERS[(shade + lap) % len(MARKERS)]}
        line = "-" if panel.joined else ""
        (handles[name],) = axes.plot(*coordinates(points), linestyle=line, linewidth=1.2, **style)
        style |= {"linestyle": "", "markerfacecolor": "white"}
        if unsure := [point for point in points if point.lower_bound_only]:
            axes.plot(*coordinates(unsure), **style)
            handles["hollow: a lower bound only"] = axes.plot([], [], "o", color=_INK, markerfacecolor="white")[0]
        if endless := [DataPoint(point.x, ceiling) for point in points if point.y == math.inf]:
            ceiling -= 0.035
            style |= {"marker": _ENDLESS, "markersize": 11, "markerfacecolor": style["color"], "markeredgewidth": 0}
            axes.plot(*coordinates(endless), transform=axes.get_xaxis_transform(), clip_on=False, **style)
            handles["unbounded"] = axes.plot([], [], linestyle="", marker=_ENDLESS, markersize=9, color=_INK)[0]
    for kind, name, points in panel.theory:
        xs, ys = coordinates(points)
        style = {"color": _INK, "alpha": 0.4, "marker": "_" if len(points) == 1 else "", "markersize": 20}
        (handles[kind],) = axes.plot(xs, ys, linestyle=_CURVES[kind], linewidth=3, zorder=1, **style)
        axes.annotate(_literal(name), (xs[-1], ys[-1]), (7, -3), textcoords="offset points", fontsize=7)
    every = [*panel.computed.values(), *(points for _, _, points in panel.theory)]
    _scale(axes, *coordinates([point for points in every for point in points]), diagonal=not panel.joined)
    if panel.x_name == "gamma":
        _spread_discounts(axes, coordinates([point for points in every for point in points])[0])
    axes.set_title(textwrap.fill(_literal(panel.title), 48), fontsize=11, pad=10)
    axes.set(xlabel=_literal(panel.x_name), ylabel=_literal(panel.y_name))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    names = sorted(handles, key=lambda name: name not in panel.computed)
    labels = [f" {_literal(name)}" for name in names]  # matplotlib hides a label that starts with an underscore
    legend(axes, [handles[name] for name in names], labels)


def legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str]) -> None:
    below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.5, "ncols": 2}
    axes.legend(handles, labels, fontsize=8, frameon=False, **below)


def _scale(axes: Axes, xs: list[Any], ys: list[float], diagonal: bool) -> None:
    """Around a `diagonal` both axes have one scale, so that it stays straight."""
    ys = [y for y in ys if y < math.inf] or [0]
    for axis, own, scale in ((axes.xaxis, xs, axes.set_xscale), (axes.yaxis, ys, axes.set_yscale)):
        if isinstance(own[0], str):
            continue
        values = ys if diagonal else own
        least = min((value for value in values if value > 0), default=math.inf)
        if max(values) > _LOG_FROM * least:
            scale("log") if min(values) > 0 else scale("symlog", linthresh=least, linscale=0.4)
        elif all(value == int(value) for value in own):
            axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if axes.get_yscale() == "linear":
        axes.set_ylim(min(0, *ys), max(1, 1.12 * max(ys)))


def _spread_discounts(axes: Axes, gammas: list[Any]) -> None:
    """Discounts that crowd towards 1 are spaced by the logarithm of the agents' memory, 1/(1 - γ)."""
    if all(isinstance(each, int | float) and each < 1 for each in gammas) and 1 - min(gammas) >= 10 * (1 - max(gammas)):
        axes.set_xscale("function", functions=(lambda x: -np.log1p(-np.minimum(x, 1 - 1e-15)), lambda x: -np.expm1(-x)))
        ticks = sorted(set(gammas))[:: 1 + len(set(gammas)) // 9]
        axes.set_xticks(ticks, [f"{1 - float(f'{1 - each:.2g}'):g}" for each in ticks])
        axes.autoscale(axis="x")


def coordinates(points: Sequence[DataPoint]) -> tuple[list[Any], list[float]]:
    ordered = sorted(points)
    return [_literal(x) if isinstance(x, str) else x for x, _, _ in ordered], [point.y for point in ordered]


def _literal(text: str) -> str:
    """matplotlib reads what stands between dollar signs as TeX."""
    return printable(text).replace("$", r"\$")
