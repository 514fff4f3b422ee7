"""Sorting a sweep's rows into submissions and tasks, and naming each submission's page."""

import hashlib
import json
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lowerbounds.commands.sweep.plans import Plan
from lowerbounds.commands.sweep.ranges import notebook_in
from lowerbounds.commands.sweep.row import Fields
from lowerbounds.submissions.needed_files import code_files, files_named_in

INDEX = "index.html"
_LONGEST_NAME = 50
"""Characters of a page's name. Each may take four bytes, and a file system allows 255."""


@dataclass(frozen=True)
class Submission:
    """One learner. Two files are never joined, since nothing shows that they have the same author."""

    learner: str
    """As the sweep names it."""
    file: str | None
    """None for a built-in learner."""
    in_own_folder: bool
    """True if the file was found deeper than the folder that the sweep was given."""
    title: str
    """The learner, with no more of its path than tells it from the others."""
    page: str
    plans: dict[str, Plan]
    """By `task_of`."""

    @cached_property
    def own_files(self) -> list[Path]:
        """Absolute paths. In a folder of its own, all that it imports from there is the same student's."""
        if self.file is None:
            return []
        file = Path(os.path.abspath(self.file))
        return [each for each in code_files(file) if each.is_relative_to(file.parent)] if self.in_own_folder else [file]

    @property
    def other_files(self) -> set[str]:
        """The files that its tasks name beside its own, such as instances."""
        return {file for plan in self.plans.values() for file in plan.task.files if file != self.file}


def without_absolute_paths(name: str) -> str:
    """A name such as `exec:/usr/bin/perl mine.pl`, with only the last part of each absolute path."""
    return re.sub(r"""(?<![^:=\s'"])/(?:[^\s:,/]+/)+""", "", name)


def task_of(row: Fields) -> str:
    """Equal for the rows that ask different submissions the same question."""
    return json.dumps([row["job"], row["instance"], row["options"], learner_settings(row)], sort_keys=True)


def learner_settings(row: Fields) -> list[str]:
    """The learner's parameters that the sweep varies, such as `beta=2`."""
    given, pattern = (re.split("[:,]", row[name]) for name in ("learner", "learner_pattern"))
    return [each for each in given if each not in pattern]


def submissions_in(plans: Iterable[Plan], folders: Sequence[str]) -> list[Submission]:
    """`folders` are those that the sweep was given as learners."""
    grouped: dict[str, dict[str, Plan]] = defaultdict(dict)
    for plan in plans:
        grouped[plan.row["learner_pattern"]][task_of(plan.row)] = plan
    files = {learner: notebook_in(learner) or next(iter(files_named_in(learner)), None) for learner in grouped}
    depths = {file: _depth(file, folders) for file in files.values() if file is not None}
    short = _short_names(depths)
    titles = {
        name: without_absolute_paths(name if file is None else name.replace(file, short[file]))
        for name, file in files.items()
    }
    pages = _page_names(titles)
    return [
        Submission(name, file, depths.get(file or "", 1) > 1, titles[name], pages[name], grouped[name])
        for name, file in files.items()
    ]


def _depth(file: str, folders: Sequence[str]) -> int:
    """How many parts of the file's path lie within the folder where it was found."""
    path = Path(file)
    return min((len(path.relative_to(each).parts) for each in folders if path.is_relative_to(each)), default=1)


def _short_names(depths: dict[str, int]) -> dict[str, str]:
    """The last parts of each path, as many as its depth, and more for as long as another file would have that name."""
    parts, depths = {file: Path(os.path.abspath(file)).parts[1:] for file in depths}, dict(depths)
    while True:
        names = {file: "/".join(parts[file][-depth:]) for file, depth in depths.items()}
        owners = Counter(name for name, _ in {(name, parts[file]) for file, name in names.items()})
        if not (alike := [file for file in names if owners[names[file]] > 1]):
            return names
        depths |= {file: depths[file] + 1 for file in alike}


def _page_names(titles: dict[str, str]) -> dict[str, str]:
    """Names that need no quoting, and that differ even where a file system ignores case."""
    stems = {}
    for learner, title in titles.items():
        words = re.findall(r"\w+", unicodedata.normalize("NFC", re.sub(r"\.(py|ipynb)\b", "", title)))
        stems[learner] = "-".join(words)[:_LONGEST_NAME] or "submission"
    uses = Counter(stem.casefold() for stem in (*stems.values(), Path(INDEX).stem))
    for learner, stem in stems.items():
        if uses[stem.casefold()] > 1:
            stems[learner] += "-" + hashlib.sha256(os.fsencode(learner)).hexdigest()[:8]
    return {learner: f"{stem}.html" for learner, stem in stems.items()}
