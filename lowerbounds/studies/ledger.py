"""A sweep's file while the sweep runs: what is finished, what is out of date, and where traces go."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, check_writable, write_text
from lowerbounds.studies.sweep_file import Layout, read_rows

Fields = dict[str, Any]


def identity(row: Fields) -> str:
    """Equal for rows that ask the same question."""
    return json.dumps([row[name] for name in ("job", "learner", "instance", "options")], sort_keys=True)


class Ledger:
    """`planned` holds the sweep's rows, by identity, without their results. Rows of other sweeps are kept."""

    def __init__(self, path: PathLike, planned: Mapping[str, Fields]) -> None:
        self._path, self._planned = Path(path), planned
        self.finished: dict[str, Fields] = {}
        self._others: list[Fields] = []
        for row in read_rows(path) if self._path.exists() else []:
            plan = planned.get(identity(row))
            if plan is None and row["exit_code"] != InputError.exit_code:
                self._others.append(row)
            elif plan is not None and plan["digest"] == row["digest"]:
                named = {name: plan[name] for name in ("parameters", "learner_pattern", "instance_pattern")}
                self.finished[identity(row)] = row | named
            elif row["trace"] == self._trace_name(row):
                (self._path.parent / row["trace"]).unlink(missing_ok=True)
        names = (name for row in [*self._others, *planned.values()] for name in row["parameters"])
        self._layout = Layout(path, names)
        self.tidy()

    @property
    def rows(self) -> list[Fields]:
        """The finished rows of this sweep, in its order."""
        return [self.finished[key] for key in self._planned if key in self.finished]

    def tidy(self) -> None:
        write_text(self._path, self._layout.heading + "".join(map(self._layout.line, self._others + self.rows)))

    def add(self, row: Fields, trace: str | None) -> None:
        """The trace is on disk before the row that names it."""
        try:
            if trace is not None:
                row["trace"] = self._trace_name(row)
                (self._path.parent / row["trace"]).parent.mkdir(exist_ok=True)
                write_text(self._path.parent / row["trace"], trace)
            self.finished[identity(row)] = row
            with self._path.open("ab") as file:
                file.write(self._layout.line(row).encode())
        except OSError as error:
            raise InputError(f"Cannot write {error.filename or self._path}: {error.strerror}.") from None

    def _trace_name(self, row: Fields) -> str:
        words = re.sub(r"[^A-Za-z0-9]+", "-", f"{row['learner'] or ''} {row['instance']}")[-80:].strip("-")
        return f"{self._path.name}.traces/{words}-{hashlib.sha256(identity(row).encode()).hexdigest()[:10]}.json"


@contextmanager
def exclusive(path: PathLike) -> Iterator[None]:
    """Two sweeps on one file would lose each other's rows. The lock ends with the process, however that ends."""
    import fcntl

    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():
        raise InputError(f"A sweep needs a file that it can read again, and {path} is not one. Use --json.")
    lock = Path(path).with_name(f".{Path(path).name}.lock")
    try:
        descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    with open(descriptor, "rb"):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another sweep is writing {path}.") from None
        try:
            yield
        finally:
            lock.unlink(missing_ok=True)
