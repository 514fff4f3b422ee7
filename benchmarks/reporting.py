"""How much a report adds to the sweep of a large class."""

import shutil
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from learners import EXAMPLES
from measure import Row, duration

import lowerbounds

STUDENTS = 200
SAMPLES = EXAMPLES / "assignment" / "submissions"
WRONG = """
import random

class Learner:
    def __init__(self, problem):
        self.remaining = list(problem.hypotheses)
        self.extra = random.Random({seed}).sample(sorted(problem.graph), 3)

    def classifier(self):
        return set().union(self.extra, *self.remaining)

    def update(self, node, label):
        self.remaining = [each for each in self.remaining if label or node not in each]
"""


def _seconds(**options):
    started = time.perf_counter()
    instances = ["star:k=4", "layered-tree:k1=2,k2=3"]
    lowerbounds.sweep("class", instances, "rows.csv", claim="H - 1", agents="revealed-arb", **options)
    return time.perf_counter() - started


def compare(random):
    """A quarter of the class is right and a quarter crashes. The rest are wrong in many ways, so their games differ."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for number in range(STUDENTS):
            own = shutil.copytree(SAMPLES / ("correct" if number % 4 else "several_files"), Path(f"class/s{number}"))
            if number % 2:
                (own / "learner.py").write_text(WRONG.format(seed=random.randrange(10**6)))
        sweep = _seconds()
        both = sweep + _seconds(report="pages")  # the rows are finished, so this call only writes the report
    job, result = f"sweep --report, {STUDENTS} submissions", f"{both / sweep:.2f}× the time"
    yield Row(job, duration(both), f"the sweep alone: {duration(sweep)}", result, "1.2×", both <= 1.2 * sweep)
