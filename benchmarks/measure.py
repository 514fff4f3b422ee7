"""Timing one call in a process of its own, and the rows that benchmarks report."""

import gc
import multiprocessing
import resource
import sys
import time
from dataclasses import dataclass

import psutil

import lowerbounds


@dataclass(frozen=True)
class Measured:
    value: object
    seconds: float
    """CPU time, which other work on the machine disturbs less than the clock."""
    megabytes: float
    """How far the process grew."""


@dataclass(frozen=True)
class Row:
    job: str
    ours: str
    peer: str
    result: str
    target: str
    met: bool | None
    """None if the peer was stopped too early to tell."""


def measured(work, limit=600):
    """Run `work()` in a fork, so that imports are warm and nothing else is. None if it takes over `limit` seconds."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def child():
        lowerbounds.verify("conservative", "star:k=2")  # a fork has yet to touch the libraries' pages
        gc.freeze()
        before, started = psutil.Process().memory_info().rss, time.process_time()
        value = work()
        seconds = time.process_time() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        sender.send(Measured(value, seconds, max(0, peak - before) / 2**20))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(limit) else None
    finally:
        process.kill()
        process.join()


def agree(job, ours, peer):
    if ours != peer:
        raise AssertionError(f"{job}: we found {ours}, and the peer {peer}")


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def cost(*runs):
    return f"{duration(sum(run.seconds for run in runs))}, {max(run.megabytes for run in runs):.0f} MB"
