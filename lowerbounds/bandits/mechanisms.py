"""The built-in mechanisms. They use the batched protocol that is open to any submitted one."""

import math
from functools import lru_cache

lazy import numpy as np
lazy from numpy.typing import NDArray

from lowerbounds.bandits.game import NO_ARM, Problem
from lowerbounds.bandits.instances import LARGEST, Floats, Ints
from lowerbounds.core.errors import InputError, unknown

_ROUNDING = 1e-9
"""An excess that equals the threshold must not pass it through rounding."""


@lru_cache(maxsize=8)
def _positions(arms: int, runs: int) -> NDArray[np.uint8]:
    return np.repeat(np.arange(arms, dtype=np.uint8)[:, None], runs, axis=1)


def best_arm(scores: Floats, rng: np.random.Generator) -> Ints:
    """For each run, the arm with the highest of the (arms, runs) scores, ties uniform; -1 if all are -inf."""
    return _best(scores, rng)[0]


def _best(scores: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """The best arm and its score. argmax along the arms would be several times slower."""
    top = np.maximum.reduce(scores)
    leads = scores == top
    if len(scores) > 1 and np.count_nonzero(leads) == len(top):
        return np.maximum.reduce(leads.view(np.uint8) * _positions(*scores.shape)).astype(np.intp), top
    keys = rng.integers(1 << 8, 1 << 62, scores.shape) & ~0xFF | np.arange(len(scores))[:, None]
    arm = (keys * leads).max(axis=0) & 0xFF  # a random key, with the arm in its low byte
    arm[top == -np.inf] = NO_ARM
    return arm, top


class Greedy:
    """Plays the highest report, and checks nothing."""

    batched = True

    def __init__(self, problem: Problem) -> None:
        _need_theta(problem, "greedy")
        self.rng = problem.rng

    def select(self, reports: Floats) -> Ints:
        return best_arm(reports, self.rng)

    def update(self, arm: Ints, reward: Floats) -> None:
        pass


class Trigger:
    """Adds up how far each arm's promises exceed its rewards, and eliminates it for good past width·√plays."""

    def __init__(self, problem: Problem, width: float) -> None:
        self.width, self.runs, self.rng = width, np.array(problem.runs), problem.rng
        self.columns = np.arange(problem.runs)
        # Excess and plays are the two parts of a complex number, so that one scatter adds to both. A last row
        # takes the rounds in which no arm is played.
        self._ledger, self._entry = np.zeros((problem.arms + 1) * problem.runs, complex), np.full(problem.runs, 1j)
        ledger = self._ledger.reshape(-1, problem.runs)[:-1]
        self.excess, self.plays, self._shortfall = ledger.real, ledger.imag, self._entry.real
        self.alive = np.ones(self.plays.shape, dtype=bool)
        self.penalty: Floats | None = None
        self.headroom = 0.0
        """No living arm is closer than this to its threshold, so until it is used up there is nothing to check."""

    @property
    def threshold(self) -> Floats:
        return np.asarray(self.width * np.sqrt(self.plays))

    def best_living(self, scores: Floats) -> tuple[Ints, Floats]:
        return _best(scores if self.penalty is None else scores + self.penalty, self.rng)

    def charge(self, arm: Ints, promise: Floats, reward: Floats) -> None:
        cell = arm * self.runs
        cell += self.columns
        self._shortfall[:] = shortfall = promise - reward
        np.add.at(self._ledger, cell, self._entry)
        self.headroom -= max(0.0, shortfall.item(shortfall.argmax()))
        if self.headroom < 0:
            self._eliminate()

    def _eliminate(self) -> None:
        room = self.width * np.sqrt(np.maximum(self.plays, 1)) - self.excess
        if self.penalty is not None:
            room -= self.penalty
        self.headroom = room.min()
        if self.headroom < -_ROUNDING:
            self.alive &= room >= -_ROUNDING
            self.penalty = np.where(self.alive, 0, -np.inf)


def safe_width(rounds: int) -> float:
    """2√(ln T): rewards in [0, 1] fall this many √n short of their means with probability at most T^-8."""
    return 2 * math.sqrt(math.log(rounds))


class GrimTrigger(Trigger):
    """Plays the highest living report; eliminates an arm whose reports exceed its rewards by 2√(n ln T).

    `width=sqrt` eliminates at √n instead, and a number c at c√n.
    """

    batched = True

    def __init__(self, problem: Problem, width: str | float | None = None) -> None:
        _need_theta(problem, "ggtm")
        if width is None or isinstance(width, str):
            named = {"log": safe_width(problem.rounds), "sqrt": 1.0}
            if (name := width or "log") not in named:
                raise InputError(f"{unknown('width', name, named)} Or give a number.")
            width = named[name]
        if not 0 <= width <= LARGEST:
            raise InputError(f"width must lie in [0, {LARGEST:g}].")
        super().__init__(problem, float(width))

    def select(self, reports: Floats) -> Ints:
        arm, self.promise = self.best_living(reports)
        return arm

    def update(self, arm: Ints, reward: Floats) -> None:
        self.charge(arm, self.promise, reward)


class Ridge:
    """Ridge regressions on reported contexts, `models` of them in each run, with their confidence widths."""

    def __init__(self, problem: Problem, models: int) -> None:
        d, rounds = problem.dimension, problem.rounds
        self.beta = d + math.sqrt(2 * math.log(rounds) + d * math.log(1 + rounds * d))
        self.shape = (problem.arms, d, problem.runs)
        self.inverse = np.tile(np.eye(d)[:, :, None], (models, 1, 1, problem.runs))
        self.theta = np.zeros((models, d, problem.runs))
        self.arms = np.arange(problem.arms)[:, None]

    def predict(self, reports: Floats) -> tuple[Floats, Floats]:
        """θ̂·x and β√(xᵀV⁻¹x) for each arm."""
        contexts = reports.reshape(self.shape)
        self.direction = np.einsum("...ijr,...jr->...ir", self.inverse, contexts)
        self.variance = np.maximum(np.einsum("kir,kir->kr", self.direction, contexts), 0)
        self.estimate = np.einsum("...ir,...ir->...r", self.theta, contexts)
        return self.estimate, self.beta * np.sqrt(self.variance)

    def learn(self, arm: Ints, reward: Floats) -> None:
        """Add the played arm's last report to its model, by the Sherman-Morrison formula."""
        played = self.arms == arm
        direction, scale, error = self.direction, played / (1 + self.variance), reward - self.estimate
        if len(self.theta) == 1:
            direction = np.einsum("kir,kr->ir", direction, played.astype(float))[None]
            scale, error = scale.sum(axis=0)[None], (error * played).sum(axis=0)[None]
        gain = direction * scale[:, None]
        self.theta += gain * error[:, None]
        for row in range(direction.shape[1]):  # row by row, the temporary stays in the cache
            self.inverse[:, row] -= direction * gain[:, row, None]


class LinUCB:
    """Plays the highest upper confidence bound of one regression for all arms, and checks nothing."""

    batched = True

    def __init__(self, problem: Problem) -> None:
        self.ridge, self.rng = Ridge(problem, 1), problem.rng

    def select(self, reports: Floats) -> Ints:
        estimate, width = self.ridge.predict(reports)
        return best_arm(estimate + width, self.rng)

    def update(self, arm: Ints, reward: Floats) -> None:
        self.ridge.learn(arm, reward)


class OptimisticGrimTrigger(Trigger):
    """Keeps a regression for each arm; plays by upper confidence bounds, and eliminates by lower ones."""

    batched = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, safe_width(problem.rounds))
        self.ridge = Ridge(problem, problem.arms)

    def select(self, reports: Floats) -> Ints:
        estimate, width = self.ridge.predict(reports)
        self.lower = estimate - width
        return self.best_living(estimate + width)[0]

    def update(self, arm: Ints, reward: Floats) -> None:
        self.charge(arm, self.lower[arm, self.columns], reward)
        self.ridge.learn(arm, reward)


class Uniform:
    """Plays an arm at random. No report can sway it, and none helps it."""

    batched = True

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def select(self, reports: Floats) -> Ints:
        return self.problem.rng.integers(self.problem.arms, size=self.problem.runs)

    def update(self, arm: Ints, reward: Floats) -> None:
        pass


def _need_theta(problem: Problem, name: str) -> None:
    if not problem.theta_known:
        raise InputError(f"{name} needs θ to be known, and this instance hides it. Use linucb or optgtm.")


MECHANISMS: dict[str, type] = {
    "greedy": Greedy,
    "ggtm": GrimTrigger,
    "linucb": LinUCB,
    "optgtm": OptimisticGrimTrigger,
    "uniform": Uniform,
}
