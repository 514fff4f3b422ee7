"""What the learner can be shown, remembered for each way in which agents rank the nodes."""

from collections.abc import Hashable

from lowerbounds.game.memory import Memory

Option = tuple[int, int, int]
"""A node of the board, a label, and the hypotheses that allow the learner to see the two."""

_MOST_KEPT = 500_000


class Options:
    """`Memory.observations` with a cache. One serves the memories of one board and one model."""

    def __init__(self) -> None:
        self._known: dict[Hashable, list[Option]] = {}
        self._shared: dict[Option, Option] = {}
        self._kept = 0

    def __call__(self, memory: Memory, classifier: int) -> list[Option]:
        key = type(memory), *memory.ranking(classifier)
        options = self._known.get(key)
        if options is None:
            if self._kept > _MOST_KEPT:
                self._known, self._shared, self._kept = {}, {}, 0
            found = memory.observations(classifier)
            options = self._known[key] = list(map(self._shared.setdefault, found, found))
            self._kept += len(options) + len(key)
        return options
