"""Finding, among many sets of hypotheses, one that holds a given set."""

from lowerbounds.core.bits import members


class Supersets[T]:
    """For each hypothesis, a bitmask says which entries hold it, so a query is one `&` for each of its members."""

    def __init__(self, hypotheses: int) -> None:
        self._holding = [0] * hypotheses
        self._entries: list[T] = []

    def add(self, hypotheses: int, entry: T) -> None:
        bit, holding = 1 << len(self._entries), self._holding
        self._entries.append(entry)
        for each in members(hypotheses):
            holding[each] |= bit

    def find(self, hypotheses: int) -> T | None:
        """The latest entry whose set holds all of these."""
        found, holding = (1 << len(self._entries)) - 1, self._holding
        while hypotheses and found:
            top = hypotheses.bit_length() - 1
            found &= holding[top]
            hypotheses ^= 1 << top
        return self._entries[found.bit_length() - 1] if found else None
