"""Spreading a sweep's rows over this machine's cores, or over a Dask cluster."""

import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import uuid
from collections.abc import Collection, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from typing import Any

from lowerbounds.commands.sweep.tasks import RowResult, Task
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.submissions.needed_files import Bundle

Finished = Generator[tuple[int, RowResult | BaseException]]
"""The number of each task as it ends, with its outcome, or with what kept it from having one."""

_CONNECT_SECONDS = 10
_RETRIES = 2
_QUIET_SECONDS = 2
"""After this long without a result, we ask whether the cluster still has workers."""


class RunnerPool:
    """Runner processes, one for each thread that is using the pool."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False

    def run(self, task: Task, bundle: Bundle | None = None) -> RowResult:
        for _ in range(_RETRIES):
            runner = self._runner()
            assert runner.stdin is not None and runner.stdout is not None
            with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                runner.stdin.write(pickle.dumps((task, bundle)))
                runner.stdin.flush()
                outcome: RowResult = pickle.load(runner.stdout)
                self._idle.append(runner)
                return outcome
        raise Undecided("The process that supervised it was ended.")

    def _runner(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise Undecided("The sweep was stopped.")
            if self._idle:
                return self._idle.pop()
            command = [sys.executable, "-P", "-m", "lowerbounds.commands.sweep.runner"]
            environment, pipe = os.environ | {"PYTHONHASHSEED": "0"}, subprocess.PIPE
            self._all.append(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)
            )
            return self._all[-1]

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for runner in self._all:
            runner.terminate()  # it ends its worker first
        for runner in self._all:
            assert runner.stdin is not None and runner.stdout is not None
            with suppress(OSError):
                runner.stdin.close()  # this ends a runner that missed the signal, as one may while it forks
            runner.stdout.close()
            runner.wait()


def on_this_machine(tasks: Sequence[Task], workers: int | None) -> Finished:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool, threads = RunnerPool(), ThreadPoolExecutor(workers or cores)
    try:
        numbers = {threads.submit(pool.run, task): number for number, task in enumerate(tasks)}
        for future in as_completed(numbers):
            yield numbers.pop(future), future.exception() or future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        pool.close()


_pools: dict[str, RunnerPool] = {}
"""On a Dask worker, the pool of each sweep."""


def _run_remotely(sweep: str, release: str, task: bytes, *bundles: bytes) -> RowResult:
    if version("lowerbounds") != release:
        raise Undecided(f"A worker has lowerbounds {version('lowerbounds')}, and this machine has {release}.")
    files = {path: file for bundle in bundles for path, file in pickle.loads(bundle).items()}
    return _pools.setdefault(sweep, RunnerPool()).run(pickle.loads(task), files)


def _close_pool(sweep: str) -> None:
    _pools.pop(sweep, RunnerPool()).close()


def _as_they_end(futures: Collection[Any], client: Any, scheduler: str) -> Iterator[Any]:
    """Says so whenever the cluster is left without workers, since Dask would wait for one in silence."""
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    for future in futures:
        future.add_done_callback(ended.put)
    left, no_workers = len(futures), False
    while left:
        try:
            yield ended.get(timeout=_QUIET_SECONDS)
            left, no_workers = left - 1, False
        except queue.Empty:
            with suppress(OSError):  # if the scheduler has gone, its futures end with the cause
                warned, no_workers = no_workers, client.status == "running" and not client.nthreads()
                if no_workers and not warned:
                    logging.getLogger("lowerbounds").warning(
                        "The Dask scheduler at %s has no workers. Waiting for one; Ctrl-C stops the sweep.", scheduler
                    )


def on_a_cluster(tasks: Sequence[Task], bundles: Sequence[Sequence[Bundle]], scheduler: str) -> Finished:
    """Each bundle is sent once, as a task of its own, so that it outlives the worker that holds it."""
    try:
        distributed = import_module("distributed")
        distributed.comm.get_address_host_port(scheduler)  # a client that is given a malformed one cannot close
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'lowerbounds[dask]'.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    sweep, release = uuid.uuid4().hex, version("lowerbounds")
    with client:
        distinct = {id(bundle): bundle for each in bundles for bundle in each}
        sent = {key: client.submit(bytes, pickle.dumps(bundle)) for key, bundle in distinct.items()}
        numbers = {}
        try:
            for number, task in enumerate(tasks):
                arguments = sweep, release, pickle.dumps(task), *(sent[id(each)] for each in bundles[number])
                numbers[client.submit(_run_remotely, *arguments, pure=False, retries=_RETRIES)] = number
            for future in _as_they_end(list(numbers), client, scheduler):
                try:
                    outcome = future.result()
                except Exception as error:  # whatever the cluster raises; the other rows go on
                    outcome = error
                yield numbers.pop(future), outcome
        finally:
            if client.status == "running":
                client.cancel(list(numbers))
                client.run(_close_pool, sweep, on_error="ignore")
