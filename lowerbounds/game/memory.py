"""What the agents of one copy of the graph remember of past classifiers, and where that lets them go.

Sets of nodes, and so classifiers, are bitmasks. A memory never changes: `after` gives the next one.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

from lowerbounds.game.numbered import NumberedInstance

Levels = Sequence[int]
"""Disjoint sets of nodes that are ranked alike, the best first."""


def best_of(levels: Levels, nodes: int) -> int:
    """Those of the nodes that rank highest."""
    for level in levels:
        if best := level & nodes:
            return best
    return 0


class Memory(ABC):
    def __init__(self, numbered: NumberedInstance, *, stays: bool = False) -> None:
        self.numbered = numbered
        self.stays = stays
        """True if an agent moves only when it gains by that."""

    @property
    @abstractmethod
    def key(self) -> Hashable:
        """Memories with equal keys must allow the same moves, now and after any further classifiers."""

    @abstractmethod
    def after(self, classifier: int) -> Memory:
        """The memory once a round with this classifier has been played."""

    @abstractmethod
    def ranking(self, classifier: int) -> Levels:
        """How agents rank the nodes in this round. It must hold all that `destinations` depends on."""

    def destinations(self, agent: int, classifier: int) -> int:
        """The nodes where the agent may end up in this round."""
        best = best_of(self.ranking(classifier), self.numbered.reach[agent])
        return 1 << agent if self.stays and best >> agent & 1 else best


class NoMemory(Memory):
    """For agents that see the current classifier."""

    key = None

    def after(self, classifier: int) -> Memory:
        return self

    def ranking(self, classifier: int) -> Levels:
        return classifier, self.numbered.all_nodes ^ classifier
