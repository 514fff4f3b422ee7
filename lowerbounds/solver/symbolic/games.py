"""The positions from which a learner can keep to each number of mistakes, and the two strategies that they give.

A learner keeps to m mistakes if it has a classifier after which every mistake leads to where it can keep to m - 1, and
every other move to where it can keep to m. Over every length that is a greatest fixed point, found by allowing the
adversary one more round of waiting at a time. Within a horizon it is an induction from the last round.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence, Set
from typing import NamedTuple

from lowerbounds.core.bits import mask_of
from lowerbounds.game.lives import Lives
from lowerbounds.game.referee import Step
from lowerbounds.solver.base import Reply
from lowerbounds.solver.symbolic.diagrams import Diagram, Name
from lowerbounds.solver.symbolic.encodings import Encoding
from lowerbounds.solver.symbolic.rounds import Evidence, Round


class Start(NamedTuple):
    """Where the game begins: the hypotheses of each copy, and the classifiers seen so far."""

    lives: Lives
    played: Sequence[int] = ()


class _State(NamedTuple):
    lives: Lives
    memory: Hashable
    turn: int


class _Plan(NamedTuple):
    state: _State
    owed: int


class Safe(NamedTuple):
    """The positions from which the learner can keep to some count."""

    positions: Diagram
    choices: dict[int | None, Diagram]
    """For each origin that it may be told first, those positions with the classifiers that do."""


class SymbolicGame(ABC):
    def __init__(self, encoding: Encoding, start: Start) -> None:
        self.encoding, self._diagrams, self._rules = encoding, encoding.diagrams, encoding.layout.rules
        self._evidence = Evidence(encoding)
        self._root = _State(self._rules.errors.apart(start.lives), encoding.start(start.played), 0)
        self._rounds_by_turn: dict[int, dict[int | None, Round]] = {}
        """Not a `functools.cache`: those are emptied before a learner plays, and play must make no new diagram."""
        self.forced = 0
        """The mistakes that the adversary's strategy forces, in at most `length` rounds."""
        self.length = 0
        self.kept_to: int | None = None
        """The count that the learner's strategy keeps to, once it has one."""

    def _rounds(self, turn: int) -> dict[int | None, Round]:
        if turn not in self._rounds_by_turn:
            origins = self.encoding.layout.nodes if self._rules.variant.origin_first else [None]
            self._rounds_by_turn[turn] = {x: Round(self.encoding, self._evidence, turn, x) for x in origins}
        return self._rounds_by_turn[turn]

    def _safe(self, turn: int, choices: dict[int | None, Diagram]) -> Safe:
        rounds = self._rounds(turn)
        positions = self._diagrams.every(rounds[origin].with_some_classifier(each) for origin, each in choices.items())
        return Safe(self._diagrams.kept(positions), choices)

    def _true_in(self, state: _State) -> set[Name]:
        return {*self._evidence.true_in(state.lives), *self.encoding.true_in(state.memory)}

    def _includes(self, positions: Diagram, state: _State) -> bool:
        return self._diagrams.holds(positions, self._true_in(state))

    @abstractmethod
    def _safe_sets(self, state: _State) -> Iterator[Safe]:
        """Those that are known for this state's turn, for the fewest mistakes first."""

    @abstractmethod
    def _wait(self, state: _State, owed: int) -> tuple[int, Safe] | None:
        """If so many can be forced: a measure that falls as the adversary waits, and the set that shows it."""

    @abstractmethod
    def _next_turn(self, turn: int) -> int: ...

    def opening(self) -> _State:
        return self._root

    def _choice(self, safe: Safe, state: _State, true: Set[Name], origin: int | None) -> int | None:
        """Of the classifiers that keep the learner safe, one that is near to Algorithm 2's."""
        instance, labels = self._rules.instance, self._rounds(state.turn)[origin].labels
        natural = instance.joined(map(instance.numbered.union, self._rules.errors.alive(state.lives)))

        def preferred(name: Name) -> bool | None:
            return bool(natural >> labels[name] & 1) if name in labels else None

        chosen = self._diagrams.completion(safe.choices[origin], true, preferred)
        return None if chosen is None else mask_of(v for name, v in labels.items() if chosen.get(name, preferred(name)))

    def classifier(self, state: _State, origin: int | None = None) -> int:
        """Where no set is needed, because the rounds that are left cannot exceed the count, any classifier will do."""
        true = self._true_in(state)
        safe = next((each for each in self._safe_sets(state) if self._diagrams.holds(each.positions, true)), None)
        return 0 if safe is None else self._choice(safe, state, true, origin) or 0

    def _after(self, state: _State, classifier: int, step: Step, movers: Sequence[int]) -> _State:
        size, lives = self._rules.instance.numbered.size, list(state.lives)
        fitting = self._rules.instance.numbered.fitting([agent % size for agent in movers], step.label)
        lives[step.node // size] = self._rules.errors.charged(lives[step.node // size], fitting)
        return _State(tuple(lives), self.encoding.after(state.memory, classifier), self._next_turn(state.turn))

    def after(self, state: _State, node: int, label: int, origin: int | None = None) -> _State:
        if next(self._safe_sets(state), None) is None:
            return state
        first = origin if self._rules.variant.origin_first else None
        movers = self._rounds(state.turn)[first].movers(self._true_in(state), node) if origin is None else [origin]
        return self._after(state, self.classifier(state, first), Step(node, label), movers)

    def first_plan(self) -> _Plan:
        return _Plan(self._root, self.forced)

    def owed(self, plan: _Plan) -> int:
        return plan.owed

    def origin(self, plan: _Plan) -> int:
        wait, true = self._wait(*plan), self._true_in(plan.state)
        assert wait is not None
        return next(x or 0 for x in wait[1].choices if self._choice(wait[1], plan.state, true, x) is None)

    def reply(self, plan: _Plan, classifier: int) -> Reply:
        """A mistake if one will do, and otherwise the shortest wait."""
        state, true, waits = plan.state, self._true_in(plan.state), []
        moves = self._rounds(state.turn)[self.origin(plan) if self._rules.variant.origin_first else None]
        for node in range(len(self._rules.instance.nodes)):
            movers, told = moves.movers(true, node), self._rules.tells_origin
            for agents in [[agent] for agent in movers] if told else [movers] * bool(movers):
                for label in (0, 1):
                    step, mistake = Step(node, label, agents[0] if told else None), classifier >> node & 1 != label
                    following = _Plan(self._after(state, classifier, step, agents), plan.owed - mistake)
                    if self._includes(self._evidence.impossible, following.state):
                        continue
                    if not following.owed or ((wait := self._wait(*following)) and mistake):
                        return step, following
                    waits += [(wait[0], step, following)] if wait else []
        return min(waits, key=lambda each: each[0])[1:]


class EndlessGame(SymbolicGame):
    """Of every length. The adversary's strategy counts only if the encoding is exact."""

    def __init__(self, encoding: Encoding, start: Start) -> None:
        super().__init__(encoding, start)
        self._levels: list[list[Safe]] = []
        """For each count, the sets that are safe from one more round of waiting each. The last is the fixed point."""
        self._fewer = self._evidence.impossible
        """The last fixed point, one round earlier."""

    @property
    def next_count(self) -> int:
        return len(self._levels)

    def try_next_count(self) -> None:
        rounds = self._rounds(0)
        mistakes = {origin: each.mistakes_lead_to(self._fewer) for origin, each in rounds.items()}
        waits = [self._safe(0, mistakes)]
        while True:
            same = self.encoding.one_round_earlier(waits[-1].positions)
            waits.append(self._safe(0, {x: mistakes[x] & each.all_moves_lead_to(same) for x, each in rounds.items()}))
            if waits[-1].positions == waits[-2].positions:
                break
        self._levels.append(waits)
        self._fewer = same
        if self._includes(waits[-1].positions, self._root):
            self.kept_to = len(self._levels) - 1
        elif self.encoding.is_exact:
            self.forced, self.length = len(self._levels), self.length + len(waits) - 1

    def _safe_sets(self, state: _State) -> Iterator[Safe]:
        return (waits[-1] for waits in self._levels)

    def _wait(self, state: _State, owed: int) -> tuple[int, Safe] | None:
        waits = enumerate(self._levels[owed - 1])
        return next((wait for wait in waits if not self._includes(wait[1].positions, state)), None)

    def _next_turn(self, turn: int) -> int:
        return 0


class FiniteGame(SymbolicGame):
    """Of so many rounds, on the encoding `History`."""

    def __init__(self, encoding: Encoding, start: Start, rounds: int) -> None:
        super().__init__(encoding, start)
        self.length = rounds
        self._known: dict[tuple[int, int], Safe] = {}

    def try_count(self, mistakes: int) -> None:
        if self._includes(self._within(0, mistakes), self._root):
            self.kept_to = mistakes
        else:
            self.forced = mistakes + 1

    def _within(self, turn: int, mistakes: int) -> Diagram:
        if not 0 <= mistakes < self.length - turn:
            return self._evidence.impossible if mistakes < 0 else self._diagrams.true
        if (turn, mistakes) not in self._known:
            fewer, same = self._within(turn + 1, mistakes - 1), self._within(turn + 1, mistakes)
            rounds = self._rounds(turn).items()
            choices = {origin: each.mistakes_lead_to(fewer) & each.all_moves_lead_to(same) for origin, each in rounds}
            self._known[turn, mistakes] = self._safe(turn, choices)
        return self._known[turn, mistakes].positions

    def _safe_sets(self, state: _State) -> Iterator[Safe]:
        return (safe for mistakes in range(self.length) if (safe := self._known.get((state.turn, mistakes))))

    def _wait(self, state: _State, owed: int) -> tuple[int, Safe] | None:
        safe = self._known.get((state.turn, owed - 1))
        return None if safe is None or self._includes(safe.positions, state) else (0, safe)

    def _next_turn(self, turn: int) -> int:
        return turn + 1
