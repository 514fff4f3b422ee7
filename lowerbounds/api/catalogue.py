"""Describing what is built in, such as the learners and the constructions, for `lowerbounds list`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module

from lowerbounds.adversaries.construction import Construction


@dataclass(frozen=True)
class CatalogueEntry:
    name: str
    parameters: tuple[str, ...]
    summary: str
    agents: str | None = None
    guarantee: str | None = None
    source: str | None = None


def constructions() -> Mapping[str, type[Construction]]:
    """The built-in constructions. They are a package of their own, which uses only the public API."""
    by_name: Mapping[str, type[Construction]] = import_module("lowerbounds_constructions").CONSTRUCTIONS
    return by_name


def entries_of(factories: Mapping[str, Callable[..., object]], *, skip: int = 1) -> list[CatalogueEntry]:
    """The first `skip` parameters of each factory, such as a learner's problem, are not the user's to give."""
    return [
        CatalogueEntry(name, tuple(inspect.signature(factory).parameters)[skip:], summary_of(factory))
        for name, factory in factories.items()
    ]


def summary_of(factory: Callable[..., object]) -> str:
    return (inspect.getdoc(factory) or "").partition("\n")[0].replace("`", "")
