"""What an adversary may ask about one copy in the current round."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

from lowerbounds.core.bits import lowest, mask_of
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance
from lowerbounds.game.memory import best_of
from lowerbounds.game.referee import Referee

NO_CLASSIFIER = "only a case may look at the current classifier; between rounds it is not chosen yet"


class View:
    """Nodes go by their names in the construction's own graph.

    Where several nodes would do, the answer is the first in the graph's order. A group of nodes is any
    iterable; a frozenset is looked up only once.
    """

    def __init__(self, referee: Referee, one_copy: Instance, copy: int, phase: Hashable, rounds: int | None) -> None:
        self.phase = phase
        """The adversary's own memory: `first_phase`, or the last `then` of a move."""
        self.rounds = rounds
        """The length T of the game, if it has one."""
        self.copy = copy
        self.classifier: int | None = None
        self.spared = 0
        """The positives of a target that the user has fixed. `positive` names one of them only if it must."""
        self._referee = referee
        self._one = one_copy
        self._groups: dict[frozenset[Any], int] = {}

    @property
    def agents(self) -> Agents:
        return self._referee.agents

    @property
    def round(self) -> int:
        """The number of this round in the whole game, from 1."""
        return len(self._referee.rounds) + 1

    @property
    def alive(self) -> int:
        """How many hypotheses of this copy can still be the target."""
        return self._referee.alive[self.copy].bit_count()

    def first_alive(self) -> int:
        """The position in the class, from 0, of the first hypothesis that can still be the target."""
        return lowest(self._referee.alive[self.copy])

    def survives(self, hypothesis: str) -> bool:
        return bool(self._referee.alive[self.copy] >> self._one.board.hypothesis_numbers[hypothesis] & 1)

    def label(self, node: Any) -> int:
        """The label that the learner's current classifier gives the node."""
        return self._positives() >> self._one.numbers[node] & 1

    def some_positive(self, group: Iterable[Any]) -> bool:
        return bool(self._positives() & self._mask(group))

    def positive(self, group: Iterable[Any]) -> Any:
        """A node of the group that the current classifier labels positive."""
        positives = self._positives() & self._mask(group)
        return self._first(positives & ~self.spared or positives)

    def weight(self, node: Any) -> Fraction | int:
        """What agents maximise: the discounted sum of past classifiers, or the current label if it is revealed."""
        if self._revealed:
            return self.label(node)
        return self._referee.weights[self.copy].weight(self._one.numbers[node])

    def heaviest(self, group: Iterable[Any] | None = None) -> Any:
        """A node of the greatest weight in the group, or in the whole copy."""
        return self._first(self._best(self._one.board.all_nodes if group is None else self._mask(group)))

    def outweighs(self, group: Iterable[Any], others: Iterable[Any]) -> bool:
        """True if some node of the group is strictly heavier than all the others."""
        rivals = self._mask(others)
        return not self._best(self._mask(group) | rivals) & rivals

    def destination(self, agent: Any) -> Any:
        """A heaviest neighbour: the agent itself on a tie. This move is legal under every deterministic model."""
        number = self._one.numbers[agent]
        best = self._best(self._one.board.reach[number])
        return agent if best >> number & 1 else self._first(best)

    @property
    def _revealed(self) -> bool:
        return self.agents.gamma is None and not self.agents.random

    def _positives(self) -> int:
        if self.classifier is None:
            raise ValueError(NO_CLASSIFIER)
        return self.classifier

    def _best(self, nodes: int) -> int:
        return best_of(self._referee.memory[self.copy].ranking(self._positives() if self._revealed else 0), nodes)

    def _first(self, nodes: int) -> Any:
        if not nodes:
            raise ValueError("the group holds no such node")
        return self._one.nodes[lowest(nodes)]

    def _mask(self, group: Iterable[Any]) -> int:
        if not isinstance(group, frozenset):
            return mask_of(self._one.numbers[node] for node in group)
        if group not in self._groups:
            self._groups[group] = mask_of(self._one.numbers[node] for node in group)
        return self._groups[group]
