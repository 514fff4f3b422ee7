"""The worst case of one learner against deterministic agents.

Greedy games, the exhaustive search and a search with relaxed weights take turns. Each offers its games, and the
searches lower a ceiling on the mistakes. The answer is exact once the best game reaches that ceiling.
"""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from lowerbounds.core.budget import Budget, Interrupted, OutOfBudget
from lowerbounds.core.errors import IllegalMove, SubmissionError, Undecided
from lowerbounds.game.engines import EVERY_VARIANT, Engine
from lowerbounds.game.memory import Memory
from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.attacking import play_proof
from lowerbounds.search.audit import NumberedRounds
from lowerbounds.search.automaton import Automaton
from lowerbounds.search.diagnosis import changing_attributes
from lowerbounds.search.exhaustive import Exhaustive, GamePath
from lowerbounds.search.guesses import GreedyAdversary, GreedyStyle, styles
from lowerbounds.search.invariant_search import InvariantSearch
from lowerbounds.search.invariant_watch import InvariantReport
from lowerbounds.search.playing import play, play_steps
from lowerbounds.search.question import LONGEST_GAME, Question, Scope, Witness, retried
from lowerbounds.search.relaxation import relaxations
from lowerbounds.search.replay import unrolled
from lowerbounds.search.shrinking import shrink, trimmed

WORST_CASE = Engine("The search for a worst case", variants=EVERY_VARIANT)

_TURN = 2_000
"""The edges that a search explores before the others have their turn. Guesses get a share of it."""
_TURNS_AFTER_REFUTING = 60
_LAST_GUESSES = 15_000
"""The effort that guesses get once the limit on states is met, which leaves time for them."""
_SHORT_AUDITS = (*[(8, 0, 0.7)] * 12, (60, 0, 0.7), (60, 0, 0.7), (300, 0, 0.7))
_LONG_AUDITS = ((1200, 600, 0.0), (2500, 0, 0.7))
_AUDITS_OF_A_KEY = ((12_000, 0, 0.1),)
"""(rounds, rounds that give nothing away, noise) of the games in which a real learner is compared to the automaton."""
_AUDIT_SECONDS = 5.0
"""The longest that one of them takes."""


@dataclass(frozen=True)
class WorstCase:
    witness: Witness
    scope: Scope
    rounds: int | None
    """The horizon up to which the count is the true value."""
    stopped: str | None
    """What ended a search that did not finish."""
    games: list[NumberedRounds]
    """Those in which a real learner played as the search says."""
    changing: list[str] = field(default_factory=list)
    """Parts of the learner's state that keep taking new values."""
    invariant: InvariantReport | None = None


def worst_case(question: Question, handle: LearnerHandle, budget: Budget) -> WorstCase:
    return retried(handle, budget, lambda: _Search(question, handle, budget).run())


def exceeds(
    question: Question, handle: LearnerHandle, bound: float | Fraction, budget: Budget
) -> tuple[bool | None, int]:
    """A quick screening: can the learner be made to pass the bound (None if unsettled), and the most mistakes seen.

    Nothing is checked, so an answer that matters must be confirmed with `worst_case`.
    """
    return retried(handle, budget, lambda: _Search(question, handle, budget, bound).screen())


class _Search:
    def __init__(
        self, question: Question, handle: LearnerHandle, budget: Budget, enough: float | Fraction = math.inf
    ) -> None:
        WORST_CASE.require(question.rules)
        self._enough = enough
        self._question, self._handle, self._budget = question, handle, budget
        self._automaton = Automaton(handle, budget)
        self._invariant = InvariantSearch(question, handle, self._automaton) if handle.has_invariant else None
        self._best = question.referee()
        self._ceiling = question.rounds
        """No game has more mistakes than this."""
        self._exact = self._engine(question.rules.blank_memory)
        self._grids = relaxations(question.rules)
        self._relaxed = self._next_relaxation()
        self._styles = styles(question.rounds or LONGEST_GAME // 2, question.seed)
        self._guess_credit = 0
        self._offered_mistakes = 0

    def _engine(self, blank: Memory) -> Exhaustive:
        question = self._question
        return Exhaustive(self._handle, self._automaton, blank, question.targets, self._budget, question.rounds)

    def _next_relaxation(self) -> Exhaustive | None:
        blank = next(self._grids, None)
        return None if blank is None else self._engine(blank)

    @property
    def _settled(self) -> bool:
        return self._passed or (self._ceiling is not None and self._best.mistakes >= self._ceiling)

    @property
    def _passed(self) -> bool:
        return self._best.loop is not None or self._best.mistakes > self._enough

    def screen(self) -> tuple[bool | None, int]:
        with suppress(OutOfBudget):
            self._check_invariant(1 / 2)
            self._take_turns()
        self._offer_path(self._exact, self._exact.best)
        self._automaton.require_pure_memos()
        is_open = (
            self._invariant is not None and not self._invariant.closed and not (self._passed and self._question.claim)
        )
        return self._passed if self._settled and not is_open else None, self._best.mistakes

    def _check_invariant(self, share: float) -> None:
        """The search for mistakes then finds the learner's states already known."""
        if self._invariant is not None:
            self._invariant.run(self._budget.part(share))

    def run(self) -> WorstCase:
        stopped = None
        try:
            self._check_invariant(1 / 3)
            stopped = self._take_turns()
        except OutOfBudget as limit:
            stopped = str(limit)
            with suppress(OutOfBudget):
                self._guess_for(_LAST_GUESSES)
        self._offer_path(self._exact, self._exact.best)
        worst = self._conclude(None if self._settled else stopped)
        if self._invariant is None:
            return worst
        if stopped is None:
            self._check_invariant(1)
        self._automaton.require_pure_memos()
        play_steps(self._handle, self._question.referee(), [played.step for played in self._best.rounds])
        return replace(worst, invariant=self._invariant.report())

    def _take_turns(self) -> str | None:
        question = self._question
        if question.has_adversary:
            referee = Referee(question.rules)
            try:
                play_proof(question, self._handle, referee, self._budget)
            finally:
                self._offer(referee)
        if not self._settled:
            self._guess(GreedyStyle())
        turns_left = _TURNS_AFTER_REFUTING
        while not self._settled:
            self._search_exactly()
            if self._relaxed is not None and not self._settled:
                self._search_relaxed(self._relaxed)
            self._guess_for(_TURN // (8 if self._budget.states < _TURN else 32))
            if self._exact.rounds >= LONGEST_GAME and question.rounds is None:
                return f"the cap of {LONGEST_GAME:,} rounds"
            turns_left -= question.claim is not None and self._best.mistakes > question.claim.value
            if not turns_left:
                return "the claim's refutation"
        return None

    def _advance(self, engine: Exhaustive) -> None:
        self._automaton.release_learner()
        engine.floor = self._best.mistakes
        engine.advance(_TURN)
        if engine.loop is not None:
            self._offer_path(engine, *engine.loop)
        elif engine.closed:
            self._offer_path(engine, engine.best)
            bound = max(engine.best.mistakes, engine.floor if self._question.rounds else 0)
            self._ceiling = bound if self._ceiling is None else min(bound, self._ceiling)

    def _search_exactly(self) -> None:
        engine = self._exact
        self._advance(engine)
        if (engine.closed or engine.loop) and not self._settled:
            raise Undecided("The referee rejected the search's best game, which is a fault in lowerbounds.")
        if engine.best.mistakes > 2 * self._offered_mistakes:  # rarely, because reading a path takes its length
            self._offered_mistakes = engine.best.mistakes
            self._offer_path(engine, engine.best)

    def _search_relaxed(self, engine: Exhaustive) -> None:
        try:
            self._advance(engine)
        except SubmissionError:  # the learner may rightly refuse a move that real agents would not make
            self._relaxed = None
            return
        if engine.closed or engine.loop is not None:
            self._relaxed = self._next_relaxation()

    def _offer_path(self, engine: Exhaustive, path: GamePath, loop: int | None = None) -> None:
        """Offer a path as far as the referee allows it, with any loop that it ends in."""
        self._automaton.release_learner()
        turns, referee = engine.turns(path), self._question.referee()
        with suppress(IllegalMove):
            for turn in turns:
                referee.play(turn.classifier, Step.of(turn.observation))
            if self._question.rounds is None and turns:
                returns = [n + 1 for n, turn in enumerate(turns[:-1]) if turn.learner == turns[-1].learner]
                any(referee.close_loop(start) for start in (returns[:-5:-1] if loop is None else [loop]))
        self._offer(referee)

    def _guess_for(self, effort: int) -> None:
        self._guess_credit += effort
        while self._guess_credit > 0 and not self._settled:
            self._guess_credit -= self._guess(next(self._styles))

    def _guess(self, style: GreedyStyle) -> int:
        """Play one game in this style, and return the effort that it took."""
        question, referee = self._question, self._question.referee()
        stall = question.rounds or 64 + 4 * style.wait + min(question.enough, LONGEST_GAME)
        try:
            play(
                self._handle,
                referee,
                GreedyAdversary(referee, style, quiet=16),
                rounds=question.rounds or LONGEST_GAME,
                stall=stall,
                loops=question.rounds is None,
                budget=self._budget,
            )
            self._automaton.confirm(referee.observations())
            return 10 + len(referee.rounds) * (1 + len(question.instance.nodes) // 16)
        finally:
            self._offer(referee)

    def _offer(self, game: Referee) -> None:
        def merit(each: Referee) -> tuple[bool, int, int]:
            return each.loop is not None, 0 if each.loop is not None else each.mistakes, -len(each.rounds)

        self._best = max(self._best, trimmed(game), key=merit)

    def _audit(self, seconds: float) -> list[NumberedRounds]:
        """Hidden state, or a wrong `state_key()`, shows as a real game that the automaton gets wrong.

        There are no games if time ran out first.
        """
        question, handle, deadline = self._question, self._handle, time.monotonic() + seconds
        plans = _SHORT_AUDITS + _LONG_AUDITS * bool(handle.shared_state.reachable.bodies or handle.keyed)
        games: list[NumberedRounds] = []
        for number, (rounds, wait, noise) in enumerate(plans + _AUDITS_OF_A_KEY * handle.keyed):
            if time.monotonic() > deadline:
                return games if number >= len(_SHORT_AUDITS) else []
            referee, style = question.referee(), GreedyStyle(wait, seed=question.seed + number, noise=noise)
            rounds = min(rounds, question.rounds or rounds)
            with suppress(OutOfBudget):
                adversary = GreedyAdversary(referee, style, quiet=rounds)
                play(handle, referee, adversary, rounds=rounds, budget=Budget(min(seconds, _AUDIT_SECONDS)))
            self._automaton.confirm(referee.observations())
            games.append(referee.observations())
            self._offer(referee)
        return games

    def _conclude(self, stopped: str | None) -> WorstCase:
        question, handle = self._question, self._handle
        games: list[NumberedRounds] = []
        if self._best.loop is None and (stopped is None or self._is_horizon()):
            games = self._audit(math.inf if stopped is None else max(0.5, self._budget.timeout / 5))
        self._best = shrink(self._best, handle, question.referee, seconds=min(self._budget.timeout / 5, 5))
        self._automaton.confirm(self._best.observations())
        witness = question.witness(self._best, handle)
        if self._best.loop is not None:
            return WorstCase(witness, "unbounded", None, None, [unrolled(witness.trace, handle)])
        if self._ceiling is not None and witness.mistakes > self._ceiling:
            raise Undecided("A real game beats the search's bound, which is a fault in lowerbounds.")
        if stopped is None:
            games.insert(0, self._best.observations())
            return WorstCase(witness, "horizon" if question.rounds else "exact", question.rounds, None, games)
        changing: list[str] = []
        with suppress(Interrupted):
            changing = changing_attributes(handle, question.referee(), self._best, question.rounds)
        if games and self._is_horizon():
            return WorstCase(witness, "horizon", self._exact.rounds, stopped, games, changing)
        return WorstCase(witness, "at-least", None, stopped, [], changing)

    def _is_horizon(self) -> bool:
        """True if an unfinished search has covered every game as long as the best one known."""
        return self._question.rounds is None and max(1, len(self._best.rounds)) <= self._exact.rounds
