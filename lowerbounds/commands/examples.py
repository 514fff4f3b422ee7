"""Small sizes for teaching, so that a built-in construction can be named without its parameters."""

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
