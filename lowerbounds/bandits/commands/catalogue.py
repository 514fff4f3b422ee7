"""The mechanisms, instances and strategies of the bandit game that `lowerbounds list` shows."""

from dataclasses import fields

from lowerbounds.api.catalogue import CatalogueEntry, entries_of
from lowerbounds.bandits.instances import INSTANCES
from lowerbounds.bandits.mechanisms import MECHANISMS
from lowerbounds.bandits.tactics import PRESETS, Tactic


def catalogue() -> dict[str, list[CatalogueEntry]]:
    """The sections that `list` shows for this game."""
    parameters = tuple(each.name for each in fields(Tactic))
    arms = [
        CatalogueEntry(name, parameters if preset else (), summary.replace("`", ""))
        for name, (preset, summary) in PRESETS.items()
    ]
    features = CatalogueEntry("features", ("y",), "With θ unknown, pretends that its features are y.")
    return {
        "bandit mechanisms": entries_of(MECHANISMS),
        "bandit instances": entries_of(INSTANCES, skip=0),
        "bandit arms": [*arms, features],
    }
