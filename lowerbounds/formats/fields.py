"""What the instance file and the trace file share: validation of their fields, and the agents."""

import difflib
from decimal import Decimal
from typing import Any

import msgspec

from lowerbounds.core.errors import InputError
from lowerbounds.game.agents import Agents

Name = str | int
"""A node in a file. 0 and "0" are the same node."""


class _AgentsFile(msgspec.Struct):
    model: str
    gamma: Any = None
    ties: str | None = None
    rate: Any = None


def agents_from(fields: dict[str, Any] | None) -> Agents | None:
    if fields is None:
        return None
    file = converted(fields, _AgentsFile, None)
    gamma, rate = (str(value) if isinstance(value, Decimal) else value for value in (file.gamma, file.rate))
    return Agents(file.model, gamma=gamma, ties=file.ties, rate=rate)


def converted[S](fields: object, shape: type[S], format_name: str | None) -> S:
    if not isinstance(fields, dict):
        raise InputError(f"Expected a JSON object in the format {format_name}.")
    if format_name is not None and fields.get("format", format_name) != format_name:
        raise InputError(f"The format is {fields['format']!r}, but {format_name!r} is needed here.")
    expected = [field.name for field in msgspec.structs.fields(shape)]  # type: ignore[arg-type]
    absent = [name for name in expected if name not in fields]
    for key in fields:  # further keys are welcome, but a misspelt one would silently change the game
        if key not in expected and (close := difflib.get_close_matches(str(key).lower(), absent, 1, 0.8)):
            raise InputError(f"Unknown key {key!r}. Did you mean {close[0]!r}?")
    try:
        return msgspec.convert(fields, shape)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}.") from None
