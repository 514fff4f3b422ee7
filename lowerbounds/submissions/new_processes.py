"""Calling a function in new Python processes, each with a hash seed of its own.

A file that was loaded by name is loaded again there. Any other code of the user's is sent as it is now, since it may
come from a notebook, or have had its settings changed since it was imported.
"""

import functools
import io
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from subprocess import DEVNULL, PIPE
from types import ModuleType
from typing import Any

lazy import psutil

from lowerbounds.core.errors import LowerboundsError
from lowerbounds.submissions.loading import SUBMITTED, load_module
from lowerbounds.submissions.pickling import pickled

MOST_HASH_SEED = 2**32 - 1


class NoAnswer(Exception):
    """The function could not be run in another process. The text says why."""


@functools.cache
def own_hash_seed() -> int | None:
    """None if it was drawn at random. `os.environ` cannot tell, as it may have been changed since Python started."""
    if not sys.flags.hash_randomization:
        return 0
    seed = psutil.Process().environ().get("PYTHONHASHSEED", "")
    return int(seed) if seed.isdecimal() and not sys.flags.ignore_environment else None


def in_fresh_processes(
    work: Callable[[], object],
    seeds: Sequence[int],
    by_value: Iterable[ModuleType],
    *,
    seconds: float | None,
    at_once: int,
) -> list[Any]:
    """For each seed, the value of `work()`, or else the `LowerboundsError` or `NoAnswer` that took its place."""
    try:
        files = {name: module.__file__ for name, module in list(sys.modules.items()) if name.startswith(SUBMITTED)}
        message = pickle.dumps((files, pickled(work, list(by_value))))
    except Exception as error:
        return [NoAnswer(f"it cannot be sent to one ({error})")] * len(seeds)

    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    answers = []
    for first in range(0, len(seeds), at_once):
        with ExitStack() as stack:  # after Ctrl-C, too, no process is left
            started = []
            for seed in seeds[first : first + at_once]:
                given = stack.enter_context(tempfile.TemporaryFile())
                given.write(message)
                given.seek(0)
                settings = environment | {"PYTHONHASHSEED": str(seed)}
                process = subprocess.Popen(command, stdin=given, stdout=PIPE, stderr=DEVNULL, env=settings)
                started.append(stack.enter_context(process))
                stack.callback(process.kill)
            answers += [_answer(process, seconds) for process in started]
    return answers


def _answer(process: subprocess.Popen[bytes], seconds: float | None) -> object:
    try:
        return pickle.loads(process.communicate(timeout=seconds)[0])
    except subprocess.TimeoutExpired:
        return NoAnswer(f"it took more than {seconds:g} s there")
    except EOFError, pickle.UnpicklingError:
        return NoAnswer("the process ended without an answer")


def serve() -> None:
    """What a new process runs: it reads the work from standard input, and writes the answer to standard output."""
    files, work = pickle.load(sys.stdin.buffer)
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the learner prints is discarded

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if module in files and module not in sys.modules:
                load_module(files[module])
            return super().find_class(module, name)

    answer: object
    try:
        answer = Unpickler(io.BytesIO(work)).load()()
    except LowerboundsError as error:
        answer = error
    except Exception as error:
        answer = NoAnswer(f"it could not be loaded there ({error!r})")
    with output:
        pickle.dump(answer, output)
