"""Empirical risk minimisation over a sliding window of recent mistakes."""

from collections import Counter, deque

DEFAULTS = {"window": 8, "fp_cost": 2, "fn_cost": 1}


class WindowERM:
    def __init__(self, problem, **overrides):
        self.cfg = {**DEFAULTS, **overrides}
        self.hypotheses = sorted(problem.hypotheses, key=lambda h: (-len(h), sorted(h)))
        self.buffer = deque(maxlen=self.cfg["window"])
        self.model = self.hypotheses[0]
        self.stats = Counter()

    def risk(self, h):
        cost = 0
        for played, node, label in self.buffer:
            if label == 0 and node in h:
                cost += self.cfg["fp_cost"]
            elif label == 1 and h <= played:
                cost += self.cfg["fn_cost"]
        return cost

    def classifier(self):
        self.stats["queries"] += 1
        return self.model

    def update(self, node, label):
        self.stats["rounds"] += 1
        if (node in self.model) != label:
            self.buffer.append((self.model, node, label))
            self.model = min(self.hypotheses, key=self.risk)
            self.stats["refits"] += 1
