"""Keep a randomly drawn surviving hypothesis until it makes a mistake, then draw again."""

import random

SEED = 42


class RandomConsistent:
    def __init__(self, problem, seed=SEED, verbose=False):
        self.rng = random.Random(seed)
        self.verbose = verbose
        self.pool = list(problem.hypotheses)
        self.guess = self.rng.choice(self.pool)
        self.streak = 0
        self.best_streak = 0

    def classifier(self):
        return set(self.guess)

    def update(self, node, label):
        if label == 0:
            self.pool = [h for h in self.pool if node not in h]

        if int(node in self.guess) == label:
            self.streak += 1
            self.best_streak = max(self.best_streak, self.streak)
            return

        if self.verbose:
            print(f"dropping {sorted(self.guess)} after {self.streak} good rounds")
        self.streak = 0
        self.pool = [h for h in self.pool if h != self.guess]
        try:
            self.guess = self.rng.choice(self.pool)
        except IndexError:
            print("WARNING: ran out of hypotheses, keeping the last one")
