"""The steps of proofs of upper bounds, as invariants of learners that wrap the ones that the proofs are about.

They need state that the learners themselves do not keep, and that would only slow a search for their worst case.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from lowerbounds.core.bits import members
from lowerbounds.game.classifiers import ClassifierReader
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Learner, Problem, VersionSpace, alive_in, instance_of
from lowerbounds.learners.biased_majority import blamed
from lowerbounds.learners.invariant import for_each_target, invariant_of, require


class CheckedConservative:
    """Lemma 4.2: no possible target is ever given up, each false positive gives up a node, and each false negative
    comes in round 1 or right after a false positive.
    """

    def __init__(self, problem: Problem, learner: Callable[[Problem], Learner]) -> None:
        self.instance, self.learner = instance_of(problem), learner(problem)
        self.positives = ClassifierReader(self.instance).read(self.learner.classifier())
        self.may_miss = True
        self.broken_step: str | None = None

    def classifier(self) -> NodeSet:
        return NodeSet(self.instance, self.positives)

    def update(self, node: Node, label: int) -> None:
        predicted, before = node in self.classifier(), self.positives
        self.learner.update(node, label)
        self.positives = ClassifierReader(self.instance).read(self.learner.classifier())
        if self.positives & ~before or (predicted > label and node in self.classifier()):
            self.broken_step = "the classifier grew, or kept a false positive"
        if predicted < label and not self.may_miss:
            self.broken_step = "a false negative did not follow a false positive"
        self.may_miss = predicted > label

    @for_each_target
    def invariant(self, space: VersionSpace) -> None:
        require(self.broken_step is None, str(self.broken_step))
        needed = self.instance.joined(map(self.instance.numbered.union, alive_in(space)))
        require(not needed & ~self.positives, "a node that a possible target labels positive is negative")


class _Inner:
    """Keeps the version space of the game that Algorithm 3 shows to the learner inside it."""

    def __init__(self, problem: Problem, learner: Callable[[Problem], Learner]) -> None:
        self.instance, self.learner, self.space = instance_of(problem), learner(problem), problem.version_space()
        self.positives = 0

    def classifier(self) -> NodeSet:
        self.positives = ClassifierReader(self.instance).read(self.learner.classifier())
        return NodeSet(self.instance, self.positives)

    def update(self, node: Node, label: int) -> None:
        self.space = self.space.after(NodeSet(self.instance, self.positives), node, label)
        self.learner.update(node, label)


class CheckedPatient:
    """Lemma 4.3: all that the inner learner is shown could have come from agents that see its classifier."""

    def __init__(self, problem: Problem, learner: Callable[..., Any], inner: Callable[[Problem], Learner]) -> None:
        self.learner = learner(problem, inner=partial(_Inner, learner=inner))

    def classifier(self) -> Any:
        return self.learner.classifier()

    def update(self, node: Node, label: int) -> None:
        self.learner.update(node, label)

    @for_each_target
    def invariant(self, space: VersionSpace) -> object:
        inner = self.learner.inner
        lost = any(alive & ~kept for alive, kept in zip(alive_in(space), alive_in(inner.space), strict=True))
        require(not lost, "the inner learner was shown a round that no revealed agent makes under a possible target")
        its_own = invariant_of(inner.learner)
        return None if its_own is None else its_own(inner.space)


class CheckedBiasedMajority:
    """In one copy: each mistake halves 1/(k_out + 1) of the weight, and a possible target only when it errs."""

    def __init__(self, problem: Problem, learner: Callable[[Problem], Learner]) -> None:
        self.problem, self.learner = problem, learner(problem)
        self.halved = (0,) * problem.size
        self.halved_too_little = False

    def classifier(self) -> Any:
        return self.learner.classifier()

    def update(self, node: Node, label: int) -> None:
        instance, most = instance_of(self.problem), max(self.halved)
        if (node in self.classifier()) != label:
            wrong = blamed(instance.numbered, instance.numbers[node], label)
            weights = [1 << most - count for count in self.halved]
            self.halved_too_little |= sum(weights[h] for h in members(wrong)) * (self.problem.k_out + 1) < sum(weights)
            self.halved = tuple(count + (wrong >> h & 1) for h, count in enumerate(self.halved))
        self.learner.update(node, label)

    def invariant(self, space: VersionSpace) -> None:
        require(not self.halved_too_little, "a mistake halved too little of the weight")
        often = max(self.halved[h] for h in members(alive_in(space)[0]))
        require(often <= self.problem.errors, "a possible target was halved more often than it can have erred")
