"""Timing one call in a process of its own, and the rows that benchmarks report."""

import multiprocessing
import threading
import time
from dataclasses import dataclass
from statistics import median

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


def _measure(work, sender):
    lowerbounds.verify("conservative", "star:k=2"), lowerbounds.solve("rook:m=2", rounds=1)
    process = psutil.Process()
    before = peak = process.memory_info().rss

    def watch():
        nonlocal peak
        while True:
            time.sleep(0.02)
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    sender.send("started")
    started = time.thread_time()
    value = work()
    sender.send(Measured(value, time.thread_time() - started, (max(peak, process.memory_info().rss) - before) / 2**20))


def measured(work, limit=600):
    """Run `work()` in a new process, after the imports. None if it takes over `limit` seconds."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("spawn").Process(target=_measure, args=(work, sender))
    process.start()
    sender.close()
    try:
        receiver.recv()
        return receiver.recv() if receiver.poll(limit) else None
    finally:
        process.kill()
        process.join()


def summary(job, ratios, target):
    result = f"median {median(ratios):.3g}×, worst {min(ratios):.3g}×"
    return Row(f"**{job}, all {len(ratios)} cases**", "", "", result, f"{target}×", min(ratios) >= target)


def agree(job, ours, peer):
    if ours != peer:
        raise AssertionError(f"{job}: we found {ours}, and the peer {peer}")


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def cost(*runs):
    return f"{duration(sum(run.seconds for run in runs))}, {max(run.megabytes for run in runs):.0f} MB"
