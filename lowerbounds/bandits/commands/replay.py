"""`bandit replay`: does a saved measurement come out the same when it is taken again?"""

import math
from dataclasses import dataclass, replace
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.bandits.commands import names
from lowerbounds.bandits.commands.names import ArmsLike, CodeLike
from lowerbounds.bandits.commands.result import Lines
from lowerbounds.bandits.commands.run import BanditRun
from lowerbounds.bandits.commands.setting import ARMS, MECHANISM, check_size
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.simulation import (
    check_repeatable,
    pure,
)
from lowerbounds.bandits.statistics import Estimate
from lowerbounds.bandits.views.arms import arms_table, measured
from lowerbounds.bandits.witness import BanditWitness, measure, read_witness
from lowerbounds.core.betting import RISK
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.specs import parse_spec
from lowerbounds.views.text import fields


@dataclass(frozen=True, kw_only=True)
class BanditReplay(BanditRun):
    recorded: float
    """The mean that the witness holds."""

    @property
    def mean(self) -> Estimate:
        return self.witness.measurement.estimate(self.witness.quantity)

    @property
    def reproduced(self) -> bool:
        return math.isclose(self.mean.mean, self.recorded, rel_tol=1e-9, abs_tol=1e-9)

    def _fields(self) -> dict[str, Any]:
        taken = measured(self.witness.measurement, **{self.witness.quantity: self.mean})
        return taken | {"recorded": self.recorded, "reproduced": self.reproduced}

    def _blocks(self, full: bool) -> list[str]:
        taken = self.witness.measurement
        same = "the same as in the witness" if self.reproduced else f"the witness has {self.recorded:,.2f}"
        lines: Lines = [("regret", taken.estimate("regret"))] * (self.witness.quantity == "gain")
        return [arms_table(taken, full), fields([(self.witness.quantity, f"{self.mean}; {same}"), *lines])]


@command(
    Parameter("witness", positional=True, file="input"),
    replace(MECHANISM, positional=False, metavar="MECHANISM", help="Needed unless the witness names a built-in one."),
    ARMS,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds bandit replay witness.json --mechanism mine.py",
)
def replay(witness: PathLike, *, mechanism: CodeLike | None = None, arms: ArmsLike | None = None) -> BanditReplay:
    """Take a saved measurement again, and test its claim again.

    A file that the witness names is never run: pass it as `mechanism`, or among `arms`.
    """
    file = read_witness(witness)
    factory = names.mechanism(mechanism or _built_in(file.mechanism, "--mechanism"))
    game = BanditGame(
        factory, names.in_file(witness, file.instance), file.rounds, file.under_reporting, file.see_rivals
    )
    check_size(game, file.runs)
    if len(file.arms) != game.instance.arms:
        raise InputError(f"{witness} gives strategies to {len(file.arms)} arms, but has {game.instance.arms}.")
    profile = (
        pure(*names.strategies(arms, game))
        if arms
        else tuple(
            tuple((names.strategy(_built_in(each.strategy, "--arm"), game), each.probability) for each in mixture)
            for mixture in file.arms
        )
    )
    check_repeatable(game, profile)
    taken = measure(game, profile, file.runs, file.seed, file.deviator and file.deviator - 1)
    limit = None if file.claim is None else names.claim(file.claim, [file.quantity], game, {})[1]
    again = BanditWitness(taken, file.quantity, limit, min(file.risk, RISK))
    return BanditReplay(instance=f"from {witness}", witness=again, recorded=file.mean)


def _built_in(name: str, option: str) -> str:
    if parse_spec(name).file is not None:
        raise InputError(f"The witness names {name}, and is not trusted to run a file. Give it with {option}.")
    return name
