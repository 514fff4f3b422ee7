"""Taking the grader's paths and the other students' names out of what a student will read."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from lowerbounds.commands.sweep.report.submissions import Submission
from lowerbounds.submissions.needed_files import code_files

ANOTHER = "[another submission]"
_ELSEWHERE = "…/"
_START = r"(?<![\w./…)\]-])"
"""A path does not begin in the middle of another, or of a quotient such as `(a + b)/c`."""
_ABSOLUTE = re.compile(rf"""(?<=")/[^"\n]+(?=")|(?<=')/[^'\n]+(?=')|(?<![<:]){_START}/[^\s'"/]+/[^\s'"]*""")


class Redactor:
    """For the page of one submission. Its own files, and the assignment's, are named as if they lay in one folder."""

    def __init__(self, submission: Submission, private_folders: Iterable[str], other_names: Collection[str]) -> None:
        self._other_names = other_names
        self._folder = None if submission.file is None else os.path.dirname(submission.file)
        named = {file for plan in submission.plans.values() for file in plan.task.files} - {submission.file}
        replacements = {each: "/…" for folder in private_folders for each in _spellings(folder) if os.path.isabs(each)}
        replacements |= {each: os.path.basename(file) for file in named for each in _spellings(file)}
        if submission.file is not None:
            replacements |= dict.fromkeys(_spellings(submission.file), os.path.basename(submission.file))
            replacements |= {f"{each}/": "" for each in _spellings(self._folder or ".")}
        self._replacements = {old: new for old, new in replacements.items() if old.strip("/")}

    def text(self, text: str) -> str:
        """A message. Of an absolute path that is not the student's, only the last part is left."""
        text = _ABSOLUTE.sub(lambda path: _ELSEWHERE + Path(path[0]).name, self._shortened(text))
        return self._without_others(text)

    def source(self, line: str) -> str:
        """A line of the student's code, in which a slash may be anything."""
        return self._without_others(self._shortened(line))

    def argument(self, argument: str) -> str:
        """A learner or an instance, as the student would type it."""
        return re.sub(r"^-(?=.*\.\w)", "./-", self._shortened(argument))

    def is_own(self, path: str) -> bool:
        return not os.path.isabs(self._shortened(path)) and not path.startswith("<") and not self.is_anothers(path)

    def is_anothers(self, path: str) -> bool:
        return any(part in self._other_names for part in Path(self._shortened(path)).parts)

    @cached_property
    def _paths(self) -> re.Pattern[str]:
        longest_first = sorted(self._replacements, key=len, reverse=True)
        whole = (re.escape(each) + (r"(?![\w-])" * (not each.endswith("/"))) for each in longest_first)
        return re.compile(f"{_START}(?:{'|'.join(whole)})")

    def _shortened(self, text: str) -> str:
        return self._paths.sub(lambda path: self._replacements[path[0]], text)

    def _without_others(self, text: str) -> str:
        """A folder's name may be an ordinary word, so it counts only in a path or in quotes."""
        for name in sorted((name for name in self._other_names if name in text), key=len, reverse=True):
            word = re.escape(name)
            anywhere = rf"(?<!\w){word}(?!\w)"
            in_path = rf"""(?<=/){word}(?![\w.])|(?<![\w.]){word}(?=/)|(?<=['"]){word}(?=['"])"""
            text = re.sub(anywhere if name.endswith((".py", ".ipynb")) else in_path, ANOTHER, text)
        return text


def redactors(submissions: Sequence[Submission], folders: Iterable[str]) -> Iterator[Redactor]:
    """One for each submission. `folders` are those that the sweep was given as learners."""
    private_folders = [os.getcwd(), os.path.expanduser("~"), sys.prefix, sys.base_prefix, *folders]
    entries: dict[Path, set[str]] = defaultdict(set)
    for file in (Path(os.path.abspath(each.file)) for each in submissions if each.file is not None):
        for path in (file, *file.parents):
            entries[path.parent].add(path.name)
    for submission in submissions:
        yield Redactor(submission, private_folders, _other_names(submission, entries))


def _other_names(submission: Submission, entries: dict[Path, set[str]]) -> set[str]:
    """The names at which the paths of the other submissions branch off from this one's.

    In a folder of its own, the files that a submission imports are the same student's, even if they define a learner.
    """
    if submission.file is None:
        return set().union(*entries.values()) - {""}
    file = Path(os.path.abspath(submission.file))
    imported = code_files(file)
    own = {*file.parts, "", *(part for each in imported if submission.in_own_folder for part in each.parts)}
    return set().union(*(entries[folder] for folder in file.parents)) - own


def _spellings(path: str) -> set[str]:
    return {path, os.path.abspath(path), os.path.realpath(path)}
