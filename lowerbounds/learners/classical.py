"""Classical learners, which take the observed node for the agent."""

from abc import abstractmethod

from lowerbounds.core.bits import mask_of
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.learners.base import EachCopy


def agreeing(numbered: NumberedInstance, hypotheses: int, node: int, label: int) -> int:
    """Those of the hypotheses that give the node itself this label."""
    return hypotheses & (numbered.labelling[node] if label else ~numbered.labelling[node])


class _Classical(EachCopy[int]):
    """Keeps the hypotheses that agree with each observation, and ignores one that none agrees with."""

    @abstractmethod
    def predict(self, hypotheses: int) -> int: ...

    def opening(self) -> tuple[int, int]:
        return self.numbered.all_hypotheses, self.predict(self.numbered.all_hypotheses)

    def learn(self, state: int, positives: int, node: int, label: int) -> tuple[int, int]:
        left = agreeing(self.numbered, state, node, label) or state
        return left, positives if left == state else self.predict(left)


class Halving(_Classical):
    """The strict majority of the hypotheses left. Blind to manipulation, so it has no bound."""

    def predict(self, hypotheses: int) -> int:
        half = hypotheses.bit_count() // 2
        return mask_of(v for v, ones in enumerate(self.numbered.labelling) if (ones & hypotheses).bit_count() > half)


class SOA(_Classical):
    """Littlestone's standard optimal algorithm; ties predict 0. Blind to manipulation, so it has no bound."""

    def predict(self, hypotheses: int) -> int:
        return self.numbered.littlestone.prediction(hypotheses)
