"""Version spaces when labels may be wrong: for each hypothesis, the errors that it has left.

In one copy with H hypotheses, bit e·H + h is set if hypothesis h has at least e errors left. So the lowest H bits are
the hypotheses that can still be the target, the number of bits is the number of errors that would rule them all out,
and one position is a subset of another just if its bits are. Without errors this is the plain set of hypotheses.

Copies share the errors. Each copy's bits count what a hypothesis has left if the other copies take their best ones.
"""

from collections.abc import Sequence

Lives = tuple[int, ...]
"""The bits of each copy."""


class ErrorBudget:
    def __init__(self, hypotheses: int, errors: int) -> None:
        self.hypotheses, self.errors = hypotheses, errors
        self.everything = (1 << hypotheses) - 1
        self.repeat = sum(1 << level * hypotheses for level in range(errors + 1))
        """A set of hypotheses times this has the bits of all their errors."""

    def at_start(self, targets: Sequence[int]) -> Lives:
        return tuple([alive * self.repeat for alive in targets])

    def alive(self, lives: Sequence[int]) -> Lives:
        """The hypotheses of each copy that can still be part of the target."""
        return tuple([bits & self.everything for bits in lives])

    def left(self, bits: int) -> int:
        """The errors that the best hypothesis has left; -1 if there is none."""
        return (bits.bit_length() - 1) // self.hypotheses

    def best(self, bits: int) -> int:
        """The hypotheses that have the most errors left."""
        return bits >> self.left(bits) * self.hypotheses

    def charged(self, bits: int, fitting: int) -> int:
        """One copy, once each hypothesis that is not among `fitting` has erred."""
        return bits & fitting * self.repeat | bits >> self.hypotheses

    def after(self, lives: Sequence[int], copy: int, fitting: int) -> Lives | None:
        """None if no hypothesis would be left."""
        return self._with(lives, copy, self.charged(lives[copy], fitting))

    def only(self, lives: Sequence[int], copy: int, kept: int) -> Lives | None:
        """With the other hypotheses of the copy ruled out, whatever errors they have left."""
        return self._with(lives, copy, lives[copy] & kept * self.repeat)

    def apart(self, lives: Sequence[int]) -> Lives:
        """The same position if each copy counts only its own errors. Those that are spent go to the first copy."""
        spent = (self.errors - self.left(lives[0])) * self.hypotheses
        regained = self.repeat & (1 << spent) - 1
        return lives[0], *(bits << spent | (bits & self.everything) * regained for bits in lives[1:])

    def _with(self, lives: Sequence[int], copy: int, bits: int) -> Lives | None:
        if not bits:
            return None
        if self.errors and len(lives) > 1 and (spent := self.left(lives[copy]) - self.left(bits)):
            lives = [others >> spent * self.hypotheses for others in lives]
        return *lives[:copy], bits, *lives[copy + 1 :]
