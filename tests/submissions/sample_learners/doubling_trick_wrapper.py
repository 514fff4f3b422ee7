"""Doubling trick on the unknown degree, restarting a thresholded vote when its budget runs out."""

import logging
import math

log = logging.getLogger("doubling")


class ThresholdVote:
    def __init__(self, hypotheses, k):
        self.k = k
        self.w = {h: 1.0 for h in hypotheses}

    def predict(self, v):
        return sum(w for h, w in self.w.items() if v in h) * 2 * self.k >= sum(self.w.values())

    def correct(self, v, y):
        for h in self.w:
            if y and v in h:
                self.w[h] *= 2
            elif not y and v in h:
                self.w[h] = 0.0


class Doubling:
    def __init__(self, problem, k0=1):
        self.problem = problem
        self.epochs = []
        self._start_epoch(k0)

    def _start_epoch(self, k):
        self.inner = ThresholdVote(self.problem.hypotheses, k)
        self.budget = math.ceil(2 * k * math.log(self.problem.size + 1))
        self.epochs.append({"k": k, "rounds": 0, "mistakes": 0})
        log.info("epoch %d: k=%d, budget=%d", len(self.epochs), k, self.budget)

    def classifier(self):
        return filter(self.inner.predict, self.problem.graph)

    def update(self, node, label):
        epoch = self.epochs[-1]
        epoch["rounds"] += 1
        if self.inner.predict(node) != label:
            epoch["mistakes"] += 1
            self.inner.correct(node, label)
        if epoch["mistakes"] > self.budget:
            self._start_epoch(2 * epoch["k"])
