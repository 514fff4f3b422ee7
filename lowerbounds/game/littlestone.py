"""The Littlestone dimension of subsets of a finite class, and the prediction of SOA."""

from collections.abc import Iterable, Sequence


class Littlestone:
    """Sets of hypotheses are bitmasks. `labelling[v]` is the set that labels node v positive."""

    def __init__(self, labelling: Sequence[int]) -> None:
        self._labelling = labelling
        self._splits = tuple(set(labelling))
        self._shatters: dict[tuple[int, int], bool] = {}
        self._predictions: dict[int, int] = {}
        self._dimensions: dict[int, int] = {}

    def dimension(self, hypotheses: int) -> int:
        """The depth of the deepest mistake tree that the set shatters; -1 for the empty set."""
        if (depth := self._dimensions.get(hypotheses)) is None:
            depth = -1
            while self._at_least(hypotheses, depth + 1, self._splits):
                depth += 1
            self._dimensions[hypotheses] = depth
        return depth

    def prediction(self, hypotheses: int) -> int:
        """The nodes where label 1 leaves a larger dimension than label 0."""
        if hypotheses not in self._predictions:
            self._predictions[hypotheses] = sum(
                1 << node
                for node, labelling in enumerate(self._labelling)
                if (ones := hypotheses & labelling) and self._deeper(ones, hypotheses ^ ones)
            )
        return self._predictions[hypotheses]

    def _deeper(self, first: int, second: int) -> bool:
        if first.bit_count() < second.bit_count():  # only the smaller side needs its exact dimension
            return not self._at_least(second, self.dimension(first), self._splits)
        return self._at_least(first, self.dimension(second) + 1, self._splits)

    def _at_least(self, hypotheses: int, depth: int, splits: Iterable[int]) -> bool:
        size = hypotheses.bit_count()
        if size < 1 << depth:
            return False
        if depth <= 1:  # hypotheses are distinct, so any two disagree somewhere
            return True
        known = self._shatters.get((hypotheses, depth))
        if known is None:
            parts = {hypotheses & split for split in splits} - {0, hypotheses}
            half = 1 << depth - 1
            balanced = [part for part in parts if half <= part.bit_count() <= size - half]
            balanced.sort(key=lambda part: abs(size - 2 * part.bit_count()))
            known = self._shatters[hypotheses, depth] = any(
                self._at_least(part, depth - 1, parts) and self._at_least(hypotheses ^ part, depth - 1, parts)
                for part in balanced
            )
        return known
