"""What an adversary may ask about one copy of its graph in the current round.

The same table of cases is run on a real game, which answers with numbers, and in a proof, which answers with terms
that stand for every state at once. Both follow this protocol.
"""

from collections.abc import Callable, Hashable, Iterable, Set
from fractions import Fraction
from typing import Any, Protocol

from lowerbounds.game.agents import Agents

NO_CLASSIFIER = "only a case may look at the current classifier; between rounds it is not chosen yet"


class View(Protocol):
    """Nodes go by their names in the construction's own graph.

    Where several nodes would do, the answer is the first in the graph's order. A group of nodes is any
    iterable; a frozenset or a family is looked up only once.
    """

    @property
    def phase(self) -> Hashable:
        """The adversary's own memory: `first_phase`, or the last `then` of a move."""

    @property
    def agents(self) -> Agents: ...

    @property
    def rounds(self) -> int | None:
        """The length T of the game, if it has one."""

    @property
    def round(self) -> int:
        """The number of this round in the whole game, from 1."""

    @property
    def alive(self) -> int:
        """How many hypotheses of this copy can still be the target."""

    def first_alive(self) -> int:
        """The position in the class, from 0, of the first hypothesis that can still be the target."""

    def survives(self, hypothesis: str) -> bool: ...

    def label(self, node: Any) -> int:
        """The label that the learner's current classifier gives the node."""

    def some_positive(self, group: Iterable[Any]) -> bool: ...

    def positive(self, group: Iterable[Any]) -> Any:
        """A node of the group that the current classifier labels positive."""

    def weight(self, node: Any) -> Fraction | int:
        """What agents maximise: the discounted sum of past classifiers, or the current label if it is revealed."""

    def heaviest(self, group: Iterable[Any] | None = None) -> Any:
        """A node of the greatest weight in the group, or in the whole copy."""

    def outweighs(self, group: Iterable[Any], others: Iterable[Any]) -> bool:
        """True if some node of the group is strictly heavier than all the others."""

    def destination(self, agent: Any) -> Any:
        """A heaviest neighbour: the agent itself on a tie. This move is legal under every deterministic model."""


class ChanceView(View, Protocol):
    """For an adversary that `hides_target`. It names the agent before the classifier is drawn, so it sees no labels."""

    @property
    def target(self) -> int:
        """The position in the class, from 0, of the hypothesis that was drawn as the target."""

    def chance(self, event: Callable[[Set[Any]], object]) -> Fraction:
        """The probability that the event is true of the positive nodes of the classifier that will be drawn."""
