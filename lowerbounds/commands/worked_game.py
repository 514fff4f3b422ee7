"""A short game that shows as many cases of a proof as it can."""

from lowerbounds.commands.play.game import Game
from lowerbounds.core.bits import members

_MOST_ROUNDS = 16
_MOST_NODES_TRIED = 24


def demonstrate(game: Game) -> None:
    """Play a learner that seeks out cases not yet seen, and is cautious when it finds none."""
    while not game.over and len(game.scenes) < _MOST_ROUNDS:
        seen = {scene.step.case for scene in game.scenes}
        chosen = game.cautious()
        if not seen.issuperset(game.told.cases):
            chosen = max(_candidates(game), key=lambda classifier: _interest(game, classifier, seen))
        game.play(chosen)


def _candidates(game: Game) -> list[int]:
    cautious, numbered = game.cautious(), game.instance.numbered
    singles = [1 << node for node in range(min(numbered.size, _MOST_NODES_TRIED))]
    fitting = [numbered.hypotheses[number] for number in members(game.spectator.referee.alive[0])[-2:]]
    return [cautious, 0, *singles, *fitting, numbered.all_nodes]


def _interest(game: Game, classifier: int, seen: set[str | None]) -> tuple[bool, bool]:
    """A new case is best, and among those one that leaves the hypotheses for later rounds."""
    scene = game.play(classifier)
    new = scene.step.case not in seen
    interest = new, new and not game.over and not scene.dropped
    game.undo()
    return interest
