"""A bandit game over time: reports, the trigger and eliminations."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lowerbounds.bandits.simulation import History
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.views.plotting import COLOURS, MARKERS, new_figure
from lowerbounds.views.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_plottable(path: PathLike) -> None:
    """Fail before a long search, not after it."""
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"End the plot's name, {path}, in .png, .svg or .pdf.")
    new_figure()


def history_figure(history: History, title: str) -> Figure:
    """A panel for each thing that the mechanism tells. Of many arms, those eliminated most are drawn."""
    rounds, reports, means = np.array(history.rounds), np.array(history.reports), np.array(history.means)
    has_trigger = len(history.excess) == len(history.threshold) == len(rounds)
    has_alive = len(history.eliminated) == len(rounds)
    panels = 1 + has_trigger + has_alive
    figure = new_figure(7.6, 0.8 + 2.1 * panels)
    axes = figure.subplots(panels, sharex=True, squeeze=False)[:, 0]
    count, scale = means.shape[1], history.eliminated[-1] if has_alive else np.zeros(means.shape[1])
    arms = sorted(np.lexsort((-np.abs(reports - means).sum(axis=0), -scale))[: len(COLOURS)])
    figure.suptitle(printable(title) + f" ({len(arms)} of {count} arms)" * (len(arms) < count), parse_math=False)
    for arm, colour, marker in zip(arms, COLOURS, MARKERS, strict=False):
        out = np.flatnonzero([row[arm] for row in history.out] if has_alive else [])
        living = rounds <= rounds[out[0] if len(out) else -1]
        lied = living & ~np.isclose(reports[:, arm], means[:, arm], rtol=0, atol=1e-12)
        axes[0].plot(rounds, means[:, arm], ".", color=colour, markersize=2, alpha=0.45)
        dots = {"color": colour, "markersize": 3.5, "fillstyle": "none", "markeredgewidth": 0.7}
        axes[0].plot(rounds[lied], reports[lied, arm], marker, **dots)
        axes[0].plot([], [], marker=marker, color=colour, label=f"arm {arm + 1}")
        if has_trigger:
            excess = np.array(history.excess)[living, arm]
            axes[1].plot(rounds[living], excess, color=colour, linewidth=1.3)
            axes[1].plot(rounds[living], np.array(history.threshold)[living, arm], "--", color=colour, linewidth=1)
            if len(out):
                axes[1].plot(rounds[out[0]], excess[-1], "X", color=colour, markersize=10, markeredgecolor="white")
        if has_alive:
            shares = 100 * np.array(history.eliminated)[:, arm]
            axes[-1].plot(rounds, shares, color=colour, marker=marker, markersize=4, markevery=(arm * 5 % 40, 40))
    axes[0].set(ylabel="mean and report")
    titles = ["One run: true means (dots), and the reports that differ from them (open marks)"]
    if has_trigger:
        axes[1].set(ylabel="promised − paid")
        titles.append("The same run: each arm's excess (solid), its threshold (dashed) and its elimination (×)")
    if has_alive:
        axes[-1].set(ylabel="% of runs", ylim=(-5, 105))
        titles.append("Over the runs: eliminated so far")
    for panel, words in zip(axes, titles, strict=True):
        panel.set_title(words, loc="left", fontsize=10)
        panel.spines[["top", "right"]].set_visible(False)
    axes[-1].set(xlabel="round")
    figure.legend(loc="outside lower center", ncols=len(arms), frameon=False)
    return figure
