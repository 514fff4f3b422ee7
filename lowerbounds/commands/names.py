"""From what the user typed or passed to a learner, a construction or an instance."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

from lowerbounds.adversaries.construction import Construction
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.exclusive import exclusive
from lowerbounds.core.files import PathLike
from lowerbounds.core.specs import bind, looks_like_path, parse_spec
from lowerbounds.formats.classes import CLASS_NAMES
from lowerbounds.formats.convert import instance_from
from lowerbounds.formats.graphs.file_graph import has_weights
from lowerbounds.formats.node_names import NodeNames
from lowerbounds.formats.sources import read_class, read_instance, split_parameters
from lowerbounds.game.instance import Hypotheses, Instance
from lowerbounds.game.problem import Learner
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.learners.external import Program
from lowerbounds.learners.handle import LearnerFactory
from lowerbounds.learners.patient import Patient
from lowerbounds.submissions.loading import load_class
from lowerbounds.submissions.ownership import submitted

if TYPE_CHECKING:
    import networkx as nx

LearnerLike: TypeAlias = "PathLike | Callable[..., Learner]"
InstanceLike: TypeAlias = "PathLike | Construction | Instance | nx.Graph[Any]"
ClassLike: TypeAlias = PathLike | Hypotheses
"""A JSON file, a name such as `singletons` or `up-to:k=2`, or the hypotheses themselves."""

Trust: TypeAlias = str | Iterable[str]
"""The names of modules, or of functions in them, that the user vouches keep no state."""

_LEARNER_SHAPE = "a class with the methods classifier(self) and update(self, node, label)"


def constructions() -> Mapping[str, type[Construction]]:
    catalogue: Mapping[str, type[Construction]] = import_module("lowerbounds_constructions").CONSTRUCTIONS
    return catalogue


def _is_learner(kind: type) -> bool:
    return all(callable(getattr(kind, method, None)) for method in ("classifier", "update")) and not inspect.isabstract(
        kind
    )


def _is_construction(kind: type) -> bool:
    return issubclass(kind, Construction) and not inspect.isabstract(kind)


def learner_factory(
    learner: LearnerLike, parameters: Mapping[str, Any] | None = None, trust: Trust = (), ignore_state_key: bool = False
) -> LearnerFactory:
    """A built-in name, `file.py:Name`, `exec:COMMAND` or a class, with its parameters."""
    given = dict(parameters or {})
    if isinstance(learner, str | os.PathLike):
        name = os.fspath(learner)
        spec = parse_spec(name)
        if spec.file is not None:
            factory = load_class(spec.file, spec.name, "learner", _is_learner, _LEARNER_SHAPE)
        elif spec.name in LEARNERS:
            factory = LEARNERS[spec.name]
        elif spec.name == "exec":
            factory, spec = Program(spec.parameters.get("command", "")), replace(spec, parameters={})
        else:
            others = "Or give a file, as mine.py:Name, or a program, as 'exec:perl mine.pl'."
            raise InputError(f"{unknown('learner', spec.name or name, LEARNERS)} {others}")
        given = bind(factory, spec.parameters, spec.file or spec.name or name, skip=1, supplied=given) | given
    elif callable(learner) and (not isinstance(learner, type) or _is_learner(learner)):
        factory, name = learner, getattr(getattr(learner, "func", learner), "__name__", "learner")
    else:
        raise InputError(f"A learner is {_LEARNER_SHAPE}. Pass the class itself, not {learner!r}.")
    try:
        inspect.signature(factory).bind(None, **given)
    except TypeError as error:
        call = ", ".join(["problem", *(f"{key}=..." for key in given)])
        raise InputError(
            f"Cannot call {name}({call}): {error}. A learner's __init__ takes the problem first."
        ) from None
    if factory is Patient and "inner" in given:
        given["inner"] = learner_factory(given["inner"])
    trusted = (trust,) if isinstance(trust, str) else tuple(trust)
    for module in trusted:
        if not (isinstance(module, str) and all(map(str.isidentifier, module.split(".")))):
            raise InputError(f"trust takes the name of a module, such as scipy or mylab.graphs, not {module!r}.")
    return LearnerFactory(name, factory, given, trusted, use_state_key=not ignore_state_key)


@exclusive()
def construction(spec: str) -> Construction:
    """The construction that a name such as `star:k=3,d=2` or `mine.py:Ladder:n=4` stands for."""
    parsed = parse_spec(spec)
    if parsed.file is not None:
        shape = "a subclass of lowerbounds.Construction with graph, hypotheses and guarantee"
        kind = load_class(parsed.file, parsed.name, "construction", _is_construction, shape)
    elif parsed.name is not None and parsed.name in constructions():
        kind = constructions()[parsed.name]
    else:
        raise InputError(f"{unknown('construction', parsed.name or spec, constructions())} No such file exists either.")
    arguments = bind(kind, parsed.parameters, parsed.file or parsed.name or spec)
    with submitted(f"Building {spec}"):
        built = kind(**arguments)
    if not isinstance(built, Construction):
        raise InputError(f"{spec} is not a construction.")
    return built


def instance_named(
    source: InstanceLike, hypotheses: ClassLike | None = None
) -> tuple[str, Instance, Construction | None]:
    """A name for the instance, the instance, and its construction if it has one.

    `hypotheses` is the class for a graph or a data file, where it replaces any that the file has.
    """
    if hasattr(source, "adjacency"):
        source = _with_class(source, hypotheses)
    elif isinstance(source, str | os.PathLike) and is_data_file(name := os.fspath(source)):
        given = None if hypotheses is None else partial(read_class, hypotheses)
        return name, instance_from(read_instance(name, given)), None
    elif hypotheses is not None and isinstance(source, str | os.PathLike | Construction | Instance):
        raise InputError(f"hypotheses go with a graph or a data file, and {source} is neither.")
    if isinstance(source, Instance):
        return repr(source).strip("<>").removeprefix("Instance: "), source, None
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        source = construction(name)
    elif isinstance(source, Construction):
        name = repr(source)
    else:
        raise InputError(f"An instance is a name, a file, a Construction, an Instance or a graph, not {source!r}.")
    with submitted(f"Building {name}"):
        return name, source.instance, source


def _with_class(graph: Any, hypotheses: ClassLike | None) -> Instance:
    if hypotheses is None:
        raise InputError(f"A graph needs a class: pass hypotheses=[{{...}}, ...], a JSON file, or {CLASS_NAMES}.")
    if has_weights(weight for *_, weight in graph.edges(data="weight")):
        warnings.warn("The graph's edge weights have no effect.", UserWarning, stacklevel=1)
    if isinstance(hypotheses, str | os.PathLike):
        nodes = {str(node): node for node in graph}
        hypotheses = {name: [nodes[x] for x in xs] for name, xs in read_class(hypotheses, NodeNames(nodes)).items()}
    return Instance(graph, hypotheses)


def is_data_file(name: str) -> bool:
    """True if an instance's name is a path, perhaps with parameters, and not a construction."""
    head = name.partition(":")[0]
    if head in constructions() or name.endswith(".py") or ".py:" in name:
        return False
    return os.path.exists(split_parameters(name)[0]) or looks_like_path(name)
