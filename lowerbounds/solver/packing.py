"""A quick lower bound against revealed agents, from some agents that can all come to one node.

Take hypotheses such that a false positive anywhere within the agents' reach drops at most one of them, and
all but one of which qualify one of the agents. If the learner labels nothing there, a false negative drops
at most one too. So every round is a mistake until one of them is left.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from lowerbounds.core.bits import members

_REMEMBERED = 64
"""How many sets of agents are kept."""
_TRIED = 8
"""From how many of them a packing is tried in one position."""


class Packings:
    """Looks for a packing among the sets of agents that defeated the learner most recently.

    A set of agents is given by the nodes within their reach, and the hypotheses that qualify one of them.
    """

    def __init__(self, agents: Iterable[tuple[int, int]], kept: Sequence[int]) -> None:
        """`kept` is what survives a false positive, by node."""
        self._kept = kept
        self._recent = [_Packer(reach, qualifying, kept) for reach, qualifying in agents][:_REMEMBERED]

    def remember(self, reach: int, qualifying: int) -> None:
        """These agents have just defeated the learner."""
        for packer in self._recent:
            if packer.reach == reach and packer.qualifying == qualifying:
                self._recent.remove(packer)
                break
        else:
            packer = _Packer(reach, qualifying, self._kept)
        self._recent.insert(0, packer)
        del self._recent[_REMEMBERED:]

    def find(self, alive: int, size: int) -> int:
        """A packing of at least this size among `alive`, or 0 if none is found."""
        tries = _TRIED
        for packer in self._recent:
            inside = alive & packer.qualifying
            if inside.bit_count() + 1 < size:
                continue
            outside = alive ^ inside  # no false positive within reach drops these
            packed = packer.pack(inside) | outside & -outside
            if packed.bit_count() >= size:
                self._recent.remove(packer)
                self._recent.insert(0, packer)
                return packed
            if not (tries := tries - 1):
                break
        return 0


class _Packer:
    def __init__(self, reach: int, qualifying: int, kept: Sequence[int]) -> None:
        self.reach, self.qualifying, self._kept = reach, qualifying, kept

    @cached_property
    def _tables(self) -> tuple[list[int], dict[int, int]]:
        """The hypotheses in classes, those with the fewest rivals first, and for each all but its rivals."""
        rivals = {each: 1 << each for each in members(self.qualifying)}
        for dropped in {self.qualifying & ~self._kept[node] for node in members(self.reach)}:
            for each in members(dropped):
                rivals[each] |= dropped
        classes: dict[int, int] = {}
        for each, others in rivals.items():
            crowd = others.bit_count() // 2
            classes[crowd] = classes.get(crowd, 0) | 1 << each
        return [classes[crowd] for crowd in sorted(classes)], {each: ~others for each, others in rivals.items()}

    def pack(self, alive: int) -> int:
        """Qualifying hypotheses of which no false positive within reach drops two, chosen greedily."""
        classes, compatible = self._tables
        chosen = 0
        for hypotheses in classes:
            while candidates := alive & hypotheses:
                each = candidates.bit_length() - 1
                chosen |= 1 << each
                alive &= compatible[each]
        return chosen
