"""Schedules of lying: learning one from when a liar loses favour, and varying it."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from lowerbounds.bandits.game import Problem
from lowerbounds.bandits.instances import Floats, Ints
from lowerbounds.bandits.search.opening import Conditions, budgets
from lowerbounds.bandits.search.trials import Trials
from lowerbounds.bandits.simulation import batch_width, simulate
from lowerbounds.bandits.strategies.parameters import Flags
from lowerbounds.bandits.strategies.profiles import Profile, SubmittedArm, deviating
from lowerbounds.core.budget import OutOfBudget

_PROBED_ROUNDS = 10_000
_LONGEST_PERIOD = 2048
_SURPRISE = 6.0
"""By how many standard deviations the steps must bunch up modulo a period."""
_MOST_PERIODS = 2
_MOST_RANGES = 12


class _Probe:
    """Bids from a random round on, and notes the round and the play of its last selection before a refusal.

    Most runs start evenly over the game. The others favour its opening, and would blur a period.
    """

    batched = True

    def __init__(self, problem: Problem, rounds: int, bids: Sequence[float], notes: list[Ints]) -> None:
        luck, is_even = problem.rng.random(problem.runs), np.arange(problem.runs) % 4 < 3
        self.start, self.round = np.where(is_even, luck * rounds, rounds**luck - 1).astype(np.intp), 0
        self.bid = problem.rng.choice(bids, problem.runs)
        self.plays = np.zeros(problem.runs, dtype=np.intp)
        self.winning = np.zeros(problem.runs, dtype=bool)
        self.note = np.zeros((3, problem.runs), dtype=np.intp)
        self.note[2] = is_even
        notes.append(self.note)

    def report(self, mean: Floats, rivals: Floats | None) -> Floats:
        self.lying = self.start <= self.round
        report: Floats = np.maximum(mean, self.lying * self.bid)
        return report

    def update(self, selected: Flags, reward: Floats) -> None:
        if len(refused := (self.winning > selected).nonzero()[0]):
            refused = refused[self.note[0, refused] == 0]
            self.note[0, refused], self.note[1, refused] = self.round, self.plays[refused]
        self.winning = selected & self.lying
        self.plays += selected
        self.round += 1


def learned_schedules(trials: Trials, profile: Profile, arms: Sequence[int], bids: Sequence[float]) -> list[Conditions]:
    """Conditions that avoid the steps in which liars lost favour, if those have a period or are always the same."""
    game, notes = trials.game, list[Ints]()
    rounds, runs = min(game.rounds, _PROBED_ROUNDS), max(1, min(trials.allowance, batch_width(game)) // 2 // len(arms))
    probe = SubmittedArm("a probe", partial(_Probe, rounds=rounds, bids=bids, notes=notes))
    try:
        probed = [deviating(profile, [arm], [probe]) for arm in arms]
        simulate(game, probed, runs, trials.fresh_seed(), budget=trials.budget, until=rounds)
    except OutOfBudget as limit:
        trials.stopped = str(limit)
        return []
    in_rounds, in_plays, is_even = (table := np.hstack(notes))[:, table[0] > 0]
    limits, even = budgets(game), is_even > 0
    by_plays = ({"clock": "plays"} | each for each in _avoiding(in_plays[even], limits))
    found = [*_avoiding(in_rounds[even], limits), *by_plays]
    if 0 < 2 * len(set(in_rounds.tolist())) <= len(in_rounds):
        found = [*_skipping(np.bincount(in_rounds % game.rounds, minlength=game.rounds) > 0), *found]
    return found


def _skipping(risky: Flags) -> Iterator[Conditions]:
    """A mechanism may judge a report before it plays the arm, and then the refused round is the risky one."""
    for mask in (risky, np.roll(risky, 1), _widened(risky, 1, 1)):
        yield {"period": len(risky), "skip": skipped(mask)}


def _avoiding(steps: Ints, limits: Sequence[float]) -> Iterator[Conditions]:
    for period in periods(steps):
        risky = np.bincount(steps % period, minlength=period) > 0
        gaps = {0, *(period // part for part in (50, 12, 4))}
        for gap in sorted(gaps):
            yield from _skipping(_widened(_widened(risky, gap, 0), -gap, 0))
        yield from ({"epoch": period, "budget": budget} for budget in limits)


def periods(steps: Ints) -> list[int]:
    """The periods modulo which the steps are furthest from evenly spread, by Pearson's statistic."""
    surprise = {}
    for period in range(2, min(_LONGEST_PERIOD, int(np.ptp(steps)) // 2) + 1) if len(steps) else ():
        counts = np.bincount(steps % period, minlength=period)
        surprise[period] = (counts.var() * period / counts.mean() - (period - 1)) / math.sqrt(2 * (period - 1))
    return [each for each in sorted(surprise, key=lambda each: -surprise[each]) if surprise[each] > _SURPRISE][
        :_MOST_PERIODS
    ]


def skipped(mask: Flags) -> tuple[range, ...]:
    """The stretches of a period in which the mask is set."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return tuple(map(range, edges[::2], edges[1::2]))


def _widened(mask: Flags, later: int, earlier: int) -> Flags:
    """Each stretch, around the period, made so much longer at its end and at its start, or shorter if negative."""
    for amount, direction in ((later, 1), (earlier, -1)):
        grown = mask ^ (amount < 0)
        for _ in range(abs(amount)):
            grown = grown | np.roll(grown, direction if amount > 0 else -direction)
        mask = grown ^ (amount < 0)
    return mask


def nearby_schedules(period: int, skip: tuple[range, ...], step: float) -> Iterator[tuple[range, ...]]:
    """The stretches with one end moved, or all moved, or one of them left out."""
    mask = np.zeros(period, dtype=bool)
    for stretch in skip:
        mask[stretch.start : stretch.stop] = True
    shortest = min(mask.sum(), period - mask.sum()) / len(skip)
    for amount in sorted({1, *(math.ceil(shortest * step * share) for share in (0.1, 0.3, 0.8))}):
        for signed in (-amount, amount):
            yield from map(skipped, (_widened(mask, signed, 0), _widened(mask, 0, signed), np.roll(mask, signed)))
    if len(skip) <= _MOST_RANGES:
        yield from (skip[:index] + skip[index + 1 :] for index in range(len(skip)))
