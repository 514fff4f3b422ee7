"""A profile played on independent runs, alone or paired with the profile that some arms have deviated from."""

from dataclasses import dataclass
from typing import Any, Literal

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import Floats
from lowerbounds.bandits.simulation import Totals, simulate, submitted_code
from lowerbounds.bandits.statistics import Estimate, estimate
from lowerbounds.bandits.strategies.profiles import Profile, honesty

type Quantity = Literal["gain", "regret"]


@dataclass(frozen=True)
class Measurement:
    game: BanditGame
    profile: Profile
    seed: tuple[int, int, int]
    outcome: Totals
    """Of `profile`, and then of `baseline` if there are deviators."""
    deviators: tuple[int, ...] = ()
    """The arms whose selections, added up, make the gain."""
    baseline: Profile | None = None
    apart: bool = False
    """Whether the two profiles were played in separate batches. The luck of a run depends on it."""

    @property
    def runs(self) -> int:
        return int(self.outcome.regret.shape[1])

    def side(self, which: Literal["profile", "baseline"]) -> Measurement:
        """The runs of one of the two profiles."""
        both, row = self.outcome, [0 if which == "profile" else -1]
        outcome = Totals(
            both.regret[row], both.selections[row], both.eliminated[row], both.tells_eliminations, both.rounds[row]
        )
        return Measurement(self.game, getattr(self, which) or self.profile, self.seed, outcome)

    def gains(self) -> Floats:
        """As (arms, runs)."""
        return self.outcome.selections[0, :] - self.outcome.selections[-1, :]

    def sample(self, quantity: Quantity) -> Floats:
        if quantity == "regret":
            return self.outcome.regret[0, :]
        joint: Floats = self.gains()[list(self.deviators)].sum(axis=0)
        return joint

    def estimate(self, quantity: Quantity) -> Estimate:
        return estimate(self.sample(quantity))


def measure(
    game: BanditGame,
    profile: Profile,
    runs: int,
    seed: tuple[int, int, int],
    deviators: tuple[int, ...] = (),
    baseline: Profile | None = None,
    *,
    apart: bool | None = None,
    **options: Any,
) -> Measurement:
    """With `deviators`, each run is paired with one of `baseline`, honesty by default. `options` go to `simulate`."""
    if not deviators:
        return Measurement(game, profile, seed, simulate(game, [profile], runs, seed, **options))
    baseline = baseline or honesty(game)
    apart = bool(submitted_code(game, profile, baseline)) if apart is None else apart
    outcome = simulate(game, [profile, baseline], runs, seed, apart=apart, **options)
    return Measurement(game, profile, seed, outcome, deviators, baseline, apart)
