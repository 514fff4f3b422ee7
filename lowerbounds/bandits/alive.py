"""Reading a plain mechanism's `alive`, which holds either a flag for each arm or the positions of the living."""

import numbers
from collections.abc import Collection, Mapping, Set
from typing import Any, Literal

import numpy as np

type Form = Literal["flags", "positions", "neither"]


class Unreadable(Exception):
    """The text completes a sentence that shows the value."""


def form_at_start(alive: Any, arms: int) -> Form | None:
    """The form in which the value says that all arms are alive. It tells flags such as [1, 0] from positions later."""
    readings = _readings(alive, arms)
    if isinstance(alive, Collection) and not readings:
        return "neither"
    if "flags" in readings and all(readings["flags"]):
        return "flags"
    return "positions" if "positions" in readings and list(alive) == list(range(arms)) else None


def living(alive: Any, arms: int, form: Form | None) -> list[bool] | None:
    """A flag for each arm. None if the value is no collection, and so means something else."""
    if not isinstance(alive, Collection):
        return None
    readings = _readings(alive, arms)
    if form == "neither":  # such as positions that count from 1, which later look like others
        raise Unreadable("which began as neither flags nor positions from 0. Use True or False for each arm.")
    if form in readings:
        return readings[form]
    if len(readings) == 1:
        return readings.popitem()[1]
    problem = "could be flags or positions" if readings else f"is neither {arms} flags nor distinct positions from 0"
    raise Unreadable(f"which {problem}. Use True or False for each arm, or a set of positions.")


def _readings(alive: Any, arms: int) -> dict[Form, list[bool]]:
    """What the value would mean in each form that it fits."""
    if not isinstance(alive, Collection) or (isinstance(alive, np.ndarray) and alive.ndim != 1):
        return {}
    readings: dict[Form, list[bool]] = {}
    values = list(alive.values() if isinstance(alive, Mapping) else alive)
    if not isinstance(alive, Set) and len(values) == arms and all(map(_is_flag, values)):
        ordered = [alive[key] for key in sorted(alive)] if isinstance(alive, Mapping) else values
        readings["flags"] = list(map(bool, ordered))
    keys_alone = not isinstance(alive, Mapping) or not readings
    if keys_alone and all(_is_position(each, arms) for each in alive) and len(set(alive)) == len(alive):
        readings["positions"] = [arm in alive for arm in range(arms)]
    return readings


def _is_flag(value: object) -> bool:
    return isinstance(value, numbers.Real | np.bool_) and value in (0, 1)


def _is_position(value: object, arms: int) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool) and 0 <= int(value) < arms
