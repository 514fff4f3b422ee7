"""For tests that signal the command while it runs."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
from conftest import COMMAND

LEARNER = """
import atexit, ctypes, itertools, os, pathlib, random, re, subprocess, sys, time
{top}

class Mine:
    def __init__(self, problem):
        self.alive = list(problem.hypotheses)
        {start}
    def classifier(self):
        {classifier}
        return [v for h in self.alive for v in h]
    def update(self, node, label):
        self.alive = [h for h in self.alive if label or node not in h]
        {update}
"""


def learner(top="", start="pass", classifier="pass", update="pass"):
    """Algorithm 2, which makes k - 1 mistakes on a star, with a line added to each part."""
    return LEARNER.format(top=top, start=start, classifier=classifier, update=update)


def pasted(command, folder):
    """Runs text in a shell, as a user who has installed the command would."""
    environment = os.environ | {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(["bash", "-c", command], cwd=folder, env=environment, capture_output=True, timeout=250)


@contextmanager
def started(folder, *arguments):
    process = subprocess.Popen(
        [COMMAND, *map(str, arguments)],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(process) if isinstance(process, int) else process
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True
