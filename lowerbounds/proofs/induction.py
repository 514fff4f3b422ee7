"""The proof by z3: the table that runs is run on symbolic values, and each path through it is checked.

The induction is over the rounds of one copy. If `owed` starts at the count, falls only with a mistake and
ends at 0 or below, a game that ends has that many mistakes. `progress` shows that a game that never ends
has mistakes without end.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from itertools import combinations
from typing import Any

from lowerbounds.adversaries.construction import Construction
from lowerbounds.adversaries.runner import next_move
from lowerbounds.core.budget import OutOfBudget
from lowerbounds.core.errors import IllegalMove, LowerboundsError, Undecided
from lowerbounds.game.agents import Agents
from lowerbounds.game.rules import Rules
from lowerbounds.proofs.paths import Impossible, Path, every_path
from lowerbounds.proofs.queries import Queries
from lowerbounds.proofs.report import STATELESS, Attempt, Failure, Obligation, effect_of, phase_name
from lowerbounds.proofs.symbolic import INDUCTION, SymbolicView, may_move
from lowerbounds.proofs.terms import concrete, conjunction, disjunction, negation, number, truth
from lowerbounds.submissions.ownership import submitted

_BY_INDUCTION = "Induction over rounds and copies turns these obligations into the count."
_NUMBERS = "The adversary only computes with the numbers that the view gives it, and does not test their type."
_RANGE = "A weight is at least 0 and below 1/(1 - gamma); at gamma = 0 it is 0 or 1."
_DISTINCT = "For rational 0 < gamma < 1, two weights that differ never become equal (rational root theorem)."
_MOST_COMPARED = 8
_UNNAMED = "the move"


class _Broken(BaseException):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def _case_key(name: str) -> str:
    return f"the case {name}"


def by_induction(construction: Construction, agents: Agents, count: int, queries: Queries) -> Attempt:
    """Prove that one copy yields `count` mistakes, from any weights if there are several copies."""
    INDUCTION.require(Rules(construction.one_copy, agents))
    return _Induction(construction, agents, count, queries).run()


class _Induction:
    def __init__(self, construction: Construction, agents: Agents, count: int, queries: Queries) -> None:
        self._construction, self._agents, self._count, self._queries = construction, agents, count, queries
        self._instance = construction.one_copy
        self._cases = {case.name: case for case in construction.table}
        self._phases = [construction.first_phase]
        self._paths: Counter[str] = Counter()
        self._inhabited: set[str] = set()
        """The cases whose premises are known to be satisfiable."""
        self._attempt = Attempt(trusted=[STATELESS, _NUMBERS, _BY_INDUCTION, *([_RANGE] if agents.weighs_past else [])])

    def run(self) -> Attempt:
        attempt = self._attempt
        try:
            self._explore(self._start, self._construction.first_phase)
            for phase in self._phases:  # it grows as moves enter new phases
                self._explore(self._round, phase)
        except _Broken as broken:
            attempt.failure = broken.failure
        except (OutOfBudget, Undecided) as limit:
            attempt.stopped = str(limit)
        attempt.obligations = self._obligations()
        return attempt

    def _explore(self, check: Callable[[Path, Hashable], None], phase: Hashable) -> None:
        for path in every_path(self._queries):
            with suppress(Impossible):
                check(path, phase)

    def _view(self, path: Path, phase: Hashable, **kind: Any) -> SymbolicView:
        return SymbolicView(path, self._instance, self._agents, phase, **kind)

    def _ask(self, path: Path, phase: Hashable, obligation: str, question: Callable[[], Any]) -> Any:
        """Run some of the construction's code. If the adversary raises in a state that exists, the obligation fails."""
        path.eager = obligation == "cover"
        with submitted(f"The adversary of {type(self._construction).__name__}"):
            try:
                return question()
            except (OutOfBudget, Undecided) as limit:
                error: Exception = limit
            except IllegalMove as illegal:
                error = illegal
            except LowerboundsError:
                raise
            except Exception as raised:
                error = raised
        if isinstance(error, OutOfBudget | Undecided):
            raise error
        if not path.allows("true", f"{obligation}: is this state possible?"):
            raise Impossible
        if isinstance(error, TypeError | AttributeError):
            raise Undecided(f"code that cannot be read symbolically: {error}")
        if not path.eager:
            raise Undecided(f"a measure or invariant that raises {error!r}")
        reason = str(error) if isinstance(error, IllegalMove) else f"the construction raises {error!r}"
        raise _Broken(self._failure(path, phase, obligation, reason, "true"))

    def _require(self, path: Path, phase: Hashable, purpose: str, goals: dict[str, tuple[str, str]]) -> None:
        """`goals` gives, by obligation, a fact and what it means if that is false."""
        if not path.allows(negation(conjunction(fact for fact, _ in goals.values())), purpose):
            return
        for obligation, (fact, reason) in goals.items():
            if path.allows(negation(fact), obligation):
                raise _Broken(self._failure(path, phase, obligation, reason, negation(fact)))
        raise Undecided("answers of z3 that contradict each other")

    def _start(self, path: Path, phase: Hashable) -> None:
        construction = self._construction
        view = self._view(path, phase, blank=construction.d == 1)
        path.facts.append(f"(= n {len(self._instance.numbered.hypotheses)})")
        holds, owed = self._ask(
            path, phase, "start", lambda: (truth(construction.holds(view)), number(construction.owed(view)))
        )
        self._note(path, "start")
        goals = {
            "invariant": (holds, "the invariant is false at the start"),
            "start": (f"(>= {owed} {number(self._count)})", f"fewer than {self._count} mistakes are owed at the start"),
        }
        self._require(path, phase, "start: the invariant holds and the count is owed", goals)

    def _round(self, path: Path, phase: Hashable) -> None:
        construction, before = self._construction, self._view(path, phase)
        if not self._ask(path, phase, "invariant", lambda: bool(construction.holds(before))):
            return
        if self._ask(path, phase, "cover", lambda: bool(construction.finished(before))):
            owed = self._ask(path, phase, "end", lambda: number(construction.owed(before)))
            self._note(path, "end")
            goal = f"(<= {owed} 0.0)", "the adversary stops while mistakes are still owed"
            self._require(path, phase, "end: nothing is owed once the adversary stops", {"end": goal})
            return

        def chosen() -> tuple[Any, ...]:
            view = self._view(path, phase, in_round=True)
            move = next_move(construction, view)
            node = view.destination(move.agent) if move.observed is None else move.observed
            return move, self._instance.numbers[node], int(move.label), concrete(move.then)

        move, node, label, then = self._ask(path, phase, "cover", chosen)
        name = move.case if move.case in self._cases else _UNNAMED
        following = phase if then is None else then
        agent = None if move.agent is None else self._instance.numbers[move.agent]
        after = self._view(path, following, survivors=self._survivors(path, agent, node, label))
        seen = f"({self._instance.names[node]}, {label})"
        legal = f"(>= {after.alive.text} 1.0)", f"{name!r} shows {seen}, which no agent and surviving hypothesis allow"
        self._require(path, phase, f"legal: {name}", {f"legal: {name}": legal})
        self._note(path, _case_key(name))
        if following not in self._phases:
            self._phases.append(following)
        self._step(path, name, before, after, mistake=path.decide(f"h{node}") != label)

    def _survivors(self, path: Path, agent: int | None, node: int, label: int) -> int:
        numbered, agents = self._instance.numbered, self._agents
        candidates = numbered.predecessors[node] if agent is None else [agent]
        if path.decide(may_move(self._instance, agents, candidates, node)):
            return numbered.fitting(candidates, label)
        survivors = 0
        for mover in candidates:
            fitting = numbered.fitting([mover], label)
            if fitting & ~survivors and path.decide(may_move(self._instance, agents, [mover], node)):
                survivors |= fitting
        return survivors

    def _step(self, path: Path, name: str, before: Any, after: Any, *, mistake: bool) -> None:
        construction, phase = self._construction, before.phase
        path.eager = False
        dropped = (before.alive - after.alive).text
        goals = {}
        if case := self._cases.get(name):
            few = "true" if case.drops is None else f"(<= {dropped} {number(case.drops)})"
            fact = conjunction([truth(mistake or not case.mistake), few])
            goals[f"effect: {name}"] = fact, f"it is not so that {name!r} {effect_of(case)}"
        holds = self._ask(path, phase, "invariant", lambda: self._invariant(path, after))
        goals["invariant"] = holds, f"{name!r} breaks the invariant"
        owed, left = self._ask(path, phase, "count", lambda: [number(construction.owed(v)) for v in (before, after)])
        goals["count"] = f"(>= (+ {left} {number(mistake)}) {owed})", f"{name!r} gives up a mistake that was owed"
        if not mistake:
            ranks = self._ask(
                path,
                phase,
                "termination",
                lambda: [list(map(number, construction.progress(v))) for v in (before, after)],
            )
            falls, level = [f"(> {dropped} 0.0)"], list[str]()
            for old, new in zip(*ranks, strict=False):
                falls.append(conjunction([*level, f"(>= {old} 0.0)", f"(<= (+ {new} 1.0) {old})"]))
                level.append(f"(<= {new} {old})")
            goals["termination"] = disjunction(falls), f"{name!r} is no mistake, and the progress measure does not fall"
            self._paths["termination"] += 1
        self._require(path, phase, f"step: effect, invariant, count and termination of {name}", goals)

    def _invariant(self, path: Path, after: Any) -> str:
        """The invariant after the round. It may use that the few weights it compares stay distinct."""
        holds, gamma = truth(self._construction.holds(after)), self._agents.discount
        if 0 < gamma < 1 and 1 < len(after.weighed) <= _MOST_COMPARED:
            for pair in combinations(sorted(after.weighed), 2):
                first, second = (after.weight(self._instance.nodes[node]).text for node in pair)
                path.facts.append(f"(=> (distinct w{pair[0]} w{pair[1]}) (distinct {first} {second}))")
            if _DISTINCT not in self._attempt.trusted:
                self._attempt.trusted.append(_DISTINCT)
        return holds

    def _note(self, path: Path, name: str) -> None:
        self._paths[name] += 1
        if name not in self._inhabited and path.allows("true", f"the premises of {name} are satisfiable"):
            self._inhabited.add(name)

    def _failure(self, path: Path, phase: Hashable, obligation: str, reason: str, fact: str) -> Failure:
        values, numbered = self._queries.example([*path.exact_facts(), fact]), self._instance.numbered
        hypotheses = range(len(numbered.hypotheses))
        named = [each for each in hypotheses if values.get(f"a{each}")]
        unnamed = [each for each in hypotheses if f"a{each}" not in values]
        alive = sorted([*named, *unnamed][: int(values["n"])])
        weights = {name: str(values[f"w{node}"]) for node, name in enumerate(numbered.names) if values.get(f"w{node}")}
        classifier = tuple(name for node, name in enumerate(numbered.names) if values.get(f"h{node}"))
        return Failure(
            obligation,
            reason,
            phase_name(phase),
            tuple(numbered.hypothesis_names[each] for each in alive),
            weights,
            None if obligation in ("start", "end") else classifier,
            reachable=obligation == "start",
            involved=tuple(
                name for node, name in enumerate(numbered.names) if {f"h{node}", f"w{node}"} & values.keys()
            ),
        )

    def _obligations(self) -> list[Obligation]:
        attempt, paths = self._attempt, self._paths
        names = [*self._cases, *([_UNNAMED] if paths[_case_key(_UNNAMED)] or not self._cases else [])]
        moves = sum(paths[_case_key(name)] for name in names)
        listed: list[tuple[str, str, int, str | None]] = [
            ("start", f"At least {self._count:,} mistakes are owed at the start of a copy.", paths["start"], None),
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
