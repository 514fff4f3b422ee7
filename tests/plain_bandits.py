"""The mechanisms, the arms' tactics and two exact calculations, written naively from their definitions."""

import math
from collections import defaultdict
from functools import cache

import numpy as np


class Grim:
    def __init__(self, problem, width=None):
        self.width = width or 2 * math.sqrt(math.log(problem.rounds))
        self.alive = list(range(problem.arms))
        self.plays, self.debt = [0] * problem.arms, [0.0] * problem.arms

    def select(self, reports):
        self.reports = reports
        return max(self.alive, key=lambda arm: reports[arm], default=None)

    def update(self, arm, reward):
        self.plays[arm] += 1
        self.debt[arm] += self.reports[arm] - reward
        if self.debt[arm] > self.width * math.sqrt(self.plays[arm]) + 1e-9:
            self.alive.remove(arm)


class Regression:
    """optgtm, or linucb if `shared`."""

    def __init__(self, problem, shared=False):
        d, self.rounds, self.shared = problem.dimension, problem.rounds, shared
        self.beta = d + math.sqrt(2 * math.log(self.rounds) + d * math.log(1 + self.rounds * d))
        self.past = [[np.eye(d), np.zeros(d)] for _ in range(problem.arms)]
        self.past = self.past[:1] * problem.arms if shared else self.past
        self.alive = [True] * problem.arms
        self.plays, self.lower, self.paid = np.zeros((3, problem.arms))

    def bounds(self, arm):
        (gram, moment), x = self.past[arm], self.reports[arm]
        centre, width = np.linalg.solve(gram, moment) @ x, self.beta * math.sqrt(x @ np.linalg.solve(gram, x))
        return centre - width, centre + width

    def select(self, reports):
        self.reports = reports
        return max(np.flatnonzero(self.alive), key=lambda arm: self.bounds(arm)[1], default=None)

    def update(self, arm, reward):
        self.plays[arm] += 1
        self.lower[arm] += self.bounds(arm)[0]
        self.paid[arm] += reward
        self.past[arm][0] += np.outer(self.reports[arm], self.reports[arm])
        self.past[arm][1] += self.reports[arm] * reward
        limit = self.paid[arm] + 2 * math.sqrt(self.plays[arm] * math.log(self.rounds))
        self.alive[arm] = bool(self.shared or self.lower[arm] <= limit)


class Bidder:
    """`bid`, with its conditions worked out from the whole history in every round."""

    def __init__(self, problem, to=1.0, **given):
        self.rounds, self.to, self.given = problem.rounds, to, given
        self.history, self.ledger, self.resume, self.streak_from = [], [], 0, 0

    def steps(self):
        return sum(selected or self.given.get("clock") != "plays" for selected, _, _ in self.history)

    def report(self, mean, rivals):
        get, done = self.given.get, len(self.history)
        lie = min(1.0, max(mean, self.to) + get("wobble", 0) * (done * (math.sqrt(5) - 1) / 2 % 1))
        lie = min(lie, max(mean, (self.history[-1][1] if done else mean) + get("ramp", 1)))
        entries = self.ledger[-get("window", 0) :]
        weights = [(1 - 1 / get("memory", math.inf)) ** (len(entries) - index) for index in range(len(entries))]
        excess, plays = (sum(w * entry[part] for w, entry in zip(weights, entries, strict=True)) for part in (0, 1))
        limit = get("budget", math.inf) * math.sqrt(plays + 1) + get("slack", 0)
        affordable = excess + lie + get("caution", 0) * (lie - mean) <= limit
        if not affordable and get("cooloff"):
            self.ledger, self.resume = [], self.steps() + get("cooloff")
        scheduled = (self.steps() + 1) % get("period", 1) != get("skip")
        self.lying = affordable and scheduled and self.resume <= self.steps() and mean <= get("below", 1)
        self.lying |= done / self.rounds >= get("finale", 1)
        self.last = lie if self.lying else max(mean, get("fallback", 0))
        return self.last

    def update(self, selected, reward):
        get, before = self.given.get, self.steps()
        self.history.append((selected, self.last, reward))
        if (steps := self.steps()) > before:
            self.ledger.append((selected * self.last - reward, selected))
            if steps % get("epoch", math.inf) == 0 or steps in [get("doubling", 0) << power for power in range(20)]:
                self.ledger = []
        if self.lying and not selected and get("rest"):
            self.resume = max(self.resume, steps + get("rest"))
        recent = self.history[self.streak_from :]
        rewards = [reward for played, _, reward in recent if played]
        streaks = {"burst": [each[0] for each in recent], "hits": rewards, "misses": [not each for each in rewards]}
        for kind, events in streaks.items():
            if get(kind) and len(events) >= get(kind) and all(events[-get(kind) :]):
                self.resume, self.streak_from = max(self.resume, steps + get("pause", 1)), len(self.history)


def lifetime(mean, report, width, plays):
    """For an arm that is played until it is eliminated: the chance of that within `plays`, and its expected plays."""
    living, expected = {0: 1.0}, 0.0
    for played in range(1, plays + 1):
        expected += sum(living.values())
        after = defaultdict(float)
        for paid, chance in living.items():
            after[paid + 1] += chance * mean
            after[paid] += chance * (1 - mean)
        limit = width * math.sqrt(played) + 1e-9
        living = {paid: p for paid, p in after.items() if report * played - paid <= limit and p > 1e-14}
    return 1 - sum(living.values()), expected


def best_selections(means, rival, rounds, under_reporting):
    """Arm 1 is one of `means` by a fair die, tries every report, and wins ties. Means and reports count fifths."""

    @cache
    def value(left, plays, debt):
        if not left or debt / 5 > 2 * math.sqrt(plays * math.log(rounds)):
            return 0.0

        def after(mean, report):
            if report < rival:
                return value(left - 1, plays, debt)
            paid, unpaid = value(left - 1, plays + 1, debt + report - 5), value(left - 1, plays + 1, debt + report)
            return 1 + (mean * paid + (5 - mean) * unpaid) / 5

        return sum(max(after(m, b) for b in range(0 if under_reporting else m, 6)) for m in means) / len(means)

    return value(rounds, 0, 0)
