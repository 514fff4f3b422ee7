"""The result of `show`."""

from dataclasses import dataclass, field
from typing import Any

from lowerbounds.results.base import Result
from lowerbounds.views.page import framed
from lowerbounds.views.text import printable


@dataclass(frozen=True)
class ShowResult(Result):
    """A page or a figure."""

    format: str
    content: str = field(repr=False)
    path: str | None

    def to_dict(self) -> dict[str, Any]:
        return {"format": self.format, "path": self.path, "content": self.content if self.path is None else None}

    def text(self, *, full: bool = False) -> str:
        return self.content.rstrip() if self.path is None else printable(f"Wrote {self.path}.")

    def _repr_html_(self) -> str:
        if self.format == "html":
            return framed(self.content)
        return f"<div>{self.content}</div>" if self.format == "svg" else super()._repr_html_()
