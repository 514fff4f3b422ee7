"""Solving the small game in which each arm chooses among a few listed strategies."""

from collections.abc import Sequence

import numpy as np

from lowerbounds.bandits.instances import Floats
from lowerbounds.bandits.strategies.profiles import ArmStrategy, Profile

_SOLVER_STEPS = 1500


def solution(listed: Sequence[Sequence[ArmStrategy]], payoffs: Floats) -> Profile:
    """`payoffs` has a row for each combination of the listed strategies, and a column for each arm."""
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
