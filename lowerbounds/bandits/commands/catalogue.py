"""The mechanisms, instances and strategies of the bandit game that `lowerbounds list` shows."""

from lowerbounds.api.catalogue import CatalogueEntry, entries_of
from lowerbounds.bandits.commands.strategy_names import DISGUISES
from lowerbounds.bandits.instances import INSTANCES
from lowerbounds.bandits.mechanisms import MECHANISMS
from lowerbounds.bandits.strategies.tactics import PRESETS


def catalogue() -> dict[str, list[CatalogueEntry]]:
    """The sections that `list` shows for this game."""
    arms = [
        CatalogueEntry(name, (*preset, "...") if preset else (), summary.replace("`", ""))
        for name, (preset, summary) in PRESETS.items()
    ]
    arms += [CatalogueEntry(name, ("y", "...")[name != "features" :], summary) for name, summary in DISGUISES.items()]
    return {
        "bandit mechanisms": entries_of(MECHANISMS),
        "bandit instances": entries_of(INSTANCES, skip=0),
        "bandit arms": arms,
    }
