"""Bayesian posterior over hypotheses, assuming agents start uniformly at random."""

import warnings

import numpy as np


class Posterior:
    def __init__(self, problem, noise=0.0, cutoff=0.2):
        self.g = problem.graph
        self.hyps = problem.hypotheses
        self.noise = noise
        self.cutoff = cutoff
        self.post = np.full(problem.size, 1 / problem.size)
        self.log_evidence = 0.0
        self.n_obs = 0

    def marginal(self, v):
        return self.post[[v in h for h in self.hyps]].sum()

    def classifier(self):
        return tuple(v for v in self.g if self.marginal(v) > self.cutoff)

    def likelihood(self, node, label):
        shown = set(self.classifier())
        lik = np.zeros(len(self.hyps))
        for x in self.g.pred[node]:
            nbrs = set(self.g.succ[x])
            options = nbrs & shown or nbrs
            if node in options:
                agree = np.array([bool(nbrs & h) == label for h in self.hyps])
                lik += np.where(agree, 1 - self.noise, self.noise) / len(options)
        return lik / len(self.g)

    def update(self, node, label):
        joint = self.post * self.likelihood(node, label)
        z = joint.sum()
        if z == 0:
            warnings.warn("observation has zero probability; skipped", RuntimeWarning)
            return
        self.post = joint / z
        self.log_evidence += np.log(z)
        self.n_obs += 1

    def summary(self):
        print(f"n = {self.n_obs}, log evidence = {self.log_evidence:.2f}")
        for i in np.argsort(-self.post)[:5]:
            print(f"  {self.post[i]:.3f}  {sorted(self.hyps[i])}")
