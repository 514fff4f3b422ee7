"""A construction: an instance, an adversary written as a table of cases, and a guarantee."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from lowerbounds.core import display
from lowerbounds.core.errors import InputError
from lowerbounds.core.limits import check_size
from lowerbounds.core.numbers import whole
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Hypotheses, Instance
from lowerbounds.submissions.ownership import submitted

if TYPE_CHECKING:
    import networkx as nx

    from lowerbounds.adversaries.view import View


@dataclass(frozen=True)
class Move:
    """What the adversary does in a round. Build it with `observe` or `send`."""

    label: int
    observed: Any = None
    agent: Any = None
    then: Hashable = None
    """The phase that the adversary enters after this round; None keeps the current one."""
    case: str | None = None


def observe(node: Any, label: int, *, then: Hashable = None) -> Move:
    """Let the learner observe (`node`, `label`). Which agent it was is settled at the end of the game."""
    return Move(label, observed=node, then=then)


def send(agent: Any, label: int, *, to: Any = None, then: Hashable = None) -> Move:
    """Name the agent. It goes to `to`, or else to `view.destination(agent)`; a random agent draws its own."""
    return Move(label, observed=to, agent=agent, then=then)


@dataclass(frozen=True)
class Case:
    """One row of a proof's case analysis."""

    name: str
    when: Callable[[View], object]
    """The row applies if this is true and no earlier row applies."""
    move: Callable[[View], Move]
    says: str
    """The row's argument, in a sentence."""
    mistake: bool = True
    """True if the move is claimed to be a mistake of the learner's."""
    drops: int | None = 0
    """The most hypotheses that the move is claimed to rule out; None for any number."""
    phase: Hashable = None
    """The phase in which the row applies; None for every phase."""

    def __post_init__(self) -> None:
        if self.drops is not None:
            whole(self.drops, f"drops, in the case {self.name!r},", 0)


@dataclass(frozen=True)
class Construction(ABC):
    """Subclass this as a frozen dataclass whose fields are the parameters.

    Everything is written for one copy. The engine plays the `d` copies one after another, so the
    adversary must work from any weights that earlier rounds may have left.
    """

    d: int = field(default=1, kw_only=True)

    source: ClassVar[str] = ""
    """Where the construction comes from."""
    promise: ClassVar[str] = ""
    """The guarantee as a formula, for people."""
    invariant: ClassVar[str] = ""
    """What stays true from round to round, and why the count follows, for people."""
    significance: ClassVar[str] = ""
    """For a lesson: when the count holds, and which rate it gives."""
    glossary: ClassVar[Mapping[str, str]] = {}
    """For a lesson: the meaning of each term of the construction's own."""
    lesson_example: ClassVar[Mapping[str, object]] = {}
    """The parameters, and perhaps `gamma`, that show the point best. They are for a built-in name that comes alone."""
    agents: ClassVar[Agents] = Agents("revealed-arb")
    """The agents that commands use by default."""
    hides_target: ClassVar[bool] = False
    """True if the adversary draws its target at random, and looks only at the chances of the learner's classifiers.

    Its cases get a `ChanceView`, and its guarantee is an expectation that also holds for randomized learners.
    """
    first_phase: ClassVar[Hashable] = "open"
    least: ClassVar[dict[str, int]] = {}
    """Parameters that are whole numbers, with their least values."""

    def __post_init__(self) -> None:
        for name, least in {**self.least, "d": 1}.items():
            whole(getattr(self, name), name, least)
        check_size(**{"nodes": 1, **self.size()}, copies=self.d)

    def size(self) -> dict[str, int]:
        """Any of `nodes`, `edges`, `hypotheses` and `labels` of one copy, so that too large a one is never built."""
        return {}

    @abstractmethod
    def graph(self) -> nx.Graph[Any]:
        """One copy of the manipulation graph. Self-loops are implied."""

    @abstractmethod
    def hypotheses(self) -> Hypotheses:
        """One copy of the class: the positive nodes of each hypothesis."""

    @abstractmethod
    def guarantee(self, agents: Agents, rounds: int | None) -> int | float | None:
        """The mistakes forced in one copy from every deterministic learner; None if nothing is promised.

        With random agents it is an expectation over `rounds` rounds.
        """

    def layout(self) -> Mapping[Any, tuple[float, float]] | None:
        """Where the proof draws each node of one copy: x to the right and y downwards, about 1 apart."""
        return None

    def cases(self) -> Sequence[Case]:
        """The adversary. The first row that applies is played."""
        return ()

    def finished(self, view: View) -> bool:
        """True once the adversary is done with this copy. It must not depend on the current classifier."""
        return view.alive <= 1

    def move(self, view: View) -> Move | None:
        """The move for this round, or None if no case applies. Override it for an adversary in plain Python."""
        for case in self.table:
            if case.phase in (None, view.phase) and case.when(view):
                move = case.move(view)
                return (
                    Move(move.label, move.observed, move.agent, move.then, case.name)
                    if isinstance(move, Move)
                    else move
                )
        return None

    @classmethod
    def has_adversary(cls) -> bool:
        return cls.cases is not Construction.cases or cls.move is not Construction.move

    def owed(self, view: View) -> Any:
        """For `prove`: the mistakes that can still be forced in this copy. Only a mistake may lower it, by 1."""
        return view.alive - 1

    def holds(self, view: View) -> Any:
        """For `prove`: an invariant, true at the start and after every round."""
        return True

    def progress(self, view: View) -> Sequence[Any]:
        """For `prove`: why waiting ends.

        In a round with no mistake that drops no hypothesis, one of these numbers is at least 0 and falls by at
        least 1, and none before it grows.
        """
        return ()

    @cached_property
    def table(self) -> tuple[Case, ...]:
        with submitted(f"{type(self).__name__}.cases()"):
            cases = tuple(self.cases())
        if not all(isinstance(case, Case) for case in cases):
            raise InputError(f"{type(self).__name__}.cases() must give a list of Case objects.")
        if len({case.name for case in cases}) < len(cases):
            raise InputError(f"Two cases of {type(self).__name__} have the same name.")
        return cases

    @cached_property
    def one_copy(self) -> Instance:
        if not isinstance(self.agents, Agents):
            raise InputError(f"{type(self).__name__}.agents must be an Agents object, such as Agents('revealed-std').")
        return Instance(self.graph(), self.hypotheses(), agents=self.agents)

    @cached_property
    def instance(self) -> Instance:
        """All `d` copies."""
        return self.one_copy.repeated(self.d)

    def single(self) -> Self:
        """The same construction with one copy."""
        twin = copy.copy(self)
        vars(twin).update(d=1, instance=self.one_copy)
        return twin

    def _repr_svg_(self) -> str | None:
        return display.markup(self)

    @property
    def parameters(self) -> dict[str, Any]:
        named = {each.name: getattr(self, each.name) for each in fields(self) if each.init}
        named["d"] = named.pop("d")
        return named
