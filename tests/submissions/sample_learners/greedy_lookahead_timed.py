"""One-step lookahead: publish the classifier whose worst mistake leaves the fewest hypotheses."""

import time
from collections import OrderedDict, defaultdict
from contextlib import contextmanager

CACHE_SIZE = 128


class Profiler:
    def __init__(self):
        self.totals = defaultdict(float)

    @contextmanager
    def section(self, name):
        start = time.perf_counter()
        try:
            yield
        finally:
            self.totals[name] += time.perf_counter() - start


class GreedyLookahead:
    def __init__(self, problem):
        self.out = {x: frozenset(problem.graph[x]) for x in sorted(problem.graph)}
        self.space = problem.hypotheses
        self.cache = OrderedDict()
        self.hits = self.misses = 0
        self.prof = Profiler()

    def _after(self, clf, v, y):
        starts = [n for n in self.out.values() if v in (n & clf or n)]
        return tuple(h for h in self.space if any(bool(n & h) == y for n in starts))

    def _search(self):
        votes = {v: sum(v in h for h in self.space) for v in self.out}
        levels = [frozenset(v for v in votes if votes[v] >= k) for k in range(1, len(self.space) + 1)]
        return min(
            levels + list(self.space),
            key=lambda clf: max(len(self._after(clf, v, v not in clf)) for v in self.out),
        )

    def classifier(self):
        if self.space in self.cache:
            self.hits += 1
            self.cache.move_to_end(self.space)
        else:
            self.misses += 1
            with self.prof.section("search"):
                self.cache[self.space] = self._search()
            if len(self.cache) > CACHE_SIZE:
                self.cache.popitem(last=False)
        return self.cache[self.space]

    def update(self, node, label):
        with self.prof.section("update"):
            self.space = self._after(self.classifier(), node, label)

    def timing_report(self):
        parts = [f"{name}: {1000 * sec:.1f} ms" for name, sec in self.prof.totals.items()]
        return ", ".join(parts) + f" (cache {self.hits}/{self.hits + self.misses})"
