"""`bandit run`: what regret does a mechanism have against arms with given strategies?"""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.bandits.commands import names
from lowerbounds.bandits.commands.names import ArmsLike, CodeLike, InstanceLike
from lowerbounds.bandits.commands.result import BanditResult
from lowerbounds.bandits.commands.setting import ARMS, GAME, ROUNDS, RUNS, save_plot, set_up_game
from lowerbounds.bandits.equilibrium import adaptation
from lowerbounds.bandits.instances import Linear
from lowerbounds.bandits.replies import MEASURING, ReplySearch
from lowerbounds.bandits.simulation import (
    check_repeatable,
    honesty,
    pure,
)
from lowerbounds.bandits.views.arms import arms_table, measured, per_arm
from lowerbounds.bandits.witness import BanditWitness, measure
from lowerbounds.core.betting import RISK
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.numbers import Number, whole
from lowerbounds.views.text import fields

_MOST_EPOCHS = 1000
_PROBE_RUNS = 4


@dataclass(frozen=True, kw_only=True)
class BanditRun(BanditResult):
    @property
    def regret(self) -> float:
        return self.witness.measurement.estimate("regret").mean

    @property
    def selections(self) -> list[float]:
        return [each.mean for each in per_arm(self.witness.measurement)["selections"]]

    @property
    def eliminated(self) -> list[float]:
        """The share of the runs in which each arm was eliminated; 0 if the mechanism has no `alive`."""
        return [each.mean for each in per_arm(self.witness.measurement)["eliminated"]]

    def _fields(self) -> dict[str, Any]:
        return measured(self.witness.measurement)

    def _blocks(self, full: bool) -> list[str]:
        taken = self.witness.measurement
        return [arms_table(taken, full), fields([("regret", taken.estimate("regret"))])]


@command(
    *GAME,
    ARMS,
    Parameter("epochs", "N", "With θ unknown: let the arms adapt over N games first.", type=int),
    replace(shared.CLAIM, help="An upper bound on the expected regret, such as 'K*sqrt(T)'."),
    shared.TRACE,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds bandit run ggtm static --arm 2=bid:to=0.61",
    sweepable=True,
)
def run(
    mechanism: CodeLike,
    instance: InstanceLike,
    *,
    arms: ArmsLike | None = None,
    claim: Number | None = None,
    rounds: int = ROUNDS,
    runs: int = RUNS,
    seed: int = 0,
    under_reporting: bool = False,
    see_rivals: bool = False,
    epochs: int = 0,
    plot: PathLike | None = None,
) -> BanditRun:
    """Play a mechanism against given arms, honest by default. `claim` bounds the expected regret.

    With θ unknown, `epochs` first lets all arms adapt their features over that many games.
    """
    name, game, parameters = set_up_game(mechanism, instance, rounds, runs, seed, under_reporting, see_rivals, plot)
    limit = None if claim is None else names.claim(claim, ["regret"], game, parameters)[1]
    profile = pure(*names.strategies(arms, game))
    check_repeatable(game, profile)
    if whole(epochs, "epochs", 0):
        if not isinstance(game.instance, Linear) or profile != honesty(game) or epochs > _MOST_EPOCHS:
            raise InputError(f"epochs, at most {_MOST_EPOCHS:,}, needs θ to be unknown and the arms to start honest.")
        searcher = ReplySearch(game, seed, Budget(math.inf))
        *_, profile = profile, *islice(adaptation(game, game.instance, searcher, _PROBE_RUNS), epochs)
    witness = BanditWitness(measure(game, profile, runs, (seed, MEASURING, 0)), "regret", limit, RISK)
    save_plot(plot, name, game, profile, runs, seed)
    return BanditRun(instance=name, witness=witness)
