"""What each step of `bandit attack` found."""

from dataclasses import dataclass, field
from typing import Any

from lowerbounds.bandits.measurement import Measurement
from lowerbounds.bandits.search.replies import Replies
from lowerbounds.bandits.statistics import Estimate, is_positive
from lowerbounds.bandits.strategies.profiles import ArmStrategy
from lowerbounds.bandits.views.arms import measured


@dataclass(frozen=True)
class Finding:
    """A deviation of one or two arms."""

    attempt: Measurement = field(repr=False)
    """The best that the search found, on fresh runs. It was chosen before those, so a claim is tested on it."""
    stopped: str | None
    """The limit that cut the search short."""

    @property
    def measurement(self) -> Measurement:
        """The attempt if it paid, and else the profile that it deviates from."""
        return self.attempt if is_positive(self.attempt.estimate("gain")) else self.attempt.side("baseline")

    @property
    def gain(self) -> float:
        return self.measurement.estimate("gain").mean

    @property
    def regret(self) -> float:
        return self.measurement.estimate("regret").mean

    @property
    def strategies(self) -> dict[int, str]:
        """For each arm that deviates, numbered from 1, what `--arm` takes."""
        taken = self.measurement
        return {arm + 1: taken.profile[arm][0][0].name for arm in taken.deviators}

    def sentence(self) -> str | None:
        taken = self.measurement
        return "; ".join(f"arm {arm + 1} {taken.profile[arm][0][0].words()}" for arm in taken.deviators) or None

    def to_dict(self) -> dict[str, Any]:
        taken = self.measurement
        words = {"deviators": list(self.strategies), "sentence": self.sentence(), "stopped": self.stopped}
        return measured(taken, gain=taken.estimate("gain")) | words


@dataclass(frozen=True)
class ArmReply:
    """The best that the search found for one arm alone."""

    strategy: ArmStrategy | None
    """None if nothing was found that pays on fresh runs."""
    gain: Estimate
    exact: float | None
    """What no strategy can beat, where dynamic programming gives it."""
    regret: float = field(repr=False)
    """Under this reply, if several arms had one to compare."""


@dataclass(frozen=True)
class SoloFinding(Finding):
    replies: tuple[ArmReply, ...]
    search: Replies = field(repr=False)
    gains: tuple[Estimate, ...]
    """Of each arm's reply as measured, even where that is too uncertain for `replies` to list it."""


@dataclass(frozen=True)
class Equilibrium:
    measurement: Measurement = field(repr=False)
    temptation: Estimate
    """The most that the search found for one arm to gain by leaving it. A cleverer arm may gain more."""
    tolerance: float
    stopped: str | None
    searched: bool
    """Whether the search for replies to it ran to its end. If not, ε may be far too small."""
    start: str
    starts: int
    """How many profiles the search started from."""

    @property
    def epsilon(self) -> float:
        return max(0.0, self.temptation.mean)

    @property
    def regret(self) -> float:
        return self.measurement.estimate("regret").mean

    @property
    def converged(self) -> bool:
        """Relative to the strategies that were searched."""
        return self.searched and self.epsilon <= self.tolerance

    def to_dict(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("epsilon", "tolerance", "converged", "stopped", "start")}
        return measured(self.measurement, epsilon=self.temptation) | plain
