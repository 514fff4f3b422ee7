"""The agents of a saved trace against a learner that may have changed since."""

from collections.abc import Iterator
from itertools import chain, cycle

from lowerbounds.core.bits import lowest
from lowerbounds.game.player import Player
from lowerbounds.game.referee import Referee, Step
from lowerbounds.search.playing import play
from lowerbounds.search.question import LONGEST_GAME, Question, Witness, deterministic
from lowerbounds.traces.trace_file import Round, Trace


class _SameAgents:
    """Each agent goes where it went if that is still legal, else to where the learner errs if it can."""

    def __init__(self, referee: Referee, rounds: Iterator[Round]) -> None:
        self._referee = referee
        self._rounds = rounds
        self._numbers = {name: number for number, name in enumerate(referee.instance.names)}

    def finished(self) -> bool:
        return False

    def step(self, classifier: int) -> Step:
        each, instance = next(self._rounds), self._referee.instance
        agent, node = self._numbers[each.agent], self._numbers[each.observed]
        copy, place = divmod(agent, instance.board.size)
        legal = self._referee.memory[copy].destinations(place, instance.part(classifier, copy)) << agent - place
        if not legal >> node & 1:
            node = lowest(legal & (~classifier if each.label else classifier) or legal)
        return Step(node, each.label, agent)


def rematch(question: Question, trace: Trace, player: Player) -> Witness:
    """Play a legal trace's agents again. Its loop goes on for as many passes as could exceed the claim."""
    repeated = [] if trace.loop is None else trace.rounds[trace.loop :]
    rounds = len(trace.rounds) + min(len(repeated) * question.enough, LONGEST_GAME)
    referee = question.referee()
    play(player, referee, _SameAgents(referee, chain(trace.rounds, cycle(repeated))), rounds=rounds)
    with deterministic(player):
        return question.witness(referee, player)
