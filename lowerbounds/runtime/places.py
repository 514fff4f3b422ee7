"""The kinds of mutable thing outside a learner: how each is read, and how it is put back."""

import random
import types
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import is_
from typing import Any

from lowerbounds.core.errors import SubmissionError
from lowerbounds.runtime.freezing import cell_value, slot_value

UNSET = object()
_SMALL_MODULE = 40

Contents = Sequence[Any]


@dataclass
class Place:
    """Something mutable. `read` lists its contents, and `write`, if there is one, puts such a list back."""

    name: str
    read: Callable[[], Contents]
    write: Callable[[Contents], object] | None
    by_value: bool = False
    views: Sequence[Collection[Any]] = ()
    """Live collections that cannot stay the same while the contents change, so that many places are checked at once."""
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

    views = (namespace, namespace.values()) if len(namespace) < _SMALL_MODULE else ()
    return Place("a global variable", lambda: [namespace.get(each, UNSET) for each in names], write, views=views)


def is_special(name: object) -> bool:
    return isinstance(name, str) and name.startswith("__") and name.endswith("__")


def _members_place(
    name: str, members: Mapping[str, Any], assign: Callable[[str, Any], None], delete: Callable[[str], None]
) -> Place:
    """All the names of a module or a class, including those that it gains later."""

    def read() -> Contents:
        kept = {each: member for each, member in members.items() if not is_special(each)}
        return (*kept, *kept.values())

    def write(saved: Contents) -> None:
        before = _pairs(saved)
        for each in [each for each in members if each not in before and not is_special(each)]:
            delete(each)
        for each, member in before.items():
            if members.get(each, UNSET) is not member:
                assign(each, member)

    return Place(name, read, write, views=(members.keys(), members.values()))


def module_place(namespace: dict[str, Any]) -> Place:
    return _members_place("a global variable", namespace, namespace.__setitem__, namespace.__delitem__)


def class_place(kind: type) -> Place:
    name = f"a class attribute of {kind.__name__}"
    return _members_place(name, vars(kind), partial(type.__setattr__, kind), partial(type.__delattr__, kind))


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

    return Place(
        name, lambda: (*base.keys(table), *base.values(table)), write, views=(base.keys(table), base.values(table))
    )


def items_place(name: str, base: Any, items: Any) -> Place:
    def write(saved: Contents) -> None:
        base.clear(items)
        (base.update if base is set else base.extend)(items, saved)

    return Place(name, lambda: tuple(base.__iter__(items)), write, views=[items] * (type(items) is base))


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
