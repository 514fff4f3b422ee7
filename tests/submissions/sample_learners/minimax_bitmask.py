"""Minimax over version spaces, counting only the rounds that are mistakes."""

INF = 10**9
MAX_FREE = 10


class Minimax:
    def __init__(self, problem):
        g = problem.graph
        self.vs = sorted(g)
        self.n = n = len(self.vs)
        self.id = {v: i for i, v in enumerate(self.vs)}
        self.adj = [sum(1 << self.id[u] for u in g[v]) for v in self.vs]
        self.hs = [sum(1 << self.id[u] for u in h) for h in problem.hypotheses]
        # hit[x] = hypotheses under which an agent at x is positive
        self.hit = [sum(1 << j for j, h in enumerate(self.hs) if h & self.adj[x]) for x in range(n)]
        self.S = (1 << len(self.hs)) - 1
        self.dp = {}
        self.calls = 0

    def step(self, S, c, v, y):
        ok = 0
        for x in range(self.n):
            moves = self.adj[x] & c or self.adj[x]
            if moves >> v & 1:
                ok |= self.hit[x] if y else ~self.hit[x]
        return S & ok

    def solve(self, S):
        self.calls += 1
        if S in self.dp:
            return self.dp[S]
        cands = [h for j, h in enumerate(self.hs) if S >> j & 1]
        if self.n <= MAX_FREE:
            cands += range(1 << self.n)
        best = (INF, 0)
        for c in cands:
            nxt = {self.step(S, c, v, 1 - (c >> v & 1)) for v in range(self.n)} - {0}
            if S in nxt:
                continue
            val = max((1 + self.solve(T)[0] for T in nxt), default=0)
            if val < best[0]:
                best = (val, c)
            if val == 0:
                break
        self.dp[S] = best
        return best

    def classifier(self):
        c = self.solve(self.S)[1]
        return [v for i, v in enumerate(self.vs) if c >> i & 1]

    def update(self, node, label):
        self.S = self.step(self.S, self.solve(self.S)[1], self.id[node], label)
