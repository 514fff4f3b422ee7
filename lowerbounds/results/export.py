"""The result of `export`."""

from dataclasses import dataclass
from typing import Any

from lowerbounds.core.files import json_text
from lowerbounds.results.base import Result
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
