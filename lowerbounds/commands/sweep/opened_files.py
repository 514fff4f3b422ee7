"""The files that a row really reads, as Python's audit events report them."""

import hashlib
import json
import os
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

Hashes = dict[str, str | None]

_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "sqlite3.connect"})


def hash_of(path: str) -> str | None:
    """Of a file's contents, or of the names in a folder. None if there is nothing to read."""
    with suppress(OSError, ValueError):
        if os.path.isdir(path):
            return hashlib.sha256(json.dumps(sorted(os.listdir(path))).encode()).hexdigest()[:16]
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return None


def unchanged(opened: Mapping[str, str | None] | None, hash_now: Callable[[str], str | None]) -> bool:
    return opened is not None and all(hash_now(path) == then for path, then in opened.items())


class Recorder:
    """Records what the processes that are forked from this one read. An audit hook is for life, so make only one."""

    def __init__(self) -> None:
        libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
        libraries += [
            each for name in ("lowerbounds", "lowerbounds_constructions") for each in import_module(name).__path__
        ]
        self._ignored = tuple(os.path.join(each, "") for each in ("/dev", "/proc", "/sys", *libraries))
        self._log: Path | None = None
        self._seen: set[str] = set()
        os.register_at_fork(after_in_child=self._listen)

    @contextmanager
    def recording(self, log: Path) -> Iterator[list[tuple[str, bool, str | None]]]:
        """At the end, the list holds each absolute path, whether it was opened by a relative name, and its hash.

        The records pass through the file `log`, so that they outlive a crash.
        """
        records: list[tuple[str, bool, str | None]] = []
        log.touch()
        self._log, self._seen = log, {str(log)}
        yield records
        records += [tuple(json.loads(line)) for line in log.read_bytes().split(b"\n")[:-1]]

    def _listen(self) -> None:
        def hook(event: str, arguments: tuple[Any, ...]) -> None:  # a method would cost more for each event
            if event in _EVENTS:
                with suppress(OSError, ValueError):
                    self._record(event, arguments, sys._getframe().f_back)

        sys.addaudithook(hook)

    def _record(self, event: str, arguments: tuple[Any, ...], caller: Any) -> None:
        given = "." if arguments[0] is None else arguments[0]
        if self._log is None or not isinstance(given, str | bytes | os.PathLike):
            return
        importing = caller is not None and "importlib" in str(caller.f_globals.get("__name__"))
        if importing and event != "open":
            return  # or else each new submission in a folder would put all the others out of date
        name = os.fsdecode(given)
        path = os.path.realpath(name) if ".." in Path(name).parts else os.path.abspath(name)
        if importing and Path(path).parent.name == "__pycache__":
            path = source_from_cache(path)
        flags = arguments[2] if event == "open" else os.O_RDONLY
        if path in self._seen or path.startswith(self._ignored) or (event == "open" and os.path.isdir(path)):
            return
        if flags & (os.O_TRUNC | os.O_EXCL):
            self._seen.add(path)  # what it reads there later is its own
        elif not flags & os.O_WRONLY:
            self._seen.add(path)
            with self._log.open("a", encoding="utf-8") as log:
                log.write(json.dumps([path, not os.path.isabs(name), hash_of(path)]) + "\n")
