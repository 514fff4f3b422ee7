"""A mechanism that suspends an arm where the grim trigger would eliminate it.

lowerbounds bandit attack examples/bandits/probation.py static --claim 'sqrt(T*log(T))' --no-equilibrium
"""


class Probation:
    def __init__(self, problem, allowance=15.0, pause=50):
        self.allowance, self.pause, self.round = allowance, pause, 0
        self.excess = [0.0] * problem.arms
        self.back_at = [0] * problem.arms

    def select(self, reports):  # a list with one number for each arm
        self.round += 1
        self.reports = reports
        free = [arm for arm, back in enumerate(self.back_at) if back <= self.round]
        return max(free, key=reports.__getitem__, default=None)

    def update(self, arm, reward):  # after each round in which an arm was played
        self.excess[arm] += self.reports[arm] - reward
        if self.excess[arm] > self.allowance:
            self.excess[arm], self.back_at[arm] = 0.0, self.round + self.pause
