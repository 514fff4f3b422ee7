"""Testing a claim about a mean by betting against it, which is sound at any number of runs.

Suppose that the values are at least 0 and their mean is at most m. Stake a share s of one's wealth on each value x in
turn: the wealth is multiplied by 1 - s + s·x/m, whose expectation is at most 1. By Markov's inequality the wealth,
averaged over a fixed set of shares, reaches 1/risk with probability at most `risk`. Nothing is assumed about the shape
of the distribution.
"""

import math
from typing import TYPE_CHECKING

lazy import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

RISK = 0.001
"""The chance that a true claim is called refuted is at most this."""

SHARES = (0.999, 0.9, 0.5, 0.25, 0.1, 0.03)


def rejects_mean(values: ArrayLike, mean: float, risk: float = RISK) -> bool:
    """True if the bet against a positive `mean` wins. No value may be negative."""
    wealth = np.log1p(np.outer(SHARES, np.divide(values, mean) - 1)).sum(axis=1)
    return bool(np.logaddexp.reduce(wealth) >= math.log(len(SHARES) / risk))
