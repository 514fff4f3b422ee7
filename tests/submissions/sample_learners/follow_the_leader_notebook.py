"""Follow the leader: play the hypothesis with the fewest errors on the data so far."""

# %%
import numpy as np

# %% [markdown]
# We don't see where the agent started, so score each h as if it started at the observed node.


# %%
def strategic_label(G, h, x):
    return int(any(u in h for u in G.successors(x)))


# %%
class FTL:
    def __init__(self, problem):
        self.G = problem.graph
        self.hs = list(problem.hypotheses)
        self.data = []
        self.leaders = []

    def losses(self):
        return [sum(strategic_label(self.G, h, x) != y for x, y in self.data) for h in self.hs]

    def classifier(self):
        self.best = int(np.argmin(self.losses()))
        return self.hs[self.best]

    def update(self, node, label):
        self.leaders.append(self.best)
        self.data.append((node, label))

    def plot(self, width=40):
        counts = np.bincount(self.leaders, minlength=len(self.hs))
        for i, c in enumerate(counts):
            print(f"h{i:<3}", "#" * int(width * c / max(counts.max(), 1)))


# %%
# ftl = FTL(prob)
# run(ftl, T=500)
# ftl.plot()
