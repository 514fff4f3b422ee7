"""What nature does in each round: the true means or contexts, and the noise on a reward.

Arrays hold many runs at once, and their last axis is the run.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any, Literal

import msgspec
lazy import numpy as np
lazy from numpy.typing import NDArray

from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import whole

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]

FORMAT = "lowerbounds-bandit/1"
MOST_ARMS = 100
MOST_SITUATIONS = 10_000
MOST_DIMENSIONS = 50
LARGEST = 1e6
"""No coordinate may be larger, so that sums of products stay accurate."""

_DRAWN_AT_ONCE = 15_000


type Draw = tuple[Floats, Floats, Floats, Floats]
"""One round, before anyone moves:
- what the arms see, as (arms, runs) means or (arms, dimension, runs) contexts;
- the means, flattened from (arms + 1, runs). The last row is 0, so that arm -1 stands for no arm;
- the best mean;
- the luck that turns the played arm's mean into a reward.
"""


def _check(values: Any, what: str, low: float, high: float) -> None:
    for value in np.ravel(values):
        if not low <= value <= high:
            raise InputError(f"{what} must lie in [{low:g}, {high:g}], and {value:g} does not.")


def _check_rows(rows: Any, what: str) -> None:
    if len({len(row) for row in rows}) > 1:
        raise InputError(f"Every {what}, but some have {' and some '.join(sorted({str(len(r)) for r in rows}))}.")


def _shared(drawn: NDArray[Any], lanes: Ints | None) -> NDArray[Any]:
    return drawn if lanes is None else drawn.take(lanes, axis=-1)


class Situation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    means: tuple[float, ...]
    weight: float = 1.0


@dataclass(frozen=True)
class Means:
    """θ is known, so a context is just its mean. Each round draws one situation, in proportion to its weight."""

    situations: tuple[Situation, ...]
    noise: float | None = None
    """The standard deviation of Gaussian rewards, or None for Bernoulli ones."""

    def __post_init__(self) -> None:
        _check(len(self.situations), "The number of situations", 1, MOST_SITUATIONS)
        _check_rows([each.means for each in self.situations], "situation needs one mean for each arm")
        _check(self.arms, "The number of arms", 1, MOST_ARMS)
        _check(self.table, "A mean", 0, 1)
        _check([each.weight for each in self.situations], "A weight", 1e-12, 1e12)
        _check(self.noise or 0, "noise", 0, LARGEST)

    dimension = 1
    regret_range = (0.0, 1.0)

    @property
    def arms(self) -> int:
        return len(self.situations[0].means)

    @property
    def table(self) -> Floats:
        """(arms, situations)."""
        return np.array([each.means for each in self.situations], dtype=float).T

    @property
    def chances(self) -> Floats:
        weights = np.array([each.weight for each in self.situations])
        return np.asarray(weights / weights.sum())

    def draws(self, rng: np.random.Generator, runs: int, lanes: Ints | None) -> Iterator[Draw]:
        """Rounds without end. Column j repeats the luck of run `lanes[j]`, which is how runs are paired."""
        count, width = len(self.situations), runs if lanes is None else len(lanes)
        shape = (1 + _DRAWN_AT_ONCE // width, runs)
        table, chances = np.vstack([self.table.max(axis=0), self.table]), self.chances
        even = not np.ptp(chances)
        rows = np.zeros((self.arms + 2, width))  # written anew in each round
        written, best, means = rows[:-1], rows[0], rows[1:].ravel()
        written[:] = table[:, :1]
        while True:
            lucks = rng.random(shape) if self.noise is None else rng.normal(0, self.noise, shape)
            drawn = rng.integers(count, size=shape, dtype=np.uint16) if even else rng.choice(count, shape, p=chances)
            drawn = drawn.astype(np.intp)
            for situation, luck in zip(_shared(drawn, lanes), _shared(lucks, lanes), strict=True):
                if count > 1:
                    table.take(situation, 1, written, "wrap")
                yield rows[1:-1].copy(), means, best, luck

    def to_dict(self) -> dict[str, Any]:
        situations = [{"means": list(each.means), "weight": each.weight} for each in self.situations]
        return {"format": FORMAT, "situations": situations, "noise": self.noise}


@dataclass(frozen=True)
class Linear:
    """θ is unknown. Arm i's context is c ⊙ features[i], with one c for all, uniform on [-1, 1]^d in each round."""

    theta: tuple[float, ...]
    features: tuple[tuple[float, ...], ...]
    noise: float
    limit: float
    """Arms that adapt over epochs keep each feature that they pretend to have within ±limit."""

    def __post_init__(self) -> None:
        _check(self.arms, "The number of arms", 1, MOST_ARMS)
        _check(self.dimension, "The length of theta", 1, MOST_DIMENSIONS)
        _check_rows([self.theta, *self.features], "row of features must be as long as theta")
        _check([self.theta, *self.features], "A coordinate", -1000, 1000)
        _check(self.noise, "noise", 0, LARGEST)
        _check(self.limit, "limit", float(np.abs(self.features).max()), 1000)

    @property
    def arms(self) -> int:
        return len(self.features)

    @property
    def dimension(self) -> int:
        return len(self.theta)

    @property
    def true_norm(self) -> float:
        """The greatest Euclidean length of a true context."""
        return float(np.linalg.norm(self.features, axis=1).max())

    @property
    def tightest_bound(self) -> float:
        """`true_norm`, rounded up to four digits."""
        return float(Context(prec=4, rounding=ROUND_CEILING).create_decimal(f"{self.true_norm:.12g}"))

    @property
    def regret_range(self) -> tuple[float, float]:
        """Bounds for one round. Playing no arm beats the best one when all means are negative."""
        largest = np.abs(np.multiply(self.features, self.theta)).sum(axis=1)
        return -float(largest.min()), 2 * float(largest.max())

    def draws(self, rng: np.random.Generator, runs: int, lanes: Ints | None) -> Iterator[Draw]:
        features = np.array(self.features)[:, :, None]
        weights = np.vstack([np.multiply(self.features, self.theta), np.zeros(self.dimension)])
        while True:
            common = _shared(rng.uniform(-1, 1, (self.dimension, runs)), lanes)
            contexts, means = features * common, weights @ common
            yield contexts, means.ravel(), means[:-1].max(axis=0), _shared(rng.normal(0, self.noise, runs), lanes)

    def to_dict(self) -> dict[str, Any]:
        features = [list(row) for row in self.features]
        fields = {"theta": list(self.theta), "features": features, "noise": self.noise, "limit": self.limit}
        return {"format": FORMAT} | fields


Instance = Means | Linear


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format: Literal["lowerbounds-bandit/1"] = "lowerbounds-bandit/1"
    means: tuple[float, ...] | None = None
    situations: tuple[Situation, ...] | None = None
    theta: tuple[float, ...] | None = None
    features: tuple[tuple[float, ...], ...] | None = None
    noise: float | None = None
    limit: float | None = None


def instance_from(fields: object) -> Instance:
    """The instance that the fields of a file describe."""
    if isinstance(fields, dict) and fields.get("format", FORMAT) != FORMAT:
        raise InputError(f"The format is {fields['format']!r}, but {FORMAT!r} is needed here.")
    try:
        file = msgspec.convert(fields, _File)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}.") from None
    match file:
        case _File(means=tuple(means), situations=None, theta=None, features=None, limit=None):
            return Means((Situation(means),), file.noise)
        case _File(means=None, situations=tuple(situations), theta=None, features=None, limit=None):
            return Means(situations, file.noise)
        case _File(means=None, situations=None, theta=tuple(theta), features=tuple(features), noise=float(noise)):
            largest = max((abs(value) for row in features for value in row), default=0.0)
            return Linear(theta, features, noise, largest if file.limit is None else file.limit)
    raise InputError("A bandit instance has either means, or situations, or all of theta, features and noise.")


def static(first: float = 0.6, second: float = 0.4, noise: float | None = None) -> Means:
    """Two arms whose means, 0.6 and 0.4, never change."""
    return Means((Situation((first, second)),), noise)


def mix(high: float = 0.9, low: float = 0.4, rival: float = 0.6, noise: float | None = None) -> Means:
    """Arm 1 is 0.9 or 0.4 by a fair coin in each round, and arm 2 is 0.6."""
    return Means((Situation((high, rival)), Situation((low, rival))), noise)


def sym(k: int = 2, high: float = 0.7, low: float = 0.3, noise: float | None = None) -> Means:
    """In each round one of k arms, at random, is 0.7, and the others are 0.3."""
    _check(whole(k, "k", 1), "The number of arms", 1, MOST_ARMS)
    return Means(tuple(Situation(tuple(high if i == j else low for i in range(k))) for j in range(k)), noise)


def linear(noise: float = 0.5, limit: float = 0.1) -> Linear:
    """Four arms in five dimensions, with θ unknown to the mechanism."""
    features = tuple(tuple(0.1 if i == j else -0.1 for j in range(5)) for i in range(4))
    return Linear((1.0, 1.0, 0.8, 1.0, 1.0), features, noise, limit)


INSTANCES: dict[str, Callable[..., Instance]] = {"static": static, "mix": mix, "sym": sym, "linear": linear}
