"""Halving: majority vote of the version space, on a hypothesis-by-node matrix."""

import numpy as np


class Halving:
    def __init__(self, problem):
        self.nodes = np.array(sorted(problem.graph))
        self.idx = {v: j for j, v in enumerate(self.nodes)}
        self.H = np.array([[v in h for v in self.nodes] for h in problem.hypotheses], dtype=bool)  # (m, n)
        self.alive = np.ones(problem.size, dtype=bool)
        self.vs_sizes = [problem.size]

    def _votes(self):
        return self.H[self.alive].mean(axis=0)

    def classifier(self):
        return self.nodes[self._votes() >= 0.5].tolist()

    def update(self, node, label):
        keep = self.alive & (self.H[:, self.idx[node]] == bool(label))
        if keep.any():  # otherwise the mean is nan
            self.alive = keep
        self.vs_sizes.append(int(self.alive.sum()))

    def bits_learned(self):
        return -np.diff(np.log2(self.vs_sizes))
