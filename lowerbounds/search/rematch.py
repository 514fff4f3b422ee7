"""The agents of a saved trace against a learner that may have changed since."""

from itertools import chain, cycle

from lowerbounds.core.bits import lowest
from lowerbounds.core.budget import Budget
from lowerbounds.formats.trace_file import Round, Trace
from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.playing import play, stall_allowance
from lowerbounds.search.question import LONGEST_GAME, Question, Witness, retried


class _SameAgents:
    """Each agent goes where it went if that is still legal, else to where the learner errs if it can.

    A loop is repeated until there are `enough` mistakes, or there has long been none.
    """

    def __init__(self, referee: Referee, trace: Trace, enough: int) -> None:
        repeated = [] if trace.loop is None else trace.rounds[trace.loop :]
        self._referee, self._enough, self._written = referee, enough, len(trace.rounds)
        self._rounds = chain(trace.rounds, cycle(repeated))
        self._patience = stall_allowance(referee.agents, 2 * len(repeated)) if repeated else 0
        self._last_mistake = self._written
        self._numbers = referee.instance.numbers_by_name
        self._next: Round | None = None

    def finished(self) -> bool:
        rounds = self._referee.rounds
        if len(rounds) < self._written:
            return False
        if not self._patience or self._referee.mistakes >= self._enough:
            return True
        self._last_mistake = len(rounds) if rounds[-1].mistake else self._last_mistake
        return len(rounds) - self._last_mistake >= self._patience

    def origin(self) -> int:
        self._next = next(self._rounds)
        return self._numbers[self._next.agent]

    def step(self, classifier: int) -> Step:
        each, instance = self._next or next(self._rounds), self._referee.instance
        agent, node = self._numbers[each.agent], self._numbers[each.observed]
        copy, place = divmod(agent, instance.numbered.size)
        legal = self._referee.memory[copy].destinations(place, instance.part(classifier, copy)) << agent - place
        if not legal >> node & 1:
            node = lowest(legal & (~classifier if each.label else classifier) or legal)
        return Step(node, each.label, agent)


def rematch(question: Question, trace: Trace, handle: LearnerHandle) -> tuple[Witness, bool]:
    """Play a legal trace's agents again. The flag is False if the game was stopped while mistakes went on."""

    def attempt() -> tuple[Witness, bool]:
        referee = question.referee()
        adversary = _SameAgents(referee, trace, question.enough)
        ending = play(handle, referee, adversary, rounds=len(trace.rounds) + LONGEST_GAME, loops=True)
        return question.witness(referee, handle), ending.kind != "cap"

    return retried(handle, Budget(), attempt)
