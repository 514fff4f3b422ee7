"""What a learner must answer and what it is told: the read-only problem, and its version space as a value."""

import itertools
import math
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, Self, cast, overload

from lowerbounds.core.bits import members
from lowerbounds.core.errors import InputError
from lowerbounds.core.immutable import immutable
from lowerbounds.core.numbers import written
from lowerbounds.game.agents import Agents
from lowerbounds.game.classifiers import ClassifierReader
from lowerbounds.game.instance import Instance, Node, NodeSet
from lowerbounds.game.memory import Memory
from lowerbounds.game.rules import Position, Rules
from lowerbounds.game.variant import PLAIN, Variant
lazy from lowerbounds.game.graph import sealed_graph

if TYPE_CHECKING:
    import networkx as nx

Hypothesis = frozenset[Node]


class Learner(Protocol):
    def classifier(self) -> Any:
        """The nodes labelled positive in this round, as any iterable."""

    def update(self, node: Any, label: int) -> object:
        """Called after every round with the observed node and the true label."""


class _ReadOnly:
    """Attributes cannot be set, so a copy may be the object itself."""

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is read-only; keep {name!r} in the learner")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is read-only")

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Problem(_ReadOnly):
    """The graph, the class and the agents' model. It never tells which hypothesis is the target."""

    agents: Agents
    _variant: Variant
    _instance: Instance
    _handed_out: dict[int, object]
    """Every constant that the learner was given, by id. Copies of a learner share these."""
    _relatives: dict[tuple[Agents, Variant], Problem]

    def __init__(
        self, instance: Instance, agents: Agents, variant: Variant = PLAIN, handed_out: dict[int, object] | None = None
    ) -> None:
        shared = {} if handed_out is None else handed_out
        vars(self).update(agents=agents, _variant=variant, _instance=instance, _handed_out=shared, _relatives={})
        self._relatives[agents, variant] = self
        self._share(self, agents, instance, instance.numbered)

    def _share(self, *constants: object) -> None:
        self._handed_out.update((id(constant), constant) for constant in constants)

    @cached_property
    def graph(self) -> nx.DiGraph[Any]:
        """The manipulation graph, frozen, with its self-loops."""
        graph = sealed_graph(self._instance)
        self._share(graph, graph._node, graph._succ, graph._pred)
        frozen: nx.DiGraph[Any] = graph
        return frozen

    @cached_property
    def hypotheses(self) -> Sequence[Hypothesis]:
        """Each hypothesis as its positive nodes. With copies, they are made only when asked for."""
        instance = self._instance
        hypotheses: Sequence[Hypothesis]
        if instance.copies > 1:
            hypotheses = _Product([copy.hypotheses for copy in self.copies])
        else:
            hypotheses = tuple(frozenset(NodeSet(instance, nodes)) for nodes in instance.numbered.hypotheses)
            self._share(*hypotheses)
        self._share(hypotheses)
        return hypotheses

    @cached_property
    def copies(self) -> tuple[Problem, ...]:
        """One problem for each copy, with the nodes named as they are here."""
        instance = self._instance
        if instance.copies == 1:
            return (self,)
        return tuple(
            Problem(instance.single(c), self.agents, self._variant, self._handed_out) for c in range(instance.copies)
        )

    @property
    def errors(self) -> int:
        """The target gives all but at most this many agents their labels, in all copies together."""
        return self._variant.errors

    @property
    def feedback(self) -> str:
        return self._variant.feedback

    @property
    def size(self) -> int:
        return self._instance.size

    @cached_property
    def ldim(self) -> int:
        return self._instance.ldim

    @cached_property
    def k_in(self) -> int:
        return self._instance.k_in

    @cached_property
    def k_out(self) -> int:
        return self._instance.k_out

    def under(self, agents: Agents, feedback: str | None = None) -> Problem:
        """The same graph and class with other agents, and perhaps other feedback, for a learner that wraps another."""
        key = agents, Variant(self.errors, feedback or self.feedback)
        if key not in self._relatives:
            self._relatives[key] = Problem(self._instance, *key, self._handed_out)
        return self._relatives[key]

    def version_space(self) -> VersionSpace:
        """All hypotheses, before the first round."""
        return VersionSpace(self, self._rules.start())

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self._instance, self.agents, self._variant)

    @cached_property
    def _reader(self) -> ClassifierReader:
        return ClassifierReader(self._instance)


def instance_of(problem: Problem) -> Instance:
    """The bitmask form of a problem, for built-in learners."""
    return problem._instance


def rules_of(problem: Problem) -> Rules:
    return problem._rules


def computed_once[T](problem: Problem, key: Hashable, compute: Callable[[], T]) -> T:
    """A constant of the problem that all runs of a built-in learner share, and that is no part of their state."""
    known = vars(problem).setdefault("_computed", {})
    if key not in known:
        known[key] = compute()
        problem._share(known[key])
    constant: T = known[key]
    return constant


def constants_of(problem: Problem) -> dict[int, object]:
    """The objects, by id, that belong to the problem and not to a learner's state. It grows with use."""
    return problem._handed_out


@immutable
class VersionSpace(_ReadOnly):
    """The hypotheses that fit everything seen so far: an immutable, hashable collection.

    It also holds what the agents remember, because that decides who can have made a move.
    """

    _problem: Problem
    _position: Position

    def __init__(self, problem: Problem, position: Position) -> None:
        if problem.errors and len(position.alive) > 1:
            raise InputError(
                "A version space does not support label errors with copies, which share them. "
                "Take one from each of problem.copies."
            )
        vars(self).update(_problem=problem, _position=position)

    def after(self, classifier: Iterable[Node], node: Node, label: int, origin: Node = None) -> VersionSpace:
        """The version space once `classifier` was played and (`node`, `label`) observed. Call it every round.

        Give the agent's `origin` if the learner is told it.
        """
        problem = self._problem
        number = problem._instance.numbers.get(node)
        if number is None or label not in (0, 1):
            raise ValueError(f"({node!r}, {label!r}) is not a node of this problem with the label 0 or 1")
        agent = None if origin is None else problem._instance.numbers[origin]
        positives = problem._reader.read(classifier)
        return VersionSpace(problem, problem._rules.after(self._position, positives, number, label, agent))

    @property
    def copies(self) -> tuple[VersionSpace, ...]:
        """The version space of each copy."""
        alive, memories = self._position
        parts = enumerate(self._problem.copies)
        return tuple(VersionSpace(each, Position(alive[c : c + 1], memories[c : c + 1])) for c, each in parts)

    @property
    def size(self) -> int:
        return math.prod(alive.bit_count() for alive in alive_in(self))

    def _survivors(self) -> _Product:
        parts = zip(self._problem.copies, alive_in(self), strict=True)
        return _Product([[copy.hypotheses[number] for number in members(alive)] for copy, alive in parts])

    def __iter__(self) -> Iterator[Hypothesis]:
        return iter(self._survivors())

    def __contains__(self, hypothesis: object) -> bool:
        return hypothesis in self._survivors()

    def __len__(self) -> int:
        return _length(self.size)

    def __bool__(self) -> bool:
        return all(self._position.alive)

    @cached_property
    def _key(self) -> Hashable:
        alive, memories = self._position
        return id(self._problem), alive, () if self._problem.agents.may_go_anywhere else tuple(m.key for m in memories)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, VersionSpace) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<VersionSpace: {written(self.size)} of {written(self._problem.size)} hypotheses>"


class _MemoriesOnDemand:
    """Stands in for a tuple of the agents' memories."""

    def __init__(self, memory_of: Callable[[int], Memory], copies: range) -> None:
        self._memory_of, self._copies = memory_of, copies

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return _MemoriesOnDemand(self._memory_of, self._copies[index])
        return self._memory_of(self._copies[index])


def space_at(problem: Problem, alive: tuple[int, ...], memory_of: Callable[[int], Memory]) -> VersionSpace:
    """The version space of a game. The agents' memory of a copy is asked for only if the space is compared or moved."""
    return VersionSpace(problem, Position(alive, cast(Any, _MemoriesOnDemand(memory_of, range(len(alive))))))


def alive_in(space: VersionSpace) -> tuple[int, ...]:
    """The surviving hypotheses of each copy as bitmasks, for built-in learners."""
    return space._problem._rules.errors.alive(space._position.alive)


def _length(size: int) -> int:
    if size > sys.maxsize:
        raise OverflowError(
            f"len() cannot hold {written(size)} hypotheses; use .size, and work on each of .copies in turn"
        )
    return size


class _Product(Sequence[Hypothesis]):
    """Every union of one hypothesis from each factor, in the order of `itertools.product`."""

    def __init__(self, factors: Sequence[Sequence[Hypothesis]]) -> None:
        self._factors = factors
        self._size = math.prod(map(len, factors))

    def __len__(self) -> int:
        return _length(self._size)

    def __bool__(self) -> bool:
        return self._size > 0

    def __iter__(self) -> Iterator[Hypothesis]:
        if len(self._factors) == 1:
            return iter(self._factors[0])
        return itertools.starmap(frozenset[Node]().union, itertools.product(*self._factors))

    def __contains__(self, hypothesis: object) -> bool:
        if not isinstance(hypothesis, set | frozenset):
            return False
        parts = [hypothesis & frozenset[Node]().union(*factor) for factor in self._factors]
        covered = sum(map(len, parts)) == len(hypothesis)
        return covered and all(part in factor for part, factor in zip(parts, self._factors, strict=True))

    @overload
    def __getitem__(self, index: int) -> Hypothesis: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Hypothesis]: ...
    def __getitem__(self, index: int | slice) -> Hypothesis | Sequence[Hypothesis]:
        if isinstance(index, slice):
            return [self[number] for number in range(self._size)[index]]
        number = range(self._size)[index]
        parts = []
        for factor in reversed(self._factors):
            number, digit = divmod(number, len(factor))
            parts.append(factor[digit])
        return frozenset[Node]().union(*reversed(parts))
