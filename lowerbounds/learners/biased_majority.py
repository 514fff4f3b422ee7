"""A weighted majority that leans towards 1, after Ahmadi, Blum and Yang. It copes with label errors."""

from collections import defaultdict

from lowerbounds.core.bits import mask_of, members
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.game.problem import Problem
from lowerbounds.learners.base import EachCopy


def blamed(numbered: NumberedInstance, node: int, label: int) -> int:
    """The hypotheses that a mistake halves: positive at a false positive, or negative all around a false negative."""
    return numbered.fitting([node], 0) if label else numbered.labelling[node]


class BiasedMajority(EachCopy[tuple[int, ...]]):
    """Positive where 1/(k_out + 1) of the weight is. At most 2(k_out + 1)(ln H + OPT ln 2) mistakes if agents stay.

    A state says how often each hypothesis has been halved, beyond the least.
    """

    def __init__(self, problem: Problem) -> None:
        self.share = problem.k_out + 1
        super().__init__(problem)

    def opening(self) -> tuple[tuple[int, ...], int]:
        return self._voting([0] * len(self.numbered.hypotheses))

    def learn(self, state: tuple[int, ...], positives: int, node: int, label: int) -> tuple[tuple[int, ...], int]:
        if positives >> node & 1 == label:
            return state, positives
        halved = list(state)
        for hypothesis in members(blamed(self.numbered, node, label)):
            halved[hypothesis] += 1
        return self._voting(halved)

    def _voting(self, halved: list[int]) -> tuple[tuple[int, ...], int]:
        least, most, alike = min(halved), max(halved), defaultdict[int, int](int)
        for hypothesis, count in enumerate(halved):
            alike[most - count] |= 1 << hypothesis

        def weight(hypotheses: int) -> int:
            return sum((hypotheses & each).bit_count() << doublings for doublings, each in alike.items())

        total = weight(self.numbered.all_hypotheses)
        positives = mask_of(v for v, ones in enumerate(self.numbered.labelling) if weight(ones) * self.share >= total)
        return tuple(count - least for count in halved), positives
