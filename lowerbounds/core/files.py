"""Reading and writing files, with errors that name the file."""

import io
import json
import os
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

from lowerbounds.core.errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: PathLike) -> str:
    """The file's text, with every kind of line ending as a newline."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text (line {line}). Save it as UTF-8.") from None


def read_json(path: PathLike) -> Any:
    """The file's value. Decimals stay exact, and a key given twice is an error and not a silent loss."""
    data = read_bytes(path)
    try:
        return json.loads(data, parse_float=_decimal, object_pairs_hook=_distinct)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not Unicode text (byte {error.start}). Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON: {error}. {_cause(error)}".strip()) from None
    except (ValueError, RecursionError, ArithmeticError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def _cause(error: json.JSONDecodeError) -> str:
    """For the usual slips, which the parser's message does not name."""
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not before and not after:
        return "The file is empty."
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments."
    if after.startswith("```"):
        return "Remove the lines that start with ```."
    return "Remove the comma before it." if before.endswith(",") and after.startswith(("]", "}")) else ""


def _decimal(text: str) -> int | Decimal:
    """JSON has one kind of number, so 2.0 is 2."""
    number = Decimal(text)
    return int(number) if number.adjusted() < 100 and number == number.to_integral_value() else number


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        for key, value in pairs:
            if table[key] != value:
                times = Counter(name for name, _ in pairs)[key]
                raise ValueError(f"the key {key!r} is given {times} times, with different values")
    return table


def check_writable(path: PathLike) -> None:
    """Fail before a long run, not after it."""
    if Path(path).is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not Path(path).parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {Path(path).parent} does not exist.")


def write_text(path: PathLike, text: str) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    check_writable(path)
    data = text.encode(errors="backslashreplace")  # half a surrogate pair becomes its JSON escape
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            Path(path).write_bytes(data)
            return
        final = Path(path).resolve()
        draft = final.with_name(f".{final.name}.{os.getpid()}.part")
        try:
            draft.write_bytes(data)
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def json_text(value: object, depth: int = 2) -> str:
    """JSON with one entry on each line down to `depth`, so that an edge or a round is a line."""

    def lines(item: object, left: int, indent: str) -> str:
        inner = indent + " "
        if left and isinstance(item, dict) and item:
            rows = [f"{lines(key, 0, '')}: {lines(entry, left - 1, inner)}" for key, entry in item.items()]
            return "{\n" + ",\n".join(inner + row for row in rows) + f"\n{indent}}}"
        if left and isinstance(item, list) and item and isinstance(item[0], dict | list):
            return "[\n" + ",\n".join(inner + lines(entry, 0, inner) for entry in item) + f"\n{indent}]"
        return json.dumps(item, ensure_ascii=False)

    return lines(value, depth, "") + "\n"
