"""The proof by play: the real adversary meets every classifier in every state that it can reach.

A state is the surviving hypotheses, the phase and the order of the nodes. If the adversary turns out to
read the weights themselves, or the round, the search starts again with those in the state too.
"""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

lazy import networkx as nx

from lowerbounds.adversaries.construction import Construction
from lowerbounds.adversaries.runner import NoCase, ProofAdversary
from lowerbounds.core.bits import mask_of
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import IllegalMove
from lowerbounds.game.agents import Agents
from lowerbounds.game.engines import Engine
from lowerbounds.game.memory import Memory
from lowerbounds.game.rules import Rules
from lowerbounds.game.weights import Order, Weights
from lowerbounds.proofs.position import NotInPosition, RefereeAt
from lowerbounds.proofs.report import STATELESS, Attempt, Failure, Script, effect_of, judged

ENUMERATION = Engine("The proof by play", ("revealed-std", "revealed-arb", "weighted"))

MOST_NODES = 14
_FEW = 4


@dataclass(eq=False)
class _State:
    alive: int
    memory: Memory
    phase: Hashable
    played: int | None
    origin: tuple[_State, int] | None = None
    """The state and classifier from which it is reached with the fewest mistakes."""
    mistakes: int = 0
    expanded: bool = False


def _identity(memory: Memory) -> Hashable:
    """Unlike `key`, this tells apart everything that a view can."""
    if isinstance(memory, Weights):
        return *memory.levels, *memory.values, memory.scale if any(memory.values) else 1
    return tuple(memory.levels) if isinstance(memory, Order) else None


def by_enumeration(construction: Construction, agents: Agents, count: int, budget: Budget, effort: float) -> Attempt:
    """Prove that one copy yields `count` mistakes, playing at most `effort` rounds."""
    ENUMERATION.require(Rules(construction.one_copy, agents))
    numbered = construction.one_copy.numbered
    if numbered.size > MOST_NODES:
        return Attempt(stopped=f"the limit of {MOST_NODES} nodes for playing every classifier")
    return _attempt(construction, agents, count, range(numbered.all_nodes + 1), budget, effort)


def reach_failure(
    construction: Construction, agents: Agents, count: int, suspected: Failure, budget: Budget, effort: float
) -> Attempt | None:
    """Look for a real game that breaks the proof, among classifiers suggested by a state that z3 has found."""
    numbered = construction.one_copy.numbered
    weights = {numbered.numbers[name]: Fraction(weight) for name, weight in suspected.weights.items()}
    involved = [numbered.numbers[name] for name in suspected.involved]
    classifiers = [0, mask_of(numbered.numbers[name] for name in suspected.classifier or ())]
    classifiers += [mask_of(v for v in weights if weights[v] >= level) for level in sorted(set(weights.values()))]
    classifiers += [numbered.hypotheses[0], numbered.hypotheses[-1], numbered.union(numbered.all_hypotheses)]
    if len(involved) <= _FEW:
        classifiers += [mask_of(nodes) for size in range(_FEW + 1) for nodes in combinations(involved, size)]
    attempt = _attempt(construction, agents, count, list(dict.fromkeys(classifiers)), budget, effort)
    return attempt if attempt.failure else None


def _attempt(
    construction: Construction, agents: Agents, count: int, classifiers: Sequence[int], budget: Budget, effort: float
) -> Attempt:
    reads: set[str] = set()
    while True:
        search = _Enumeration(construction, agents, count, classifiers, budget, effort, reads)
        try:
            return search.report(search.run())
        except NotInPosition as missing:
            reads.add(str(missing))
        except OutOfBudget as limit:
            return Attempt(stopped=str(limit))


class _Enumeration:
    def __init__(
        self,
        construction: Construction,
        agents: Agents,
        count: int,
        classifiers: Sequence[int],
        budget: Budget,
        effort: float,
        reads: set[str],
    ) -> None:
        self._construction, self._agents, self._count = construction, agents, count
        self._budget, self._effort, self._reads = budget, effort, reads
        self._instance = construction.one_copy
        self._cases = {case.name: case for case in construction.table}
        self._classifiers = classifiers
        self._states: dict[Hashable, _State] = {}
        self._waits: dict[_State, dict[_State, int]] = {}
        """For each state, those that a round without a mistake leads to, with its classifier."""
        self._rounds = 0
        self._rules = Rules(self._instance, agents)
        self._blank = blank = self._rules.blank_memory
        if "weights" in reads:
            self._blank = Weights(blank.numbered, agents.discount.as_integer_ratio(), stays=blank.stays)

    def _spend(self) -> None:
        self._rounds += 1
        self._budget.tick()
        if self._rounds > self._effort:
            raise OutOfBudget(f"{self._effort:,} rounds of playing every classifier")

    def run(self) -> Failure | None:
        """With several copies, the adversary must also come to an end with each, from any weights."""
        failure = self._search([self._blank], whole=False)
        if failure is None and self._construction.d > 1:
            if "round" in self._reads or (isinstance(self._blank, Weights) and self._agents.discount):
                raise OutOfBudget("the endless states in which a later copy can start")
            self._states, self._waits = {}, {}
            failure = self._search(list(self._all_memories()), whole=True)
        return failure

    def _all_memories(self) -> Iterator[Memory]:
        memories, seen = [self._blank], {_identity(self._blank)}
        for memory in memories:
            yield memory
            for following in map(memory.after, self._classifiers):
                self._spend()
                if _identity(following) not in seen:
                    seen.add(_identity(following))
                    memories.append(following)

    def _search(self, starts: list[Memory], *, whole: bool) -> Failure | None:
        """Visit states in the order of the fewest mistakes that lead there."""
        everything, played = self._instance.numbered.all_hypotheses, 0 if "round" in self._reads else None
        queue = deque(
            self._state(_State(everything, memory, self._construction.first_phase, played)) for memory in starts
        )
        while queue:
            state = queue.popleft()
            if not state.expanded and (whole or state.mistakes < self._count):
                state.expanded = True
                if failure := self._expand(state, queue):
                    return failure
        return self._endless_wait()

    def _state(self, new: _State) -> _State:
        return self._states.setdefault((new.alive, _identity(new.memory), new.phase, new.played), new)

    def _referee(self, state: _State) -> RefereeAt:
        return RefereeAt(self._rules, state.alive, state.memory, state.played)

    def _expand(self, state: _State, queue: deque[_State]) -> Failure | None:
        referee = self._referee(state)
        adversary = ProofAdversary(self._construction, referee)
        adversary.phase = state.phase
        if adversary.finished():
            reason = f"the adversary stops after {state.mistakes} of {self._count} mistakes"
            return self._failure(state, "count", reason, None) if state.mistakes < self._count else None
        waits = self._waits[state] = {}
        for classifier in self._classifiers:
            self._spend()
            adversary.phase = state.phase
            try:
                step = adversary.step(classifier)
                assert step is not None
                _, alive = referee.survivors(classifier, step)
            except IllegalMove as error:
                return self._failure(state, "cover" if isinstance(error, NoCase) else "legal", str(error), classifier)
            mistake, case = classifier >> step.node & 1 != step.label, self._cases.get(step.case or "")
            dropped = (state.alive ^ alive).bit_count()
            if case and (case.mistake > mistake or (case.drops is not None and dropped > case.drops)):
                return self._failure(state, "effect", f"it is not so that {case.name!r} {effect_of(case)}", classifier)
            played = None if state.played is None else state.played + 1
            new = _State(alive, state.memory.after(classifier), adversary.phase, played)
            following = self._state(new)
            if following is new or state.mistakes + mistake < following.mistakes:
                following.origin, following.mistakes = (state, classifier), state.mistakes + mistake
                (queue.append if mistake else queue.appendleft)(following)
            if not mistake:
                waits.setdefault(following, classifier)
                if following is state:
                    return self._waiting(state, [classifier])
        return None

    def _endless_wait(self) -> Failure | None:
        graph: nx.DiGraph[_State] = nx.DiGraph()
        graph.add_edges_from(
            (state, later) for state, waits in self._waits.items() for later in waits if later.expanded
        )
        if nx.is_directed_acyclic_graph(graph):
            return None
        cycle = nx.find_cycle(graph)
        return self._waiting(cycle[0][0], [self._waits[edge[0]][edge[1]] for edge in cycle])

    def _waiting(self, state: _State, cycle: list[int]) -> Failure:
        reason = f"after {state.mistakes} of {self._count} mistakes, a learner can make the adversary wait for ever"
        return self._failure(state, "termination", reason, cycle[0], cycle[1:])

    def _failure(
        self, state: _State, obligation: str, reason: str, classifier: int | None, more: list[int] | None = None
    ) -> Failure:
        earlier, first = [], state
        while first.origin is not None:
            first, played = first.origin
            earlier.append(played)
        script = None
        if _identity(first.memory) == _identity(self._blank):
            classifiers = [*reversed(earlier), classifier or 0, *(more or ())]
            script = Script(tuple(tuple(self._instance.named(each)) for each in classifiers), len(earlier))
        return self._referee(state).failure(obligation, reason, state.phase, classifier, script)

    def report(self, failure: Failure | None) -> Attempt:
        method = (
            f"play, {len(self._waits):,} state{'s' * (len(self._waits) != 1)} × {len(self._classifiers):,} classifiers"
        )
        statements = {
            "cover": "Some case applies to every classifier in every state that is reached.",
            "legal": "The referee accepts every move.",
            "effect": "Every move does what its case claims.",
            "termination": "Rounds without a mistake cannot go on for ever.",
            "count": f"No learner ends a copy with fewer than {self._count:,} mistakes.",
        }
        attempt = Attempt(trusted=[STATELESS], failure=failure)
        attempt.obligations = judged(statements, method, attempt)
        return attempt
