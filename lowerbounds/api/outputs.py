"""The check, before a command starts, that none of its outputs would replace an input or the user's own work."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lowerbounds.api.parameter import Parameter
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.overwriting import check_replaceable, is_our_output
lazy from lowerbounds.submissions.needed_files import code_files, files_named_in


def check_outputs(parameters: Sequence[Parameter], arguments: Mapping[str, Any]) -> None:
    outputs = [path for each in parameters if each.file == "output" for path in each.texts(arguments)]
    for index, output in enumerate(outputs):
        _check_not_among(output, _input_files(parameters, arguments), "an input of this command")
        check_replaceable(output)
        if any(_same_new_file(output, other) for other in outputs[:index]):
            raise InputError(f"Cannot write two outputs to {output}. Give each its own name.")


def check_sweep_output(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """A sweep adds to its file, and refuses one that holds anything but rows when it reads it."""
    _check_not_among(output, inputs, "a file which this sweep reads")
    if Path(os.path.realpath(output)).suffix in (".py", ".ipynb"):
        raise InputError(f"Cannot write {output}: that is the name of a source file. Use .csv or .jsonl.")


def same_file(first: PathLike, second: PathLike) -> bool:
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)


def _check_not_among(output: PathLike, inputs: Iterable[PathLike], description: str) -> None:
    for file in inputs if os.path.isfile(output) else ():
        if same_file(output, file):
            spelling = "" if Path(output) == Path(file) else f" ({file})"
            raise InputError(f"Cannot write {output}: it is {description}{spelling}. Choose another name.")


def _same_new_file(first: PathLike, second: PathLike) -> bool:
    """Devices, such as /dev/null, take any number of outputs."""
    same = os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))
    return same and (os.path.isfile(first) or not os.path.exists(first))


def _input_files(parameters: Sequence[Parameter], arguments: Mapping[str, Any]) -> Iterator[PathLike]:
    """The files that the arguments name, with the modules that those import and the data files that they name."""
    for parameter in (each for each in parameters if each.is_input):
        for file in (name for text in parameter.texts(arguments) for name in files_named_in(text)):
            if file in parameter.built_in():
                continue  # `export rook:m=3 -o rook` does not read the file `rook`
            yield file
            # A script may name its own output, as in `result.save_trace("worst.json")`.
            yield from (each for each in code_files(Path(file)) if each.suffix == ".py" or not is_our_output(each))
