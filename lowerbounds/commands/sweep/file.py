"""The file of a sweep's rows, as JSON lines or CSV. Each row that we add is one line, so rows can be appended."""

import io
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lowerbounds.commands.sweep.csv_file import CsvLayout, read_csv
from lowerbounds.commands.sweep.row import SWEEP_FORMAT, Entry, Fields, checked
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, read_bytes, read_text

_LINE_START = json.dumps({"format": SWEEP_FORMAT})[:-1]


class JsonLayout:
    def make_room(self, parameters: Iterable[str]) -> None:
        """Each line names its own fields."""

    def heading(self) -> str:
        return ""

    def line(self, entry: Entry) -> str:
        return json.dumps((entry.row or {}) | entry.remarks) + "\n"


Layout = CsvLayout | JsonLayout


def read_rows(path: PathLike) -> list[Fields]:
    """The rows of a sweep, each with the fields of `Row`."""
    return [entry.row for entry in parse(path, read_bytes(path))[1] if entry.row is not None]


def parse(path: PathLike, data: bytes) -> tuple[Layout, list[Entry]]:
    """How the file is written, and its lines. A last line that a kill cut short is left out."""
    try:
        text = data.decode()
        return read_csv(text) if Path(path).suffix.lower() == ".csv" else (JsonLayout(), _read_json_lines(text))
    except UnicodeDecodeError as error:
        if error.end == len(data) and data.rpartition(b"\n")[2].startswith(SWEEP_FORMAT.encode()):
            with suppress(InputError):  # the kill may have come in the middle of a character
                if (found := parse(path, data[: error.start])) == parse(path, data.rpartition(b"\n")[0] + b"\n"):
                    return found
        read_text(path)  # fails too, with the usual message
        raise
    except ValueError as error:
        raise InputError(f"{path} is not a file of {SWEEP_FORMAT}: {error}.") from None


def _read_json_lines(text: str) -> list[Entry]:
    entries = []
    for number, line in enumerate(io.StringIO(text.removeprefix("\ufeff"), newline=None), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            row = checked(fields if isinstance(fields, dict) else {})
        except json.JSONDecodeError as error:
            if not line.endswith("\n") and _LINE_START.startswith(line[: len(_LINE_START)]):
                break
            raise ValueError(f"line {number} is not one JSON value ({error.msg} at column {error.colno})") from None
        except (ValueError, RecursionError) as error:
            raise ValueError(f"in line {number}, {error}") from None
        entries.append(Entry(row, {key: value for key, value in fields.items() if key not in row}))
    return entries
