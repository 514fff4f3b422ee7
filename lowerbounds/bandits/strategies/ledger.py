"""An arm's own account of how far its reports have exceeded its rewards, in total or lately."""

lazy import numpy as np

from lowerbounds.bandits.instances import Floats, Ints
from lowerbounds.bandits.strategies.parameters import Columns, Flags
from lowerbounds.bandits.strategies.timing import Timer


class Ledger:
    """The excess and the plays of many players. `Tactic` describes the parameters."""

    def __init__(self, columns: Columns, timer: Timer) -> None:
        self.timer = timer
        self.totals, self.entry = np.zeros((2, 2, len(columns.choice)))
        self.excess, self.plays = self.totals
        self.budget = columns["budget"]
        self.slack, self.caution, self.cooloff = map(columns.get, ("slack", "caution", "cooloff"))
        self.cools_off = columns["cooloff"] > 0
        self.window = _Window(columns, timer.rounds) if "window" in columns.used else None
        self.fading = None
        if (memory := columns.get("memory")) is not None:
            self.fading = np.divide(1, memory, out=np.zeros(len(memory)), where=memory > 0)
        self.next_wipe = None
        if columns.used & {"epoch", "doubling"}:
            self.epoch, self.doubles = columns["epoch"], columns["doubling"] > 0
            self.next_wipe = np.where(self.doubles, columns["doubling"], np.where(self.epoch > 0, self.epoch, -1))

    def allows(self, lie: Floats, mean: Floats) -> Flags:
        """Who can afford the lie, even if it is not paid."""
        worst, limit = self.excess + lie, self.budget * np.sqrt(self.plays + 1)
        if self.caution is not None:
            worst += self.caution * (lie - mean)
        if self.slack is not None:
            limit += self.slack
        affordable: Flags = worst <= limit
        if self.cooloff is not None:
            self._wipe(self.timer.hold(self.cools_off > affordable, self.cooloff))
        return affordable

    def update(self, selected: Flags, report: Floats, reward: Floats) -> None:
        """Call this after the timer's own update."""
        timer, entry = self.timer, self.entry
        entry[1] = selected
        np.subtract(report * entry[1], reward, out=entry[0])
        self.totals += entry
        if self.window is not None:
            self.window.slide(self.totals, entry, timer.stepped)
        if self.fading is not None:
            self.totals *= 1 - (self.fading if timer.stepped is None else self.fading * timer.stepped)
        if self.next_wipe is not None and len(due := (self.next_wipe == timer.steps).nonzero()[0]):
            self._wipe(due)
            self.next_wipe[due] += np.where(self.doubles[due], self.next_wipe[due], self.epoch[due])

    def _wipe(self, players: Ints) -> None:
        self.excess[players] = self.plays[players] = 0


class _Window:
    """A ring of the latest entries for each player that has a window. The rings lie end to end."""

    def __init__(self, columns: Columns, rounds: int) -> None:
        (self.players,) = columns["window"].nonzero()
        lengths = np.minimum(columns["window"][self.players], rounds)
        self.end = np.cumsum(lengths)
        self.first = self.end - lengths
        self.oldest = self.first.copy()
        self.rings = np.zeros((2, lengths.sum()))

    def slide(self, totals: Floats, entry: Floats, stepped: Flags | None) -> None:
        """Put the new entry in the place of the oldest, and take that one off the totals."""
        moving = slice(None) if stepped is None else stepped.take(self.players).nonzero()[0]
        players, places = self.players[moving], self.oldest[moving]
        for total, new, ring in zip(totals, entry, self.rings, strict=True):
            total[players] -= ring.take(places)
            ring[places] = new.take(players)
        self.oldest[moving] += 1
        np.copyto(self.oldest, self.first, where=self.oldest == self.end)
