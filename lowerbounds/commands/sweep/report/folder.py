"""The folder of a report. Only the pages of an earlier report are replaced or deleted in it."""

import os
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path

from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, read_bytes, write_text
from lowerbounds.core.overwriting import is_our_output
from lowerbounds.views.report import page_name_in


class ReportFolder:
    def __init__(self, path: PathLike, pages: Collection[str], sweep_file: PathLike, inputs: Iterable[str]) -> None:
        """Refuses, before any work, a folder in which one of `pages` could not be written."""
        self.path, self._pages = Path(path), set(pages)
        self._inputs = set(map(os.path.realpath, inputs))
        if os.path.lexists(path) and not self.path.is_dir():
            raise InputError(f"Cannot write a report to {path}: it is not a folder.")
        if not (nearest := self.path if self.path.exists() else self.path.parent).is_dir():
            raise InputError(f"Cannot write a report to {path}: the folder {nearest} does not exist.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write a report to {path}: there is no permission to write in {nearest}.")
        if os.path.realpath(sweep_file) in map(os.path.realpath, [path, *(self.path / name for name in pages)]):
            raise InputError(f"Cannot write two outputs to {sweep_file}. Give each its own name.")
        for name in pages:
            self._check(self.path / name)

    def write(self, name: str, page: str) -> None:
        self._check(self.path / name)  # again, since a sweep may take hours
        try:
            self.path.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write a report to {self.path}: {error.strerror}.") from None
        write_text(self.path / name, page)

    def delete_former_pages(self) -> list[str]:
        """Delete the pages of submissions that are no longer in the sweep, and return their names."""
        former = [path for path in sorted(self.path.glob("*.html")) if _composed(path.name) not in self._pages]
        former = [path for path in former if self._is_replaceable(path)]
        for path in former:
            try:
                path.unlink()
            except OSError as error:
                raise InputError(f"Cannot delete {path}, which is out of date: {error.strerror}.") from None
        return [path.name for path in former]

    def _check(self, path: Path) -> None:
        if os.path.lexists(path) and not self._is_replaceable(path):
            what = "a file which this sweep reads" if os.path.realpath(path) in self._inputs else "not a report's page"
            raise InputError(f"Cannot write {path}: it is {what}. Choose another folder for --report, or move it.")

    def _is_replaceable(self, path: Path) -> bool:
        """A page holds its own name, so a copy that the grader has made under another is the grader's."""
        if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
            return False
        if os.path.realpath(path) in self._inputs or not is_our_output(path):
            return False
        name = page_name_in(read_bytes(path).decode(errors="replace"))
        return name is not None and name.casefold() == _composed(path.name).casefold()


def _composed(name: str) -> str:
    """Some file systems store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)
