"""Follow the perturbed leader, with fresh exponential noise every round."""

import argparse
from types import SimpleNamespace

import networkx as nx
import numpy as np


class FTPL:
    def __init__(self, problem, scale=0.5, seed=0):
        self.args = SimpleNamespace(scale=scale, seed=seed)
        self.rng = np.random.default_rng(seed)
        self.hyps = problem.hypotheses
        self.cum_loss = np.zeros(len(self.hyps))
        self.curve = [0]
        self._resample()

    def _resample(self):
        noise = self.rng.exponential(self.args.scale, size=self.cum_loss.shape)
        self.arm = (self.cum_loss - noise).argmin()

    def classifier(self):
        return self.hyps[self.arm]

    def update(self, node, label):
        err = (node in self.hyps[self.arm]) != label
        self.curve.append(self.curve[-1] + err)
        if label == 0:
            self.cum_loss += [node in h for h in self.hyps]
        elif err:
            self.cum_loss[self.arm] += 1
        self._resample()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=0.5)
    parser.add_argument("--rounds", type=int, default=50)
    args = parser.parse_args()

    toy = SimpleNamespace(graph=nx.DiGraph([("a", "a"), ("b", "b")]), hypotheses=(frozenset("a"), frozenset("b")))
    model = FTPL(toy, scale=args.scale)
    for t in range(args.rounds):
        model.update("ab"[t % 2], t % 2)
    print("mistakes:", model.curve[-1])
