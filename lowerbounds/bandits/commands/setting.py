"""What the bandit commands share: their parameters, setting up the game that those describe, and `--plot`."""

from dataclasses import replace
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.parameter import Parameter
from lowerbounds.bandits.commands import names, strategy_names
from lowerbounds.bandits.commands.names import CodeLike, InstanceLike
from lowerbounds.bandits.game import BanditGame, is_within
from lowerbounds.bandits.instances import INSTANCES, LARGEST, Linear
from lowerbounds.bandits.mechanisms import MECHANISMS
from lowerbounds.bandits.search.trials import MEASURING
from lowerbounds.bandits.simulation import History, simulate
from lowerbounds.bandits.strategies.profiles import Profile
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
    Parameter("max_norm", "B", "With θ unknown: no report may be longer than B. Default: no bound.", type=float),
    Parameter("plot", "FILE", "Draw reports, the trigger and eliminations (.png, .svg or .pdf).", file="output"),
)
ARMS = Parameter(
    "arms",
    "[N=]STRATEGY",
    "For arm N, or for all: honest, inflate:by=0.1, bid:to=1, overbid, pool:to=0.65, features:y=..., "
    "context:growth=100 or file.py.",
    flags=("--arm",),
    multiple=True,
    code="strategy",
    built_in=lambda: strategy_names.STRATEGY_NAMES,
)
PROFILE = replace(ARMS, name="profile", flags=())

_MOST_ROUNDS_IN_ALL = 10**10
_MOST_RUNS_OF_ARMS = 10**7


def set_up_game(
    mechanism: CodeLike,
    instance: InstanceLike,
    rounds: int,
    runs: int,
    seed: int,
    plot: PathLike | None,
    rules: dict[str, Any],
) -> tuple[str, BanditGame, dict[str, Any]]:
    whole(seed, "seed", 0)
    name, built, parameters = names.instance(instance)
    game = BanditGame(names.mechanism(mechanism), built, whole(rounds, "rounds", 1), **rules)
    check_game(game, runs)
    if plot is not None:
        check_plottable(plot)
    return name, game, parameters


def check_game(game: BanditGame, runs: int) -> None:
    if (bound := game.max_norm) is not None:
        if not isinstance(game.instance, Linear):
            raise InputError("max-norm needs θ to be unknown. With θ known, a report is a number in [0, 1].")
        if not (isinstance(bound, int | float) and bound <= LARGEST and is_within(game.instance.true_norm, bound)):
            least = f"{game.instance.tightest_bound:g}, the length of the longest true context,"
            raise InputError(f"max-norm must lie between {least} and {LARGEST:g}, not {str(bound)[:40]}.")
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
