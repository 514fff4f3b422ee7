"""Small sizes for teaching, so that a built-in construction can be named without its parameters."""

from collections.abc import Mapping
from typing import Any

from lowerbounds.api.catalogue import constructions
from lowerbounds.commands.names import InstanceLike
from lowerbounds.core.specs import parse_spec

_SIZE = 3


def with_example_parameters(source: InstanceLike) -> InstanceLike:
    if not isinstance(source, str) or (name := source.partition(":")[0]) not in constructions():
        return source
    sizes = {key: str(max(least, _SIZE)) for key, least in constructions()[name].least.items()}
    sizes.update(parse_spec(source).parameters)
    return f"{name}:{','.join(map('='.join, sizes.items()))}" if sizes else source


def as_an_example(source: InstanceLike, options: Mapping[str, Any]) -> tuple[InstanceLike, dict[str, Any]]:
    """A built-in name that comes with no parameter and no choice of agents gets the setting that shows its point."""
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, str) and source in constructions() and given.keys().isdisjoint(("agents", "gamma")):
        sizes = dict(constructions()[source].lesson_example)
        given |= {"gamma": sizes.pop("gamma")} if "gamma" in sizes else {}
        source += f":{','.join(f'{name}={value}' for name, value in sizes.items())}" * bool(sizes)
    return with_example_parameters(source), given
