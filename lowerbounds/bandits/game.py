"""One game: who plays, on what, for how long and under which rules."""

from dataclasses import dataclass

lazy import numpy as np

from lowerbounds.bandits.instances import Instance, Linear
from lowerbounds.submissions.resolving import Factory

NO_ARM = -1

type Generator = np.random.Generator
"""A dataclass evaluates its annotations, which would import numpy. An alias is evaluated only on demand."""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """What a mechanism or an arm is told before the first round."""

    arms: int
    rounds: int
    theta_known: bool
    """If so, a report is a number in [0, 1]. If not, it is a vector of `dimension` numbers."""
    dimension: int
    noise: float | None
    """The standard deviation of Gaussian rewards, or None for Bernoulli ones."""
    under_reporting: bool
    runs: int
    """How many runs this one object plays: 1, unless its class says `batched = True`."""
    rng: Generator
    arm: int | None = None
    """For an arm, its own position, from 0."""
    max_norm: float | None = None
    """With θ unknown, the greatest Euclidean length that a report may have, if the game has that rule."""


def is_batched(factory: Factory) -> bool:
    """True if one object of this mechanism or strategy plays many runs at once."""
    return getattr(getattr(factory.create, "func", factory.create), "batched", False) is True


def is_within(norm: float, bound: float) -> bool:
    """A report that was scaled to the bound must not break it through rounding."""
    return norm <= bound * (1 + 1e-9)


@dataclass(frozen=True)
class BanditGame:
    mechanism: Factory
    instance: Instance
    rounds: int
    under_reporting: bool = False
    see_rivals: bool = False
    max_norm: float | None = None

    @property
    def theta_known(self) -> bool:
        return not isinstance(self.instance, Linear)

    def problem(self, runs: int, rng: Generator, arm: int | None = None) -> Problem:
        return Problem(
            arms=self.instance.arms,
            rounds=self.rounds,
            theta_known=self.theta_known,
            dimension=self.instance.dimension,
            noise=self.instance.noise,
            under_reporting=self.under_reporting,
            runs=runs,
            rng=rng,
            arm=arm,
            max_norm=self.max_norm,
        )

    def rules(self) -> str:
        reports = "may under-report" if self.under_reporting else "may not under-report"
        sight = "see" if self.see_rivals else "do not see"
        if self.theta_known:
            return f"θ is known; arms {reports}, and {sight} their rivals' means"
        length = "" if self.max_norm is None else f" of length at most {self.max_norm:g}"
        return f"θ is unknown; arms may report any context{length}, and {sight} their rivals' contexts"
