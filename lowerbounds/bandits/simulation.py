"""The protocol, played for many runs and many line-ups of arms at once."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lowerbounds.bandits.game import BanditGame, is_batched
from lowerbounds.bandits.handles import ArmHandle, MechanismHandle, Seed
from lowerbounds.bandits.instances import Floats, Ints, Linear
from lowerbounds.bandits.tactics import HONEST, Features, FeaturesArm, Tactic, TacticArm
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import SubmissionError
from lowerbounds.submissions.ownership import is_ours
from lowerbounds.submissions.resolving import Factory

ArmStrategy = Tactic | Features | Factory
Mixture = tuple[tuple[ArmStrategy, float], ...]
"""An arm draws one of these strategies, with these chances, before the first round."""
Profile = tuple[Mixture, ...]

_NATURE, _MIXING, _MECHANISM, _ARMS, _GLOBAL = range(5)
_SNAPSHOTS = 400
_TALLIED = 100
"""Selections are counted for this many rounds at a time, in bytes."""


def pure(*strategies: ArmStrategy) -> Profile:
    return tuple(((strategy, 1.0),) for strategy in strategies)


def honesty(game: BanditGame) -> Profile:
    return pure(*[HONEST] * game.instance.arms)


def deviating(profile: Profile, arm: int, strategy: ArmStrategy) -> Profile:
    return (*profile[:arm], *pure(strategy), *profile[arm + 1 :])


@dataclass(frozen=True)
class Totals:
    regret: Floats
    """(profiles, runs)."""
    selections: Floats
    """(profiles, arms, runs), as is `eliminated`."""
    eliminated: Floats
    tells_eliminations: bool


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
    stratified: bool = False,
    history: History | None = None,
    until: int | None = None,
    offset: int = 0,
    apart: bool = False,
) -> Totals:
    """Play each profile `runs` times. Run j of every profile meets the same contexts and the same luck.

    Runs are independent, unless `stratified` spreads the draws from mixtures evenly, as a search prefers.
    A submitted strategy must be its arm's only one. `history` records the first batch.
    `offset` counts the profiles that earlier calls played with this seed. `apart` gives each profile a batch of
    its own, which is slower, but pairs even what is drawn for a whole batch or from the global generators.
    """
    arms, width = game.instance.arms, batch_width(game)
    regret, tells = np.empty((len(profiles), runs)), True
    selections, eliminated = np.zeros((2, len(profiles), arms, runs))
    for first_run in range(0, runs, width):
        lanes = min(width, runs - first_run)
        mixing = np.random.default_rng((*seed, first_run, _MIXING))
        luck = mixing.random((arms, lanes))
        if stratified:
            luck = (luck.argsort(axis=1) + mixing.random((arms, 1))) / lanes
        size = 1 if apart else width // lanes
        for first in range(0, len(profiles), size):
            group, stream = profiles[first : first + size], 0 if apart else offset + first
            with _seeded_globals((*seed, first_run, _GLOBAL, stream)):
                batch = _Batch(game, group, luck, (*seed, first_run), stream)
                batch.play(min(until or game.rounds, game.rounds), budget, None if first or first_run else history)
                out = batch.mechanism.eliminated()
            rows, columns = slice(first, first + len(group)), slice(first_run, first_run + lanes)
            regret[rows, columns] = batch.regret.reshape(-1, lanes)
            selections[rows, :, columns] = batch.selections.reshape(arms, -1, lanes).swapaxes(0, 1)
            tells &= out is not None
            if out is not None:
                eliminated[rows, :, columns] = out.reshape(arms, -1, lanes).swapaxes(0, 1)
    return Totals(regret, selections, eliminated, tells)


class _Batch:
    """Column p·lanes + j is run j of profile p."""

    def __init__(self, game: BanditGame, profiles: Sequence[Profile], luck: Floats, seed: Seed, first: int) -> None:
        self.game, self.seed, self.runs = game, seed, luck.shape[1]
        self.lanes = np.tile(np.arange(self.runs), len(profiles))
        self.first = first
        self.mechanism = MechanismHandle(game, game.mechanism, self._seeds(game.mechanism, _MECHANISM))
        cast = [self._arm(arm, [profile[arm] for profile in profiles], luck[arm]) for arm in range(len(luck))]
        self.liars = [(arm, factory) for arm, factory in enumerate(cast) if factory is not None]
        self.regret = np.zeros(len(self.lanes))
        self.selections = np.zeros((len(luck), len(self.lanes)), dtype=np.intp)

    def _seeds(self, factory: Factory, *role: int) -> list[Seed]:
        """Plain objects are paired through their generators too. A batched one has a single stream of its own."""
        if is_batched(factory):
            return [(*self.seed, *role, self.first)] * len(self.lanes)
        return [(*self.seed, *role, lane) for lane in self.lanes.tolist()]

    def _arm(self, arm: int, mixtures: Sequence[Mixture], luck: Floats) -> Any:
        if isinstance(factory := mixtures[0][0][0], Factory):
            return ArmHandle(self.game, factory, self._seeds(factory, _ARMS, arm), arm)
        tactics: list[Any] = []
        choices = []
        for mixture in mixtures:
            edges = np.cumsum([chance for _, chance in mixture[:-1]])
            choices.append(len(tactics) + np.searchsorted(edges, luck, side="right"))
            tactics += [tactic for tactic, _ in mixture]
        if all(tactic == HONEST for tactic in tactics):
            return None
        if isinstance(self.game.instance, Linear):
            return FeaturesArm(self.game.instance, arm, tactics, np.concatenate(choices))
        return TacticArm(self.game, tactics, np.concatenate(choices))

    def play(self, rounds: int, budget: Budget | None, history: History | None) -> None:
        game, mechanism, width = self.game, self.mechanism, len(self.lanes)
        nature = np.random.default_rng((*self.seed, _NATURE))
        draws = game.instance.draws(nature, self.runs, self.lanes if width > self.runs else None)
        columns, stride, bernoulli = np.arange(width), np.array(width), game.instance.noise is None
        picks = np.empty((_TALLIED, width), dtype=np.int8)
        rivals: list[Ints] = [np.delete(np.arange(game.instance.arms), arm) for arm, _ in self.liars]
        snapshots = set(np.linspace(0, rounds - 1, _SNAPSHOTS, dtype=int).tolist())
        for played, (contexts, means, best, luck) in zip(range(rounds), draws, strict=False):
            reports = contexts
            if self.liars:
                reports = contexts.copy()
                contexts.setflags(write=False)
                for (arm, liar), others in zip(self.liars, rivals, strict=True):
                    reports[arm] = liar.report(contexts[arm], contexts[others] if game.see_rivals else None)
            recorded = reports[..., history.run].copy() if history is not None and played in snapshots else None
            chosen = mechanism.select(reports)
            cell = chosen * stride
            cell += columns
            mean = means.take(cell, mode="wrap")
            reward = (luck < mean).astype(float) if bernoulli else mean + luck * (chosen >= 0)
            self.regret += np.subtract(best, mean, mean)
            picks[row := played % _TALLIED] = chosen
            if row == _TALLIED - 1 or played == rounds - 1:
                for arm, count in enumerate(self.selections):
                    count += (picks[: row + 1] == arm).view(np.uint8).sum(axis=0, dtype=np.uint8)
            for arm, liar in self.liars:
                selected = chosen == arm
                liar.update(selected, reward * selected)
            mechanism.update(chosen, reward)
            if history is not None and recorded is not None:
                history.add(game, mechanism, means, recorded)
            if budget is not None:
                budget.tick()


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


def submitted_code(game: BanditGame, profile: Profile) -> list[Factory]:
    factories = [game.mechanism, *(strategy for mixture in profile for strategy, _ in mixture)]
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
