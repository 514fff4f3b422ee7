"""Sets of small integers, held as the bits of one Python integer."""

from collections.abc import Iterable


def members(mask: int) -> list[int]:
    """The positions of the set bits, in increasing order."""
    found = []
    while mask:
        top = mask.bit_length() - 1
        found.append(top)
        mask ^= 1 << top
    found.reverse()
    return found


def mask_of(positions: Iterable[int]) -> int:
    mask = 0
    for position in positions:
        mask |= 1 << position
    return mask


def lowest(mask: int) -> int:
    """The position of the lowest set bit of a mask that is not zero."""
    return (mask & -mask).bit_length() - 1
