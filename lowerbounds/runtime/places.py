"""The kinds of mutable thing outside a learner: how each is read, and how it is put back."""

import random
import types
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import is_
from typing import Any

from lowerbounds.core.errors import SubmissionError
from lowerbounds.runtime.freezing import cell_value, slot_value

UNSET = object()

Contents = Sequence[Any]


@dataclass
class Place:
    """Something mutable. `read` lists its contents, and `write`, if there is one, puts such a list back."""

    name: str
    read: Callable[[], Contents]
    write: Callable[[Contents], object] | None
    by_value: bool = False
    saved: Contents = field(init=False)

    def changed(self) -> bool:
        now = self.read()
        if self.by_value:
            return now != self.saved
        return len(now) != len(self.saved) or not all(map(is_, now, self.saved))

    def restore(self) -> None:
        if self.write is not None and self.changed():
            self.write(self.saved)


def _pairs(contents: Contents) -> dict[Any, Any]:
    half = len(contents) // 2
    return dict(zip(contents[:half], contents[half:], strict=True))


def globals_place(namespace: dict[str, Any], names: Collection[str]) -> Place:
    def write(saved: Contents) -> None:
        for name, value in zip(names, saved, strict=True):
            if value is UNSET:
                namespace.pop(name, None)
            else:
                namespace[name] = value

    return Place("a global variable", lambda: [namespace.get(each, UNSET) for each in names], write)


def class_place(kind: type) -> Place:
    members = vars(kind)

    def read() -> Contents:
        kept = {name: member for name, member in members.items() if not name.endswith("__")}
        return (*kept, *kept.values())

    def write(saved: Contents) -> None:
        before = _pairs(saved)
        for name in [each for each in members if each not in before and not each.endswith("__")]:
            type.__delattr__(kind, name)
        for name, member in before.items():
            if members.get(name, UNSET) is not member:
                type.__setattr__(kind, name, member)

    return Place(f"a class attribute of {kind.__name__}", read, write)


def cell_place(name: str, cell: types.CellType) -> Place:
    def write(saved: Contents) -> None:
        if saved:
            cell.cell_contents = saved[0]
        else:
            del cell.cell_contents

    return Place(name, partial(cell_value, cell), write)


def slot_place(name: str, slot: Any, owner: object) -> Place:
    def write(saved: Contents) -> None:
        if saved:
            slot.__set__(owner, saved[0])
        else:
            slot.__delete__(owner)

    return Place(name, partial(slot_value, slot, owner), write)


def dict_place(name: str, base: Any, table: object) -> Place:
    def write(saved: Contents) -> None:
        base.clear(table)
        for key, value in _pairs(saved).items():
            base.__setitem__(table, key, value)

    return Place(name, lambda: (*base.keys(table), *base.values(table)), write)


def items_place(name: str, base: Any, items: Any) -> Place:
    def write(saved: Contents) -> None:
        base.clear(items)
        (base.update if base is set else base.extend)(items, saved)

    return Place(name, lambda: tuple(base.__iter__(items)), write)


def rewinder(name: str, value: Any) -> Callable[[Contents], object]:
    """How to put back an object that is written in C."""
    if isinstance(value, random.Random):
        return partial(lambda state, _: value.setstate(state), value.getstate())
    if hasattr(value, "bit_generator"):
        return partial(lambda state, _: setattr(value.bit_generator, "state", state), value.bit_generator.state)
    if hasattr(value, "set_state"):
        return partial(lambda state, _: value.set_state(state), value.get_state())
    if isinstance(value, bytearray) or bool(getattr(value, "ndim", 0)):
        return partial(lambda contents, _: value.__setitem__(slice(None), contents), value.copy())

    def refuse(_: object) -> None:
        raise SubmissionError(
            f"The learner changes `{name}`, a {type(value).__name__} object outside itself that cannot be "
            "put back, so a second run would not start afresh. Create it in __init__."
        )

    return refuse
