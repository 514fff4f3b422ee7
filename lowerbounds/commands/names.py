"""Finding the learner, the construction or the instance that a user has named or passed."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from inspect import Parameter
from typing import TYPE_CHECKING, Any

from lowerbounds.adversaries.construction import Construction
from lowerbounds.api.catalogue import constructions
from lowerbounds.core.errors import InputError
from lowerbounds.core.exclusive import exclusive
from lowerbounds.core.files import PathLike
from lowerbounds.core.specs import looks_like_path, parse_spec, program_in, signature_of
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
from lowerbounds.submissions.ownership import submitted
from lowerbounds.submissions.resolving import Interface, has_methods, resolve, resolve_name

if TYPE_CHECKING:
    import networkx as nx

type LearnerLike = PathLike | Callable[..., Learner]
type InstanceLike = PathLike | Construction | Instance | nx.Graph[Any]
type ClassLike = PathLike | Hypotheses
"""A JSON file, a name such as `singletons` or `up-to:k=2`, or the hypotheses themselves."""

type Trust = str | Iterable[str]
"""The names of modules, or of functions in them, that the user vouches keep no state."""

_LEARNER = Interface(
    "learner",
    "a class with the methods classifier(self) and update(self, node, label)",
    lambda candidate: (
        has_methods("classifier", "update")(candidate) or has_methods("distribution", "update")(candidate)
    ),
    "Or give a file, as mine.py:Name, or a program, as 'exec:perl mine.pl'.",
)
_CONSTRUCTION = Interface(
    "construction",
    "a subclass of lowerbounds.Construction with graph, hypotheses and guarantee",
    lambda candidate: issubclass(candidate, Construction),
    "No such file exists either.",
)


def learner_factory(
    learner: LearnerLike, parameters: Mapping[str, Any] | None = None, trust: Trust = (), ignore_state_key: bool = False
) -> LearnerFactory:
    """A built-in name, `file.py:Name`, `exec:COMMAND` or a class, with its parameters."""
    if isinstance(learner, str | os.PathLike) and (command := program_in(name := os.fspath(learner))) is not None:
        factory = replace(resolve(Program(command), _LEARNER, {}, parameters), name=name)
    else:
        factory = resolve(learner, _LEARNER, LEARNERS, parameters)
    given = dict(factory.parameters)
    if factory.create is Patient and "inner" in given:
        given["inner"] = learner_factory(given["inner"])
    trusted = (trust,) if isinstance(trust, str) else tuple(trust)
    for module in trusted:
        if not (isinstance(module, str) and all(map(str.isidentifier, module.split(".")))):
            raise InputError(f"trust takes the name of a module, such as scipy or mylab.graphs, not {module!r}.")
    return LearnerFactory(factory.name, factory.create, given, trusted, use_state_key=not ignore_state_key)


@exclusive()
def construction(spec: str) -> Construction:
    """The construction that a name such as `star:k=3,d=2` or `mine.py:Ladder:n=4` stands for."""
    factory = resolve_name(spec, _CONSTRUCTION, constructions())
    with submitted(f"Building {spec}"):
        built = factory.create(**factory.parameters)
    if not isinstance(built, Construction):
        raise InputError(f"{spec} is not a construction.")
    return built


@dataclass(frozen=True)
class PartlyNamed:
    """A kind of construction with some of its parameters, as in `layered-tree:k1=3`."""

    kind: type[Construction]
    parameters: Mapping[str, Any]
    given_as: str | Construction | None = None

    @property
    def head(self) -> str:
        """The name without the parameters."""
        if not isinstance(self.given_as, str):
            return self.kind.__name__
        spec = parse_spec(self.given_as)
        return ":".join(filter(None, (spec.file, spec.name)))

    @property
    def with_defaults(self) -> dict[str, Any]:
        named = signature_of(self.kind).parameters
        values = {name: self.parameters.get(name, each.default) for name, each in named.items()}
        return {name: value for name, value in values.items() if value is not Parameter.empty}

    @property
    def missing(self) -> list[str]:
        """The parameters that have neither a value nor a default."""
        named = signature_of(self.kind).parameters.values()
        required = [each.name for each in named if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        return [name for name in required if name not in self.with_defaults]

    def name(self, more: Mapping[str, Any] | None = None) -> str:
        if not more and self.given_as is not None:
            return self.given_as if isinstance(self.given_as, str) else repr(self.given_as)
        listed = ",".join(f"{name}={value}" for name, value in {**self.parameters, **(more or {})}.items())
        return ":".join(filter(None, (self.head, listed)))

    def built(self, more: Mapping[str, Any] | None = None) -> Construction:
        if not more and isinstance(self.given_as, Construction):
            return self.given_as
        with submitted(f"Building {self.name(more)}"):
            return self.kind(**self.parameters, **more or {})


def partly_named(spec: str) -> PartlyNamed:
    factory = resolve_name(spec, _CONSTRUCTION, constructions(), complete=False)
    if not (isinstance(factory.create, type) and issubclass(factory.create, Construction)):
        built = construction(spec)  # a function that makes one
        return PartlyNamed(type(built), built.parameters, built)
    return PartlyNamed(factory.create, factory.parameters, spec)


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
