"""`list`: which constructions, learners, agent models and mechanisms are built in?"""

from dataclasses import asdict, dataclass
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.catalogue import CatalogueEntry, constructions, entries_of, summary_of
from lowerbounds.api.declaration import command
from lowerbounds.api.result import Result
from lowerbounds.bandits.commands.catalogue import catalogue as bandit_catalogue
from lowerbounds.formats.classes import CLASSES
from lowerbounds.game.agents import MODELS
from lowerbounds.learners.built_in import LEARNERS


@dataclass(frozen=True)
class Catalogue(Result):
    sections: dict[str, list[CatalogueEntry]]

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


@command(
    shared.JSON,
    supervised=False,
)
def catalogue() -> Catalogue:
    """The built-in constructions, learners, agent models and classes."""
    built = [
        CatalogueEntry(
            name,
            (*kind.least, "d") if kind.least else (),
            summary_of(kind),
            str(kind.agents),
            kind.promise,
            kind.source,
        )
        for name, kind in constructions().items()
    ]
    models = [CatalogueEntry(name, (), f"They {kind.meaning}.") for name, kind in MODELS.items()]
    return Catalogue(
        {"constructions": built, "learners": entries_of(LEARNERS), "agents": models, "hypotheses": entries_of(CLASSES)}
        | bandit_catalogue()
    )
