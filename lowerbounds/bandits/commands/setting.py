"""What the bandit commands share: their parameters, setting up the game that those describe, and `--plot`."""

from dataclasses import replace
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.parameter import Parameter
from lowerbounds.bandits.commands import names
from lowerbounds.bandits.commands.names import CodeLike, InstanceLike
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import INSTANCES
from lowerbounds.bandits.mechanisms import MECHANISMS
from lowerbounds.bandits.replies import MEASURING
from lowerbounds.bandits.simulation import (
    History,
    Profile,
    simulate,
)
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.limits import within_limit
from lowerbounds.core.numbers import whole
lazy from lowerbounds.bandits.views.plot import check_plottable, history_figure
lazy from lowerbounds.views.plotting import save_figure

ROUNDS = 1000
RUNS = 200

MECHANISM = Parameter("mechanism", positional=True, code="mechanism", built_in=MECHANISMS.keys)
GAME = (
    MECHANISM,
    Parameter("instance", positional=True, file="input", built_in=INSTANCES.keys),
    replace(shared.ROUNDS, help="Rounds in each run. Default: 1000."),
    Parameter("runs", "N", "Runs to measure on. Default: 200, or more to test a gain.", type=int),
    shared.SEED,
    Parameter("under_reporting", help="Arms may report less than their means.", type=bool),
    Parameter("see_rivals", help="Arms see their rivals' means before they report.", type=bool),
    Parameter("plot", "FILE", "Draw reports, the trigger and eliminations (.png, .svg or .pdf).", file="output"),
)
ARMS = Parameter(
    "arms",
    "[N=]STRATEGY",
    "For arm N, or for all: honest, inflate:by=0.1, bid:to=1, overbid, pool:to=0.65, features:y=... or file.py.",
    flags=("--arm",),
    multiple=True,
    code="strategy",
    built_in=lambda: names.STRATEGY_NAMES,
)

_MOST_ROUNDS_IN_ALL = 10**10
_MOST_RUNS_OF_ARMS = 10**7


def set_up_game(
    mechanism: CodeLike,
    instance: InstanceLike,
    rounds: int,
    runs: int,
    seed: int,
    under_reporting: bool,
    see_rivals: bool,
    plot: PathLike | None,
) -> tuple[str, BanditGame, dict[str, Any]]:
    whole(seed, "seed", 0)
    name, built, parameters = names.instance(instance)
    game = BanditGame(names.mechanism(mechanism), built, whole(rounds, "rounds", 1), under_reporting, see_rivals)
    check_size(game, runs)
    if plot is not None:
        check_plottable(plot)
    return name, game, parameters


def check_size(game: BanditGame, runs: int) -> None:
    within_limit("rounds", whole(game.rounds, "rounds", 1))
    within_limit("runs", whole(runs, "runs", 1))
    if game.rounds * runs > _MOST_ROUNDS_IN_ALL or game.instance.arms * runs > _MOST_RUNS_OF_ARMS:
        limits = f"runs × rounds may be {_MOST_ROUNDS_IN_ALL:,}, and runs × arms {_MOST_RUNS_OF_ARMS:,}"
        raise InputError(f"Too many runs: {limits}.")


def save_plot(path: PathLike | None, name: str, game: BanditGame, profile: Profile, runs: int, seed: int) -> None:
    if path is not None:
        history = History()
        simulate(game, [profile], min(runs, RUNS), (seed, MEASURING, 0), history=history)
        save_figure(history_figure(history, f"{game.mechanism.name} on {name}"), path)
