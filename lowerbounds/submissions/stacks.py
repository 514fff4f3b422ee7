"""Reading the stack that `faulthandler` dumps for a worker that hangs or crashes."""

import re
import sysconfig
import traceback
from importlib.util import find_spec
from itertools import dropwhile
from pathlib import Path

from lowerbounds.submissions.ownership import OUR_PACKAGES

_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_DEPENDENCIES = ("networkx", "numpy", "z3", "msgspec", "psutil")
_CALLERS = (("submissions", "calls.py"), ("learners", "handle.py"))


class Stack:
    """The frames of a job, outermost first."""

    def __init__(self, dump: bytes) -> None:
        self._frames: list[traceback.FrameSummary] = []
        for file, line, name in _FRAME.findall(dump.decode("ascii", "replace")):
            if Path(file).parts[-2:] == ("submissions", "worker.py"):
                break  # the frames beyond are the supervisor's, from before the fork
            self._frames.insert(0, traceback.FrameSummary(_unescaped(file), int(line), _unescaped(name)))

    def is_built_in(self) -> bool:
        """True if no submitted code is running, as in a built-in learner or construction."""
        if not self._frames or Path(self._frames[-1].filename).parts[-2:] in _CALLERS:
            return False  # compiled code has no frames
        folders = _folders(OUR_PACKAGES + _DEPENDENCIES)
        return all(_is_standard(frame.filename) or _within(frame.filename, folders) for frame in self._frames)

    def traceback(self) -> str:
        """As Python would print it, without our frames."""
        folders = _folders(OUR_PACKAGES)
        frames = [each for each in self._frames if not (_within(each.filename, folders) or "<frozen" in each.filename)]
        frames = list(dropwhile(lambda frame: _is_standard(frame.filename), frames))
        return "Traceback (most recent call last):\n" + "".join(traceback.format_list(frames)) if frames else ""


def _unescaped(text: str) -> str:
    return re.sub(r"\\x\w{2}|\\u\w{4}|\\U\w{8}", lambda code: code[0].encode().decode("unicode_escape", "ignore"), text)


def _folders(packages: tuple[str, ...]) -> list[str]:
    return [folder for spec in map(find_spec, packages) if spec for folder in spec.submodule_search_locations or ()]


def _within(file: str, folders: list[str]) -> bool:
    return any(Path(file).is_relative_to(folder) for folder in folders)


def _is_standard(file: str) -> bool:
    return file.startswith("<") or (_within(file, [sysconfig.get_path("stdlib")]) and "site-packages" not in file)
