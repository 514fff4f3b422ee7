"""The strategies that the search starts from. They depend on the instance and the other arms, not the mechanism."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import LARGEST, Linear, Means
from lowerbounds.bandits.strategies.disguises import Disguise
from lowerbounds.bandits.strategies.profiles import Profile
from lowerbounds.bandits.strategies.tactics import HONEST, MARGIN, Tactic

type Lie = Tactic | Disguise
type Conditions = dict[str, Any]

_MOST_LEVELS = 4
_SIMPLE: tuple[Conditions, ...] = (
    *({"start": 1 - 2.0**-power} for power in (1, 2, 3, 4, 6)),
    *({"share": share} for share in (0.5, 0.1)),
    *({"stop": stop} for stop in (0.5, 0.1)),
)


def tidy(value: float) -> float:
    return round(float(value), 9) + 0.0


def rounded(value: float, digits: int = 4) -> float:
    return float(f"{value:.{digits}g}")


def budgets(game: BanditGame) -> list[float]:
    """Mostly just under multiples of √(ln T), the scale of any confidence bound that must hold for all T rounds."""
    unit = math.sqrt(math.log(game.rounds + 1))
    return [*(rounded(0.99 * multiple * unit) for multiple in (2, 1, 1.41, 0.7, 3)), 0.99, 0.5]


def lies(game: BanditGame, profile: Profile, arm: int) -> list[Lie]:
    """What an arm might report, with no conditions. The likeliest to pay come first."""
    if isinstance(game.instance, Linear):
        return list(dict.fromkeys([*_lengths(game, game.instance), *_features(game.instance, arm)]))
    return list(dict.fromkeys(_bids(game, game.instance, profile, arm)))


def simple_strategies(game: BanditGame, profile: Profile, arm: int) -> list[Lie]:
    """A coarse grid of lies with at most one condition, simplest first."""
    plain = lies(game, profile, arm)
    if isinstance(game.instance, Linear):
        return plain
    table = game.instance.table
    gaps = np.delete(table, arm, axis=0).max(axis=0, initial=0) - table[arm]
    close = [{"within": tidy(gap + 2 * MARGIN)} for gap in few(gaps[gaps >= 0].tolist())[:-1]]
    conditions = (*({"budget": budget} for budget in budgets(game)), *_SIMPLE, *close)
    return [*plain, *(replace(lie, **condition) for condition in conditions for lie in plain)]


def other_levels(game: BanditGame, arm: int) -> Iterator[Lie]:
    """Bids across the whole range, in case the mechanism treats some of it differently."""
    if isinstance(game.instance, Means):
        means = game.instance.table
        for level in dict.fromkeys([*few(means.ravel().tolist()), *(step / 40 for step in range(40, 0, -1))]):
            if level > means[arm].min():
                yield Tactic(to=level)
            if game.under_reporting and level < means[arm].max():
                yield Tactic(by=-1.0, to=level)


def _bids(game: BanditGame, instance: Means, profile: Profile, arm: int) -> Iterator[Tactic]:
    """Bid everything, or just enough to beat a report that the best rival makes; inflate; pool; understate."""
    table = instance.table
    rivals = [index for index in range(len(table)) if index != arm]
    reports = table[rivals].max(axis=0, initial=0).tolist()
    theirs = [(rival, each) for rival in rivals for each, _ in profile[rival] if isinstance(each, Tactic)]
    for rival, tactic in theirs:
        reports += np.maximum(table[rival] + tactic.by, tactic.to).tolist() * (tactic != HONEST)
        reports += [table[rival].max() + tactic.guard] * (tactic.guard > 0)
    levels = [min(1.0, tidy(level + MARGIN)) for level in few(reports)]
    yield Tactic(to=1.0)
    if game.under_reporting:
        yield from (Tactic(by=-1.0, to=level) for level in [tidy(table[arm] @ instance.chances), *levels] if level)
    yield from (Tactic(to=level) for level in levels if level > table[arm].min())
    if game.see_rivals:
        margins = few([MARGIN, *(tidy(tactic.over + MARGIN) for _, tactic in theirs if tactic.over >= 0)])
        yield from (Tactic(by=by, over=over) for over in margins for by in [0.0, -1.0][: 1 + game.under_reporting])
    yield from (Tactic(by=by) for by in (0.02, 0.1, 0.3, *(-0.1, -1.0) * game.under_reporting))


def _features(instance: Linear, arm: int) -> Iterator[Disguise]:
    """Another arm's features, extreme ones, shrunken ones, and each single feature at either limit."""
    true, limit = np.array(instance.features[arm]), instance.limit
    extremes = [np.sign(true), np.sign(instance.theta), np.ones_like(true)]
    rows = [*instance.features, *(sign * limit * row for row in extremes for sign in (1, -1)), true / 2, -true]
    rows += [
        np.where(np.arange(len(true)) == index, end, true) for index in range(len(true)) for end in (limit, -limit)
    ]
    for y in dict.fromkeys(tuple(map(tidy, row)) for row in rows):
        if y != instance.features[arm]:
            yield Disguise(y=y)


def _lengths(game: BanditGame, instance: Linear) -> Iterator[Disguise]:
    """A few directions of about the true length, each made longer at once, steadily, or whenever it loses."""
    size = instance.true_norm or 1.0
    entry, reach = rounded(size / instance.dimension**0.5), max(1.0, (game.max_norm or LARGEST) / size)
    uphill = tuple(tidy(entry * sign) for sign in np.sign(instance.theta))
    directions = [
        Disguise(),
        Disguise(own=0.0, axes=rounded(size)),
        Disguise(own=0.0, signs=entry),
        Disguise(own=0.0, shift=uphill),
        Disguise(own=0.0, shift=tuple(tidy(-each) for each in uphill)),
        Disguise(shift=uphill),
        Disguise(own=-1.0),
    ]
    lengths = [
        {"scale": 10 * reach},
        {"growth": reach},
        {"push": 0.1},
        *({"scale": scale} for scale in (1.0, 0.3, 3.0, 30.0, reach**0.5) if scale <= 10 * reach),
        {"push": 0.005},
        {"growth": reach**0.5},
        {"scale": 0.1, "growth": 10 * reach},
    ]
    for length, direction in product(lengths, directions):
        values: Conditions = {key: rounded(min(value, 1e15)) for key, value in length.items()}
        if (disguise := replace(direction, **values)).changed:
            yield disguise


def adaptive_conditions(game: BanditGame) -> list[list[Conditions]]:
    """Conditions that follow what has happened to the arm, as a grid for each kind."""
    spans = [span for span in (200, 50, 100, 500, 20, 1000, 10, 2000) if span <= game.rounds / 2]
    waits = [wait for wait in (32, 4, 128, 1, 12, 512, 2) if wait <= game.rounds / 4]
    in_plays: Conditions = {"clock": "plays"}
    alternating = [(period, (range(phase, phase + 1),)) for period in (2, 3, 4, 5) for phase in range(period)]
    duties = [(span, (range(span * part // 4, span),)) for span in spans for part in (1, 2, 3)]
    grids: list[list[Conditions]] = [
        [{"rest": rest} for rest in (*waits, 8, 20, 56, 256, 1024) if rest <= game.rounds / 2],
        [{"period": period, "skip": skip} for period, skip in alternating + duties],
        [in_plays | {"period": period, "skip": skip} for period, skip in alternating],
        [{"burst": burst, "pause": pause} for pause in waits for burst in (1, 2, 4, 9, 19, 45, 95, 240)],
        *(
            [clock | {streak: length, "pause": pause} for pause in pauses for length in (1, 2, 3, 5)]
            for streak in ("misses", "hits")
            for clock, pauses in (({}, waits[:4]), (in_plays, (1, 3, 10)))
        ),
        [*_SIMPLE, *({"share": share} for share in (0.9, 0.75, 0.3, 0.2, 0.03)), {"start": 0.01}, {"start": 0.1}],
    ]
    return grids + (_tactical_conditions(game, spans, waits) if game.theta_known else [])


def _tactical_conditions(game: BanditGame, spans: Sequence[int], waits: Sequence[int]) -> list[list[Conditions]]:
    """Ledgers that forget in each way, and bids that creep up or never repeat."""
    limits: list[Conditions] = [{"budget": budget} for budget in budgets(game)[:-1]]
    limits += [{"budget": 0.0, "slack": slack} for slack in (12.0, 4.0, 36.0)]
    by_plays: Conditions = {"clock": "plays"}
    return [
        *(
            [clock | {way: span} | limit for limit in limits for span in spans[: 4 if clock else None]]
            for way in ("window", "memory", "epoch")
            for clock in ({}, by_plays)
        ),
        [clock | {"doubling": first} | limit for limit in limits for clock in ({}, by_plays) for first in (1, 100)],
        [{"cooloff": wait} | limit for limit in limits for wait in waits[:5]],
        [*limits, *({"budget": 0.0, "slack": 2.0**power} for power in range(10))],
        [{"budget": budget, "caution": caution} for budget in budgets(game)[:3] for caution in (3.0, 10.0, 30.0)],
        [
            by_plays | {"window": window, "budget": 0.0, "slack": tidy(share * (window + 1))}
            for window in (1, 2, 4, 9)
            for share in (0.3, 0.5, 0.7)
        ],
        [{"ramp": ramp} for ramp in (0.2, 0.04, 0.009, 0.002, 0.0004)],
        [{"wobble": wobble} for wobble in (0.001, 0.03, 0.15)],
    ]


def few(values: list[float]) -> list[float]:
    """The distinct values, or a few that span them."""
    distinct = sorted(set(map(tidy, values)))
    return [distinct[round(at)] for at in np.linspace(0, len(distinct) - 1, min(len(distinct), _MOST_LEVELS))]
