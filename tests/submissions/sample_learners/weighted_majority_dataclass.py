"""Weighted majority with a low, degree-dependent threshold for predicting positive."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

logger = logging.getLogger(__name__)


class Outcome(Enum):
    CORRECT = auto()
    FALSE_POSITIVE = auto()
    FALSE_NEGATIVE = auto()


@dataclass(frozen=True)
class Config:
    penalty: float = 0.5
    slack: float = 2.0

    def __post_init__(self) -> None:
        if not 0 <= self.penalty < 1:
            raise ValueError(f"penalty must be in [0, 1), got {self.penalty}")


@dataclass
class Expert:
    positives: frozenset[str]
    weight: float = 1.0


class WeightedMajority:
    def __init__(self, problem: Any, config: Config | None = None) -> None:
        self._config = config or Config()
        self._graph = problem.graph
        self._experts = [Expert(h) for h in problem.hypotheses]
        self._threshold = 1 / (self._config.slack * (problem.k_in + 1))
        self.outcomes: dict[Outcome, int] = dict.fromkeys(Outcome, 0)

    @property
    def total_weight(self) -> float:
        return sum(e.weight for e in self._experts)

    def classifier(self) -> frozenset[str]:
        cutoff = self._threshold * self.total_weight
        return frozenset(v for v in self._graph if sum(e.weight for e in self._experts if v in e.positives) >= cutoff)

    def update(self, node: str, label: int) -> None:
        published = self.classifier()
        if (node in published) == bool(label):
            outcome = Outcome.CORRECT
        elif label:
            outcome = Outcome.FALSE_NEGATIVE
            for expert in self._experts:
                if node not in expert.positives:
                    expert.weight *= self._config.penalty
        else:
            outcome = Outcome.FALSE_POSITIVE
            for expert in self._experts:
                if node in expert.positives:
                    expert.weight = 0.0
        self.outcomes[outcome] += 1
        logger.debug("%s at %s, total weight %.4g", outcome.name, node, self.total_weight)
