"""A measurement that can be taken again, the test of a claim on it, and its file."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any, Literal

import msgspec

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import Floats
from lowerbounds.bandits.simulation import Profile, Totals, honesty, simulate, submitted_code
from lowerbounds.bandits.statistics import Estimate, estimate, lower_bound
from lowerbounds.core.claims import Claim, evaluate
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, json_text, read_json, write_text
from lowerbounds.core.overwriting import check_replaceable

FORMAT = "lowerbounds-bandit-witness/1"

Quantity = Literal["gain", "regret"]


@dataclass(frozen=True)
class Measurement:
    """`profile`, played on independent runs. With a `deviator`, each is paired with a run of honest arms."""

    game: BanditGame
    profile: Profile
    deviator: int | None
    seed: tuple[int, int, int]
    outcome: Totals

    @property
    def runs(self) -> int:
        return int(self.outcome.regret.shape[1])

    def honest_side(self) -> Measurement:
        """The honest runs that a deviation is paired with."""
        both = self.outcome
        outcome = Totals(both.regret[-1:], both.selections[-1:], both.eliminated[-1:], both.tells_eliminations)
        return Measurement(self.game, honesty(self.game), None, self.seed, outcome)

    def sample(self, quantity: Quantity) -> Floats:
        if quantity == "regret":
            return self.outcome.regret[0, :]
        selections = self.outcome.selections[:, self.deviator or 0]
        return selections[0, :] - selections[-1, :]

    def estimate(self, quantity: Quantity) -> Estimate:
        return estimate(self.sample(quantity))


def measure(
    game: BanditGame, profile: Profile, runs: int, seed: tuple[int, int, int], deviator: int | None = None
) -> Measurement:
    profiles = [profile] if deviator is None else [profile, honesty(game)]
    apart = bool(submitted_code(game, profile))
    return Measurement(game, profile, deviator, seed, simulate(game, profiles, runs, seed, apart=apart))


@dataclass(frozen=True)
class BanditWitness:
    """A measurement, and what it shows about a claim, if there is one."""

    measurement: Measurement
    quantity: Quantity
    claim: Claim | None
    risk: float

    @property
    def at_least(self) -> float:
        """A lower bound on the expectation, wrong with probability at most `risk`."""
        return lower_bound(self.measurement.sample(self.quantity), self.least, self.risk)

    @property
    def least(self) -> float:
        """No run can give less."""
        game = self.measurement.game
        return game.rounds * (-1.0 if self.quantity == "gain" else game.instance.regret_range[0])

    @property
    def verdict(self) -> Literal["refuted", "inconclusive"] | None:
        return None if self.claim is None else "refuted" if self.at_least > self.claim.value else "inconclusive"

    def to_dict(self) -> dict[str, Any]:
        taken, game = self.measurement, self.measurement.game
        return {
            "format": FORMAT,
            "mechanism": game.mechanism.name,
            "instance": game.instance.to_dict(),
            "rounds": game.rounds,
            "under_reporting": game.under_reporting,
            "see_rivals": game.see_rivals,
            "arms": profile_fields(taken.profile),
            "deviator": None if taken.deviator is None else taken.deviator + 1,
            "runs": taken.runs,
            "seed": list(taken.seed),
            "quantity": self.quantity,
            "claim": None if self.claim is None else _recorded(self.claim),
            "risk": self.risk,
            "mean": taken.estimate(self.quantity).mean,
        }

    def save(self, path: PathLike) -> None:
        check_replaceable(path)
        write_text(path, json_text(self.to_dict()))


def _recorded(claim: Claim) -> str:
    """The claim with its values filled in, if that can be read back. Else its value, never rounded down."""
    with suppress(InputError):
        if evaluate(claim.filled, {}).value == claim.value:
            return claim.filled
    return str(Context(prec=60, rounding=ROUND_CEILING).divide(claim.value.numerator, claim.value.denominator))


def profile_fields(profile: Profile) -> list[list[dict[str, Any]]]:
    return [[{"strategy": each.name, "probability": chance} for each, chance in mixture] for mixture in profile]


class _Chance(msgspec.Struct):
    strategy: str
    probability: float


class WitnessFile(msgspec.Struct):
    mechanism: str
    instance: dict[str, Any]
    rounds: int
    under_reporting: bool
    see_rivals: bool
    arms: list[list[_Chance]]
    deviator: int | None
    runs: int
    seed: tuple[int, int, int]
    quantity: Quantity
    claim: str | None
    risk: float
    mean: float


def read_witness(path: PathLike) -> WitnessFile:
    fields = read_json(path)
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise InputError(f"{path} is not in the format {FORMAT}, which `bandit attack --trace` writes.")
    try:
        file = msgspec.convert(fields, WitnessFile)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}.") from None
    chances = [[each.probability for each in mixture] for mixture in file.arms]
    if not all(abs(sum(row) - 1) < 1e-6 and min(row) >= 0 for row in chances):
        raise InputError(f"{path}: each arm's probabilities must add up to 1, and none may be negative.")
    if file.deviator is not None and not 1 <= file.deviator <= len(file.arms):
        raise InputError(f"{path}: the deviator must be an arm from 1 to {len(file.arms)}.")
    if not 0 < file.risk < 1 or min(file.seed) < 0:
        raise InputError(f"{path}: the risk must lie between 0 and 1, and no seed may be negative.")
    return file
