"""The exhaustive search for the game with the most mistakes. A state is the learner's state and the agents' memory.

It goes round by round, for all targets at once. A path carries the set of targets that allow it, as a
bitmask, and is extended only for those targets that have not reached its state as early with as many
mistakes. So after t rounds the best count is the true value for t rounds; when no path is left it is the
true value for every length; and a path that returns to a state has found a loop with a mistake in it.

With copies, the bitmask covers the first copy, and the version spaces of the others belong to the state.

With label errors, the bitmask has a bit for each target and number of errors left, as in `game/lives.py`. A move that
does not fit a target takes its bits one level down. A later copy's version space counts errors from its best
hypothesis, and a move that makes that one err fits no target.
"""

from collections.abc import Hashable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import SubmissionError
from lowerbounds.game.memory import Memory
from lowerbounds.learners.handle import LearnerHandle, Observation
from lowerbounds.search.automaton import START, Automaton

_Key = tuple[int, int, tuple[int, ...]]
"""The numbers of the learner's state and of the agents' memory, and the later copies' version spaces."""
_Move = tuple[Observation, int, int, tuple[int, ...]]
"""An observation, 1 for a mistake, the targets that allow it, and the later copies' version spaces after it."""


class _State:
    __slots__ = ("covered", "depth", "edges", "key", "records")

    def __init__(self, key: _Key, depth: int) -> None:
        self.key = key
        self.depth = depth
        """No path gets here in fewer rounds."""
        self.records: Sequence[tuple[int, int]] = ()
        """(mistakes, targets): the most mistakes with which each target has got here."""
        self.covered = 0
        """The targets whose edges are all known."""
        self.edges: Sequence[tuple[_State, int, int]] = ()
        """(successor, 1 for a mistake, targets that allow it)."""


class GamePath(NamedTuple):
    state: _State
    mistakes: int
    targets: int
    before: GamePath | None


class Turn(NamedTuple):
    """One round of a path."""

    learner: int
    """The automaton's state after the round."""
    classifier: int
    observation: Observation


class Exhaustive:
    def __init__(
        self,
        handle: LearnerHandle,
        automaton: Automaton,
        blank: Memory,
        targets: Sequence[int],
        budget: Budget,
        horizon: int | None,
    ) -> None:
        self._handle = handle
        self._rules, self._instance = handle.rules, handle.instance
        self._automaton = automaton
        self._budget = budget
        self._horizon = horizon
        self._observations = [((node, 0), (node, 1)) for node in range(len(self._instance.nodes))]
        self._memories = [(blank,) * len(targets)]
        self._memory_numbers: dict[Hashable, int] = {(blank.key,) * len(targets): 0}
        self._next_memory: dict[tuple[int, int], int] = {}
        self._errors = self._rules.errors
        targets = self._errors.at_start(targets)
        root = _State((START, 0, targets[1:]), 0)
        root.records = [(0, targets[0])]
        self._states = {root.key: root}

        self.best = GamePath(root, 0, targets[0], None)
        """A path with the most mistakes so far, and the shortest such."""
        self.rounds = 0
        """All games of this many rounds are covered."""
        self.closed = False
        """True once all games are covered: of every length, or up to the horizon."""
        self.loop: tuple[GamePath, int] | None = None
        """A path that ends in a loop, and the index of the loop's first round. Sought only without a horizon."""
        self.floor = 0
        """Under a horizon, paths that cannot beat this count are dropped."""
        self._work = self._search()

    def advance(self, effort: int) -> None:
        """Do about this many edges' worth of work."""
        for spent in self._work:
            effort -= spent
            if effort <= 0:
                return

    def _search(self) -> Iterator[int]:
        frontier = [self.best]
        while frontier and self.rounds != self._horizon:
            following: list[GamePath] = []
            for path in frontier:
                state, mistakes, targets, _ = path
                if self._horizon and mistakes + self._horizon - self.rounds <= max(self.floor, self.best.mistakes):
                    continue
                self._budget.tick()
                spent = self._expand(path) if targets & ~state.covered else 0
                erring = targets >> self._errors.hypotheses
                for successor, mistake, allowed in state.edges:
                    if (kept := targets & allowed | erring) and (
                        longer := self._extend(path, successor, mistakes + mistake, kept)
                    ):
                        following.append(longer)
                if self.loop is not None:
                    return
                yield spent + 1 + len(state.edges) // 4
            self.rounds += 1
            frontier = list(filter(None, map(_unbeaten, following)))
        self.closed = True

    def _extend(self, path: GamePath, state: _State, mistakes: int, targets: int) -> GamePath | None:
        returning = 0
        for count, reached in state.records:
            if count >= mistakes:
                targets &= ~reached
            else:
                returning |= reached
        if not targets:
            return None
        kept = [(count, rest) for count, reached in state.records if (rest := reached & ~targets) and count != mistakes]
        same = sum(reached for count, reached in state.records if count == mistakes)
        state.records = [*kept, (mistakes, same | targets)]
        longer = GamePath(state, mistakes, targets, path)
        if mistakes > self.best.mistakes:
            self.best = longer
        if returning & targets and self._horizon is None and self.loop is None:
            self._look_for_loop(longer)
        return longer

    def _look_for_loop(self, path: GamePath) -> None:
        """The path may have been in its last state before. A target must then fit all rounds since."""
        later, targets = path, path.targets
        for depth in range(self.rounds, path.state.depth - 1, -1):
            earlier = later.before
            assert earlier is not None
            if self._errors.errors:
                step = later.state, later.mistakes - earlier.mistakes
                targets &= earlier.targets & sum(
                    allowed for *edge, allowed in earlier.state.edges if tuple(edge) == step
                )
            if earlier.state is path.state:
                self.loop = (path._replace(targets=targets), depth) if targets else None
                return
            later = earlier

    def _moves(self, state: _State, targets: int, learner: int, origin: int | None) -> tuple[list[_Move], list[int]]:
        """The moves that one of the targets allows, and the learner's state after each.

        The learner is about to choose, and has been told the `origin` if it asks for that.
        """
        _, memory, later = state.key
        classifier, moves, errors = self._automaton.classifier(learner), list[_Move](), self._errors
        may_err, repeat, observations = targets >> errors.hypotheses, errors.repeat, self._observations
        for copy, remembered in enumerate(self._memories[memory]):
            positives, first = self._instance.part(classifier, copy), copy * self._instance.numbered.size
            possible = self._rules.moves(remembered, positives)
            if origin is not None:
                possible = [move for move in possible if move[3] == origin - first]
            if copy == 0:
                moves += [
                    (
                        observations[node][label] if agent is None else (node, label, agent),
                        positives >> node & 1 ^ label,
                        allowed,
                        later,
                    )
                    for node, label, fitting, agent in possible
                    if (allowed := fitting * repeat) & targets or may_err
                ]
                continue
            for node, label, fitting, agent in possible:
                alive = errors.charged(later[copy - 1], fitting)
                if best_errs := errors.left(alive) < errors.errors:
                    alive = alive << errors.hypotheses | alive & errors.everything
                if may_err or not best_errs:
                    seen = observations[first + node][label] if agent is None else (first + node, label, first + agent)
                    survivors = *later[: copy - 1], alive, *later[copy:]
                    moves.append((seen, positives >> node & 1 ^ label, best_errs - 1, survivors))
        return moves, self._automaton.after(learner, map(itemgetter(0), moves))

    def _expand(self, path: GamePath) -> int:
        """Find the state's edges for the path's targets. The learner never sees what no target allows."""
        state, targets = path.state, path.targets | path.state.covered
        learner, before, others = state.key
        edges: dict[tuple[_Key, int], int] = {}
        effort = 0
        for choosing, origin in self._automaton.prompts(learner):
            try:
                memory = self._memory_after(before, self._automaton.classifier(choosing))
                moves, successors = self._moves(state, targets, choosing, origin)
            except SubmissionError as error:
                last = error.history
                self._handle.annotate(error, [turn.observation for turn in self.turns(path)] + last)
                raise
            effort += len(moves)
            for (_, mistake, allowed, later), successor in zip(moves, successors, strict=True):
                if mistake or successor != learner or memory != before or later is not others:  # else nothing happened
                    edge = (successor, memory, later), mistake
                    edges[edge] = edges.get(edge, 0) | allowed
        state.edges = [(self._state(key), mistake, allowed) for (key, mistake), allowed in edges.items()]
        state.covered = targets
        return effort

    def _state(self, key: _Key) -> _State:
        state = self._states.get(key)
        if state is None:
            self._budget.add_state()
            state = self._states[key] = _State(key, self.rounds + 1)
        return state

    def _memory_after(self, number: int, classifier: int) -> int:
        following = self._next_memory.get((number, classifier))
        if following is None:
            memories = self._rules.memories_after(self._memories[number], classifier)
            following = self._memory_numbers.setdefault(tuple(memory.key for memory in memories), len(self._memories))
            if following == len(self._memories):
                self._memories.append(memories)
            self._next_memory[number, classifier] = following
        return following

    def turns(self, path: GamePath) -> list[Turn]:
        """The rounds of a path, for one of its targets."""
        target, turns = path.targets & -path.targets, []
        while (before := path.before) is not None:
            turn = self._turn(before, path, target, target) if target & before.targets else None
            if turn is None:  # the target has spent an error
                target <<= self._errors.hypotheses
                turn = self._turn(before, path, target, None)
            assert turn is not None
            turns.append(turn)
            path = before
        return turns[::-1]

    def _turn(self, before: GamePath, path: GamePath, target: int, fitting: int | None) -> Turn | None:
        """A round from the one path to the other, which fits these targets if any are given."""
        wanted = path.mistakes - before.mistakes, path.state.key[2], path.state.key[0]
        for choosing, origin in self._automaton.prompts(before.state.key[0]):
            classifier = self._automaton.classifier(choosing)
            if self._memory_after(before.state.key[1], classifier) == path.state.key[1]:
                moves = zip(*self._moves(before.state, target, choosing, origin), strict=True)
                for (observation, mistake, allowed, later), successor in moves:
                    if (mistake, later, successor) == wanted and (fitting is None or allowed & fitting):
                        return Turn(successor, classifier, observation)
        return None


def _unbeaten(path: GamePath) -> GamePath | None:
    """The path without the targets for which another path of the same length has more mistakes."""
    state, mistakes, targets, before = path
    for count, reached in state.records:
        if count > mistakes:
            targets &= ~reached
    if targets == path.targets:
        return path
    return GamePath(state, mistakes, targets, before) if targets else None
