"""Reduction to standard online learning: a weighted pool of SOA experts that split on false negatives."""

from collections import defaultdict
from fractions import Fraction


class Reduction:
    def __init__(self, problem):
        self.G = problem.graph
        self.H = problem.hypotheses
        self.theta = Fraction(1, 2 * (problem.k_in + 1) * (problem.k_out + 1))
        # an expert is identified with its version space
        self.E = {frozenset(range(problem.size)): Fraction(1)}
        self._L = {}
        self.Phi = [Fraction(1)]  # potential, one entry per mistake

    def restrict(self, V, x, y):
        return frozenset(i for i in V if (x in self.H[i]) == y)

    def L(self, V):
        if V not in self._L:
            d = 0 if V else -1
            for x in self.G:
                V1 = self.restrict(V, x, 1)
                if V1 and V1 != V:
                    d = max(d, 1 + min(self.L(V1), self.L(V - V1)))
            self._L[V] = d
        return self._L[V]

    def soa(self, V, x):
        return self.L(self.restrict(V, x, 1)) > self.L(self.restrict(V, x, 0))

    def classifier(self):
        W = sum(self.E.values())
        return {x for x in self.G if sum(w for V, w in self.E.items() if self.soa(V, x)) >= self.theta * W}

    def update(self, node, label):
        h_t = self.classifier()
        if (node in h_t) == label:
            return
        origins = [x for x in self.G.predecessors(node) if h_t.isdisjoint(self.G[x])]
        N = sorted({u for x in origins for u in self.G[x]})
        E = defaultdict(Fraction)
        for V, w in self.E.items():
            if label == 0 and self.soa(V, node):
                E[self.restrict(V, node, 0)] += w / 2
            elif label == 1 and not any(self.soa(V, u) for u in N):
                for u in N:
                    E[self.restrict(V, u, 1)] += w / (2 * len(N))
            else:
                E[V] += w
        self.E = {V: w for V, w in E.items() if V}
        self.Phi.append(sum(self.E.values()))
        assert self.Phi[-1] <= self.Phi[-2], "potential must not increase"
