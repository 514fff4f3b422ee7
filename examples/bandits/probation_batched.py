"""The mechanism of probation.py on the fast path: one object plays many runs, with a column for each."""

import numpy as np


class Probation:
    batched = True

    def __init__(self, problem, allowance=15.0, pause=50):
        self.allowance, self.pause, self.round = allowance, pause, 0
        self.excess = np.zeros((problem.arms, problem.runs))
        self.back_at = np.zeros((problem.arms, problem.runs))
        self.arms = np.arange(problem.arms)[:, None]

    def select(self, reports):  # an array of shape (arms, runs)
        self.round += 1
        self.reports = reports
        free = self.back_at <= self.round
        return np.where(free.any(axis=0), np.where(free, reports, -1).argmax(axis=0), -1)

    def update(self, arm, reward):  # arrays of shape (runs,); arm is -1 where none was played
        self.excess += (self.arms == arm) * (self.reports - reward)
        caught = self.excess > self.allowance
        self.excess[caught], self.back_at[caught] = 0.0, self.round + self.pause
