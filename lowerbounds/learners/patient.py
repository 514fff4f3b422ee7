"""Algorithm 3 of Shao, Xie and Yang."""

from collections.abc import Callable
from fractions import Fraction

from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import rounds_to_fade
from lowerbounds.game.agents import Agents
from lowerbounds.game.classifiers import ClassifierReader
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Learner, Problem, instance_of
from lowerbounds.learners.experts import Experts
from lowerbounds.learners.protocol import is_randomized


def patience(discount: Fraction) -> int:
    """Φ: after Φ - 1 rounds of one classifier, all earlier ones hold at most a third of the weight."""
    return 1 + rounds_to_fade(discount, Fraction(1, 3))


class Patient:
    """Algorithm 3: shows `inner` only every Φ-th mistake. At most Φ(M + 1) - 1 mistakes if `inner` has M."""

    def __init__(self, problem: Problem, inner: Callable[[Problem], Learner] = Experts) -> None:
        discount = problem.agents.gamma
        if discount is None or discount == 1:
            raise InputError(f"patient needs weighted agents with gamma below 1, not {problem.agents}.")
        self.instance = instance_of(problem)
        self.patience = patience(discount)
        self.inner = inner(problem.under(Agents("revealed-arb"), "observed"))
        if is_randomized(self.inner):
            raise InputError("patient does not support a randomized learner inside it.")
        self.positives: int | None = None
        self.mistakes = 0

    def classifier(self) -> NodeSet:
        if self.positives is None:
            self.positives = ClassifierReader(self.instance).read(self.inner.classifier())
        return NodeSet(self.instance, self.positives)

    def update(self, node: Node, label: int) -> None:
        self.mistakes += (node in self.classifier()) != label
        if self.mistakes == self.patience:
            self.inner.update(node, label)
            self.positives, self.mistakes = None, 0
