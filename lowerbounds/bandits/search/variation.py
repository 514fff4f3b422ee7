"""The strategies near a given one: other numbers, one more condition, one fewer, or those of another strategy."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.search.opening import Conditions, Lie, budgets, rounded, tidy
from lowerbounds.bandits.search.schedules import nearby_schedules
from lowerbounds.bandits.strategies.disguises import Disguise
from lowerbounds.bandits.strategies.parameters import Range, ranges
from lowerbounds.bandits.strategies.profiles import ArmStrategy, SubmittedArm
from lowerbounds.bandits.strategies.tactics import FORGETTING, HONEST, LEDGER, MARGIN, Tactic
from lowerbounds.bandits.strategies.timing import STREAKS
from lowerbounds.core.specs import bind

_IN_STEPS = STREAKS | FORGETTING | {"skip", "rest", "axes"}
_UNCONDITIONAL = Tactic.REPORT | Disguise.REPORT | {"wobble", "ramp", "guard", "fallback", "finale"}
_MOVES = (-1, 1, -0.4, 0.4, 2, -2, 0.15, -0.15)
_LAST_ROUNDS = (4, 16, 64, 400)
_RISES = (0.002, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16)


def varied(strategy: Lie, changes: Conditions) -> Lie:
    """The strategy with these values, and without the parameters that then have no effect."""
    values = strategy.changed
    if changes.keys() & FORGETTING:
        values = {key: value for key, value in values.items() if key not in FORGETTING}
    return _built(type(strategy), values | changes)


def _built(family: type[Lie], values: Conditions) -> Lie:
    strategy = family(**values)
    keys = strategy.changed.keys()
    idle = set(LEDGER) if "budget" not in keys else set()
    idle |= {"period", "skip"} if not keys >= {"period", "skip"} else set()
    idle |= {"pause"} if not keys & STREAKS else set()
    idle |= {"hold"} if "axes" not in keys else set()
    idle |= {"clock"} if not (keys - idle) & _IN_STEPS else set()
    idle |= {"guard", "fallback", "finale"} if keys - idle <= _UNCONDITIONAL | {"clock"} else set()
    if not keys or (family is Tactic and not keys & {*Tactic.REPORT, "wobble"}):
        return HONEST
    return family(**{key: values[key] for key in keys - idle}) if keys & idle else strategy


def conditions_of(strategy: Lie) -> Conditions:
    return {key: value for key, value in strategy.changed.items() if key not in strategy.REPORT}


def lie_of(strategy: Lie) -> Lie:
    """The strategy without its conditions."""
    return _built(type(strategy), {key: value for key, value in strategy.changed.items() if key in strategy.REPORT})


class Coordinate(NamedTuple):
    """One number of a strategy. A move of 1 along it is a large change, such as a doubling."""

    key: str
    entry: int | None = None
    """The position, in a vector."""


def coordinates(strategy: ArmStrategy) -> list[Coordinate]:
    if isinstance(strategy, SubmittedArm):
        numeric = (key for key, value in strategy.parameters.items() if type(value) in (int, float, Fraction))
        return list(map(Coordinate, numeric))
    changed, known = strategy.changed, ranges(type(strategy))
    numbers = [key for key in changed if key in known and key != "period" and changed[key] not in (0, -1)]
    numbers += ["pause"] * ("pause" not in changed and bool(changed.keys() & STREAKS))
    numbers += ["slack"] * ("slack" not in changed and "budget" in changed)
    numbers += ["scale"] * ("scale" not in changed and isinstance(strategy, Disguise))
    entries = [Coordinate(key, index) for key in ("y", "shift") for index in range(len(changed.get(key, ())))]
    return [*map(Coordinate, numbers), *entries]


def moved(strategy: ArmStrategy, moves: Sequence[tuple[Coordinate, float]]) -> ArmStrategy:
    if isinstance(strategy, SubmittedArm):
        return _tuned(strategy, moves)
    values: Conditions = {}
    for (key, entry), move in moves:
        if entry is None:
            values[key] = _moved_number(getattr(strategy, key), move, ranges(type(strategy))[key], key)
        else:
            vector = list(values.get(key, getattr(strategy, key)))
            vector[entry] = min(1e6, max(-1e6, rounded(vector[entry] + move * max(map(abs, vector)))))
            values[key] = tuple(vector)
    return varied(strategy, values)


def _moved_number(value: float, move: float, limits: Range, key: str) -> float:
    match limits.scale:
        case "level":
            value = tidy(value + round(0.1 * move, 4))
        case "ratio":
            value = rounded(value * 2 ** (move * {"growth": 4, "scale": 2, "push": 2, "budget": 0.6}.get(key, 1)))
        case "late":
            value = round(1 - (1 - value) * 2**move, 5) if value > 0.3 else rounded(value * 2**move)
        case "signed":
            value = rounded(4 * math.sinh(math.asinh(value / 4) + move))
        case "count":
            value = _moved_count(int(value), move)
    return min(limits.high, max(limits.low, value))


def _moved_count(value: int, move: float) -> int:
    """Never below 1, and never left as it is by a move that is not tiny."""
    nearest = round(value * 2**move)
    return max(1, nearest if nearest != value or abs(move) < 0.1 else value + (1 if move > 0 else -1))


def _tuned(arm: SubmittedArm, moves: Sequence[tuple[Coordinate, float]]) -> SubmittedArm:
    """The same class with other numbers in its name, read as they will be when the name is given to `--arm`."""
    name, texts = arm.name, {}
    for (key, _), move in moves:
        value = arm.parameters[key]
        is_count = type(value) is int and value >= 0
        texts[key] = str(_moved_count(value, move) if is_count else rounded(float(value) * 2 ** (move / 2), 6))
        name = re.sub(rf"(?<=[:,])\s*{key}\s*=[^,]*", f"{key}={texts[key]}", name)
    parameters = dict(arm.parameters) | bind(arm.create, texts, name, skip=1, supplied=None)
    return arm if parameters == arm.parameters else SubmittedArm(name, arm.create, parameters, tuned=True)


def neighbours(strategy: ArmStrategy, step: float) -> Iterator[ArmStrategy]:
    """Each number moved up and down, by the likeliest amounts first."""
    axes = coordinates(strategy)
    for turn, move in enumerate(_MOVES[: 4 if isinstance(strategy, SubmittedArm) else None]):
        yield from (moved(strategy, [(axis, move * step)]) for axis in axes)
        if turn == 1 and not isinstance(strategy, SubmittedArm) and strategy.skip:
            nearby = nearby_schedules(strategy.period, strategy.skip, step)
            yield from (varied(strategy, {"skip": skip}) for skip in nearby)


def extensions(game: BanditGame, strategy: ArmStrategy, lies: Sequence[Lie], *, widely: bool) -> Iterator[ArmStrategy]:
    """The strategy with another of these lies, or with one more parameter.

    Each parameter that any candidate uses slows down a whole batch, so the rarer ones are tried only `widely`.
    """
    if isinstance(strategy, SubmittedArm) or strategy == HONEST:
        return
    conditions = conditions_of(strategy)
    yield from (varied(lie, conditions) for lie in lies)
    more: list[Conditions] = [{"finale": tidy(1 - rounded(min(0.5, left / game.rounds), 2))} for left in _LAST_ROUNDS]
    more += [{"start": start} for start in (0.02, 0.2, 0.5, 0.8, 0.95)]
    if widely:
        more += [{"rest": 3}, {"rest": 30}, {"rest": 300}, {"share": 0.9}, {"share": 0.5}, {"stop": 0.5}]
        more += [{"clock": "rounds" if strategy.clock == "plays" else "plays"}]
    if isinstance(strategy, Tactic):
        more += _tactical_extensions(game, strategy, lies, widely)
    else:
        size = math.hypot(*strategy.shift) or strategy.axes or abs(strategy.signs) or 0.1
        more += [{"push": 0.01}, {"push": 0.2}, {"growth": 30.0}, {"growth": 0.1}, {"hold": 4}, {"hold": 50}]
        more += [{"own": own} for own in (0.0, 1.0, -1.0)]
        more += [{key: rounded(size * share)} for key in ("signs", "axes") for share in (0.1, 0.5)]
    yield from (varied(strategy, each) for each in more)
    if isinstance(strategy, Tactic) and strategy.changed.keys() == {"by"} and strategy.by > 0:
        spree = Tactic(over=MARGIN) if game.see_rivals else Tactic(to=1.0)  # keep the cheap rounds, and spend late
        yield from (replace(spree, guard=strategy.by, start=1 - 2.0**-power) for power in range(1, 7))


def _tactical_extensions(game: BanditGame, tactic: Tactic, lies: Sequence[Lie], widely: bool) -> Iterator[Conditions]:
    yield from ({"guard": guard} for guard in (0.002, 0.03, *(-0.1, -1.0) * game.under_reporting))
    if "budget" in tactic.changed:
        yield from ({"caution": caution} for caution in (2.0, 8.0, 30.0))
    else:
        yield from ({"budget": budget} for budget in budgets(game)[:3])
    if widely:
        yield from ({"fallback": lie.to} for lie in lies if isinstance(lie, Tactic) and 0 < lie.to < tactic.to)
        yield from ({"within": within} for within in (0.1, 0.3, 0.6))
        yield from ({"wobble": 0.01}, {"ramp": 0.05}, {"below": 0.5})
        if span := max(tactic.window, round(tactic.memory), tactic.epoch):
            yield from ({way: min(span, 10_000)} for way in ("window", "memory", "epoch"))


def crossed(strategy: ArmStrategy, other: ArmStrategy) -> Iterator[ArmStrategy]:
    """The strategy with the other's conditions too, and with those in place of its own."""
    if not isinstance(strategy, SubmittedArm) and type(other) is type(strategy):
        theirs = conditions_of(other)
        yield varied(varied(lie_of(strategy), theirs), conditions_of(strategy))
        yield varied(lie_of(strategy), theirs)


def simpler(strategy: ArmStrategy) -> Iterator[ArmStrategy]:
    """The strategy without one of its parameters."""
    if not isinstance(strategy, SubmittedArm):
        for dropped in strategy.changed:
            yield _built(type(strategy), {key: value for key, value in strategy.changed.items() if key != dropped})


def bolder(strategy: ArmStrategy) -> list[ArmStrategy]:
    """The strategy, then the same with ever higher bids."""
    if not isinstance(strategy, Tactic):
        return [strategy]
    bids = {key: value for key, value in strategy.changed.items() if key in ("by", "to", "over", "guard", "fallback")}
    raised: Iterator[Any] = ({key: min(1.0, tidy(bid + up)) for key, bid in bids.items() if bid > 0} for up in _RISES)
    return list(dict.fromkeys([strategy, *(replace(strategy, **each) for each in raised)]))
