"""Majority vote until it has missed too many positives, then fall back on the union."""

import enum
from dataclasses import asdict, dataclass, field


class Phase(enum.Enum):
    MAJORITY = "majority"
    UNION = "union"
    DONE = "done"


@dataclass(slots=True)
class Report:
    rounds: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    transitions: list[tuple[int, str]] = field(default_factory=list)


class TwoPhase:
    def __init__(self, problem, *, patience: int | None = None):
        self.nodes = sorted(problem.graph)
        self.alive = set(problem.hypotheses)
        self.patience = problem.ldim + 1 if patience is None else patience
        self.phase = Phase.MAJORITY
        self.report = Report()

    def _enter(self, phase: Phase) -> None:
        if phase is not self.phase:
            self.phase = phase
            self.report.transitions.append((self.report.rounds, phase.value))

    def classifier(self) -> list[str]:
        match self.phase:
            case Phase.MAJORITY:
                needed = len(self.alive) // 2 + 1
            case Phase.UNION | Phase.DONE:
                needed = 1
        return [v for v in self.nodes if sum(v in h for h in self.alive) >= needed]

    def update(self, node: str, label: int) -> None:
        self.report.rounds += 1
        match (node in self.classifier(), label):
            case (True, 0):
                self.report.false_positives += 1
                self.alive -= {h for h in self.alive if node in h}
            case (False, 1):
                self.report.false_negatives += 1
        if len(self.alive) == 1:
            self._enter(Phase.DONE)
        elif self.report.false_negatives >= self.patience:
            self._enter(Phase.UNION)

    def summary(self) -> dict:
        return {"phase": self.phase.value, **asdict(self.report)}
