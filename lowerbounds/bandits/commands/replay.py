"""`bandit replay`: does a saved measurement come out the same when it is taken again?"""

import math
from dataclasses import dataclass, replace
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.bandits.commands import names, strategy_names
from lowerbounds.bandits.commands.names import ArmsLike, CodeLike
from lowerbounds.bandits.commands.result import Lines
from lowerbounds.bandits.commands.run import BanditRun
from lowerbounds.bandits.commands.setting import ARMS, MECHANISM, PROFILE, check_game
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.measurement import measure
from lowerbounds.bandits.simulation import check_repeatable
from lowerbounds.bandits.statistics import Estimate
from lowerbounds.bandits.strategies.profiles import ArmStrategy, Profile, honesty, pure
from lowerbounds.bandits.views.arms import arms_table, measured
from lowerbounds.bandits.witness import FORMAT, BanditWitness, Chance, read_witness
from lowerbounds.core.betting import RISK
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.notices import no_effect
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
    replace(PROFILE, help="The strategies that the gain is measured against, if not those of the witness."),
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds bandit replay witness.json --mechanism mine.py",
)
def replay(
    witness: PathLike,
    *,
    mechanism: CodeLike | None = None,
    arms: ArmsLike | None = None,
    profile: ArmsLike | None = None,
) -> BanditReplay:
    """Take a saved measurement again, and test its claim again.

    A file that the witness names is never run: pass it as `mechanism`, among `arms`, or for the profile that a gain
    is measured against, in `profile`.
    """
    file = read_witness(witness)
    factory = names.mechanism(mechanism or _built_in(file.mechanism, "--mechanism"))
    instance = names.in_file(witness, file.instance)
    game = BanditGame(factory, instance, file.rounds, file.under_reporting, file.see_rivals, file.max_norm)
    check_game(game, file.runs)
    for mixtures in (file.arms, file.arms if file.baseline is None else file.baseline):
        if len(mixtures) != instance.arms:
            raise InputError(f"{witness} gives strategies to {len(mixtures)} arms, but has {instance.arms}.")
    if profile and not file.deviators:
        no_effect("--profile", "the witness measures no gain")
    may_permit = file.format == FORMAT
    played = _profile(file.arms, arms, game, "--arm", may_permit)
    baseline = _profile(file.baseline or [], profile, game, "--profile", may_permit) or honesty(game)
    for each in dict.fromkeys([played, baseline]):
        check_repeatable(game, each)
    deviators = tuple(arm - 1 for arm in file.deviators)
    taken = measure(game, played, file.runs, file.seed, deviators, baseline, apart=file.apart)
    limit = None if file.claim is None else names.claim(file.claim, [file.quantity], game, {})[1]
    again = BanditWitness(taken, file.quantity, limit, min(file.risk, RISK))
    return BanditReplay(instance=f"from {witness}", witness=again, compared=taken, recorded=file.mean)


def _profile(
    saved: list[list[Chance]], given: ArmsLike | None, game: BanditGame, option: str, may_permit: bool
) -> Profile:
    """The given strategies replace the saved ones, unless they only permit files that those name."""
    permitted: dict[str, ArmStrategy] = {}
    if given:
        if may_permit:
            permitted = {each.name: each for own in strategy_names.candidates(given, game) for each in own}
        files = {each.strategy for mixture in saved for each in mixture if parse_spec(each.strategy).file}
        if not permitted or not permitted.keys() <= files:
            return pure(*strategy_names.strategies(given, game))

    def loaded(name: str) -> ArmStrategy:
        return permitted.get(name) or strategy_names.strategy(_built_in(name, option), game)

    return tuple(tuple((loaded(each.strategy), each.probability) for each in mixture) for mixture in saved)


def _built_in(name: str, option: str) -> str:
    if parse_spec(name).file is not None:
        raise InputError(f"The witness names {name}, and is not trusted to run a file. Give it with {option}.")
    return name
