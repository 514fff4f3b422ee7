"""`list` and `export`: what is built in, and an instance as a file."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from lowerbounds import bandits
from lowerbounds.api.catalogue import Catalogue, Entry
from lowerbounds.api.declaration import command
from lowerbounds.api.result import Result
from lowerbounds.commands.names import ClassLike, InstanceLike, constructions
from lowerbounds.commands.setting import question_about
from lowerbounds.core.files import PathLike, json_text
from lowerbounds.core.numbers import Number
from lowerbounds.formats.classes import CLASSES
from lowerbounds.formats.convert import data_of, instance_from
from lowerbounds.formats.instance_file import InstanceData
from lowerbounds.game.agents import MODELS, Agents
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.views.text import printable


@dataclass(frozen=True)
class ExportResult(Result):
    """Its JSON form is the instance file."""

    instance: InstanceData
    path: str | None

    def to_dict(self) -> dict[str, Any]:
        return self.instance.to_dict()

    def text(self, *, full: bool = False) -> str:
        return json_text(self.to_dict()).rstrip() if self.path is None else printable(f"Wrote {self.path}.")

    def _repr_html_(self) -> str:
        return instance_from(self.instance)._repr_svg_() or super()._repr_html_()


@command
def catalogue() -> Catalogue:
    """The built-in constructions, learners, agent models and classes."""
    built = [
        Entry(
            name,
            (*kind.least, "d") if kind.least else (),
            _summary(kind),
            str(kind.agents),
            kind.promise,
            kind.source,
        )
        for name, kind in constructions().items()
    ]
    models = [Entry(name, (), f"They {kind.meaning}.") for name, kind in MODELS.items()]
    return Catalogue(
        {"constructions": built, "learners": _entries(LEARNERS), "agents": models, "hypotheses": _entries(CLASSES)}
        | bandits.catalogue()
    )


def _entries(factories: Mapping[str, Callable[..., object]]) -> list[Entry]:
    return [
        Entry(name, tuple(inspect.signature(factory).parameters)[1:], _summary(factory))
        for name, factory in factories.items()
    ]


def _summary(thing: Callable[..., object]) -> str:
    return (inspect.getdoc(thing) or "").partition("\n")[0].replace("`", "")


@command
def export(
    instance: InstanceLike,
    path: PathLike | None = None,
    *,
    hypotheses: ClassLike | None = None,
    agents: str | Agents | None = None,
    gamma: Number | None = None,
    ties: str | None = None,
    rate: Number | None = None,
) -> ExportResult:
    """An instance with its agents, as the instance file holds it. With `path`, the file is written."""
    _, question = question_about(instance, hypotheses=hypotheses, agents=agents, gamma=gamma, ties=ties, rate=rate)
    data = data_of(question.instance, question.agents)
    if path is not None:
        data.save(path)
    return ExportResult(data, None if path is None else str(path))
