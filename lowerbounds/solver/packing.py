"""A quick lower bound against revealed agents, from the agents that can all come to one node.

Take hypotheses that each qualify one of those agents, such that a false positive anywhere within the
agents' reach drops at most one of them. If the learner labels nothing there, a false negative drops none.
So every round is a mistake until one of them is left.
"""

from collections.abc import Sequence
from functools import cached_property

from lowerbounds.core.bits import members


class Packing:
    def __init__(self, agents: Sequence[tuple[int, int]], kept: Sequence[int]) -> None:
        """`agents` are neighbours and qualifying hypotheses. `kept` is what survives a false positive, by node."""
        self._hypotheses = self._reach = 0
        for reach, qualifying in agents:
            self._reach |= reach
            self._hypotheses |= qualifying
        self._kept = kept

    @cached_property
    def _tables(self) -> tuple[list[int], dict[int, int]]:
        """The hypotheses in classes, those with the fewest rivals first, and for each all but its rivals."""
        rivals = {each: 1 << each for each in members(self._hypotheses)}
        for dropped in {self._hypotheses & ~self._kept[node] for node in members(self._reach)}:
            for each in members(dropped):
                rivals[each] |= dropped
        classes: dict[int, int] = {}
        for each, others in rivals.items():
            crowd = others.bit_count() // 2
            classes[crowd] = classes.get(crowd, 0) | 1 << each
        return [classes[crowd] for crowd in sorted(classes)], {each: ~others for each, others in rivals.items()}

    def pack(self, alive: int) -> int:
        """Such a set among `alive`, chosen greedily."""
        classes, compatible = self._tables
        chosen = 0
        for hypotheses in classes:
            while candidates := alive & hypotheses:
                each = candidates.bit_length() - 1
                chosen |= 1 << each
                alive &= compatible[each]
        return chosen
