"""A short game that shows as many cases of a proof as it can."""

from random import Random

from lowerbounds.commands.play.game import Game
from lowerbounds.core.bits import members

_MOST_ROUNDS = 24
_MOST_NODES_TRIED = 24
_ATTEMPTS = 12


def demonstrate(game: Game) -> None:
    """Play a learner that seeks out cases not yet seen. If it misses some on a small graph, it tries other ways."""
    best, most = list[int](), -1
    for attempt in range(_ATTEMPTS if len(game.instance.names) <= _MOST_NODES_TRIED else 1):
        game.restart()
        _seek(game, Random(attempt) if attempt else None)
        if (shown := len({scene.step.case for scene in game.scenes})) > most:
            best, most = [scene.classifier for scene in game.scenes], shown
        if most >= len(game.told.cases):
            return
    game.restart()
    for classifier in best:
        game.play(classifier)


def _seek(game: Game, random: Random | None) -> None:
    """Once it has seen every case, the learner is cautious."""
    while not game.over and len(game.scenes) < _MOST_ROUNDS:
        seen, chosen = {scene.step.case for scene in game.scenes}, game.cautious()
        if not seen.issuperset(game.told.cases):
            candidates = _candidates(game)
            if random is not None and (not game.scenes or random.random() < 0.3):
                random.shuffle(candidates)
            elif game.scenes:
                candidates.insert(0, game.scenes[-1].classifier)
            chosen = max(candidates, key=lambda classifier: _interest(game, classifier, seen))
        game.play(chosen)


def _candidates(game: Game) -> list[int]:
    cautious, numbered = game.cautious(), game.instance.numbered
    singles = [1 << node for node in range(min(numbered.size, _MOST_NODES_TRIED))]
    fitting = [numbered.hypotheses[number] for number in members(game.spectator.referee.alive[0])[-2:]]
    return [cautious, 0, *fitting, *singles, numbered.all_nodes]


def _interest(game: Game, classifier: int, seen: set[str | None]) -> tuple[bool, ...]:
    """A new case is best, then a round that leaves the hypotheses for later ones, and then a wait."""
    scene = game.play(classifier)
    new = scene.step.case not in seen
    interest = new, not game.over and not scene.dropped, new or not scene.mistake
    game.undo()
    return interest
