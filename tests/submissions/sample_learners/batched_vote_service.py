"""Low-threshold halving that buffers feedback and refits once per batch."""

import json
import logging
import threading
import time
from typing import Iterable, List, Optional, Set, Tuple


class BatchedVoteModel:
    BATCH_SIZE = 3

    def __init__(self, problem, batch_size: Optional[int] = None):
        self.log = logging.getLogger(type(self).__name__)
        self.batch_size = batch_size or self.BATCH_SIZE
        self.version = 0
        self.refitted_at: Optional[float] = None
        self._problem = problem
        self._lock = threading.Lock()
        self._active: Set[int] = set(range(problem.size))
        self._pending: List[Tuple[str, int]] = []
        self._snapshot = self._build()

    def _build(self) -> Tuple[str, ...]:
        members = [self._problem.hypotheses[i] for i in self._active]
        needed = len(members) / (self._problem.k_out + 1)
        return tuple(v for v in self._problem.graph if sum(v in h for h in members) >= needed)

    def _flush(self) -> None:
        negatives = {node for node, label in self._pending if label == 0}
        self._active = {i for i in self._active if negatives.isdisjoint(self._problem.hypotheses[i])}
        # TODO: make use of the positive examples too
        self._pending.clear()
        self._snapshot = self._build()
        self.version += 1
        self.refitted_at = time.time()
        self.log.info("published v%d from %d hypotheses", self.version, len(self._active))

    def classifier(self) -> Iterable[str]:
        with self._lock:
            return self._snapshot

    def update(self, node: str, label: int) -> None:
        with self._lock:
            self._pending.append((node, label))
            if len(self._pending) >= self.batch_size:
                self._flush()

    def status(self) -> str:
        return json.dumps({"version": self.version, "pending": len(self._pending), "refitted_at": self.refitted_at})
