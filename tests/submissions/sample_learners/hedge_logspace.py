"""Hedge in log space with a decaying learning rate, rounded to a deterministic classifier."""

import time

import networkx as nx
import numpy as np


def softmax(z):
    e = np.exp(z - z.max())
    return e / e.sum()


class Hedge:
    def __init__(self, problem, c=2.0, tau=None):
        self.V = list(problem.graph)
        A = nx.to_numpy_array(problem.graph, nodelist=self.V)
        self.H = np.array([[float(v in h) for v in self.V] for h in problem.hypotheses])
        self.reach = (self.H @ A.T @ A) > 0  # h is positive on some sibling of v
        self.L = np.zeros(problem.size)
        self.c, self.t = c, 1
        self.tau = tau or 1 / (problem.k_out + 1)
        self.metrics = {"entropy": [], "sec": []}

    @property
    def eta(self):
        return self.c * np.sqrt(np.log(len(self.L)) / self.t)

    @property
    def p(self):
        return softmax(-self.eta * self.L)

    def classifier(self):
        return [v for v, s in zip(self.V, self.p @ self.H) if s >= self.tau]

    def update(self, node, label):
        tic = time.perf_counter()
        j = self.V.index(node)
        self.L += ~self.reach[:, j] if label else self.H[:, j]
        self.t += 1
        p = self.p
        self.metrics["entropy"].append(float(-p @ np.log(p + 1e-12)))
        self.metrics["sec"].append(time.perf_counter() - tic)
