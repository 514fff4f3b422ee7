"""The test of a claim on a measurement, and the file from which it can be taken again."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any, Literal

import msgspec

from lowerbounds.bandits.measurement import Measurement, Quantity
from lowerbounds.bandits.simulation import submitted_code
from lowerbounds.bandits.statistics import lower_bound
from lowerbounds.bandits.strategies.profiles import ArmStrategy, Profile, SubmittedArm, honesty
from lowerbounds.bandits.strategies.tactics import Tactic
from lowerbounds.core.claims import Claim, evaluate
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, json_text, read_json, write_text
from lowerbounds.core.overwriting import check_replaceable

FIRST_FORMAT, FORMAT = "lowerbounds-bandit-witness/1", "lowerbounds-bandit-witness/2"
"""The first is written whenever it can say everything, so that older releases can replay the witness too."""

_FIRST_PARAMETERS = frozenset({"by", "to", "over", "within", "start", "stop", "share", "budget", "guard"})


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
        deviators = [arm + 1 for arm in taken.deviators]
        version, pairing = FIRST_FORMAT, dict[str, Any](deviator=next(iter(deviators), None))
        if not _fits_first_format(taken):
            baseline = taken.baseline and profile_fields(taken.baseline)
            version = FORMAT
            pairing = {"max_norm": game.max_norm, "deviators": deviators, "baseline": baseline, "apart": taken.apart}
        return {
            "format": version,
            "mechanism": game.mechanism.name,
            "instance": game.instance.to_dict(),
            "rounds": game.rounds,
            "under_reporting": game.under_reporting,
            "see_rivals": game.see_rivals,
            "arms": profile_fields(taken.profile),
            **pairing,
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


def _fits_first_format(taken: Measurement) -> bool:
    def was_known(strategy: ArmStrategy, is_mixed: bool) -> bool:
        if isinstance(strategy, SubmittedArm):
            return not is_mixed
        if isinstance(strategy, Tactic):
            return strategy.changed.keys() <= _FIRST_PARAMETERS and strategy.guard >= 0
        return strategy.changed.keys() == {"y"}

    game = taken.game
    paired_as_then = taken.baseline == honesty(game) and taken.apart == bool(submitted_code(game, taken.profile))
    return (
        game.max_norm is None
        and (not taken.deviators or (len(taken.deviators) == 1 and paired_as_then))
        and all(was_known(strategy, len(mixture) > 1) for mixture in taken.profile for strategy, _ in mixture)
    )


def _recorded(claim: Claim) -> str:
    """The claim with its values filled in, if that can be read back. Else its value, never rounded down."""
    with suppress(InputError):
        if evaluate(claim.filled, {}).value == claim.value:
            return claim.filled
    return str(Context(prec=60, rounding=ROUND_CEILING).divide(claim.value.numerator, claim.value.denominator))


def profile_fields(profile: Profile) -> list[list[dict[str, Any]]]:
    return [[{"strategy": each.name, "probability": chance} for each, chance in mixture] for mixture in profile]


class Chance(msgspec.Struct):
    strategy: str
    probability: float


class _Common(msgspec.Struct):
    format: str
    mechanism: str
    instance: dict[str, Any]
    rounds: int
    under_reporting: bool
    see_rivals: bool
    arms: list[list[Chance]]
    runs: int
    seed: tuple[int, int, int]
    quantity: Quantity
    claim: str | None
    risk: float
    mean: float


class _FirstFile(_Common):
    deviator: int | None


class WitnessFile(_Common, forbid_unknown_fields=True):
    max_norm: float | None
    deviators: list[int]
    baseline: list[list[Chance]] | None
    """What the deviators gain over. None stands for honesty."""
    apart: bool | None
    """None leaves it to `measure`."""


def read_witness(path: PathLike) -> WitnessFile:
    fields = read_json(path)
    if not isinstance(fields, dict) or fields.get("format") not in (FIRST_FORMAT, FORMAT):
        raise InputError(f"{path} is not in the format {FIRST_FORMAT} or /2, which `bandit attack --trace` writes.")
    try:
        is_first = fields["format"] == FIRST_FORMAT
        file = _upgraded(msgspec.convert(fields, _FirstFile)) if is_first else msgspec.convert(fields, WitnessFile)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}.") from None
    chances = [[each.probability for each in mixture] for mixture in (*file.arms, *(file.baseline or ()))]
    if not all(abs(sum(row) - 1) < 1e-6 and min(row) >= 0 for row in chances):
        raise InputError(f"{path}: each arm's probabilities must add up to 1, and none may be negative.")
    if len({arm for arm in file.deviators if 1 <= arm <= len(file.arms)}) < len(file.deviators):
        raise InputError(f"{path}: a deviator must be an arm from 1 to {len(file.arms)}, and be listed once.")
    if not 0 < file.risk < 1 or min(file.seed) < 0:
        raise InputError(f"{path}: the risk must lie between 0 and 1, and no seed may be negative.")
    return file


def _upgraded(file: _FirstFile) -> WitnessFile:
    fields = msgspec.structs.asdict(file)
    deviators = [] if (deviator := fields.pop("deviator")) is None else [deviator]
    return WitnessFile(**fields, max_norm=None, deviators=deviators, baseline=None, apart=None)
