"""The protocol, played for many runs and many line-ups of arms at once."""

import os
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lowerbounds.bandits.cores import on_all_cores
from lowerbounds.bandits.game import BanditGame, is_batched
from lowerbounds.bandits.handles import MechanismHandle, Seed
from lowerbounds.bandits.instances import Floats, Ints, Linear
from lowerbounds.bandits.seating import OnTrial, seat
from lowerbounds.bandits.strategies.profiles import Profile, strategies_in
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import SubmissionError
from lowerbounds.submissions.ownership import is_ours
from lowerbounds.submissions.resolving import Factory

_NATURE, _MIXING, _MECHANISM, _ARMS, _GLOBAL = range(5)
_SNAPSHOTS = 400
_TALLIED = 100
"""Selections are counted for this many rounds at a time, in bytes."""
_FORKED_FROM = 200
"""A batch of fewer rounds is over before a new process has paid for itself."""


@dataclass(frozen=True)
class Totals:
    regret: Floats
    """(profiles, runs)."""
    selections: Floats
    """(profiles, arms, runs), as is `eliminated`."""
    eliminated: Floats
    tells_eliminations: bool
    rounds: Floats
    """For each profile, how many rounds were played. A search may be cut short in the middle of a game."""


@dataclass
class History:
    """Snapshots at a few hundred rounds. Each list has a value for each arm, in one run unless it says so."""

    run: int = 0
    rounds: list[int] = field(default_factory=list)
    means: list[Floats] = field(default_factory=list)
    reports: list[Floats] = field(default_factory=list)
    """With θ unknown, θ·x."""
    excess: list[Floats] = field(default_factory=list)
    threshold: list[Floats] = field(default_factory=list)
    out: list[Floats] = field(default_factory=list)
    eliminated: list[Floats] = field(default_factory=list)
    """The share of the runs."""

    def add(self, game: BanditGame, mechanism: MechanismHandle, means: Floats, reports: Floats) -> None:
        self.rounds.append(mechanism.round)
        self.means.append(means[self.run :: mechanism.columns][:-1].copy())
        self.reports.append(reports @ game.instance.theta if isinstance(game.instance, Linear) else reports)
        for name in ("excess", "threshold"):
            if (values := mechanism.attribute(name)) is not None:
                getattr(self, name).append(values[:, self.run].copy())
        if (eliminated := mechanism.eliminated()) is not None:
            self.out.append(eliminated[:, self.run].copy())
            self.eliminated.append(eliminated.mean(axis=1))


def batch_width(game: BanditGame) -> int:
    """How many columns are played side by side."""
    cells = game.instance.arms * game.instance.dimension
    return min(4096 if is_batched(game.mechanism) else 128, max(1, (1 << 15) // cells))


def simulate(
    game: BanditGame,
    profiles: Sequence[Profile],
    runs: int,
    seed: Seed,
    *,
    budget: Budget | None = None,
    searching: bool = False,
    history: History | None = None,
    until: int | None = None,
    offset: int = 0,
    apart: bool = False,
    together: int | None = None,
    parallel: bool = False,
    on_rounds: Callable[[int], object] | None = None,
) -> Totals:
    """Play each profile `runs` times. Run j of every profile in a batch meets the same contexts and the same luck.

    So it does across batches of equal width. `together` sets how many profiles a batch holds. `apart` gives each
    profile a batch of its own, which is slower, but pairs even what is drawn for a whole batch or from the global
    generators. `offset` counts the profiles that earlier calls played with this seed.

    Runs are independent, unless `searching`. Then the draws from mixtures are spread evenly, a tuned arm that
    fails gets no selections, and the games end when the budget does.
    `history` records the first batch. `parallel` uses all cores, for the same result.
    `on_rounds` is told now and then how many rounds of a batch in this process are over.
    """
    arms, width, rounds = game.instance.arms, batch_width(game), min(until or game.rounds, game.rounds)

    process = os.getpid()

    def play(rows: slice, first_run: int, luck: Floats) -> Totals:
        stream = 0 if apart else offset + rows.start
        with _seeded_globals((*seed, first_run, _GLOBAL, stream)):
            batch = _Batch(game, profiles[rows], luck, (*seed, first_run), stream, searching)
            try:
                recorder = None if rows.start or first_run else history
                batch.play(rounds, budget, recorder, on_rounds if os.getpid() == process else None)
            except OutOfBudget:
                if not searching:
                    raise
            return batch.totals()

    places, jobs = [], []
    for first_run in range(0, runs, width):
        lanes = min(width, runs - first_run)
        mixing = np.random.default_rng((*seed, first_run, _MIXING))
        luck = mixing.random((arms, lanes))
        if searching:
            luck = (luck.argsort(axis=1) + mixing.random((arms, 1))) / lanes
        size = 1 if apart else together or width // lanes
        for first in range(0, len(profiles), size):
            places.append((slice(first, first + size), ..., slice(first_run, first_run + lanes)))
            jobs.append(partial(play, slice(first, first + size), first_run, luck))
    batches = on_all_cores(jobs, budget) if parallel and rounds >= _FORKED_FROM else [job() for job in jobs]
    regret, played = np.empty((len(profiles), runs)), np.empty(len(profiles))
    selections, eliminated = np.empty((2, len(profiles), arms, runs))
    for place, batch in zip(places, batches, strict=True):
        regret[place], selections[place], eliminated[place] = batch.regret, batch.selections, batch.eliminated
        played[place[0]] = batch.rounds
    return Totals(regret, selections, eliminated, all(batch.tells_eliminations for batch in batches), played)


class _Batch:
    """Column p·lanes + j is run j of profile p."""

    def __init__(
        self, game: BanditGame, profiles: Sequence[Profile], luck: Floats, seed: Seed, first: int, searching: bool
    ) -> None:
        self.game, self.seed, self.runs, self.first = game, seed, luck.shape[1], first
        self.lanes = np.tile(np.arange(self.runs), len(profiles))
        self.mechanism = MechanismHandle(game, game.mechanism, self._seeds(game.mechanism, self.lanes, _MECHANISM))
        self.liars = list(seat(game, profiles, luck, self._arm_seeds, searching=searching))
        self.regret = np.zeros(len(self.lanes))
        self.selections = np.zeros((len(luck), len(self.lanes)))
        self.picks, self.played = np.empty((_TALLIED, len(self.lanes)), dtype=np.int8), 0

    def _seeds(self, factory: Factory, lanes: Ints, *role: int) -> list[Seed]:
        """Plain objects are paired through their generators too. A batched one has a single stream of its own."""
        if is_batched(factory):
            return [(*self.seed, *role, self.first)] * len(lanes)
        return [(*self.seed, *role, lane) for lane in lanes.tolist()]

    def _arm_seeds(self, factory: Factory, arm: int, columns: Ints) -> list[Seed]:
        return self._seeds(factory, self.lanes[columns], _ARMS, arm)

    def play(
        self, rounds: int, budget: Budget | None, history: History | None, on_rounds: Callable[[int], object] | None
    ) -> None:
        game, mechanism, width = self.game, self.mechanism, len(self.lanes)
        nature = np.random.default_rng((*self.seed, _NATURE))
        draws = game.instance.draws(nature, self.runs, self.lanes if width > self.runs else None)
        columns, stride, bernoulli = np.arange(width), np.array(width), game.instance.noise is None
        snapshots = set(np.linspace(0, rounds - 1, _SNAPSHOTS, dtype=int).tolist())
        for played, (contexts, means, best, luck) in zip(range(rounds), draws, strict=False):
            reports = contexts.copy() if self.liars else contexts
            for liars in self.liars:
                reports.ravel()[liars.own] = liars.report(contexts)
            recorded = reports[..., history.run].copy() if history is not None and played in snapshots else None
            chosen = mechanism.select(reports)
            cell = chosen * stride
            cell += columns
            mean = means.take(cell, mode="wrap")
            reward = (luck < mean).astype(float) if bernoulli else mean + luck * (chosen >= 0)
            self.regret += np.subtract(best, mean, mean)
            self.picks[played % _TALLIED], self.played = chosen, played + 1
            if not self.played % _TALLIED:
                self._tally(_TALLIED)
                if on_rounds is not None:
                    on_rounds(self.played)
            for liars in self.liars:
                liars.update(chosen, reward)
            mechanism.update(chosen, reward)
            if history is not None and recorded is not None:
                history.add(game, mechanism, means, recorded)
            if budget is not None:
                budget.tick()

    def _tally(self, rounds: int) -> None:
        for arm, count in enumerate(self.selections):
            count += (self.picks[:rounds] == arm).view(np.uint8).sum(axis=0, dtype=np.uint8)

    def totals(self) -> Totals:
        def by_profile(values: Floats) -> Floats:
            return values.reshape(len(values), -1, self.runs).swapaxes(0, 1)

        self._tally(self.played % _TALLIED)
        for liars in self.liars:
            if isinstance(liars.players, OnTrial) and liars.players.failed:
                self.selections[:, liars.columns] = 0
        out = self.mechanism.eliminated()
        eliminated = by_profile(np.zeros_like(self.selections) if out is None else out)
        regret, played = self.regret.reshape(-1, self.runs), np.full(len(eliminated), float(self.played))
        return Totals(regret, by_profile(self.selections), eliminated, out is not None, played)


@contextmanager
def _seeded_globals(seed: Seed) -> Iterator[None]:
    """Submitted code may draw from `random` or `numpy.random`. The caller gets both back as they were."""
    before, numpy_before = random.getstate(), np.random.get_state()
    words = np.random.SeedSequence(seed).generate_state(8)
    random.seed(words[:4].tobytes())
    np.random.seed(words[4:])
    try:
        yield
    finally:
        random.setstate(before)
        np.random.set_state(numpy_before)


def submitted_code(game: BanditGame, *profiles: Profile) -> list[Factory]:
    factories = [game.mechanism, *strategies_in(*profiles)]
    return [p for p in factories if isinstance(p, Factory) and not is_ours(getattr(p.create, "__module__", None))]


def check_repeatable(game: BanditGame, profile: Profile) -> None:
    """Play the opening of a few runs twice, and refuse submitted code that plays differently the second time."""
    if not (factories := submitted_code(game, profile)):
        return
    first, second = (simulate(game, [profile], 4, (0,), until=300) for _ in range(2))
    if not (np.array_equal(first.selections, second.selections) and np.array_equal(first.regret, second.regret)):
        names = " or ".join(dict.fromkeys(factory.name for factory in factories))
        raise SubmissionError(
            f"{names} is not deterministic: the same seed gave two different games. "
            "Draw random numbers from problem.rng, and keep no state from one run to the next."
        )
