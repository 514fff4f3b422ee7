"""The file of a sweep's rows, as JSON lines or CSV. Each row is one line, so rows can be appended."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, read_bytes

SWEEP_FORMAT = "lowerbounds-sweep/1"

_PARAMETER = "parameters."
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", " ", "'")
_LINE_ENDS = {"\n": "␊", "\r": "␍"}
_OBJECTS = ("options", "details")


class Row(msgspec.Struct, kw_only=True):
    """One job. A field that does not apply to it is None."""

    format: str = SWEEP_FORMAT
    job: str = "verify"
    learner: str | None = None
    instance: str
    parameters: dict[str, int | float] = {}
    """The numbers that the sweep varied."""
    mistakes: int | float | None = None
    guarantee: int | float | None = None
    claim: int | float | None = None
    """The value of the claim, or of the lower bound asked for."""
    regret: float | None = None
    gain: float | None = None
    scope: str | None = None
    verdict: str | None = None
    exit_code: int = 0
    error: str | None = None
    trace: str | None = None
    seconds: float | None = None
    learner_pattern: str | None = None
    instance_pattern: str | None = None
    """The learner and the instance as they were given, with their ranges."""
    options: dict[str, Any] = {}
    details: dict[str, Any] = {}
    """All that the job's own command prints with `--json`."""
    digest: str = ""
    """Of the files and budgets that the row came from."""


def read_rows(path: PathLike) -> list[dict[str, Any]]:
    """The rows of a sweep, each with the fields of `Row`. A last line that a kill cut short is left out."""
    data = read_bytes(path)
    whole, _, last = data.rpartition(b"\n")
    try:
        return _rows(path, data)
    except InputError:
        start = (SWEEP_FORMAT if _is_csv(path) else json.dumps({"format": SWEEP_FORMAT})[:-1]).encode()
        if not last or not start.startswith(last[: len(start)]):
            raise
        return _rows(path, whole)


def _is_csv(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".csv"


def _rows(path: PathLike, data: bytes) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    try:
        lines = [line for line in io.StringIO(data.decode("utf-8-sig"), newline=None) if line.strip()]
        for fields in _csv_fields(lines) if _is_csv(path) else map(json.loads, lines):
            found = fields.get("format") if isinstance(fields, dict) else None
            if found != SWEEP_FORMAT:
                raise ValueError(f"its format is {found!r}")
            rows.append(msgspec.structs.asdict(msgspec.convert(fields, Row, strict=False)))
    except (ValueError, csv.Error, RecursionError) as error:
        raise InputError(f"{path} is not a file of {SWEEP_FORMAT}: in row {len(rows) + 1}, {error}.") from None
    return rows


def _csv_fields(lines: Sequence[str]) -> Iterable[dict[str, Any]]:
    csv.field_size_limit(max([csv.field_size_limit(), *map(len, lines)]))
    table = csv.reader(lines, strict=True)
    names = next(table, ["format"])
    if "format" not in names:
        raise ValueError("there is no column 'format'")
    for cells in table:
        if len(cells) != len(names):
            raise ValueError(f"there are {len(cells)} cells under {len(names)} headings")
        fields: dict[str, Any] = {"parameters": {}}
        for name, cell in zip(names, cells, strict=True):
            if cell and name.startswith(_PARAMETER):
                fields["parameters"][name.removeprefix(_PARAMETER)] = cell
            elif cell:
                fields[name] = json.loads(cell) if name in _OBJECTS else cell.removeprefix("'")
        yield fields


class Layout:
    """How rows are written to one file. In CSV, each of `parameters` has a column."""

    def __init__(self, path: PathLike, parameters: Iterable[str]) -> None:
        self._csv = _is_csv(path)
        self._columns = list(Row.__struct_fields__)
        place = self._columns.index("parameters")
        self._columns[place : place + 1] = [_PARAMETER + name for name in dict.fromkeys(parameters)]
        self.heading = _csv_line(self._columns) if self._csv else ""

    def line(self, row: dict[str, Any]) -> str:
        if not self._csv:
            return json.dumps(row) + "\n"
        flat = row | {_PARAMETER + name: value for name, value in row["parameters"].items()}
        return _csv_line(_cell(flat.get(name)) for name in self._columns)


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which reading takes off again."""
    if isinstance(value, dict):
        return json.dumps(value)
    if not isinstance(value, str):
        return value
    text = value.encode(errors="backslashreplace").decode().translate(str.maketrans(_LINE_ENDS))
    return "'" * value.startswith(_FORMULA_STARTS) + text


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()
