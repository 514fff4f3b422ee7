"""Perceptron on one-hot node features with an intercept."""

import numpy as np


class NodePerceptron:
    def __init__(self, problem, eta0=1.0, fit_intercept=True, init_scale=0.01, random_state=0):
        self.eta0 = eta0
        self.fit_intercept = fit_intercept
        self.random_state = random_state
        self.feature_names_ = sorted(problem.graph)
        rng = np.random.RandomState(random_state)
        self.coef_ = init_scale * rng.randn(len(self.feature_names_))
        self.intercept_ = 0.0
        self.n_iter_ = 0
        self.errors_ = []

    def get_params(self):
        return {k: getattr(self, k) for k in ("eta0", "fit_intercept", "random_state")}

    def decision_function(self, X):
        return X @ self.coef_ + self.intercept_

    def classifier(self):
        scores = self.decision_function(np.eye(len(self.coef_)))
        return [self.feature_names_[i] for i in np.flatnonzero(scores > 0)]

    def update(self, node, label):
        x = np.zeros_like(self.coef_)
        x[self.feature_names_.index(node)] = 1.0
        delta = self.eta0 * (label - int(self.decision_function(x) > 0))
        self.coef_ += delta * x
        if self.fit_intercept:
            self.intercept_ += delta
        self.n_iter_ += 1
        self.errors_.append(delta != 0)
        return self

    def score(self):
        return 1.0 - np.mean(self.errors_)
