"""Small sizes for teaching, so that a built-in construction can be named without its parameters."""

from lowerbounds.api.names import InstanceLike, constructions

_SIZE = 3


def with_example_parameters(source: InstanceLike) -> InstanceLike:
    if not isinstance(source, str) or source not in constructions():
        return source
    sizes = [f"{name}={max(least, _SIZE)}" for name, least in constructions()[source].least.items()]
    return f"{source}:{','.join(sizes)}" if sizes else source
