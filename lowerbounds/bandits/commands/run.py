"""`bandit run`: with given strategies, what regret does a mechanism have, and what do the arms gain?"""

import math
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.bandits.commands import names, strategy_names
from lowerbounds.bandits.commands.names import ArmsLike, CodeLike, InstanceLike
from lowerbounds.bandits.commands.result import BanditResult, Lines
from lowerbounds.bandits.commands.setting import ARMS, GAME, ROUNDS, RUNS, save_plot, set_up_game
from lowerbounds.bandits.instances import Linear
from lowerbounds.bandits.measurement import Measurement, measure
from lowerbounds.bandits.search.adaptation import adaptation
from lowerbounds.bandits.search.trials import MEASURING, Trials
from lowerbounds.bandits.simulation import check_repeatable
from lowerbounds.bandits.statistics import estimate
from lowerbounds.bandits.strategies.profiles import honesty, pure
from lowerbounds.bandits.views.arms import arms_table, measured, per_arm
from lowerbounds.bandits.witness import BanditWitness
from lowerbounds.core.betting import RISK
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.numbers import Number, whole
from lowerbounds.views.text import fields

_MOST_EPOCHS = 1000
_PROBE_RUNS = 4
_SHOWN_GAINS = 8


@dataclass(frozen=True, kw_only=True)
class BanditRun(BanditResult):
    compared: Measurement = field(repr=False)
    """If some arms are not honest, each run is paired with one in which all are."""

    @property
    def gain(self) -> float:
        """What the arms that are not honest gain between them."""
        return self.compared.estimate("gain").mean

    @property
    def gains(self) -> list[float]:
        """For each arm, its selections less those that it gets when all are honest."""
        return list(map(float, self.compared.gains().mean(axis=1)))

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
        return measured(self.compared, gain=self.compared.estimate("gain")) | {"gains": self.gains}

    def _blocks(self, full: bool) -> list[str]:
        taken = self.compared
        lines: Lines = [("regret", taken.estimate("regret"))]
        if liars := taken.deviators:
            whose = f"arm {liars[0] + 1}" if len(liars) == 1 else f"the {len(liars)} lying arms together"
            lines.append(("gain", f"{taken.estimate('gain')} selections for {whose}, over paired runs of honest arms"))
            if len(liars) > 1:
                shown = liars if full else liars[:_SHOWN_GAINS]
                lines += [("", f"{estimate(taken.gains()[arm])} for arm {arm + 1}") for arm in shown]
        return [arms_table(taken, full), fields(lines)]


@command(
    *GAME,
    ARMS,
    Parameter("epochs", "N", "With θ unknown: let the arms adapt over N games first.", type=int),
    replace(shared.CLAIM, help="An upper bound on the expected regret, such as 'K*sqrt(T)'; or 'gain <= EXPR'."),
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
    max_norm: float | None = None,
    epochs: int = 0,
    plot: PathLike | None = None,
) -> BanditRun:
    """Play a mechanism against given arms, honest by default. `claim` bounds the expected regret.

    Written as `gain <= ...`, it bounds what the arms that lie gain between them over honesty. With θ unknown,
    `epochs` first lets all arms adapt their features over that many games.
    """
    rules = {"under_reporting": under_reporting, "see_rivals": see_rivals, "max_norm": max_norm}
    name, game, parameters = set_up_game(mechanism, instance, rounds, runs, seed, plot, rules)
    subject, limit = ("regret", None) if claim is None else names.claim(claim, ["regret", "gain"], game, parameters)
    profile = pure(*strategy_names.strategies(arms, game))
    check_repeatable(game, profile)
    if whole(epochs, "epochs", 0):
        if not isinstance(game.instance, Linear) or profile != honesty(game) or epochs > _MOST_EPOCHS:
            raise InputError(f"epochs, at most {_MOST_EPOCHS:,}, needs θ to be unknown and the arms to start honest.")
        trials = Trials(game, seed, Budget(math.inf))
        *_, profile = profile, *islice(adaptation(game.instance, trials, _PROBE_RUNS), epochs)
    liars = tuple(arm for arm, mixture in enumerate(honesty(game)) if profile[arm] != mixture)
    if subject == "gain" and not liars:
        raise InputError("A claim on the gain needs an arm that is not honest. Give one with --arm.")
    taken = measure(game, profile, runs, (seed, MEASURING, 0), liars, apart=True)
    witness = BanditWitness(taken, "gain", limit, RISK)
    if subject == "regret":
        witness = BanditWitness(taken.side("profile"), "regret", limit, RISK)
    save_plot(plot, name, game, profile, runs, seed)
    return BanditRun(instance=name, witness=witness, compared=taken)
