"""The proof by z3: the table that runs is run on symbolic values, and each path through it is checked.

The induction is over the rounds of one copy. If `owed` starts at the count, falls only with a mistake and
ends at 0 or below, a game that ends has that many mistakes. `progress` shows that a game that never ends
has mistakes without end.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from lowerbounds.adversaries.construction import Case, Construction
from lowerbounds.adversaries.runner import next_move
from lowerbounds.core.budget import OutOfBudget
from lowerbounds.core.errors import IllegalMove, LowerboundsError, Undecided
from lowerbounds.core.unknowns import no_refusal_caught
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.paths import Impossible, Path, every_path
from lowerbounds.proofs.queries import Queries
from lowerbounds.proofs.report import STATELESS, Attempt, Failure, Obligation, effect_of, joined_tables
from lowerbounds.proofs.terms import concrete, conjunction, disjunction, negation, number, truth
from lowerbounds.proofs.unreadable import unreadable
from lowerbounds.submissions.ownership import submitted

BY_INDUCTION = "Induction over rounds and copies turns these obligations into the count."
_NUMBERS = "The adversary only computes with the numbers that the view gives it, and does not test their type."
_RANGE = "A weight is at least 0 and below 1/(1 - gamma); at gamma = 0 it is 0 or 1."
_DISTINCT = "For rational 0 < gamma < 1, two weights that differ never become equal (rational root theorem)."
_UNNAMED = "the move"


class States(Protocol):
    """All states of one copy, written down for z3: either at one size, or for many sizes at once."""

    queries: Queries
    count: str
    """In words, what must be owed at the start."""

    @property
    def agents(self) -> Agents: ...

    def construction(self, path: Path) -> Construction: ...

    def view(self, path: Path, phase: Hashable, *, in_round: bool = False) -> Any:
        """Of any state at all. Only `in_round` does it show the classifier."""

    def first_view(self, path: Path, phase: Hashable) -> Any:
        """Of any state in which a copy can start."""

    def view_after(self, path: Path, phase: Hashable, agent: Any, node: Any, label: int, case: Case | None) -> Any:
        """Of the state after the learner has seen (node, label), from this agent or, if None, from any."""

    def covers_count(self, path: Path, owed: Any) -> str:
        """The fact that so many mistakes in each copy are enough."""

    def distinct_weights(self, after: Any) -> list[str]:
        """Facts that the weights which this view was asked for differ if they differed before the round."""

    def failure(self, path: Path, phase: Hashable, obligation: str, reason: str, fact: str) -> Failure:
        """A state of the path in which the fact is true."""


class _Broken(BaseException):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def _case_key(name: str) -> str:
    return f"the case {name}"


def by_induction(states: States) -> Attempt:
    """Prove that one copy yields the count, from any weights if there are several copies."""
    return _Induction(states).run()


class _Induction:
    def __init__(self, states: States) -> None:
        self._states = states
        self._cases: dict[str, Case] = {}
        self._phases: list[Hashable] = []
        self._paths: Counter[str] = Counter()
        self._inhabited: set[str] = set()
        """The cases whose premises may be satisfiable."""
        ranged = [_RANGE] if states.agents.weighs_past else []
        self._attempt = Attempt(trusted=[STATELESS, _NUMBERS, BY_INDUCTION, *ranged])

    def run(self) -> Attempt:
        attempt = self._attempt
        try:
            self._explore(self._start)
            for phase in self._phases:  # it grows as moves enter new phases
                self._explore(self._round, phase)
        except _Broken as broken:
            attempt.failure = broken.failure
        except (OutOfBudget, Undecided) as limit:
            attempt.stopped = str(limit)
        attempt.obligations = self._obligations()
        return attempt

    def _explore(self, check: Callable[..., None], *arguments: Hashable) -> None:
        for path in every_path(self._states.queries):
            with suppress(Impossible):
                check(path, *arguments)

    def _enter(self, phase: Hashable) -> None:
        if phase not in self._phases:
            self._phases.append(phase)

    @contextmanager
    def _running(self, path: Path, phase: Hashable, obligation: str) -> Iterator[None]:
        """Around the construction's code. If the adversary raises in a state that exists, the obligation fails."""
        path.eager = obligation == "cover"
        with submitted("The adversary"):
            try:
                with no_refusal_caught():
                    yield
                return
            except (OutOfBudget, Undecided, IllegalMove) as limit:
                error: Exception = limit
            except LowerboundsError:
                raise
            except Exception as raised:
                error = raised
        if isinstance(error, OutOfBudget | Undecided):
            raise error
        if not path.allows("true", f"{obligation}: is this state possible?"):
            raise Impossible
        if isinstance(error, TypeError | AttributeError):
            raise unreadable(error)
        if not path.eager:
            raise Undecided(f"a measure or invariant that raises {error!r}")
        reason = str(error) if isinstance(error, IllegalMove) else f"the construction raises {error!r}"
        raise _Broken(self._states.failure(path, phase, obligation, reason, "true"))

    def _require(self, path: Path, phase: Hashable, goals: Mapping[str, tuple[str, str]]) -> None:
        """`goals` gives, by obligation, a fact and what it means if that is false."""
        for obligation, (fact, reason) in goals.items():
            if fact != "true" and path.allows(negation(fact), obligation):
                raise _Broken(self._states.failure(path, phase, obligation, reason, negation(fact)))

    def _start(self, path: Path) -> None:
        construction = self._states.construction(path)
        with self._running(path, None, "start"):
            phase = concrete(construction.first_phase)
        self._enter(phase)
        with self._running(path, phase, "start"):
            self._cases = {case.name: case for case in joined_tables([self._cases.values(), construction.table])}
            view = self._states.first_view(path, phase)
            holds = truth(construction.holds(view))
            enough = self._states.covers_count(path, construction.owed(view))
        self._note(path, "start")
        goals = {
            "invariant": (holds, "the invariant is false at the start"),
            "start": (enough, f"fewer than {self._states.count} are owed at the start"),
        }
        self._require(path, phase, goals)

    def _round(self, path: Path, phase: Hashable) -> None:
        states = self._states
        construction, before = states.construction(path), states.view(path, phase)
        with self._running(path, phase, "invariant"):
            if not construction.holds(before):
                return
        with self._running(path, phase, "cover"):
            finished = bool(construction.finished(before))
        if finished:
            with self._running(path, phase, "end"):
                owed = number(construction.owed(before))
            self._note(path, "end")
            reason = "the adversary stops while mistakes are still owed"
            self._require(path, phase, {"end": (f"(<= {owed} 0.0)", reason)})
            return
        view = states.view(path, phase, in_round=True)
        with self._running(path, phase, "cover"):
            move = next_move(construction, view, view.is_node)
            node = view.destination(move.agent) if move.observed is None else move.observed
            label, then = int(move.label), concrete(move.then)
            case = next((each for each in joined_tables([construction.table]) if each.name == move.case), None)
        name = _UNNAMED if case is None else case.name
        after = states.view_after(path, phase if then is None else then, move.agent, node, label, case)
        reason = f"{name!r} shows ({view.name(node)}, {label}), which no agent and surviving hypothesis allow"
        self._require(path, phase, {f"legal: {name}": (f"(>= {number(after.alive)} 1.0)", reason)})
        self._note(path, _case_key(name))
        self._enter(after.phase)
        self._step(path, construction, case, before, after, mistake=view.label(node) != label)

    def _step(
        self, path: Path, construction: Construction, case: Case | None, before: Any, after: Any, *, mistake: bool
    ) -> None:
        name, phase = _UNNAMED if case is None else case.name, before.phase
        path.eager = False
        dropped = number(before.alive - after.alive)
        if case is not None:
            few = "true" if case.drops is None else f"(<= {dropped} {number(case.drops)})"
            fact = conjunction([truth(mistake or not case.mistake), few])
            self._require(path, phase, {f"effect: {name}": (fact, f"it is not so that {name!r} {effect_of(case)}")})
        with self._running(path, phase, "invariant"):
            holds = truth(construction.holds(after))
        if distinct := self._states.distinct_weights(after):
            path.facts += distinct
            self._attempt.trust(_DISTINCT)
        self._require(path, phase, {"invariant": (holds, f"{name!r} breaks the invariant")})
        with self._running(path, phase, "count"):
            owed, left = (number(construction.owed(view)) for view in (before, after))
        reason = f"{name!r} gives up a mistake that was owed"
        self._require(path, phase, {"count": (f"(>= (+ {left} {number(mistake)}) {owed})", reason)})
        if mistake:
            return
        with self._running(path, phase, "termination"):
            ranks = [list(map(number, construction.progress(view))) for view in (before, after)]
        falls, level = [f"(> {dropped} 0.0)"], list[str]()
        for old, new in zip(*ranks, strict=False):
            falls.append(conjunction([*level, f"(>= {old} 0.0)", f"(<= (+ {new} 1.0) {old})"]))
            level.append(f"(<= {new} {old})")
        self._paths["termination"] += 1
        reason = f"{name!r} is no mistake, and the progress measure does not fall"
        self._require(path, phase, {"termination": (disjunction(falls), reason)})

    def _note(self, path: Path, name: str) -> None:
        self._paths[name] += 1
        purpose = f"the premises of {name} are satisfiable"
        if name not in self._inhabited and path.queries.possible(path.exact_facts(), purpose):
            self._inhabited.add(name)

    def _obligations(self) -> list[Obligation]:
        attempt, paths = self._attempt, self._paths
        names = [*self._cases, *([_UNNAMED] if paths[_case_key(_UNNAMED)] or not self._cases else [])]
        moves = sum(paths[_case_key(name)] for name in names)
        listed: list[tuple[str, str, int, str | None]] = [
            ("start", f"At least {self._states.count} are owed at the start of a copy.", paths["start"], None),
            ("cover", "Some case applies to every state and classifier.", moves, None),
        ]
        for name in names:
            key = _case_key(name)
            listed.append((f"legal: {name}", "Some agent makes the move, and a hypothesis survives.", paths[key], key))
            if name in self._cases:
                listed.append((f"effect: {name}", f"The move {effect_of(self._cases[name])}.", paths[key], key))
        listed += [
            ("invariant", "The invariant holds at the start and after every move.", paths["start"] + moves, None),
            ("count", "What is owed falls only with a mistake, and by at most 1.", moves, None),
            ("termination", "Rounds without a mistake cannot go on for ever.", paths["termination"], None),
            ("end", "Nothing is owed when the adversary stops.", paths["end"], None),
        ]
        obligations = []
        for name, statement, count, case in listed:
            status = attempt.status(name)
            if status == "proved" and case is not None and case not in self._inhabited:
                status = "vacuous"
            obligations.append(Obligation(name, statement, f"z3, {count:,} path{'s' * (count != 1)}", status))
        return obligations
