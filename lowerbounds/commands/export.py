"""`export`: an instance as a JSON file."""

from dataclasses import dataclass
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.result import Result
from lowerbounds.commands.names import ClassLike, InstanceLike
from lowerbounds.commands.setting import question_about
from lowerbounds.core.files import PathLike, json_text
from lowerbounds.core.numbers import Number
from lowerbounds.formats.convert import data_of, instance_from
from lowerbounds.formats.instance_file import InstanceData
from lowerbounds.game.agents import Agents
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


@command(
    shared.INSTANCE,
    shared.OUTPUT,
    shared.HYPOTHESES,
    *shared.AGENTS,
    shared.JSON,
    details="\b\nExamples: lowerbounds export rook:m=3 -o rook.json\n"
    "          lowerbounds export roads.graphml --hypotheses singletons",
    prints_file=True,
)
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
