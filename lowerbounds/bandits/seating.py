"""Which strategy each arm follows in each column of a batch, and the objects that play those strategies."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.handles import ArmHandle, Seed
from lowerbounds.bandits.instances import Floats, Ints, Linear
from lowerbounds.bandits.strategies.disguises import DisguisePlayers
from lowerbounds.bandits.strategies.parameters import Columns, Flags
from lowerbounds.bandits.strategies.profiles import ArmStrategy, Profile, SubmittedArm
from lowerbounds.bandits.strategies.tactics import HONEST, TacticPlayers
from lowerbounds.core.errors import SubmissionError


def _as_slice(positions: Ints) -> Ints | slice:
    """Positions that follow each other need no copying."""
    is_run = positions.ndim == 1 and (np.diff(positions) == 1).all()
    return slice(positions[0], positions[-1] + 1) if is_run else positions


class Liars:
    """An object that reports for many players, each of which is one arm in one column."""

    def __init__(self, game: BanditGame, players: Any, arms: Ints, columns: Ints, width: int) -> None:
        self.players, self.arms, self.columns = players, arms, _as_slice(columns)
        count = game.instance.arms
        shape = (count, width) if game.theta_known else (count, game.instance.dimension, width)
        places = np.moveaxis(np.arange(np.prod(shape)).reshape(shape), -1, 1)
        self.own = _as_slice(np.ascontiguousarray(np.moveaxis(places[arms, columns], 0, -1)))
        """Where the players' contexts lie among those of a round, flattened. `rivals` has the same for the others."""
        self.rivals = None
        if game.see_rivals and players.looks_at_rivals:
            others = np.arange(count - 1)[:, None]
            self.rivals = np.ascontiguousarray(np.moveaxis(places[others + (others >= arms), columns], 1, -1))

    def report(self, contexts: Floats) -> Floats:
        own = contexts.ravel()[self.own]
        own.setflags(write=False)
        reports: Floats = self.players.report(own, None if self.rivals is None else contexts.take(self.rivals))
        return reports

    def update(self, chosen: Ints, reward: Floats) -> None:
        selected = chosen[self.columns] == self.arms
        self.players.update(selected, reward[self.columns] * selected)


class OnTrial:
    """A submitted arm with parameters that the search chose. Once it has failed, it reports the truth."""

    looks_at_rivals = True

    def __init__(self, create: Callable[[], ArmHandle]) -> None:
        self.failed = False
        self.handle = self._attempt(create)

    def _attempt(self, call: Callable[[], Any]) -> Any:
        try:
            return None if self.failed else call()
        except SubmissionError:
            self.failed = True
            return None

    def report(self, context: Floats, rivals: Floats | None) -> Floats:
        report: Floats = self._attempt(lambda: self.handle.report(context, rivals))
        return context if self.failed else report

    def update(self, selected: Flags, reward: Floats) -> None:
        self._attempt(lambda: self.handle.update(selected, reward))


def seat(
    game: BanditGame,
    profiles: Sequence[Profile],
    luck: Floats,
    seeds: Callable[[SubmittedArm, int, Ints], list[Seed]],
    *,
    searching: bool,
) -> Iterator[Liars]:
    """All players that are not honest. `luck`, as (arms, runs), decides the draws from mixtures.

    One object plays all built-in strategies, so that a round costs the same number of steps however many arms lie.
    """
    strategies, choice = _drawn(profiles, luck)
    width = choice.shape[1]
    built_in = np.array([not isinstance(each, SubmittedArm) and each != HONEST for each in strategies])
    arms, columns = built_in[choice].nonzero()
    if len(arms):
        present, positions = np.unique(choice[arms, columns], return_inverse=True)
        followed: list[Any] = [strategies[index] for index in present]
        table = Columns(followed, positions)
        if isinstance(game.instance, Linear):
            yield Liars(game, DisguisePlayers(table, game, game.instance, arms), arms, columns, width)
        else:
            yield Liars(game, TacticPlayers(table, game.rounds), arms, columns, width)
    submitted = [(index, each) for index, each in enumerate(strategies) if isinstance(each, SubmittedArm)]
    for arm, row in enumerate(choice):
        for index, strategy in submitted:
            if len(columns := np.flatnonzero(row == index)):
                create = partial(ArmHandle, game, strategy, seeds(strategy, arm, columns), arm)
                players = OnTrial(create) if searching and strategy.tuned else create()
                yield Liars(game, players, np.full(len(columns), arm), columns, width)


def _drawn(profiles: Sequence[Profile], luck: Floats) -> tuple[list[ArmStrategy], Ints]:
    """The distinct strategies, and as (arms, columns) the position among them of the one that is followed."""
    positions: dict[ArmStrategy, int] = {}
    choice = np.empty((len(luck), len(profiles), luck.shape[1]), dtype=np.intp)
    for arm, rows in enumerate(choice):
        last = None
        for row, profile in zip(rows, profiles, strict=True):
            if (mixture := profile[arm]) is not last:
                listed = [positions.setdefault(strategy, len(positions)) for strategy, _ in mixture]
                drawn: Any = listed[0]
                if len(mixture) > 1:
                    edges = np.cumsum([chance for _, chance in mixture[:-1]])
                    drawn = np.take(listed, np.searchsorted(edges, luck[arm], side="right"))
            row[:], last = drawn, mixture
    return list(positions), choice.reshape(len(luck), -1)
