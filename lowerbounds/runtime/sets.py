"""What a set remembers beyond its members and their order."""

import ctypes
from functools import cache

_WORD = ctypes.sizeof(ctypes.c_ssize_t)
_FILL, _FINGER = object.__basicsize__, object.__basicsize__ + 5 * _WORD
"""Where CPython keeps the number of slots ever used, and the slot at which `pop` looks next."""

_read = ctypes.c_ssize_t.from_address


@cache
def layout_is_known() -> bool:
    probe = {3, 5}
    before = _read(id(probe) + _FINGER).value
    probe.pop()
    return (before, _read(id(probe) + _FINGER).value, _read(id(probe) + _FILL).value) == (0, 4, 2)


def pop_position(items: set[object]) -> tuple[int, ...]:
    """Empty for a set that has never been popped."""
    finger = _read(id(items) + _FINGER).value
    return (finger, _read(id(items) + _FILL).value) if finger else ()
