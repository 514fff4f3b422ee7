"""The result of `list`."""

from dataclasses import asdict, dataclass
from typing import Any

from lowerbounds.api.result import Result


@dataclass(frozen=True)
class Entry:
    name: str
    parameters: tuple[str, ...]
    summary: str
    agents: str | None = None
    guarantee: str | None = None
    source: str | None = None


@dataclass(frozen=True)
class Catalogue(Result):
    sections: dict[str, list[Entry]]

    def to_dict(self) -> dict[str, Any]:
        return {
            section: [{name: value for name, value in asdict(entry).items() if value is not None} for entry in entries]
            for section, entries in self.sections.items()
        }

    def text(self, *, full: bool = False) -> str:
        lines = []
        for section, entries in self.sections.items():
            lines.append(section.capitalize())
            for entry in entries:
                lines.append(f"  {entry.name}{':' * bool(entry.parameters)}{','.join(entry.parameters)}")
                lines.append(f"      {entry.summary}")
                if entry.guarantee:
                    lines.append(f"      Forces {entry.guarantee}. Default agents: {entry.agents}.")
                if entry.source:
                    lines.append(f"      From {entry.source}.")
            lines.append("")
        return "\n".join(lines).rstrip()
