"""Online logistic regression on hypothesis votes, trained by SGD with momentum."""

import numpy as np

HPARAMS = dict(lr=0.5, momentum=0.8, weight_decay=1e-3)


class Parameter:
    def __init__(self, data):
        self.data = np.asarray(data, dtype=np.float32)
        self.grad = np.zeros_like(self.data)


class SGD:
    def __init__(self, params, lr, momentum, weight_decay):
        self.params, self.lr, self.mu, self.wd = params, lr, momentum, weight_decay
        self.velocity = [np.zeros_like(p.data) for p in params]

    def step(self):
        for p, v in zip(self.params, self.velocity):
            v *= self.mu
            v += p.grad + self.wd * p.data
            p.data -= self.lr * v


class AverageMeter:
    def __init__(self):
        self.sum, self.count = 0.0, 0

    def update(self, value):
        self.sum += value
        self.count += 1

    @property
    def avg(self):
        return self.sum / max(self.count, 1)


class LogisticLearner:
    def __init__(self, problem, log_every=0):
        self.emb = {v: np.float32([v in h for h in problem.hypotheses]) for v in problem.graph}
        self.w = Parameter(np.ones(problem.size))
        self.b = Parameter([-0.5])
        self.opt = SGD([self.w, self.b], **HPARAMS)
        self.loss = AverageMeter()
        self.global_step = 0
        self.log_every = log_every

    def forward(self, node):
        z = (self.emb[node] @ self.w.data + self.b.data).item()
        return 1 / (1 + np.exp(-np.clip(z, -20, 20)))

    def classifier(self):
        return [v for v in self.emb if self.forward(v) > 0.5]

    def update(self, node, label):
        p = self.forward(node)
        self.loss.update(-np.log(p if label else 1 - p))
        self.w.grad[:] = (p - label) * self.emb[node]
        self.b.grad[:] = p - label
        self.opt.step()
        self.global_step += 1
        if self.log_every and self.global_step % self.log_every == 0:
            print(f"step {self.global_step:5d} | loss {self.loss.avg:.4f}")

    def state_dict(self):
        return {"w": self.w.data.copy(), "b": self.b.data.copy()}
