"""What a student is told about a row that ended in an error."""

import re

from lowerbounds.commands.sweep.report.redaction import ANOTHER, Redactor
from lowerbounds.commands.sweep.row import Fields
from lowerbounds.views.report import Failure

_FRAME = re.compile(r'^  File "(?P<file>.*)", line (?P<line>\d+)(?P<rest>.*)\n(?P<source>(?:    .*\n?)*)', re.MULTILINE)
_MOST_CHARACTERS = 4000


def failure_in(row: Fields, redactor: Redactor) -> Failure:
    """The failing line is the innermost one in the student's own files."""
    traceback = row["details"].get("traceback") or ""
    parts, end, place, source = [], 0, None, None
    for frame in _FRAME.finditer(traceback):
        parts.append(redactor.text(traceback[end : frame.start()]))
        end, path = frame.end(), redactor.present_path(frame["file"])
        if redactor.is_anothers(path):
            parts.append(f"  {ANOTHER}\n")
            continue
        file, lines = redactor.text(f'"{path}"')[1:-1], redactor.source(frame["source"])
        parts.append(f'  File "{file}", line {frame["line"]}{frame["rest"]}\n{lines}')
        if redactor.is_own(path):
            place, source = f"{file}, line {frame['line']}{frame['rest']}", re.sub(r"(?m)^    ", "", lines).rstrip()
    parts.append(redactor.text(traceback[end:]))
    message = redactor.text(row["details"].get("error") or row["error"])
    return Failure(_abridged(message), place, source and _abridged(source), _abridged("".join(parts).rstrip()))


def _abridged(text: str) -> str:
    half = _MOST_CHARACTERS // 2
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:half]}\n[…]\n{text[-half:]}"
