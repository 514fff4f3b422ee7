"""An adversary's strategy against a randomized learner, as a trace file holds it.

It is a graph of turns. The game starts at turn 0, and ends where an outcome names no next turn.
"""

from typing import Literal

import msgspec


class Outcome(msgspec.Struct, frozen=True, array_like=True):
    """One classifier that the learner may draw, and what follows."""

    chance: str
    classifier: int
    """Its place in the strategy's `classifiers`."""
    observed: str
    """Where the agent then goes."""
    next: int | None


class StrategyTurn(msgspec.Struct, frozen=True):
    agent: str
    label: Literal[0, 1]
    expected: str
    """The expected mistakes from here on, as a fraction, or "inf"."""
    outcomes: list[Outcome]


class AdversaryStrategy(msgspec.Struct, frozen=True):
    turns: list[StrategyTurn]
    """There are none if the learner can never be made to err."""
    classifiers: list[list[str]]
    rounds: int | None = None
    """No play is longer than this."""

    @property
    def expected(self) -> str:
        return self.turns[0].expected if self.turns else "0"
