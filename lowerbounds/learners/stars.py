"""Two learners for graphs of stars L - B - R, as in the second construction of Theorem 4.4."""

from fractions import Fraction

from lowerbounds.core.bits import lowest
from lowerbounds.core.errors import InputError
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.game.problem import Problem, VersionSpace, alive_in, instance_of


def _roles(numbered: NumberedInstance) -> tuple[int, int, int]:
    """All the L, B and R nodes. L is the leaf that more hypotheses label positive, else the earlier one."""
    left = centres = right = 0
    for centre, nodes in enumerate(numbered.successors):
        leaves = [node for node in nodes if node != centre]
        if len(leaves) == 2 and all(set(numbered.successors[leaf]) == {leaf, centre} for leaf in leaves):
            leaves.sort(key=lambda leaf: -numbered.labelling[leaf].bit_count())
            left, centres, right = left | 1 << leaves[0], centres | 1 << centre, right | 1 << leaves[1]
    if left | centres | right != numbered.all_nodes:
        raise InputError("This learner needs a graph made of stars L - B - R, such as replicated-stars:n=3.")
    return left, centres, right


class LeftFirst:
    """On stars L - B - R: labels every L until one hypothesis is left, then plays it."""

    def __init__(self, problem: Problem) -> None:
        self.instance = instance_of(problem)
        self.left, self.centres, self.right = _roles(self.instance.numbered)
        # While a copy is undecided, its classifiers rank the nodes alike for every γ strictly between 0 and 1.
        # Tracking it at γ = 1/2 therefore loses nothing, and leaves this learner finitely many states.
        gamma = problem.agents.gamma
        if gamma is not None and 0 < gamma < 1:
            problem = problem.under(problem.agents.overridden(gamma=Fraction(1, 2)))
        self.version_space: VersionSpace | None = problem.version_space()
        self.decided: list[int | None] = [None] * self.instance.copies
        self._decide(self.version_space)

    def guess(self) -> int:
        return self.left

    def classifier(self) -> NodeSet:
        parts = (self.guess() if target is None else target for target in self.decided)
        return NodeSet(self.instance, self.instance.joined(parts))

    def update(self, node: Node, label: int) -> None:
        if self.version_space is not None:
            self._decide(self.version_space.after(self.classifier(), node, label))

    def _decide(self, version_space: VersionSpace) -> None:
        for copy, alive in enumerate(alive_in(version_space)):
            if self.decided[copy] is None and alive.bit_count() == 1:
                self.decided[copy] = self.instance.numbered.hypotheses[lowest(alive)]
        self.version_space = version_space if None in self.decided else None


class Alternator(LeftFirst):
    """On stars L - B - R: labels every L and the lighter of B and R, until one hypothesis is left.

    Round 1 labels L alone. B is labelled on a tie, and whichever was labelled last is then the heavier
    for every γ, so the two simply take turns.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.extra = 0

    def guess(self) -> int:
        return self.left | self.extra

    def update(self, node: Node, label: int) -> None:
        super().update(node, label)
        self.extra = self.right if self.extra == self.centres else self.centres
