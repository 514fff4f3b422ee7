"""A game in which a person is the learner, one round at a time."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from random import Random

from msgspec import structs

from lowerbounds.adversaries.optimal import OptimalAdversary
from lowerbounds.adversaries.runner import Adversary, ProofAdversary
from lowerbounds.checker.legality import Fault
from lowerbounds.checker.trace_check import check_trace
from lowerbounds.commands.play.result import PlayResult
from lowerbounds.commands.play.review import Review, reviewed
from lowerbounds.core.bits import mask_of
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError, Undecided, unknown
from lowerbounds.core.exclusive import exclusive
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.variant import PLAIN
from lowerbounds.search.guesses import GreedyAdversary, GreedyStyle
from lowerbounds.search.question import Question
from lowerbounds.search.solving import solved
from lowerbounds.solver.strategy import SOLVER, outlook
from lowerbounds.views import narration
from lowerbounds.views.scenes import Scene, Spectator
from lowerbounds.views.text import counted

RANDOM_ROUNDS = 20
"""The length of a game against random agents, unless the user sets one."""
_SECONDS_TO_SOLVE, _SECONDS_FOR_A_HINT = 5, 1
_GREEDY_PATIENCE = 3
_LONGEST_REPEAT = 5_000

_CASES = {
    "best play": "The game is solved, and this answer keeps all the mistakes that can be forced within reach.",
    "greedy": "Of all the mistakes on offer, this one leaves the most hypotheses possible.",
    "no mistake on offer": "No agent can make this classifier err, so the adversary gives away as little as it can.",
}


@dataclass(frozen=True)
class Hint:
    nodes: frozenset[Node]
    """The classifier to play."""
    optimal: bool
    """True if the game was solved. Otherwise `why` says what it is worth."""
    why: str


@dataclass(frozen=True)
class Answer:
    """What the learner is told after a round."""

    node: Node
    label: int
    mistake: bool
    text: str

    def __repr__(self) -> str:
        return self.text


class Game:
    """Call `move` with the nodes to label positive until the game is `over`, then take the `result`."""

    def __init__(self, name: str, question: Question, learner: str = "you") -> None:
        if question.has_chance:
            question = replace(question, rounds=question.rounds or RANDOM_ROUNDS)
        self.name, self.learner = name, learner
        self.question, self.opponent, self._adversary_for = _opponent(question)
        self.instance = question.instance
        self.told = self.question.annotations
        if self.opponent != "proof":
            self.told = structs.replace(self.told, cases=_CASES, guarantee=self.question.guarantee)
        self._repeated: dict[int, int] = {}
        """For each `repeat`, the rounds that had been played after it, and before it."""
        self._replay([])

    def _replay(self, classifiers: Iterable[int]) -> None:
        """Every adversary here answers the same classifiers in the same way."""
        question = self.question
        self._referee = Referee(question.rules)
        self._adversary = self._adversary_for(self._referee)
        self.spectator = Spectator(question.rules)
        self.scenes: list[Scene] = []
        """The rounds so far, with their agents still secret."""
        self.over = self._adversary.finished()
        self._review: Review | None = None
        for classifier in classifiers:
            self.play(classifier)

    @property
    def mistakes(self) -> int:
        return self._referee.mistakes

    def move(self, positives: Iterable[Node]) -> Answer:
        """Play one round with these nodes labelled positive."""
        return self._answer(self.play(self._classifier(positives)))

    def repeat(self, positives: Iterable[Node]) -> Answer:
        """Play them again and again until something changes. The answer is that of the last round."""
        return self._answer(self.play_until_a_change(self._classifier(positives))[-1])

    def _classifier(self, positives: Iterable[Node]) -> int:
        if isinstance(positives, str):
            raise InputError(f"Give the positive nodes as a list or a set, such as [{positives!r}].")
        numbers, nodes = self.instance.numbers, list(positives)
        for node in nodes:
            if node not in numbers:
                raise unknown("node", str(node), self.instance.names)
        return mask_of(numbers[node] for node in nodes)

    def _answer(self, scene: Scene) -> Answer:
        text = " ".join(narration.answer(scene, self.instance, self.told.cases))
        return Answer(self.instance.nodes[scene.step.node], scene.step.label, scene.mistake, text)

    @exclusive()
    def play(self, classifier: int) -> Scene:
        """`move`, for a bitmask."""
        if self.over:
            raise InputError("The game is over. Undo a round to play on.")
        step = self._adversary.step(classifier)
        assert step is not None  # only an adversary that must spare a target stops in mid-round
        if self.opponent != "proof":
            greedy = "greedy" if classifier >> step.node & 1 != step.label else "no mistake on offer"
            step = step._replace(case="best play" if self.opponent == "optimal" else greedy)
        self._referee.play(classifier, step)
        self._review = None
        seen = Step.of(self._referee.observation(self._referee.rounds[-1].step))
        self.scenes.append(self.spectator.watch(classifier, seen._replace(case=step.case)))
        self.over = len(self.scenes) == self.question.rounds or self._adversary.finished()
        return self.scenes[-1]

    @exclusive()
    def play_until_a_change(self, classifier: int) -> list[Scene]:
        """Until the adversary answers otherwise or a hypothesis is ruled out, or while weights take to settle."""
        before, discount = len(self.scenes), self.question.agents.discount
        limit = min(_LONGEST_REPEAT, math.ceil(5 / (1 - discount))) if discount < 1 else RANDOM_ROUNDS
        same = self.scenes[-1] if self.scenes and self.scenes[-1].classifier == classifier else None
        for _ in range(limit):
            scene = self.play(classifier)
            if self.over or scene.dropped or scene.step != (same := same or scene).step:
                break
        self._repeated[len(self.scenes)] = before
        return self.scenes[before:]

    @exclusive()
    def undo(self) -> None:
        """Take back the last round, or all the rounds of a `repeat`."""
        if not self.scenes:
            raise InputError("There is no round to undo.")
        self.go_back(self._repeated.get(len(self.scenes), len(self.scenes) - 1))

    @exclusive()
    def go_back(self, rounds: int) -> None:
        """To when so many rounds had been played."""
        self._repeated = {end: start for end, start in self._repeated.items() if end <= rounds}
        self._replay([scene.classifier for scene in self.scenes[:rounds]])

    def restart(self) -> None:
        self.go_back(0)

    def cautious(self) -> int:
        """The nodes that some hypothesis labels positive, of those that fit what the learner has seen."""
        return self.instance.joined(self.instance.numbered.union(alive) for alive in self.spectator.referee.alive)

    @exclusive()
    def hint(self) -> Hint:
        """A classifier for the next round, from what the learner has seen and nothing else."""
        best = outlook(self.spectator.referee, Budget(_SECONDS_FOR_A_HINT), self.question.rounds)
        if best is None or best.classifier is None:
            why = "This is only a rule of thumb, as the game was not solved: accept what any hypothesis left accepts."
            return Hint(frozenset(NodeSet(self.instance, self.cautious())), False, why)
        is_best = best.least == best.most
        move = "This is a best move" if is_best else "This is the best move that was found"
        why = f"{move}: with best play from here you make at most {counted(best.most, 'more mistake')}."
        return Hint(frozenset(NodeSet(self.instance, best.classifier)), is_best, why)

    @exclusive()
    def review(self) -> Review:
        """The count beside the forced and the best one, and the first round that cost too much. It may take seconds."""
        if self._review is None:
            self._review = reviewed(self.question, self.scenes, is_over=self.over)
        return self._review

    @exclusive()
    def result(self) -> PlayResult:
        """The game so far as a checked trace, with the target and the true agents chosen."""
        trace = structs.replace(self.question.trace(self._referee, self.learner), annotations=self.told)
        checked = check_trace(trace)
        if isinstance(checked, Fault):
            raise Undecided(f"The checker rejected the game, which is a fault in lowerbounds. {checked.reason}")
        return PlayResult(
            instance=self.name,
            opponent=self.opponent,
            trace=trace,
            mistakes=checked.mistakes,
            target=checked.target,
            guarantee=self.question.guarantee,
            finished=self.over,
        )

    def __repr__(self) -> str:
        score = f"{counted(self.mistakes, 'mistake')} in {counted(len(self.scenes), 'round')}"
        return f"<Game on {self.name}: {score}{', over' * self.over}>"


def _opponent(question: Question) -> tuple[Question, str, Callable[[Referee], Adversary]]:
    """The proof's adversary where it is meant for these agents, else the best one, else a greedy one."""
    construction, agents, rounds = question.construction, question.agents, question.rounds
    is_plain = question.rules.variant == PLAIN
    if construction is not None and is_plain and (agents == construction.agents or question.guarantee is not None):
        return (
            question,
            "proof",
            lambda referee: ProofAdversary(construction, referee, rounds=rounds, random=Random(question.seed)),
        )
    if agents.random:
        raise InputError(
            "Against random agents, play needs a construction that is meant for them, such as mean-based, and does "
            "not support --errors or --feedback."
        )
    if SOLVER.supports(question.rules) and (known := solved(question, Budget(_SECONDS_TO_SOLVE))).solver.solved:
        return known, "optimal", lambda referee: OptimalAdversary(known.solver)
    return question, "greedy", lambda referee: GreedyAdversary(referee, GreedyStyle(), quiet=_GREEDY_PATIENCE)
