"""When an arm lies, judging by the round and by its own selections and rewards, whether or not θ is known."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

lazy import numpy as np

from lowerbounds.bandits.instances import Floats, Ints
from lowerbounds.bandits.strategies.parameters import Columns, Flags, Parameters, count, number

STREAKS = frozenset({"burst", "misses", "hits"})
"""The parameters that start a `pause`."""

_GOLDEN = (math.sqrt(5) - 1) / 2
_PAID = 0.5
"""A reward of at least this counts as paid."""
_MOST_SPELLED = 4
_PLANNED_AT_ONCE = 64


def evenly_spread(step: Any) -> Any:
    """A sequence in [0, 1) that has no period, and covers the interval evenly."""
    return step * _GOLDEN % 1


@dataclass(frozen=True, kw_only=True)
class Timing(Parameters):
    """The arm lies only while all these conditions hold."""

    start: float = number(0.0, "late")
    stop: float = number(1.0, "ratio")
    """Only between these fractions of the game."""
    share: float = number(1.0, "ratio")
    """Only in this fraction of the rounds, evenly spread."""
    clock: Literal["rounds", "plays"] = "rounds"
    """What a step is, for every parameter that counts steps. The first step has the number 1."""
    period: int = count(1, low=1)
    skip: tuple[range, ...] = ()
    """Not in a step whose number, modulo `period`, is among these."""
    rest: int = count()
    """Not for so many steps after a lie was passed over."""
    burst: int = count()
    misses: int = count()
    hits: int = count()
    pause: int = count(1, low=1)
    """Not for so many steps after `burst` selections, `misses` unpaid plays or `hits` paid plays in a row."""
    finale: float = number(1.0, "late")
    """From this fraction of the game on, the arm lies whatever the conditions say."""

    def steps(self, number: int) -> str:
        return f"{number:,} {self.clock[: None if number != 1 else -1]}"

    def conditions(self) -> dict[str, str]:
        """A phrase for each parameter, to be shown if it is set."""
        skipped = [f"{each[0]} to {each[-1]}" if len(each) > 1 else str(each[0]) for each in self.skip]
        listed = " or ".join(skipped) if len(skipped) <= _MOST_SPELLED else f"one of {sum(map(len, self.skip))} values"
        paused = f"but not for {self.steps(self.pause)} after"
        return {
            "start": f"in the last {100 * (1 - self.start):.3g}% of the game",
            "stop": f"in the first {100 * self.stop:.3g}% of the game",
            "share": f"in {100 * self.share:.3g}% of the rounds",
            "skip": f"except in {self.clock} whose number is {listed} modulo {self.period:,}",
            "rest": f"but not for {self.steps(self.rest)} after a lie is passed over",
            "burst": f"{paused} {self.burst:,} selections in a row",
            "misses": f"{paused} {self.misses:,} unpaid plays in a row",
            "hits": f"{paused} {self.hits:,} paid plays in a row",
            "finale": f"and always in the last {100 * (1 - self.finale):.3g}% of the game",
        }

    def sentence(self, report: str) -> str:
        phrases = self.conditions()
        keys = sorted(self.changed, key=lambda key: key == "finale")
        return ", ".join([report, *(phrases[key] for key in keys if key in phrases)])


class Timer:
    """Follows the `Timing` of many players through a game."""

    def __init__(self, columns: Columns, rounds: int) -> None:
        self.rounds, self.played, self.choice, size = rounds, 0, columns.choice, len(columns.choice)
        self.calendar = _calendar(columns, rounds) if columns.used & {"start", "stop", "share", "skip"} else None
        self.finale = columns.get("finale")
        self.counts_rounds = columns["clock"] == "rounds" if "clock" in columns.used else None
        self.steps: Any = 0 if self.counts_rounds is None else np.zeros(size, dtype=np.int32)
        """The steps that are over: one number if every player counts rounds, and else one for each."""
        self.stepped: Flags | None = None
        """Which players the last round was a step for, unless it was for all."""
        self.schedule = _Schedule(columns, "plays") if _Schedule.is_used(columns, "plays") else None
        self.rest, self.pause = columns.get("rest"), columns["pause"]
        self.rests = columns["rest"] > 0
        self.streaks = {
            key: (np.zeros(size, dtype=np.int32), np.where(lengths > 0, lengths, -1).astype(np.int32))
            for key in sorted(STREAKS)
            if (lengths := columns.get(key)) is not None
        }
        """For each kind of streak, how long it is now, and the length that starts a pause."""
        self.resume = np.zeros(size, dtype=np.int32)
        self.has_paused = False

    def lying(self, conditions: list[Flags]) -> Flags | None:
        """Who lies in this round, given further conditions. None stands for all."""
        if self.calendar is not None:
            conditions.append(next(self.calendar))
        if self.schedule is not None:
            conditions.append(self.schedule.allows(self.steps + 1, self.choice))
        if self.has_paused:
            conditions.append(self.resume <= self.steps)
        for condition in conditions[1:]:
            conditions[0] &= condition
        if conditions and self.finale is not None:
            conditions[0] |= self.finale <= self.played / self.rounds
        self.lied = conditions[0] if conditions else None
        return self.lied

    def update(self, selected: Flags, reward: Floats) -> None:
        self.played += 1
        if self.counts_rounds is not None:
            self.stepped = selected | self.counts_rounds
        self.steps += 1 if self.stepped is None else self.stepped
        if self.rest is not None:
            self.hold((self.rests if self.lied is None else self.rests & self.lied) > selected, self.rest)
        for kind, (streak, length) in self.streaks.items():
            if kind == "burst":
                streak += 1
                streak *= selected
            else:
                streak += selected
                streak *= ~selected | (reward < _PAID if kind == "misses" else reward >= _PAID)
            if len(held := self.hold(streak == length, self.pause)):
                streak[held] = 0

    def hold(self, players: Flags, steps: Ints) -> Ints:
        """Keep these players from lying for their number of steps. Returns their positions."""
        (held,) = players.nonzero()
        if len(held):
            self.has_paused = True
            now = self.steps if self.counts_rounds is None else self.steps[held]
            self.resume[held] = np.maximum(self.resume[held], now + steps[held])
        return held


def _calendar(columns: Columns, rounds: int) -> Iterator[Flags]:
    """For each round, the players that the conditions on the round alone let lie. Many rounds are planned at once."""
    start, stop, share = map(columns.of_strategies, ("start", "stop", "share"))
    schedule = _Schedule(columns, "rounds") if _Schedule.is_used(columns, "rounds") else None
    for first in range(0, rounds, _PLANNED_AT_ONCE):
        played = np.arange(first, first + _PLANNED_AT_ONCE)[:, None]
        allowed = (start <= played / rounds) & (stop > played / rounds) & (share > evenly_spread(played))
        if schedule is not None:
            allowed &= schedule.allows(played + 1, slice(None))
        yield from allowed.take(columns.choice, axis=1)


class _Schedule:
    """One period of each strategy that goes by this clock, laid end to end."""

    def __init__(self, columns: Columns, clock: str) -> None:
        self.period = columns.of_strategies("period").astype(np.int32)
        self.first = np.cumsum(self.period) - self.period
        self.allowed = np.ones(self.period.sum(), dtype=bool)
        for first, strategy in zip(self.first, columns.strategies, strict=True):
            for skipped in strategy.skip if strategy.clock == clock else ():
                self.allowed[first + skipped.start : first + skipped.stop] = False

    @staticmethod
    def is_used(columns: Columns, clock: str) -> bool:
        return any(each.skip and each.clock == clock for each in columns.strategies)

    def allows(self, step: Any, strategies: Ints | slice) -> Flags:
        allowed: Flags = self.allowed.take(self.first[strategies] + step % self.period[strategies])
        return allowed
