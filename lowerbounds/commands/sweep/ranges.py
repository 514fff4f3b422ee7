"""The rows that a sweep stands for: learners × instances × the values of their ranges."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from lowerbounds.core.errors import InputError
from lowerbounds.core.files import read_bytes
from lowerbounds.core.numbers import is_number
from lowerbounds.submissions.needed_files import code_files

MOST_ROWS = 100_000
_WHOLE_OPTIONS = ("rounds", "seed", "runs", "errors")
RANGED_OPTIONS = ("agents", "gamma", "ties", "rate", "feedback", *_WHOLE_OPTIONS)

_RANGED_PARAMETER = re.compile(r"(?<=[:,])\s*(\w+)=([^,:/]*(?:/\d[^,:/]*)*)(?=,|$)")
_NOT_SUBMISSIONS = ("__init__.py", "conftest.py", "setup.py", "test_*.py", "*_test.py")


class Choice(NamedTuple):
    """One of the names that a pattern stands for."""

    name: str | None
    pattern: str | None
    swept: dict[str, str]
    submitted: bool = False
    """True for a file that was found in a folder."""


class Cell(NamedTuple):
    learner: Choice
    instance: Choice
    options: dict[str, Any]
    parameters: dict[str, int | float]
    """The numbers that vary. A learner's is `learner.NAME` if the name is taken."""


def values_of(text: str) -> list[str]:
    """`2..4` is 2, 3 and 4; `2..8..3` is 2, 5 and 8; `|` joins values and ranges."""
    values = []
    for part in map(str.strip, text.split("|")):
        ends = part.split("..")
        if len(ends) == 1:
            values.append(part)
            continue
        if len(ends) > 3 or not all(map(is_number, ends)):
            raise InputError(f"Cannot read the range {part!r}. Write FIRST..LAST or FIRST..LAST..STEP.")
        first, last, step = map(Fraction, [*ends, "1"][:3])
        if step <= 0 or last < first:
            raise InputError(f"The range {part!r} is empty. It must rise, in positive steps.")
        if len(ends) == 2 and (first.denominator, last.denominator) != (1, 1):
            raise InputError(f"The range {part!r} needs a step, as in 0.5..0.9..0.1.")
        values += [str(first + step * number) for number in range(bounded((last - first) // step + 1))]
    return list(dict.fromkeys(values))


def bounded(count: int) -> int:
    if count > MOST_ROWS:
        raise InputError(f"This sweep has at least {Decimal(count):,.7g} rows; the limit is {MOST_ROWS:,}.")
    return count


def _combinations(ranges: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    bounded(math.prod(map(len, ranges)))
    return product(*ranges)


def _expanded(pattern: str) -> Iterator[Choice]:
    matches = _RANGED_PARAMETER.finditer(pattern.partition("exec:")[0])
    ranged = [each for each in matches if "|" in each[2] or (".." in each[2] and not each[2].endswith(".py"))]
    for values in _combinations([values_of(each[2]) for each in ranged]):
        name = pattern
        for match, value in reversed(list(zip(ranged, values, strict=True))):
            name = name[: match.start(2)] + value + name[match.end(2) :]
        yield Choice(name, pattern, {match[1]: value for match, value in zip(ranged, values, strict=True)})


def notebook_in(learner: str) -> str | None:
    """The file, if the learner's name is that of a notebook."""
    match = re.match(r"[^:]*\.ipynb(?=:|$)", learner)
    return match[0] if match else None


def _submissions(folder: Path) -> list[Path]:
    """Its Python files and notebooks, at any depth.

    Left out are notebooks that have been exported, and files that define no learner and are tests or are imported.
    """
    files = []
    for parent, folders, names in os.walk(folder):
        visible = [each for each in folders if not each.startswith((".", "__"))]
        folders[:] = [each for each in visible if not Path(parent, each, "pyvenv.cfg").exists()]
        paths = [Path(parent, name) for name in names if not name.startswith(".")]
        files += [path for path in paths if path.suffix == ".py"]
        files += [path for path in paths if path.suffix == ".ipynb" and path.with_suffix(".py") not in paths]
    imported = {other for file in files for other in code_files(file) if other != file and other.suffix == ".py"}
    helpers = [file for file in files if file in imported or any(map(file.match, _NOT_SUBMISSIONS))]
    skipped = {file for file in helpers if not re.search(rb"def\s+classifier\b", read_bytes(file))}
    if not (found := sorted(set(files) - skipped)):
        raise InputError(f"The folder {folder} holds no Python file with a learner.")
    return found


def passed_over(folder: str) -> list[str]:
    """What lies directly in the folder and has no Python file or notebook to run: an archive, say, or a report."""
    needed = [Path(os.path.abspath(other)) for file in _submissions(Path(folder)) for other in code_files(file)]
    used = {each for file in needed for each in (file, *file.parents)}
    return [
        str(path)
        for path in sorted(Path(folder).iterdir())
        if Path(os.path.abspath(path)) not in used
        and not path.name.startswith((".", "__"))
        and path.suffix not in (".py", ".ipynb")
        and not (path / "pyvenv.cfg").exists()
    ]


def _learners(pattern: str, built_in: Iterable[str]) -> Iterator[Choice]:
    head, colon, rest = pattern.partition(":")
    if head in built_in or not os.path.isdir(head):
        return _expanded(pattern)
    return (
        Choice(f"{file}{choice.name}", f"{file}{choice.pattern}", choice.swept, submitted=True)
        for file in _submissions(Path(head))
        for choice in _expanded(colon + rest)
    )


def _settings(options: Mapping[str, Any]) -> list[tuple[dict[str, Any], dict[str, str]]]:
    """Each combination of the options, with those that vary."""
    ranges: dict[str, list[str]] = {}
    for name in RANGED_OPTIONS:
        if (given := options.get(name)) is not None:
            listed = given if isinstance(given, Iterable) and not isinstance(given, str) else str(given).split(",")
            ranges[name] = values_of("|".join(map(str, listed)))
    for name in ranges.keys() & _WHOLE_OPTIONS:
        if not all(map(str.isdecimal, ranges[name])):
            raise InputError(f"{name} takes whole numbers, as in 10, 10,20 or 1..5, not {options[name]!r}.")
    settings = []
    for values in _combinations(list(ranges.values())):
        chosen = dict(zip(ranges, values, strict=True))
        typed = {name: int(value) if name in _WHOLE_OPTIONS else value for name, value in chosen.items()}
        settings.append(({**options, **typed}, {name: chosen[name] for name in chosen if len(ranges[name]) > 1}))
    return settings


def cells(
    learners: Sequence[str], instances: Sequence[str], options: Mapping[str, Any], built_in: Iterable[str]
) -> Iterator[Cell]:
    learner_choices = [choice for pattern in learners for choice in _learners(pattern, built_in)] or [
        Choice(None, None, {})
    ]
    instance_choices = [choice for pattern in instances for choice in _expanded(pattern)]
    for learner, instance, (chosen, varied) in _combinations([learner_choices, instance_choices, _settings(options)]):
        swept = instance.swept | varied
        swept |= {f"learner.{name}" if name in swept else name: value for name, value in learner.swept.items()}
        numbers = {name: Fraction(value) for name, value in swept.items() if is_number(value)}
        plain = {name: int(n) if n.denominator == 1 else float(n) for name, n in numbers.items()}
        yield Cell(learner, instance, chosen, plain)
