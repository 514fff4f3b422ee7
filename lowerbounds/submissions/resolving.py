"""Finding the class that a user means by a built-in name, by `file.py:Name`, or by passing the class itself.

Learners, constructions, bandit mechanisms and the strategies of arms are all found in this way.
"""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.specs import bind, parse_spec, signature_of
from lowerbounds.submissions.loading import load_class


@dataclass(frozen=True)
class Interface:
    """One kind of class that users submit."""

    noun: str
    description: str
    """What such a class looks like, for messages."""
    fits: Callable[[type], bool]
    hint: str
    """What to add to the message about an unknown name."""

    def accepts(self, candidate: type) -> bool:
        return self.fits(candidate) and not inspect.isabstract(candidate)


@dataclass(frozen=True)
class Factory:
    """A class, or a function in its place, with the keyword arguments that the user gave for it."""

    name: str
    create: Callable[..., Any]
    parameters: Mapping[str, Any] = field(default_factory=dict)


def has_methods(*names: str) -> Callable[[type], bool]:
    return lambda candidate: all(callable(getattr(candidate, name, None)) for name in names)


def resolve_name(
    name: str,
    interface: Interface,
    built_in: Mapping[str, Any],
    parameters: Mapping[str, Any] | None = None,
    *,
    skip: int = 0,
    complete: bool = True,
) -> Factory:
    """`parameters` override those in the name. The first `skip` arguments of the class are not the user's to give.

    Unless the name must be `complete`, it may leave out parameters that have no default.
    """
    spec, given = parse_spec(name), dict(parameters or {})
    if spec.file is not None:
        create = load_class(spec.file, spec.name, interface.noun, interface.accepts, interface.description)
    elif spec.name is not None and spec.name in built_in:
        create = built_in[spec.name]
    else:
        raise InputError(f"{unknown(interface.noun, spec.name or name, built_in)} {interface.hint}")
    in_name = bind(
        create, spec.parameters, spec.file or spec.name or name, skip=skip, supplied=given if complete else None
    )
    return Factory(name, create, in_name | given)


def resolve(
    given: object, interface: Interface, built_in: Mapping[str, Any], parameters: Mapping[str, Any] | None = None
) -> Factory:
    """A name or a class, of a kind that is built as `create(problem, **parameters)`."""
    if isinstance(given, str | os.PathLike):
        factory = resolve_name(os.fspath(given), interface, built_in, parameters, skip=1)
    elif callable(given) and (not isinstance(given, type) or interface.accepts(given)):
        name = getattr(getattr(given, "func", given), "__name__", interface.noun)
        factory = Factory(name, given, dict(parameters or {}))
    else:
        raise InputError(f"A {interface.noun} is {interface.description}. Pass the class itself, not {given!r}.")
    try:
        signature_of(factory.create).bind(None, **factory.parameters)
    except TypeError as error:
        call = ", ".join(["problem", *(f"{key}=..." for key in factory.parameters)])
        raise InputError(
            f"Cannot call {factory.name}({call}): {error}. A {interface.noun}'s __init__ takes the problem first."
        ) from None
    return factory
