"""The check, before a command starts, that none of its outputs would replace an input."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.overwriting import check_replaceable, is_our_output

OUTPUTS = ("path", "trace_file", "escape", "plot")
INPUTS = (
    "learner",
    "parameters",
    "instance",
    "construction",
    "hypotheses",
    "source",
    "trace",
    "witness",
    "mechanism",
    "arms",
)
"""An argument has one name in all commands, so its name says whether it is read or written."""


def check_outputs(arguments: Mapping[str, Any]) -> None:
    outputs = [arguments[name] for name in OUTPUTS if arguments.get(name) is not None]
    for index, output in enumerate(outputs):
        if os.path.isfile(output):
            for file in _input_files(arguments):
                if os.path.samefile(output, file):
                    spelling = "" if Path(output) == Path(file) else f" ({file})"
                    raise InputError(
                        f"Cannot write {output}: it is an input of this command{spelling}. Choose another name."
                    )
        check_replaceable(output)
        if any(_same_new_file(output, other) for other in outputs[:index]):
            raise InputError(f"Cannot write two outputs to {output}. Give each its own name.")


def _same_new_file(first: PathLike, second: PathLike) -> bool:
    """Devices, such as /dev/null, take any number of outputs."""
    same = os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))
    return same and (os.path.isfile(first) or not os.path.exists(first))


def _input_files(arguments: Mapping[str, Any]) -> Iterator[PathLike]:
    """The files that the arguments name, with the modules that those import and the data files that they name."""
    from lowerbounds.submissions.needed_files import code_files, files_named_in

    for name in INPUTS:
        for text in _texts(arguments.get(name)):
            for file in files_named_in(text):
                if name not in ("trace", "witness") and _is_built_in(file):
                    continue
                yield file
                # A script may name its own output, as in `result.save_trace("worst.json")`.
                yield from (each for each in code_files(Path(file)) if each.suffix == ".py" or not is_our_output(each))


def _texts(value: object) -> list[str]:
    values = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
    return [os.fspath(each) for each in values if isinstance(each, str | os.PathLike)]


def _is_built_in(word: str) -> bool:
    """`export rook:m=3 -o rook` does not read the file `rook`."""
    if Path(word).suffix or Path(word).name != word:
        return False
    from lowerbounds.commands.catalogue import catalogue

    return any(entry.name == word for section in catalogue().sections.values() for entry in section)
