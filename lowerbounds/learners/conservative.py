"""Algorithm 2 of Shao, Xie and Yang."""

from lowerbounds.core.bits import mask_of, members
from lowerbounds.game.board import Board
from lowerbounds.learners.base import EachCopy


def cleared(board: Board, hypotheses: int, positives: int, node: int) -> tuple[int, int]:
    """The hypotheses, and their union, without those that label `node` positive."""
    dropped = hypotheses & board.labelling[node]
    left = hypotheses ^ dropped
    return left, positives ^ mask_of(v for v in members(board.union(dropped)) if not board.labelling[v] & left)


class Conservative(EachCopy[int]):
    """Algorithm 2: positive wherever a hypothesis left is. At most 2H - 1 mistakes with weighted agents."""

    def opening(self) -> tuple[int, int]:
        return self.board.all_hypotheses, self.board.union(self.board.all_hypotheses)

    def learn(self, state: int, positives: int, node: int, label: int) -> tuple[int, int]:
        return (state, positives) if label else cleared(self.board, state, positives, node)
