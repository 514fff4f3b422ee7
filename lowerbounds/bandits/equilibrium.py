"""Approximate equilibria among the arms, by a double oracle; and arms that adapt their features by gradient steps."""

from collections.abc import Iterator, Sequence
from itertools import count, product
from math import prod

import numpy as np

from lowerbounds.bandits.candidates import bolder
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import Floats, Linear
from lowerbounds.bandits.replies import ReplySearch
from lowerbounds.bandits.simulation import ArmStrategy, Profile, deviating, honesty, pure
from lowerbounds.bandits.tactics import HONEST, Features

_MOST_STEPS = 40
_MOST_PROFILES = 4096
_TABLE_RUNS, _GAIN_RUNS = 48, 128
_BOLDNESS = 0.7
_SOLVER_STEPS = 1500


def double_oracle(
    searcher: ReplySearch, replies: Sequence[ArmStrategy], tolerance: float
) -> tuple[Profile, Sequence[Sequence[ArmStrategy]], str | None]:
    """The least exploitable profile found, replies to try on it (the best known last), and the limit met, if any.

    Starting from honesty and the `replies` to it: add each reply that pays to its arm's list, solve the small
    game among the listed strategies, and search for replies to that solution. Following only the newest
    replies would cycle. A reply is listed with the highest bids that keep most of its gain, or else the arms would
    outbid each other by a millionth at each step.
    """
    profile = honesty(searcher.game)
    listed: list[list[ArmStrategy]] = [[HONEST] for _ in profile]
    payoffs: dict[tuple[ArmStrategy, ...], Floats] = {}
    best, least = (profile, [[reply] for reply in replies]), np.inf
    for _ in range(_MOST_STEPS):
        ladders = [bolder(reply) for reply in replies]
        trials = [deviating(profile, arm, each) for arm, ladder in enumerate(ladders) for each in ladder]
        means = iter(searcher.selections([profile, *trials], _GAIN_RUNS))
        if searcher.stopped:
            return *best, searcher.stopped
        base = next(means)
        gains = [{each: next(means)[arm] - base[arm] for each in ladder} for arm, ladder in enumerate(ladders)]
        if (most := max(gain[reply] for gain, reply in zip(gains, replies, strict=True))) < least:
            best, least = (profile, [[*each, reply] for each, reply in zip(listed, replies, strict=True)]), most
        if least <= tolerance / 2:  # half, to leave room for the error of the measurement that follows
            return *best, None
        for strategies, gain in zip(listed, gains, strict=True):
            enough = max(_BOLDNESS * max(gain.values()), tolerance / 4)
            strategies += [each for each in gain if gain[each] >= enough and each not in strategies][-1:]
        if prod(map(len, listed)) > _MOST_PROFILES:
            return *best, f"the limit of {_MOST_PROFILES:,} combinations of strategies"
        new = [cell for cell in product(*listed) if cell not in payoffs]
        payoffs.update(zip(new, searcher.selections([pure(*cell) for cell in new], _TABLE_RUNS), strict=False))
        if searcher.stopped:
            return *best, searcher.stopped
        profile = _solution(listed, np.array([payoffs[cell] for cell in product(*listed)]))
        replies = searcher.best_replies(profile, listed, quick=True)
    return *best, f"the limit of {_MOST_STEPS} steps"


def _solution(listed: Sequence[Sequence[ArmStrategy]], payoffs: Floats) -> Profile:
    movers = [arm for arm, strategies in enumerate(listed) if len(strategies) > 1]
    tables = [payoffs[:, arm].reshape([len(listed[mover]) for mover in movers]) for arm in movers]
    weights = dict(zip(movers, solve_table(tables), strict=True)) if movers else {}
    return tuple(
        tuple((each, float(chance)) for each, chance in zip(strategies, weights.get(arm, [1.0]), strict=True) if chance)
        for arm, strategies in enumerate(listed)
    )


def solve_table(tables: Sequence[Floats]) -> list[Floats]:
    """Mixed strategies close to an equilibrium of the game in which player i gets `tables[i]`.

    The arms share at most T selections, so their game is nearly constant-sum, where the average of
    alternating regret matching⁺ converges for two players. The best pure profile is used if it is no worse.
    """
    flat = [np.moveaxis(table, i, 0).reshape(table.shape[i], -1) for i, table in enumerate(tables)]

    def values(player: int, mixes: Sequence[Floats]) -> Floats:
        others = np.ones(1)
        for mix in (*mixes[:player], *mixes[player + 1 :]):
            others = np.multiply.outer(others, mix).ravel()
        return flat[player] @ others

    mixes = [np.full(size, 1 / size) for size in tables[0].shape]
    regrets, totals = ([np.zeros_like(mix) for mix in mixes] for _ in range(2))
    for step in range(1, _SOLVER_STEPS + 1):
        for player, regret in enumerate(regrets):
            value = values(player, mixes)
            np.maximum(regret + value - value @ mixes[player], 0, out=regret)
            if regret.any():
                mixes[player] = regret / regret.sum()
            totals[player] += step**2 * mixes[player]
    rounded = [np.round(total / total.sum(), 3) for total in totals]
    mixes = [mix / mix.sum() for mix in rounded]
    temptation = max(values(player, mixes).max() - values(player, mixes) @ mix for player, mix in enumerate(mixes))
    temptations = np.max([table.max(axis=i, keepdims=True) - table for i, table in enumerate(tables)], axis=0)
    if temptations.min() > temptation + 1e-9:
        return mixes
    cell = np.unravel_index(temptations.argmin(), temptations.shape)
    return [np.eye(len(mix))[index] for mix, index in zip(mixes, cell, strict=True)]


def adaptation(game: BanditGame, instance: Linear, searcher: ReplySearch, runs: int) -> Iterator[Profile]:
    """The arms after each epoch, without end.

    Each arm probes each of its features by moving it towards the other limit. The feature then steps that way by
    the change in the arm's share of the rounds, divided by the number of the epoch.
    """
    y = np.array(instance.features)
    probes = np.eye(y.size).reshape(-1, *y.shape) * 2 * instance.limit
    for epoch in count(1):
        inwards = np.where(y > 0, -1, 1)
        means = searcher.selections([_pretending(each) for each in (y, *(y + inwards * probes))], runs)
        if searcher.stopped:
            return
        changes = np.einsum("kdk->kd", (np.array(means[1:]) - means[0]).reshape(*y.shape, -1))
        y = np.clip(y + inwards * changes / game.rounds / epoch, -instance.limit, instance.limit)
        yield _pretending(y)


def _pretending(y: Floats) -> Profile:
    return pure(*(Features(tuple(row)) for row in y.round(6).tolist()))
