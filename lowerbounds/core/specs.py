"""The one syntax for naming things: `name:key=value,...` or `file.py:Name:key=value,...`."""

import inspect
import re
import shlex
import sys
from annotationlib import Format
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.numbers import is_number

_FILE = re.compile(r"([^=]*?\.py|(?:[A-Za-z]:[\\/])?[^:]*\.py)(?::(.*))?", re.DOTALL)
_COMMAND = "exec:"


@dataclass(frozen=True)
class Spec:
    file: str | None
    name: str | None
    parameters: Mapping[str, str]


def parse_spec(text: str) -> Spec:
    """A value that has parameters of its own, as in `patient:inner=mine.py:a=1,b=2`, takes all that follow.

    So does a command: `exec:COMMAND` has the name `exec` and the one parameter `command`.
    """
    if text.startswith(_COMMAND):
        return Spec(None, "exec", {"command": text.removeprefix(_COMMAND)})
    file = None
    name, _, rest = text.partition(":")
    if match := _FILE.fullmatch(text):
        file = match[1]
        name, _, rest = (match[2] or "").partition(":")
        if "=" in name:
            name, rest = "", match[2]
    parameters: dict[str, str] = {}
    while rest:
        entry, _, later = rest.partition(",")
        key, equals, value = (part.strip() for part in entry.partition("="))
        if not (equals and key.isidentifier() and value):
            raise InputError(f"Cannot read {entry!r} in {text!r}. Write parameters as name:key=value,key=value.")
        if key in parameters:
            raise InputError(f"The parameter {key!r} is given twice in {text!r}.")
        if (":" in value and "=" in value) or value.startswith(_COMMAND):
            value, later = rest.partition("=")[2], ""
        parameters[key], rest = value, later
    return Spec(file, name.strip() or None, parameters)


def program_in(text: str) -> str | None:
    """The command, if the name is `exec:COMMAND`."""
    spec = parse_spec(text)
    return spec.parameters.get("command", "") if spec.file is None and spec.name == "exec" else None


def names_python_file(text: str) -> bool:
    """True for `mine.py:Name`, and for a name that holds one, as `patient:inner=mine.py` or `exec:python mine.py`."""
    try:
        if (command := program_in(text)) is not None:
            return any(word.endswith(".py") for word in split_command(command))
        spec = parse_spec(text)
    except ValueError:
        return False  # the error is reported when the name is resolved
    return spec.file is not None or any(map(names_python_file, spec.parameters.values()))


def split_command(command: str) -> list[str]:
    """The words of an `exec:` command. On Windows a backslash is part of a path, and escapes nothing."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    return list(lexer)


def looks_like_path(name: str) -> bool:
    """True if what precedes the parameters has a suffix, a folder or a drive."""
    head = name.partition(":")[0]
    return bool(Path(head).suffix or re.match(r"[A-Za-z]:[\\/]|[^:]*[\\/]", name))


def signature_of(factory: Callable[..., Any]) -> inspect.Signature:
    """With its annotations as text, since they may name things that exist only for a type checker."""
    return inspect.signature(factory, annotation_format=Format.STRING)


def bind(
    factory: Callable[..., Any],
    given: Mapping[str, str],
    owner: str,
    *,
    skip: int = 0,
    supplied: Container[str] | None = (),
) -> dict[str, Any]:
    """Keyword arguments for `factory` from text, checked against its signature past the first `skip`.

    Arguments named in `supplied` come from elsewhere. With None, any may be left out.
    """
    signature = signature_of(factory).parameters.values()
    named = {p.name: p for p in list(signature)[skip:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    if not any(p.kind is p.VAR_KEYWORD for p in signature):
        for key in given:
            if key not in named:
                raise unknown(f"parameter of {owner}", key, named)
    required = [name for name, p in named.items() if p.default is p.empty]
    if supplied is not None and (missing := [name for name in required if name not in given and name not in supplied]):
        example = ",".join(f"{name}=..." for name in missing)
        raise InputError(f"{owner} needs a value for {' and '.join(missing)}: {owner}:{example}")
    return {key: _value(text, named.get(key)) for key, text in given.items()}


def _value(text: str, parameter: inspect.Parameter | None) -> object:
    """Whole numbers become `int` and others `Fraction`, unless the parameter says `float` or `str`."""

    def declared(kind: type) -> bool:
        return parameter is not None and (
            parameter.annotation in (kind, kind.__name__, f"{kind.__module__}.{kind.__name__}")
            or type(parameter.default) is kind
        )

    if declared(str):
        return text
    if is_number(text):
        number = Fraction(text)
        if declared(float) and abs(number) < 10**308:
            return float(number)
        return int(number) if number.denominator == 1 and not declared(Fraction) else number
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
