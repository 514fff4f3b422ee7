"""Littlestone's Standard Optimal Algorithm, with a memoised dimension."""

from functools import lru_cache


def split(V, x):
    pos = frozenset(h for h in V if x in h)
    return V - pos, pos


@lru_cache(maxsize=None)
def ldim(V):
    if len(V) <= 1:
        return len(V) - 1
    contested = frozenset.union(*V) - frozenset.intersection(*V)
    return max(1 + min(map(ldim, split(V, x))) for x in contested)


class SOA:
    def __init__(self, problem):
        self.X = sorted(problem.graph.nodes)
        self.V = frozenset(problem.hypotheses)

    def predict(self, x):
        V0, V1 = split(self.V, x)
        return int(ldim(V1) >= ldim(V0))

    def classifier(self):
        return {x for x in self.X if self.predict(x)}

    def update(self, node, label):
        if self.predict(node) != label:
            self.V = split(self.V, node)[label]

    def __repr__(self):
        return f"SOA(|V|={len(self.V)}, Ldim={ldim(self.V)})"


if __name__ == "__main__":
    thresholds = frozenset(frozenset("abcdefg"[:i]) for i in range(8))
    print(ldim(thresholds), ldim.cache_info())
