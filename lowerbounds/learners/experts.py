"""Algorithm 1 of Shao, Xie and Yang, over SOA."""

from collections.abc import Callable
from math import gcd

from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Problem, VersionSpace, alive_in, instance_of
from lowerbounds.learners.invariant import for_each_target, require
from lowerbounds.learners.soa_experts import heavy, merged, suspects, taught, uncovered, vote


class Experts:
    """Algorithm 1: a weighted vote of SOA experts. O(k_in k_out ln(k_in k_out) Ldim) mistakes, revealed."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.instance = problem, instance_of(problem)
        self.share = 2 * (problem.k_out + 1) * (problem.k_in + 1)
        self.weights = {self.instance.targets(): 1}
        self.positives = self._vote()
        self.weight_fell = True
        """False once a mistake has left more of the weight than the proof allows."""

    def classifier(self) -> NodeSet:
        return NodeSet(self.instance, self.positives)

    def update(self, node: Node, label: int) -> None:
        number, numbered = self.instance.numbers[node], self.instance.numbered
        if self.positives >> number & 1 == label:
            return
        copy, place = divmod(number, numbered.size)
        nodes = suspects(numbered, self.instance.part(self.positives, copy), place) if label else 1 << place
        if not nodes:  # only agents that do not see the classifier can cause this
            self.weight_fell &= not self.problem.agents.sees_classifier
            return
        kept, children, scale = taught(numbered, self.weights, copy, nodes, label)
        before, weights = scale * sum(self.weights.values()), merged(kept, children)
        self.weight_fell &= 2 * self.share * sum(weights.values()) <= (2 * self.share - 1) * before
        common = gcd(*weights.values())
        self.weights = {expert: weight // common for expert, weight in weights.items()}
        self.positives = self._vote()

    def _vote(self) -> int:
        instance, total = self.instance, sum(self.weights.values())
        return instance.joined(
            vote(instance.numbered, self.weights, c, total, self.share) for c in range(instance.copies)
        )

    @property
    def invariant(self) -> Callable[[VersionSpace], None] | None:
        """Theorem 3.1 is about agents that see the classifier, and true labels. Elsewhere nothing is claimed."""
        return self._invariant if self.problem.agents.sees_classifier and not self.problem.errors else None

    @for_each_target
    def _invariant(self, space: VersionSpace) -> None:
        """The two steps of the proof: each mistake lowers the total weight, and the target's expert keeps its share."""
        numbered, total = self.instance.numbered, sum(self.weights.values())
        require(self.weight_fell, f"a mistake has left more than 1 - 1/{2 * self.share} of the weight")
        lost = uncovered(heavy(numbered, self.weights, total, self.problem.ldim, self.share), alive_in(space))
        names = ",".join(numbered.hypothesis_names[each] for each in lost or ())
        require(
            lost is None, f"no expert that agrees with the possible target {names} has kept its share of the weight"
        )
