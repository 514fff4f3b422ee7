"""A sweep's file as CSV. It is written again as a spreadsheet saved it, with the user's columns and rows."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from lowerbounds.commands.sweep.row import SWEEP_FORMAT, Entry, Fields, Row, checked, numbers_in

_PARAMETER = "parameters."
_COLUMNS = [name for name in Row.__struct_fields__ if name != "parameters"]
_NEEDED = ("format", "job", "learner", "instance", "options", "scope", "verdict", "exit_code")
"""Without one of these, a row would say something else."""
_NUMBERS = ("mistakes", "guarantee", "claim", "regret", "gain", "exit_code", "seconds")
_OBJECTS = ("options", "details", "opened_files")
_EMPTY = ("", "NA")
"""R writes NA in an empty cell."""
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", " ", "'")
_LINE_ENDS = {"\n": "␊", "\r": "␍"}
_MOST_DIGITS = 4300
"""Python writes no longer whole number."""
_BOM = "\ufeff"


@dataclass
class CsvLayout:
    headings: list[str] = field(default_factory=list)
    columns: dict[str, int] = field(default_factory=dict)
    """Where each of our columns is. The rest are the user's."""
    titles: list[list[str]] = field(default_factory=list)
    """The lines above the headings."""
    delimiter: str = ","
    decimal_mark: str = "."
    line_end: str = "\n"
    bom: bool = False

    def make_room(self, parameters: Iterable[str]) -> None:
        """Add the columns that are missing, at the end, so that the user's stay where they are."""
        place = _COLUMNS.index("instance") + 1
        for name in [*_COLUMNS[:place], *(_PARAMETER + each for each in parameters), *_COLUMNS[place:]]:
            if name not in self.columns:
                self.columns[name] = len(self.headings)
                self.headings.append(name)

    def heading(self) -> str:
        return _BOM * self.bom + "".join(map(self._joined, [*self.titles, self.headings]))

    def line(self, entry: Entry) -> str:
        cells = dict(entry.remarks)
        if entry.row is not None:
            flat = entry.row | {_PARAMETER + name: value for name, value in entry.row["parameters"].items()}
            cells |= {place: self._cell(flat.get(name)) for name, place in self.columns.items()}
        return self._joined(cells.get(place) for place in range(len(self.headings)))

    def _cell(self, value: object) -> object:
        """Text that a spreadsheet would run as a formula gets an apostrophe, which reading takes off again."""
        if isinstance(value, dict):
            return json.dumps(value)
        if isinstance(value, float):
            return str(value).replace(".", self.decimal_mark)
        if not isinstance(value, str):
            return value
        text = value.encode(errors="backslashreplace").decode().translate(str.maketrans(_LINE_ENDS))
        return "'" * (value.startswith(_FORMULA_STARTS) or value == "NA") + text

    def _joined(self, cells: Iterable[object]) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter=self.delimiter).writerow(cells)  # its own line end makes it quote both CR and LF
        return line.getvalue().removesuffix("\r\n") + self.line_end


def read_csv(text: str) -> tuple[CsvLayout, list[Entry]]:
    """Raises `ValueError`. A last line that a kill cut short is left out."""
    if not text.removeprefix(_BOM).strip():
        return CsvLayout(), []
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = list(io.StringIO(text.removeprefix(_BOM), newline=""))
    layout, start = _layout(lines)
    _respell_parameters(layout.columns, text)
    layout.bom, layout.line_end = text.startswith(_BOM), "\r\n" if lines[start - 1].endswith("\r\n") else "\n"
    if len(lines) > start and _is_cut_short(lines[-1], layout):
        lines.pop()
    table = list(_table(lines[start:], layout.delimiter, len(layout.titles) + 2))
    layout.headings += [""] * (max((len(cells) for _, cells in table), default=0) - len(layout.headings))
    for _, cells in table:
        cells += [""] * (len(layout.headings) - len(cells))
    # Nearly every running time has decimals, so these show which mark the spreadsheet uses.
    times = "".join(cells[layout.columns["seconds"]] for _, cells in table if "seconds" in layout.columns)
    if "," in times or ("." not in times and layout.delimiter == ";"):
        layout.decimal_mark = ","
    entries = []
    for number, cells in table:
        try:
            entries.append(_entry(cells, layout))
        except (ValueError, RecursionError) as error:
            raise ValueError(f"in row {number}, {error}") from None
    return layout, entries


def _layout(lines: list[str]) -> tuple[CsvLayout, int]:
    """The layout that the headings show, and the number of lines up to their end."""
    for delimiter in ",;\t|":
        reader = csv.reader(lines, delimiter=delimiter)
        titles: list[list[str]] = []
        for cells in reader:
            if _are_headings(cells):
                return CsvLayout(cells, _columns(cells), titles, delimiter), reader.line_num
            titles.append(cells)
    raise ValueError("no row has the headings 'format' and 'instance'")


def _are_headings(cells: list[str]) -> bool:
    return {"format", "instance"} <= set(map(_plain, cells))


def _plain(heading: str) -> str:
    return heading.strip().lower().replace(" ", "_")


def _columns(headings: list[str]) -> dict[str, int]:
    """Case and spaces do not matter in a heading, but beside `verdict`, a column `Verdict` is the user's."""
    columns: dict[str, int] = {}
    for place, heading in enumerate(headings):
        name = heading if _plain(heading) in headings else _plain(heading)
        if _plain(heading).startswith(_PARAMETER):
            name = _PARAMETER + heading.strip()[len(_PARAMETER) :]
        elif name not in _COLUMNS:
            continue
        if columns.setdefault(name, place) != place:
            raise ValueError(f"two columns are called {name!r}. Give yours another name")
    for name in _NEEDED:
        if name not in columns:
            raise ValueError(f"there is no column {name!r}")
    return columns


def _respell_parameters(columns: dict[str, int], text: str) -> None:
    """Case matters in a parameter's name, so under `PARAMETERS.K` the rows, which say `k=2`, decide."""
    spellings = set(re.findall(r'\b(\w+)(?:=|"+:)', text))
    for name in [name for name in columns if name.startswith(_PARAMETER)]:
        alike = [_PARAMETER + each for each in spellings if _PARAMETER + each.lower() == name.lower()]
        if len(alike) == 1 and alike[0] not in columns:
            columns[alike[0]] = columns.pop(name)


def _is_cut_short(line: str, layout: CsvLayout) -> bool:
    """Is this last line the start of one that we were writing?"""
    if line.endswith(("\n", "\r")):
        return False
    cells, place = next(csv.reader([line], delimiter=layout.delimiter)), layout.columns["format"]
    open_quote, open_object = line.count('"') % 2 == 1, cells[-1].startswith("{") and not cells[-1].endswith("}")
    if len(cells) <= place:
        return open_object
    ours = bool(cells[place]) and SWEEP_FORMAT.startswith(cells[place])
    remarked = any(cell for number, cell in enumerate(cells) if number not in layout.columns.values())
    last = max(number for name, number in layout.columns.items() if name != "opened_files")
    return ours and not remarked and (len(cells) <= last or open_quote or open_object)


def _table(lines: list[str], delimiter: str, number: int) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, numbered as in a spreadsheet."""
    try:
        for cells in csv.reader(lines, delimiter=delimiter, strict=True):
            if any(map(str.strip, cells)):
                yield number, cells
            number += 1
    except csv.Error as error:
        raise ValueError(f"in row {number}, {error}") from None


def _entry(cells: list[str], layout: CsvLayout) -> Entry:
    written = {place: cell for place, cell in enumerate(cells) if cell}
    ours = {name: cell for name, place in layout.columns.items() if (cell := cells[place].strip()) not in _EMPTY}
    if _are_headings(cells) and _columns(cells) != layout.columns:
        raise ValueError("other headings begin. Keep each table in a file of its own")
    if not any(cell.strip().startswith("lowerbounds-sweep/") for cell in cells) and ours.get("options", " ")[0] != "{":
        return Entry(None, written)
    fields: Fields = {name: cell.removeprefix("'") for name, cell in ours.items()}
    fields |= {name: _object(name, ours[name]) for name in _OBJECTS if name in ours}
    exact = numbers_in(fields.get("details", {}))
    numbers = {
        name: _number(name, cell, layout.decimal_mark, exact.get(name))
        for name, cell in ours.items()
        if name in _NUMBERS or name.startswith(_PARAMETER)
    }
    fields |= numbers
    fields["parameters"] = {name.removeprefix(_PARAMETER): n for name, n in numbers.items() if name not in _NUMBERS}
    if not layout.columns.keys() >= set(_COLUMNS):
        fields["opened_files"] = None  # a row that has lost a column is run again
    return Entry(checked(fields), {n: cell for n, cell in written.items() if n not in layout.columns.values()})


def _object(name: str, cell: str) -> Any:
    try:
        value = json.loads(cell)
    except ValueError as error:
        raise ValueError(f"the cell under {name!r} is not JSON ({error})") from None
    if not isinstance(value, dict):
        raise ValueError(f"the cell under {name!r} is not a JSON object")
    return value


def _number(name: str, cell: str, decimal_mark: str, exact: float | None) -> float:
    """A spreadsheet saves the digits that it shows, so a rounded cell stands for the `exact` value in the details."""
    text, thousands = cell.removeprefix("'"), r"[\s'’.]" if decimal_mark == "," else r"[\s'’,]"
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({thousands}\d{{3}})+([{decimal_mark}]\d*)?", text):
        text = re.sub(thousands, "", text)
    if text == str(exact) and exact is not None:
        return exact
    try:
        number = Decimal(text.replace(",", "."))
        last_digit = Decimal(1).scaleb(int(number.as_tuple().exponent))
        if exact is not None and abs(number - Decimal(exact)) <= max(last_digit / 2, abs(number) / 10**14):
            return exact
    except ArithmeticError, ValueError:
        raise ValueError(f"{cell!r} under {name!r} is not a number") from None
    whole = number == number.to_integral_value() and number.adjusted() < _MOST_DIGITS and name != "seconds"
    return int(number) if whole else float(number)
