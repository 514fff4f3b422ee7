"""Algorithm 1 of Shao, Xie and Yang, over SOA."""

from collections import defaultdict
from math import gcd

from lowerbounds.core.bits import mask_of, members
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Problem, instance_of
from lowerbounds.learners.classical import agreeing

Expert = tuple[int, ...]
"""A run of SOA, known by the hypotheses that it has left in each copy."""


class Experts:
    """Algorithm 1: a weighted vote of SOA experts. O(k_in k_out ln(k_in k_out) Ldim) mistakes, revealed.

    Equal experts merge, and an expert with no hypothesis left is dropped. Only the ratios of the weights
    matter, so they are kept as coprime integers.
    """

    def __init__(self, problem: Problem) -> None:
        self.instance = instance_of(problem)
        self.share = 2 * (problem.k_out + 1) * (problem.k_in + 1)
        self.weights: dict[Expert, int] = {self.instance.targets(): 1}
        self.positives = self._vote()

    def classifier(self) -> NodeSet:
        return NodeSet(self.instance, self.positives)

    def update(self, node: Node, label: int) -> None:
        number = self.instance.numbers[node]
        if self.positives >> number & 1 == label:
            return
        numbered = self.instance.numbered
        copy, place = divmod(number, numbered.size)
        lessons = self._reachable(copy, place) if label else 1 << place
        if not lessons:  # only agents that do not see the classifier can cause this
            return
        weights: dict[Expert, int] = defaultdict(int)
        nodes, prediction = members(lessons), numbered.littlestone.prediction
        for expert, weight in self.weights.items():
            if bool(prediction(expert[copy]) & lessons) == label:
                weights[expert] += weight * 2 * len(nodes)  # in place of dividing the others by that much
                continue
            for lesson in nodes:
                if left := agreeing(numbered, expert[copy], lesson, label):
                    weights[*expert[:copy], left, *expert[copy + 1 :]] += weight
        common = gcd(*weights.values())
        self.weights = {expert: weights[expert] // common for expert in sorted(weights)}
        self.positives = self._vote()

    def _reachable(self, copy: int, place: int) -> int:
        """The neighbours of every agent that could have come to `place` for want of a positive one."""
        numbered, positives = self.instance.numbered, self.instance.part(self.positives, copy)
        nodes = 0
        for agent in numbered.predecessors[place]:
            if not numbered.reach[agent] & positives:
                nodes |= numbered.reach[agent]
        return nodes

    def _vote(self) -> int:
        return self.instance.joined(map(self._vote_in, range(self.instance.copies)))

    def _vote_in(self, copy: int) -> int:
        by_state: dict[int, int] = defaultdict(int)
        for expert, weight in self.weights.items():
            by_state[expert[copy]] += weight
        support: dict[int, int] = defaultdict(int)
        for hypotheses, weight in by_state.items():
            for node in members(self.instance.numbered.littlestone.prediction(hypotheses)):
                support[node] += weight
        total = sum(by_state.values())
        return mask_of(node for node, weight in support.items() if weight * self.share >= total)
