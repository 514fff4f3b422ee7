"""`list` and `export`: what is built in, and an instance as a file."""

import inspect
from collections.abc import Callable, Mapping

from lowerbounds import bandits
from lowerbounds.api.command import command
from lowerbounds.api.names import ClassLike, InstanceLike, constructions
from lowerbounds.api.setting import pose
from lowerbounds.core.files import PathLike
from lowerbounds.core.numbers import Number
from lowerbounds.game.agents import MODELS, Agents
from lowerbounds.learners import LEARNERS
from lowerbounds.results.catalogue import Catalogue, Entry
from lowerbounds.results.export import ExportResult
from lowerbounds.traces.classes import CLASSES
from lowerbounds.traces.convert import data_of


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
    models = [Entry(name, (), f"They {meaning}.") for name, meaning in MODELS.items()]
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
    _, question = pose(instance, hypotheses=hypotheses, agents=agents, gamma=gamma, ties=ties, rate=rate)
    data = data_of(question.instance, question.agents)
    if path is not None:
        data.save(path)
    return ExportResult(data, None if path is None else str(path))
