"""The folder of traces beside a sweep's file. Nothing in it is written over."""

import hashlib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path

from lowerbounds.commands.sweep.row import Fields, identity
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import read_json, write_text

_FORMATS = ("lowerbounds-trace/", "lowerbounds-bandit")


class TraceFolder:
    """Names are relative to the folder of the sweep's file."""

    def __init__(self, sweep_file: Path, inputs: Collection[str]) -> None:
        self._home, self._name = sweep_file.parent, f"{sweep_file.name}.traces"
        self._inputs = set(map(os.path.realpath, inputs))
        if os.path.lexists(folder := self._home / self._name) and not folder.is_dir():
            raise InputError(f"Cannot write traces to {folder}: it is not a folder.")

    def save(self, row: Fields, trace: str) -> str:
        """Write the trace under the first name that no other file has."""
        (self._home / self._name).mkdir(exist_ok=True)
        for number in count(1):
            name = f"{self._stem(row)}{f'-{number}' * (number > 1)}.json"
            if not os.path.lexists(path := self._home / name):
                write_text(path, trace)
            elif not path.is_file() or path.read_bytes() != trace.encode():
                continue
            break
        return name

    def discard(self, row: Fields) -> None:
        """Delete the trace of a row that is out of date, unless it is an input or another file has taken its place."""
        if not re.fullmatch(rf"{re.escape(self._stem(row))}(-\d+)?\.json", row["trace"] or ""):
            return
        path = self._home / row["trace"]
        if path.is_file() and not path.is_symlink() and os.path.realpath(path) not in self._inputs:
            with suppress(InputError, OSError):
                if isinstance(fields := read_json(path), dict) and str(fields.get("format")).startswith(_FORMATS):
                    path.unlink()

    def _stem(self, row: Fields) -> str:
        words = re.sub(r"[^A-Za-z0-9]+", "-", f"{row['learner'] or ''} {row['instance']}")[-80:].strip("-")
        return f"{self._name}/{words}-{hashlib.sha256(identity(row).encode()).hexdigest()[:10]}"
