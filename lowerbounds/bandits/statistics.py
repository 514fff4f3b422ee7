"""Intervals for the eye, and a bound that is sound at any number of runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lowerbounds.bandits.instances import Floats
from lowerbounds.core.betting import RISK, SHARES, rejects_mean

_Z = 1.959964
_STUDENT = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


@dataclass(frozen=True)
class Estimate:
    """A mean over independent runs, with a 95% interval. One run gives no interval."""

    mean: float
    stderr: float | None
    interval: tuple[float, float] | None

    def __str__(self) -> str:
        digits = 1 if abs(self.mean) >= 10 else 2
        spread = "" if self.interval is None else f" ± {self.interval[1] - self.mean:,.{digits}f}"
        return f"{self.mean:z,.{digits}f}{spread}"


def estimate(sample: Floats) -> Estimate:
    """With Student's interval, which is approximate unless the sample is normal."""
    mean, freedom = float(sample.mean()), len(sample) - 1
    if not freedom:
        return Estimate(mean, None, None)
    stderr = float(sample.std(ddof=1)) / math.sqrt(len(sample))
    half = stderr * _STUDENT.get(freedom, _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3)
    return Estimate(mean, stderr, (mean - half, mean + half))


def is_positive(found: Estimate, errors: float = 2) -> bool:
    """By more than so many standard errors."""
    return found.mean > errors * (found.stderr or 0)


def proportion(sample: Floats) -> Estimate:
    """With Wilson's interval, which stays honest at 0 and 1."""
    share, pad = float(sample.mean()), _Z**2 / len(sample)
    variance = share * (1 - share) / len(sample)
    centre, half = (share + pad / 2) / (1 + pad), math.sqrt(_Z**2 * variance + pad**2 / 4) / (1 + pad)
    return Estimate(share, math.sqrt(variance), (max(0.0, centre - half), min(1.0, centre + half)))


def lower_bound(sample: Floats, least: float, risk: float = RISK) -> float:
    """A number that exceeds the true mean with probability at most `risk`, if no value can be below `least`.

    It is the largest mean that the betting test rejects.
    """
    heights = np.maximum(sample - least, 0)
    low, high = 0.0, float(heights.mean())
    for _ in range(40 if high else 0):
        middle = (low + high) / 2
        low, high = (middle, high) if rejects_mean(heights, middle, risk) else (low, middle)
    return least + low


def runs_to_refute(found: Estimate, runs: int, claim: float, least: float) -> int:
    """About twice the runs that `lower_bound` needs to pass `claim`, if `found`, from `runs` runs, is right.

    0 if the mean is not above the claim.
    """
    if (excess := found.mean - claim) <= 0:
        return 0
    variance = (found.stderr or 0) ** 2 * runs
    needed = 2 * math.log(len(SHARES) / RISK) * ((found.mean - least) / excess + 2 * variance / excess**2)
    return 100 * math.ceil(needed / 100)


def growth(rounds: Sequence[int], values: Sequence[float]) -> float:
    """The exponent a of the power c·T^a that fits best; nan unless all values are positive."""
    return float(np.polyfit(np.log(rounds), np.log(values), 1)[0]) if min(values) > 0 else math.nan
