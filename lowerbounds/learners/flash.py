"""The learner that escapes the first construction of Theorem 4.4 for every γ > 0."""

from lowerbounds.game.instance import Node
from lowerbounds.game.problem import Problem
from lowerbounds.learners.base import EachCopy
from lowerbounds.learners.conservative import cleared


class Flash(EachCopy[int | None]):
    """Labels all leaves once, then nothing until a leaf is missed, then runs Algorithm 2 on its siblings.

    A leaf is a node that some hypothesis labels positive. The state is None until one is missed.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.flashing = True

    def opening(self) -> tuple[None, int]:
        return None, self.numbered.union(self.numbered.all_hypotheses)

    def learn(self, state: int | None, positives: int, node: int, label: int) -> tuple[int | None, int]:
        numbered = self.numbered
        if state is not None:
            return (state, positives) if label else cleared(numbered, state, positives, node)
        if label and numbered.labelling[node]:
            siblings = numbered.fitting(numbered.predecessors[node], 1)
            return siblings, numbered.union(siblings)
        return None, 0

    def update(self, node: Node, label: int) -> None:
        if self.flashing:
            self.flashing, self.positives = False, [0] * self.instance.copies
        else:
            super().update(node, label)
