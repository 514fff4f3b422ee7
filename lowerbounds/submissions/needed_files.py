"""The files that a learner or an instance needs, as far as its name and its source show without running it.

No output may replace them, and a sweep sends them to machines that do not share our disk.
"""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from lowerbounds.core.files import read_bytes
from lowerbounds.core.specs import split_command

Bundle = dict[str, tuple[bytes, int]]
"""The contents and the permissions of files, by absolute path."""


def files_named_in(spec: str) -> list[str]:
    """The files in a name such as `patient:inner=mine.py:Name` or `exec:perl mine.pl`, as they are written there."""
    spec, _, command = spec.partition("exec:")
    starts = [0, *(match.end() for match in re.finditer("=", spec))]
    ends = [*(match.start() for match in re.finditer("[:,]", spec)), len(spec)]
    words = [spec[start:end] for start in starts for end in ends if start < end]
    with suppress(ValueError):
        program, *arguments = split_command(command)
        words += arguments if os.path.isabs(program) else [program, *arguments]
    return [word for word in dict.fromkeys(words) if os.path.isfile(word)]


def code_files(file: Path) -> list[Path]:
    """The file and, if it is Python, the modules beside it that it imports and the files there that it names."""
    found = [file]
    for each in found:
        if each.suffix == ".py":
            found += [other for other in dict.fromkeys(_mentioned(each, file.parent)) if other not in found]
    return found


def _mentioned(file: Path, root: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except OSError, SyntaxError, ValueError, RecursionError:
        return  # the error is reported when the file is loaded
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from _modules(root, [alias.name for alias in node.names])
        elif isinstance(node, ast.ImportFrom):
            base = Path(os.path.normpath(file.joinpath(*[".."] * node.level))) if node.level else root
            yield from _modules(base, [f"{node.module or ''}.{alias.name}" for alias in node.names])
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and _is_local(node.value):
            yield from filter(os.path.isfile, (root / node.value, Path(node.value)))
            yield from _modules(root, [node.value])


def _is_local(text: str) -> bool:
    return 0 < len(text) < 200 and not os.path.isabs(text) and ".." not in text


def _modules(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    for name in names:
        path = folder
        for part in filter(None, name.split(".")):
            path /= part
            yield from filter(os.path.isfile, (Path(f"{path}.py"), path / "__init__.py"))


def bundle_of(spec: str) -> Bundle:
    files = [each for name in files_named_in(spec) for each in code_files(Path(name)) if os.access(each, os.R_OK)]
    return {os.path.abspath(each): (read_bytes(each), each.stat().st_mode & 0o777) for each in files}


def unpack(bundle: Bundle, root: str) -> None:
    """Write the files with `root` before their paths."""
    for name, (contents, permissions) in bundle.items():
        path = Path(root + name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        path.chmod(permissions)
