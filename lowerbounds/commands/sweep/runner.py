"""A process that runs a sweep's rows one by one, each in a supervised worker of its own.

It has a fixed hash seed and has done its imports, so a row costs a fork. It ends when its input closes.
"""

import json
import os
import pickle
import select
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from lowerbounds.commands.jobs import Job
from lowerbounds.commands.sweep.opened_files import Hashes, Recorder
from lowerbounds.commands.sweep.tasks import RowResult, Task
from lowerbounds.commands.table import load
from lowerbounds.core.errors import Cancelled, SubmissionError
from lowerbounds.submissions.needed_files import Bundle, unpack


def _outcome(task: Task, bundle: Bundle | None, recorder: Recorder) -> RowResult:
    """With a bundle, the row sees those files and not this machine's."""
    command, started = load(task.location), time.monotonic()
    sys.dont_write_bytecode = True  # in a submission's folder, where it could outlive an edit
    with tempfile.TemporaryDirectory(prefix="lowerbounds-", ignore_cleanup_errors=True) as scratch:
        root = "" if bundle is None else os.path.join(os.path.realpath(scratch), "files")
        unpack(bundle or {}, root)
        os.makedirs(root + task.folder, exist_ok=True)
        os.chdir(root + task.folder)
        arguments = {name: _moved(value, task.files, root) for name, value in task.arguments.items()}
        file = Path(scratch, "trace.json")
        with recorder.recording(Path(scratch, "opened.jsonl")) as opened:
            report = Job(command, arguments, as_json=True, trace_file=str(file)).supervise(
                task.limits, quiet=True, wanted=lambda: not select.select([sys.stdin], [], [], 0)[0]
            )
        trace = file.read_text("utf-8").replace(root, "") if report.exit_code in (1, 4) and file.exists() else None
    details = json.loads(json.dumps(report.fields).replace(root, ""))
    interrupted = report.exit_code == Cancelled.exit_code  # no terminal reaches a row, so that was its own code
    return RowResult(
        SubmissionError.exit_code if interrupted else report.exit_code,
        round(time.monotonic() - started, 3),
        details,
        trace,
        _as_named_in_the_sweep(opened, task, root),
    )


def _as_named_in_the_sweep(opened: list[tuple[str, bool, str | None]], task: Task, root: str) -> Hashes:
    """Paths are relative where the sweep's own are, so that a copy of the whole folder looks at its own files."""
    movable = not any(map(os.path.isabs, task.files))
    hashes: Hashes = {}
    for path, relative, contents in opened:
        name = path.removeprefix(root)
        hashes.setdefault(os.path.relpath(name, task.folder) if relative or movable else name, contents)
    return hashes


def _moved(value: Any, files: tuple[str, ...], root: str) -> Any:
    if isinstance(value, list):
        return [_moved(each, files, root) for each in value]
    for file in files:
        if isinstance(value, str) and os.path.isabs(file) and root + file not in value:
            value = value.replace(file, root + file)
    return value


def serve() -> None:
    for library in ("networkx", "z3"):
        import_module(library)
    recorder = Recorder()
    with suppress(EOFError, BrokenPipeError):
        while True:
            task, bundle = pickle.load(sys.stdin.buffer)
            outcome = _outcome(task, bundle, recorder)
            with open(sys.stdout.fileno(), "wb", closefd=False) as output:
                pickle.dump(outcome, output)


if __name__ == "__main__":
    serve()
