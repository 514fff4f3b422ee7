"""How long small commands take, beside importing the libraries that they need."""

import subprocess
import sys
import time
from pathlib import Path

from learners import EXAMPLES
from measure import Row, duration

COMMAND = str(Path(sys.executable).with_name("lowerbounds"))
LEARNER = str(EXAMPLES / "cautious.py")
REPEATS = 9


def _fastest(*command):
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return min(times)


def compare(random):
    for imports, commands in {
        "click": [["--help"], ["list"]],
        "networkx, z3": [["verify", LEARNER, f"star:k={random.randint(3, 5)}"]],
    }.items():
        peer = _fastest(sys.executable, "-c", f"import {imports}")
        for arguments in commands:
            ours = _fastest(COMMAND, *arguments)
            job, result = f"lowerbounds {arguments[0]}", f"{ours / peer:.1f}× the time"
            yield Row(job, duration(ours), f"import {imports}: {duration(peer)}", result, "2×", ours <= 2 * peer)
