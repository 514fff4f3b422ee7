"""The result of `export`."""

from dataclasses import dataclass
from typing import Any

from lowerbounds.core.files import json_text
from lowerbounds.results.base import Result
from lowerbounds.traces.convert import instance_from
from lowerbounds.traces.instance_file import InstanceData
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
