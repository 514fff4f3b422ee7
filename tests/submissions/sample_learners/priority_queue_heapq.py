"""Play the hypothesis with the fewest strikes, preferring larger ones, from a heap."""

import heapq
import itertools
from dataclasses import dataclass, field


@dataclass(order=True)
class Entry:
    strikes: int
    neg_size: int
    ticket: int
    nodes: frozenset = field(compare=False)


class FewestStrikes:
    __slots__ = ("_heap", "_tickets", "_negatives")

    def __init__(self, problem):
        self._tickets = itertools.count()
        self._heap = [Entry(0, -len(h), next(self._tickets), h) for h in problem.hypotheses]
        heapq.heapify(self._heap)
        self._negatives = set()

    def classifier(self):
        # lazy deletion: refuted entries are only dropped once they reach the top
        while len(self._heap) > 1 and self._heap[0].nodes & self._negatives:
            heapq.heappop(self._heap)
        return self._heap[0].nodes

    def update(self, node, label):
        top = self._heap[0]
        if label == 0:
            self._negatives.add(node)
        elif node not in top.nodes:
            heapq.heapreplace(self._heap, Entry(top.strikes + 1, top.neg_size, next(self._tickets), top.nodes))
