"""Algorithm 2 of Shao, Xie and Yang."""

from lowerbounds.core.bits import mask_of, members
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.learners.base import EachCopy


def cleared(numbered: NumberedInstance, hypotheses: int, positives: int, node: int) -> tuple[int, int]:
    """The hypotheses, and their union, without those that label `node` positive."""
    dropped = hypotheses & numbered.labelling[node]
    left = hypotheses ^ dropped
    return left, positives ^ mask_of(v for v in members(numbered.union(dropped)) if not numbered.labelling[v] & left)


class Conservative(EachCopy[int]):
    """Algorithm 2: positive wherever a hypothesis left is. At most 2H - 1 mistakes with weighted agents."""

    def opening(self) -> tuple[int, int]:
        return self.numbered.all_hypotheses, self.numbered.union(self.numbered.all_hypotheses)

    def learn(self, state: int, positives: int, node: int, label: int) -> tuple[int, int]:
        return (state, positives) if label else cleared(self.numbered, state, positives, node)
