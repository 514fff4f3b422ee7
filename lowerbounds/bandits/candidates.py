"""Which strategies the search tries. It knows the instance and the other arms, and nothing of the mechanism."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import Linear, Means
from lowerbounds.bandits.simulation import ArmStrategy, Profile
from lowerbounds.bandits.tactics import HONEST, MARGIN, Features, Tactic

_MOST_LEVELS = 4
_RISES = (0.002, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16)
_CONDITIONS: tuple[dict[str, float], ...] = (
    *({"budget": budget} for budget in (0.5, 1.0, 2.0, 4.0, 8.0)),
    *({"start": 1 - 2.0**-power} for power in (1, 2, 3, 4, 6)),
    *({"share": share} for share in (0.5, 0.1)),
    *({"stop": stop} for stop in (0.5, 0.1)),
)


def opening(game: BanditGame, profile: Profile, arm: int) -> list[ArmStrategy]:
    """A coarse grid, simplest first."""
    if isinstance(game.instance, Linear):
        return [HONEST, *_disguises(game.instance, arm)]
    lies = list(dict.fromkeys(_lies(game, game.instance, profile, arm)))
    gaps = np.delete(game.instance.table, arm, axis=0).max(axis=0, initial=0) - game.instance.table[arm]
    close = [{"within": _tidy(gap + 2 * MARGIN)} for gap in _few(gaps[gaps >= 0].tolist())[:-1]]
    return [HONEST, *lies, *(replace(lie, **condition) for condition in (*_CONDITIONS, *close) for lie in lies)]


def _lies(game: BanditGame, instance: Means, profile: Profile, arm: int) -> Iterator[Tactic]:
    """Bid everything, or just enough to beat a report that the best rival makes; inflate; pool; understate."""
    table = instance.table
    rivals = [index for index in range(len(table)) if index != arm]
    reports = table[rivals].max(axis=0, initial=0).tolist()
    theirs = [(rival, each) for rival in rivals for each, _ in profile[rival] if isinstance(each, Tactic)]
    for rival, tactic in theirs:
        reports += np.maximum(table[rival] + tactic.by, tactic.to).tolist() * (tactic != HONEST)
        reports += [table[rival].max() + tactic.guard] * (tactic.guard > 0)
    levels = [min(1.0, _tidy(level + MARGIN)) for level in _few(reports)]
    yield Tactic(to=1.0)
    if game.under_reporting:
        yield from (Tactic(by=-1.0, to=level) for level in [_tidy(table[arm] @ instance.chances), *levels] if level)
    yield from (Tactic(to=level) for level in levels if level > table[arm].min())
    if game.see_rivals:
        margins = _few([MARGIN, *(_tidy(tactic.over + MARGIN) for _, tactic in theirs if tactic.over >= 0)])
        yield from (Tactic(by=by, over=over) for over in margins for by in [0.0, -1.0][: 1 + game.under_reporting])
    yield from (Tactic(by=by) for by in (0.02, 0.1, 0.3, *(-0.1, -1.0) * game.under_reporting))


def _disguises(instance: Linear, arm: int) -> Iterator[Features]:
    """Another arm's features, extreme ones, shrunken ones, and each single feature at either limit."""
    true, limit = np.array(instance.features[arm]), instance.limit
    extremes = [np.sign(true), np.sign(instance.theta), np.ones_like(true)]
    rows = [*instance.features, *(sign * limit * row for row in extremes for sign in (1, -1)), true / 2, -true]
    rows += [
        np.where(np.arange(len(true)) == index, end, true) for index in range(len(true)) for end in (limit, -limit)
    ]
    for y in dict.fromkeys(tuple(map(_tidy, row)) for row in rows):
        if y != instance.features[arm]:
            yield Features(y)


def neighbours(game: BanditGame, strategy: ArmStrategy, step: float) -> Iterator[ArmStrategy]:
    """Each number moved up and down by a few steps, and, for a tactic, a guard or one more condition."""
    moves = [count * step for count in (-2, -1, 1, 2, 3)]
    if isinstance(strategy, Features) and isinstance(game.instance, Linear):
        limit, y = game.instance.limit, strategy.y
        for index, value in enumerate(y):
            for moved in np.clip([value + limit * step * 4, value - limit * step * 4], -limit, limit):
                yield Features((*y[:index], _tidy(moved), *y[index + 1 :]))
    if not isinstance(strategy, Tactic) or strategy == HONEST:
        return
    for key, value in strategy.changed.items():
        for move in moves * (value != -1):
            moved = {
                "budget": value * 2**move,
                "start": 1 - (1 - value) * 2**move,
                "to": value + 0.1 * move,
                "over": value + 0.1 * move,
            }.get(key, value * 4**move)
            if 0 < (abs(moved) if key == "by" else moved) <= (math.inf if key == "budget" else 1):
                yield replace(strategy, **{key: _tidy(moved) if key in ("to", "over") else float(f"{moved:.5g}")})
    if not strategy.guard and strategy.changed.keys() - {"by", "to", "over"}:
        yield from (replace(strategy, guard=guard) for guard in (0.002, 0.01, 0.03))
    if strategy.changed.keys() == {"by"} and strategy.by > 0:  # keep the cheap rounds, and spend the rest late
        spree = Tactic(over=MARGIN) if game.see_rivals else Tactic(to=1.0)
        yield from (replace(spree, guard=strategy.by, start=1 - 2.0**-power) for power in range(1, 7))
    yield from (replace(strategy, **more) for more in _CONDITIONS[1::2] if not more.keys() & strategy.changed.keys())


def simpler(strategy: ArmStrategy) -> Iterator[ArmStrategy]:
    """The tactic without one of its parameters."""
    if isinstance(strategy, Tactic):
        for dropped in strategy.changed:
            kept = {key: value for key, value in strategy.changed.items() if key != dropped}
            if kept.keys() & {"by", "to", "over"}:
                yield Tactic(**kept)


def bolder(strategy: ArmStrategy) -> list[ArmStrategy]:
    """The strategy, then the same with ever higher bids."""
    if not isinstance(strategy, Tactic):
        return [strategy]
    bids = {key: value for key, value in strategy.changed.items() if key in ("by", "to", "over", "guard")}
    raised = ({key: min(1.0, _tidy(bid + rise)) for key, bid in bids.items() if bid > 0} for rise in _RISES)
    return list(dict.fromkeys([strategy, *(replace(strategy, **each) for each in raised)]))


def _tidy(value: float) -> float:
    return round(float(value), 9) + 0.0


def _few(values: list[float]) -> list[float]:
    """The distinct values, or a few that span them."""
    distinct = sorted(set(map(_tidy, values)))
    return [distinct[round(at)] for at in np.linspace(0, len(distinct) - 1, min(len(distinct), _MOST_LEVELS))]
