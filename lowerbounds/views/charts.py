"""Computed values against the theoretical curve: a panel for each claim of `confirm` or each family of a sweep."""

from __future__ import annotations

import math
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.views.plotting import COLOURS, MARKERS, new_figure
from lowerbounds.views.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Row = Mapping[str, Any]

_MOST_PANELS = 24
_MOST_SERIES = 14
_LOG_FROM = 200
"""An axis whose values differ by this factor is logarithmic."""
_CURVES = {"guarantee": "--", "claim": ":", "rate": "--"}
_OPEN = ("at-least", "unbounded")


class Dot(NamedTuple):
    x: float | str
    y: float
    open: bool = False
    """True if the value is only a lower bound."""


@dataclass
class Panel:
    title: str
    x_name: str
    y_name: str
    computed: dict[str, list[Dot]] = field(default_factory=dict)
    theory: list[tuple[str, str, list[Dot]]] = field(default_factory=list)
    """Each curve's kind, name and points."""
    joined: bool = True


def claim_panels(claims: Sequence[Row]) -> list[Panel]:
    """For the claims of `confirm` that have a grid. The curve is the diagonal, where value and rate agree."""
    panels = []
    for claim in claims:
        if dots := [Dot(point["rate"], point["value"]) for point in claim["points"]]:
            rate = claim["rate_name"] or "theory"
            diagonal = [Dot(x, x) for x in sorted({float(dot.x) for dot in dots})]
            title = f"{claim['id']}: {claim['status']}"
            panels.append(
                Panel(title, rate, claim["value_name"], {"computed": dots}, [("rate", rate, diagonal)], False)
            )
    return panels


def sweep_panels(rows: Sequence[Row], x: str | None) -> list[Panel]:
    """`x` names the parameter on the horizontal axis. By default it is the one with the most values."""
    known = dict.fromkeys(name for row in rows for name in row["parameters"])
    if x is not None and x not in known:
        raise unknown("parameter", x, known)
    families: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        if row["mistakes"] is not None or row["guarantee"] is not None:
            families[row["job"], row["instance_pattern"] or row["instance"]].append(row)
    return [_family(f"{job} on {name}", family, x) for (job, name), family in families.items()]


def _family(title: str, rows: list[Row], x: str | None) -> Panel:
    shared = [name for name in rows[0]["parameters"] if all(name in row["parameters"] for row in rows)]
    if x not in shared:
        x = max(shared, key=lambda name: len({row["parameters"][name] for row in rows}), default=None)
    settings = [{k: str(v) for k, v in {**row["parameters"], **row["options"]}.items() if k != x} for row in rows]
    names = dict.fromkeys(name for setting in settings for name in setting)
    varied = [name for name in names if len({setting.get(name) for setting in settings}) > 1]
    computed: dict[str, list[Dot]] = defaultdict(list)
    curves: dict[tuple[str, str], list[Dot]] = defaultdict(list)
    for row, setting in zip(rows, settings, strict=True):
        who = row["learner_pattern"] or row["learner"] or "best learner"
        rest = [f"{name}={setting[name]}" for name in varied if name in setting]
        series, place = ", ".join([who, *rest]), row["instance"] if x is None else row["parameters"][x]
        if row["mistakes"] is not None:
            computed[series].append(Dot(place, row["mistakes"], row["scope"] in _OPEN))
        for kind in ("guarantee", "claim"):
            if row[kind] is not None:
                curves[kind, series].append(Dot(place, row[kind]))
    if len(computed) > _MOST_SERIES:
        raise InputError(
            f"{title} would have {len(computed)} curves, and a panel holds {_MOST_SERIES}. "
            "Choose another parameter with --x, or sweep fewer at once."
        )
    return Panel(title, x or "instance", "mistakes", dict(computed), _distinct(curves))


def _distinct(curves: Mapping[tuple[str, str], list[Dot]]) -> list[tuple[str, str, list[Dot]]]:
    """A curve that several series share is drawn once. It keeps a series' name only if its kind has others."""
    first: dict[tuple[str, tuple[Dot, ...]], str] = {}
    for (kind, series), dots in curves.items():
        first.setdefault((kind, tuple(sorted(dots))), series)
    kinds = [kind for kind, _ in first]
    return [(kind, kind if kinds.count(kind) == 1 else series, list(dots)) for (kind, dots), series in first.items()]


def chart(panels: Sequence[Panel]) -> Figure:
    if len(panels) > _MOST_PANELS:
        raise InputError(f"That would be {len(panels)} panels, and a plot holds {_MOST_PANELS}.")
    columns = min(3, math.ceil(math.sqrt(len(panels))))
    rows = math.ceil(len(panels) / columns)
    figure = new_figure(4.6 * columns + 1.6 * (columns == 1), 3.7 * rows + 0.5)
    for number, panel in enumerate(panels, 1):
        _draw(figure.add_subplot(rows, columns, number), panel)
    return figure


def _draw(axes: Axes, panel: Panel) -> None:
    from matplotlib.ticker import MaxNLocator

    colours = {name: COLOURS[number % len(COLOURS)] for number, name in enumerate(panel.computed)}
    keys: dict[str, Any] = {}
    for number, (name, dots) in enumerate(panel.computed.items()):
        looks: dict[str, Any] = {"color": colours[name], "marker": MARKERS[(number + number // 7) % len(MARKERS)]}
        (keys[name],) = axes.plot(*_columns(dots), linestyle="-" if panel.joined else "", linewidth=1.2, **looks)
        if unsure := [dot for dot in dots if dot.open]:
            axes.plot(*_columns(unsure), linestyle="", markerfacecolor="white", **looks)
    for kind, name, dots in panel.theory:
        looks = {"color": colours.get(name, "#1c232c"), "marker": "_" if len(dots) == 1 else "", "markersize": 20}
        (line,) = axes.plot(*_columns(dots), linestyle=_CURVES[kind], linewidth=1.4, zorder=1, **looks)
        keys.setdefault(name if kind == "rate" else kind, line)
    measured = [dot for dots in panel.computed.values() for dot in dots]
    if any(dot.open for dot in measured):
        (keys["hollow: a lower bound only"],) = axes.plot([], [], "o", color=COLOURS[-1], markerfacecolor="white")
    xs, ys = _columns([*measured, *(dot for _, _, dots in panel.theory for dot in dots)])
    for axis, values, scale in ((axes.xaxis, xs, axes.set_xscale), (axes.yaxis, ys, axes.set_yscale)):
        if not isinstance(values[0], str):
            if max(values) > _LOG_FROM * min(values) > 0:
                scale("log")
            elif all(value == int(value) for value in values):
                axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if axes.get_yscale() == "linear":
        axes.set_ylim(bottom=min(0, *ys))
    axes.set_title(textwrap.fill(_literal(panel.title), 48), fontsize=11)
    axes.set(xlabel=_literal(panel.x_name), ylabel=_literal(panel.y_name))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(keys.values(), [f" {_literal(name)}" for name in keys], fontsize=8)


def _columns(dots: Sequence[Dot]) -> tuple[list[Any], list[float]]:
    ordered = sorted(dots)
    return [_literal(dot.x) if isinstance(dot.x, str) else dot.x for dot in ordered], [dot.y for dot in ordered]


def _literal(text: str) -> str:
    """matplotlib reads what stands between dollar signs as TeX."""
    return printable(text).replace("$", r"\$")
