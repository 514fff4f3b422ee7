"""What the built-in learners share: one state and one bitmask of positives for each copy."""

from abc import ABC, abstractmethod

from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Problem, instance_of


class EachCopy[State](ABC):
    """A learner that treats the copies one by one. A state is immutable, and nodes are those of one copy."""

    def __init__(self, problem: Problem) -> None:
        self.instance = instance_of(problem)
        self.numbered = self.instance.numbered
        state, positives = self.opening()
        self.states = [state] * self.instance.copies
        self.positives = [positives] * self.instance.copies

    @abstractmethod
    def opening(self) -> tuple[State, int]:
        """The first state and classifier of a copy."""

    @abstractmethod
    def learn(self, state: State, positives: int, node: int, label: int) -> tuple[State, int]:
        """The next state and classifier of the copy in which `node` was observed."""

    def classifier(self) -> NodeSet:
        return NodeSet(self.instance, self.instance.joined(self.positives))

    def update(self, node: Node, label: int) -> None:
        copy, place = divmod(self.instance.numbers[node], self.numbered.size)
        self.states[copy], self.positives[copy] = self.learn(self.states[copy], self.positives[copy], place, label)
