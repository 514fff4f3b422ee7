"""Taking the grader's paths and the other students' names out of what a student will read."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lowerbounds.commands.sweep.report.submissions import Submission, without_absolute_paths

ANOTHER = "[another submission]"
_START = r"(?<![\w./…)\]<-])"
"""A path does not begin in the middle of another, of a quotient such as `(a + b)/c`, or of a tag such as `</b>`."""
_ABSOLUTE = re.compile(rf"""(?<=")/[^"\n]+(?=")|(?<=')/[^'\n]+(?=')|(?:/…|{_START}/[^\s'"/]+/)[^\s'"]*""")


class Redactor:
    """For the page of one submission. Its own files, and the assignment's, are named as if they lay in one folder."""

    def __init__(self, submission: Submission, private_folders: Iterable[str], other_names: Collection[str]) -> None:
        self._other_names = other_names
        self._own_files = [os.path.relpath(each) for each in submission.own_files]
        self._assignment = {each for file in submission.other_files for each in _spellings(file)}
        replacements = dict.fromkeys(private_folders, "/…") | {each: Path(each).name for each in self._assignment}
        if submission.file is not None:
            for file in _spellings(submission.file):
                replacements |= {file: Path(submission.file).name, f"{os.path.dirname(file)}/": ""}
        self._replacements = {old: new for old, new in replacements.items() if old.strip("./")}
        self._any_path = _any_of(self._replacements)
        self._absolute_path = _any_of(filter(os.path.isabs, self._replacements))

    def text(self, text: str) -> str:
        """A message. Of an absolute path that is not the student's, only the last part is left."""
        text = _ABSOLUTE.sub(lambda path: f"…/{Path(path[0]).name}".removesuffix("/…"), self._shortened(text))
        return self._without_others(text)

    def source(self, line: str) -> str:
        """A line of the student's code, in which a slash may be anything."""
        return self._without_others(self._absolute_path.sub(lambda path: self._replacements[path[0]], line))

    def argument(self, argument: str) -> str:
        """A learner or an instance, as the student would type it."""
        short = without_absolute_paths(self._shortened(argument))
        if re.match(r"exec:[^\s/]+/", argument):  # a program in the student's folder is not on the PATH
            return short.replace("exec:", "exec:./", 1)
        return f"./{short}" if short.startswith("-") else short

    def present_path(self, path: str) -> str:
        """Where a traceback's file is now. A row stays finished when the whole folder of the sweep is moved."""
        if path.startswith((sys.prefix, sys.base_prefix)):
            return path
        return next((os.path.abspath(each) for each in self._own_files if path.endswith(f"/{each}")), path)

    def is_own(self, path: str) -> bool:
        """For a path that is not another submission's."""
        return path not in self._assignment and not self._shortened(path).startswith(("/", "<"))

    def is_anothers(self, path: str) -> bool:
        return any(part in self._other_names for part in Path(self._shortened(path)).parts)

    def _shortened(self, text: str) -> str:
        return self._any_path.sub(lambda path: self._replacements[path[0]], text)

    def _without_others(self, text: str) -> str:
        """Without its suffix a name may be an ordinary word, so it counts only in a path, an import or quotes."""
        stems = {name: re.sub(r"\.(py|ipynb)$", "", name) for name in self._other_names}
        for name in sorted((name for name, stem in stems.items() if stem in text), key=len, reverse=True):
            if name != stems[name]:
                text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", ANOTHER, text)
            if not re.fullmatch(r"\d{0,3}", stems[name]):  # which would be found in every fraction, and names nobody
                word = re.escape(stems[name])
                after = rf"(?:(?<=/)|(?<=import )|(?<=from )){word}(?![\w.])"
                text = re.sub(rf"""{after}|(?<![\w.]){word}(?=/)|(?<=['"]){word}(?=['"])""", ANOTHER, text)
        return text


def _any_of(paths: Iterable[str]) -> re.Pattern[str]:
    """Matches the longest of the paths. A short or a relative one must not be the end of something else."""

    def pattern(path: str) -> str:
        is_distinctive = os.path.isabs(path) and len(Path(path).parts) > 2
        return _START * (not is_distinctive) + re.escape(path) + r"(?![\w-])" * (not path.endswith("/"))

    return re.compile("|".join(map(pattern, sorted(paths, key=len, reverse=True))))


def redactors(submissions: Sequence[Submission], folders: Iterable[str]) -> Iterator[Redactor]:
    """One for each submission. `folders` are those that the sweep was given as learners."""
    private_folders = [os.getcwd(), os.path.expanduser("~"), sys.prefix, sys.base_prefix, *folders]
    private_folders = [each for folder in private_folders for each in _spellings(os.path.abspath(folder))]
    entries: dict[Path, set[str]] = defaultdict(set)
    for file in (Path(os.path.abspath(each.file)) for each in submissions if each.file is not None):
        for path in (file, *file.parents[:-1]):
            entries[path.parent].add(path.name)
    for submission in submissions:
        yield Redactor(submission, private_folders, _other_names(submission, entries))


def _other_names(submission: Submission, entries: Mapping[Path, set[str]]) -> set[str]:
    """The names at which the paths of the other submissions branch off from this one's."""
    if submission.file is None:
        return set().union(*entries.values())
    file = Path(os.path.abspath(submission.file))
    return set().union(*(entries[folder] for folder in file.parents)) - {
        part for each in submission.own_files for part in each.parts
    }


def _spellings(path: str) -> set[str]:
    return {path, os.path.abspath(path), os.path.realpath(path)}
