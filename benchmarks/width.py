"""Every command and its Python call, on a small input, a usual one and one about ten times larger."""

import os
import subprocess
import tempfile
import time
from functools import partial
from operator import attrgetter
from pathlib import Path

from measure import duration, measured
from starting import COMMAND, LEARNER

import lowerbounds


def _tree(k1, k2):
    return f"layered-tree:k1={k1},k2={k2}"


def _trace(k1, k2):
    path = f"tree-{k1}-{k2}.json"
    lowerbounds.attack("conservative", _tree(k1, k2)).save_trace(path)
    return path


def _jobs():
    """For each row, three of (size, arguments, options)."""
    trees = [(f"{k1 * k2:,} hypotheses", k1, k2) for k1, k2 in [(2, 2), (25, 40), (100, 100)]]
    traces = [(f"{k1 * k2 - 1:,} rounds", _trace(k1, k2)) for _, k1, k2 in trees]
    games = (10, 10_000, 100_000)
    yield "attack", "", [(size, ["conservative", _tree(*sides)], {}) for size, *sides in trees]
    yield (
        "attack",
        ", γ = 99/100",
        [(f"{t:,} rounds", ["halving", "rook:m=5"], {"gamma": "99/100", "rounds": t}) for t in games],
    )
    yield (
        "attack",
        ", random agents",
        [(f"{t:,} rounds", ["conservative", "mean-based"], {"rounds": t, "runs": 20}) for t in (10, 1000, 10_000)],
    )
    yield "verify", "", [(f"{2**k - 1:,} states", [LEARNER, f"star:k={k}"], {}) for k in (3, 11, 14)]
    staying = [(f"{t} rounds", ["uniform-mix", "star:k=6"], {"ties": "stay", "rounds": t}) for t in (2, 15, 150)]
    yield "verify", ", randomized", staying
    yield (
        "verify",
        ", 2 errors",
        [(f"star:k={k}", ["biased-majority", f"star:k={k}"], {"errors": 2}) for k in (2, 4, 6)],
    )
    yield "verify", ", an invariant", [(f"{n} stars", ["epochs", f"replicated-stars:n={n}"], {}) for n in (2, 4, 6)]
    yield "check", "", [(size, [path], {}) for size, path in traces]
    yield "solve", "", [(size, [_tree(*sides)], {}) for size, *sides in trees]
    yield "solve", ", 3 errors", [(f"{k * k:,} hypotheses", [_tree(k, k)], {"errors": 3}) for k in (2, 10, 32)]
    yield "solve", ", γ = 1/2", [(f"{n} stars", [f"replicated-stars:n={n}"], {}) for n in (2, 10, 100)]
    with_origins = {"randomized": True, "feedback": "origin"}
    yield "solve", ", randomized", [(f"star:k={k}", [f"star:k={k}"], with_origins) for k in (3, 5, 7)]
    yield "prove", ", all sizes", [(name, [name], {}) for name in ("star", "layered-clique", "hubs")]
    yield "prove", "", [(f"{k1 * k2:,} hypotheses", [_tree(k1, k2)], {}) for k1, k2 in [(2, 2), (16, 16), (50, 50)]]
    yield "hunt", "", [(f"{n:,} instances", [LEARNER], {"claim": "H - 1", "instances": n}) for n in (10, 500, 5000)]
    yield "confirm", "", [(f"--only {key}", [], {"only": key}) for key in ("4.3", "C.1", "4.4a")]
    yield "export", "", [(size, [_tree(*sides)], {}) for size, *sides in trees]
    yield "show", "", [(size, [path], {"path": "page.html"}) for size, path in traces]
    yield "explain", "", [(f"{m * m:,} nodes", [f"rook:m={m}"], {"path": "page.html"}) for m in (2, 8, 25)]
    yield (
        "sweep",
        "",
        [
            (f"{n} rows", ["conservative", f"star:k=2..{n + 1}"], {"job": "attack", "path": "rows.csv"})
            for n in (2, 20, 200)
        ],
    )
    yield "bandit run", "", [(f"{t:,} rounds", ["ggtm", "static"], {"rounds": t}) for t in games]
    yield "bandit attack", "", [(f"{t:,} rounds", ["ggtm", "static"], {"rounds": t}) for t in (30, 300, 3000)]


def _through_the_command_line(command, arguments, options):
    Path("rows.csv").unlink(missing_ok=True)  # or a sweep would resume
    if command == "sweep":
        arguments = [arguments[0], "-i", arguments[1]]
    flags = [("-o" if name == "path" else f"--{name}", *[str(x)] * (x is not True)) for name, x in options.items()]
    flags = [part for flag in flags for part in flag]
    started = time.perf_counter()
    done = subprocess.run([COMMAND, *command.split(), *arguments, *flags], capture_output=True, check=False)
    assert done.returncode in (0, 3), done.stderr
    return time.perf_counter() - started


def _through_python(function, arguments, options):
    Path("rows.csv").unlink(missing_ok=True)
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def rows(_):
    with tempfile.TemporaryDirectory() as folder:
        here = Path.cwd()
        os.chdir(folder)
        try:
            for command, remark, sizes in _jobs():
                function, cells = attrgetter(command.replace("bandit ", "bandits."))(lowerbounds), []
                for size, arguments, options in sizes:
                    seconds = _through_the_command_line(command, arguments, options)
                    call = measured(partial(_through_python, function, arguments, options))
                    cells.append(f"{size}: {duration(seconds)} / {duration(call.value)}, {call.megabytes:.0f} MB")
                yield [f"`{command}`{remark}", *cells]
        finally:
            os.chdir(here)
