"""An adversary's view of a real game, answered from the referee's record. `view.py` says what each answer means."""

from collections.abc import Callable, Hashable, Iterable, Set
from fractions import Fraction
from typing import Any

from lowerbounds.adversaries.groups import Group
from lowerbounds.adversaries.view import NO_CLASSIFIER
from lowerbounds.core.bits import lowest, mask_of
from lowerbounds.game.distributions import Distribution
from lowerbounds.game.instance import Instance, NodeSet
from lowerbounds.game.memory import best_of
from lowerbounds.game.referee import Referee


class GameView:
    def __init__(self, referee: Referee, one_copy: Instance, copy: int, phase: Hashable, rounds: int | None) -> None:
        self.phase = phase
        self.agents = referee.agents
        self.rounds = rounds
        self.copy = copy
        self.classifier: int | None = None
        """The copy's part of the learner's classifier; None between rounds."""
        self.distribution: Distribution = ()
        self.target = 0
        """These two are for an adversary that hides its target."""
        self.spared = 0
        """The positives of a target that the user has fixed. `positive` names one of them only if it must."""
        self._referee = referee
        self._one = one_copy
        self._groups: dict[frozenset[Any], int] = {}

    @property
    def round(self) -> int:
        return len(self._referee.rounds) + 1

    @property
    def alive(self) -> int:
        return self._referee.alive[self.copy].bit_count()

    def first_alive(self) -> int:
        return lowest(self._referee.alive[self.copy])

    def survives(self, hypothesis: str) -> bool:
        return bool(self._referee.alive[self.copy] >> self._one.numbered.hypothesis_numbers[hypothesis] & 1)

    def label(self, node: Any) -> int:
        return self._positives() >> self._one.numbers[node] & 1

    def some_positive(self, group: Iterable[Any]) -> bool:
        return bool(self._positives() & self._mask(group))

    def positive(self, group: Iterable[Any]) -> Any:
        positives = self._positives() & self._mask(group)
        return self._first(positives & ~self.spared or positives)

    def weight(self, node: Any) -> Fraction | int:
        if self.agents.sees_classifier:
            return self.label(node)
        return self._referee.weights[self.copy].weight(self._one.numbers[node])

    def heaviest(self, group: Iterable[Any] | None = None) -> Any:
        return self._first(self._best(self._one.numbered.all_nodes if group is None else self._mask(group)))

    def outweighs(self, group: Iterable[Any], others: Iterable[Any]) -> bool:
        rivals = self._mask(others)
        return not self._best(self._mask(group) | rivals) & rivals

    def destination(self, agent: Any) -> Any:
        number = self._one.numbers[agent]
        best = self._best(self._one.numbered.reach[number])
        return agent if best >> number & 1 else self._first(best)

    def chance(self, event: Callable[[Set[Any]], object]) -> Fraction:
        return sum((chance for chance, each in self.distribution if event(NodeSet(self._one, each))), Fraction(0))

    def _positives(self) -> int:
        if self.classifier is None:
            raise ValueError(NO_CLASSIFIER)
        return self.classifier

    def _best(self, nodes: int) -> int:
        return best_of(
            self._referee.memory[self.copy].ranking(self._positives() if self.agents.sees_classifier else 0), nodes
        )

    def _first(self, nodes: int) -> Any:
        if not nodes:
            raise ValueError("the group holds no such node")
        return self._one.nodes[lowest(nodes)]

    def _mask(self, group: Iterable[Any]) -> int:
        if isinstance(group, Group):
            group = group.members
        if not isinstance(group, frozenset):
            return mask_of(self._one.numbers[node] for node in group)
        if group not in self._groups:
            self._groups[group] = mask_of(self._one.numbers[node] for node in group)
        return self._groups[group]
