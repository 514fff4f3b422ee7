"""A sweep's file while the sweep runs: what is finished, what is out of date, and what the user has added."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
lazy import fcntl

from lowerbounds.commands.sweep.file import parse
from lowerbounds.commands.sweep.opened_files import hash_of, unchanged
from lowerbounds.commands.sweep.row import Entry, Fields, checked, identity
from lowerbounds.commands.sweep.traces import TraceFolder
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.core.files import PathLike, check_writable, read_bytes, write_text

_NAMING = ("parameters", "learner_pattern", "instance_pattern")
_QUESTION = ("format", "job", "learner", "instance", "options", *_NAMING)


class Progress:
    """`planned` holds the sweep's rows, by identity, without their results. Rows of other sweeps are kept."""

    def __init__(
        self, path: PathLike, planned: Mapping[str, Fields], inputs: Collection[str], *, need_traces: bool = False
    ) -> None:
        """With `need_traces`, a row whose trace has been deleted is out of date."""
        self._path, self._planned = Path(path), planned
        self._traces = TraceFolder(self._path, inputs)
        self.finished: dict[str, Fields] = {}
        self._as_written: tuple[int, int] | None = None
        entries, hash_now, outdated = self._read(), cache(hash_of), []
        for row in (entry.row for entry in entries if entry.row is not None):
            if (plan := planned.get(identity(row))) is None:
                continue
            lost_trace = need_traces and row["trace"] and not (self._path.parent / row["trace"]).is_file()
            if plan["digest"] == row["digest"] and unchanged(row["opened_files"], hash_now) and not lost_trace:
                self.finished[identity(row)] = row | {name: plan[name] for name in _NAMING}
            else:
                outdated.append(row)
        self._write(entries)
        in_use = {row["trace"] for row in self.finished.values()}
        for row in outdated:
            if row["trace"] not in in_use:
                self._traces.discard(row)

    @property
    def rows(self) -> list[Fields]:
        """The finished rows of this sweep, in its order."""
        return [self.finished[key] for key in self._planned if key in self.finished]

    def tidy(self) -> None:
        """The file is read again, as the user may have saved it while the sweep ran."""
        self._write(self._read())

    def add(self, row: Fields, trace: str | None) -> None:
        """The trace is on disk before the row that names it."""
        try:
            if trace is not None:
                row["trace"] = self._traces.save(row, trace)
            self.finished[identity(row)] = row
            if self._stamp() != self._as_written:
                self.tidy()
                return
            with self._path.open("ab") as file:
                file.write(self._layout.line(Entry(row, {})).encode())
            self._as_written = self._stamp()
        except OSError as error:
            raise InputError(f"Cannot write {error.filename or self._path}: {error.strerror}.") from None

    def _stamp(self) -> tuple[int, int] | None:
        return ((status := self._path.stat()).st_mtime_ns, status.st_size) if self._path.exists() else None

    def _read(self) -> list[Entry]:
        self._layout, entries = parse(self._path, read_bytes(self._path) if self._path.exists() else b"")
        return entries

    def _write(self, entries: list[Entry]) -> None:
        entries = self._updated(entries)
        rows = [*(entry.row for entry in entries if entry.row is not None), *self._planned.values()]
        self._layout.make_room(name for row in rows for name in row["parameters"])
        write_text(self._path, self._layout.heading() + "".join(map(self._layout.line, entries)))
        self._as_written = self._stamp()

    def _updated(self, entries: list[Entry]) -> list[Entry]:
        """The file's lines with the latest results. Once the user has written in it, its lines keep their order."""
        annotated = any(entry.remarks for entry in entries)
        kept, placed = [], set()
        for row, remarks in entries:
            if row is None or (key := identity(row)) not in self._planned:
                if remarks or row is None or row["exit_code"] != InputError.exit_code:
                    kept.append(Entry(row, remarks))
            elif remarks or (annotated and key not in placed):
                kept.append(Entry(self.finished.get(key) or _without_result(row), remarks))
                placed.add(key)
        return kept + [Entry(row, {}) for row in self.rows if identity(row) not in placed]


def _without_result(row: Fields) -> Fields:
    """A row that is out of date, without its result. It holds the user's remarks until it has been run again."""
    outcome = {"exit_code": Undecided.exit_code, "error": "Out of date. Run the sweep again."}
    return checked({name: row[name] for name in _QUESTION} | outcome)


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Two sweeps on one file would lose each other's rows. The lock ends with the process, however that ends."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():
        raise InputError(f"A sweep needs a file that it can read again, and {path} is not one. Use --json.")
    real = Path(os.path.realpath(path))
    lock = real.with_name(f".{real.name}.lock")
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
            if not os.fstat(descriptor).st_size:  # ours is empty
                lock.unlink(missing_ok=True)
