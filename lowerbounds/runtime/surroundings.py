"""State that submitted code keeps outside its own object: globals, class attributes, closures, defaults.

Everything mutable that the code can reach is listed once, with its contents. A fingerprint then
includes whatever has changed, and a fresh start puts the contents back, in place.
"""

import collections
import gc
import random
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from numbers import Number
from operator import is_
from typing import Any

from lowerbounds.core.errors import SubmissionError
from lowerbounds.runtime.freezing import (
    ATOMS,
    Freezer,
    Opaque,
    attributes,
    cell_value,
    is_inert,
    layout,
    slot_value,
)
from lowerbounds.runtime.ownership import is_library, is_library_class, is_ours, package_of

_UNSET = object()
_WRAPPED = ("__func__", "__self__", "__wrapped__", "fget", "fset", "fdel", "func", "args", "keywords")
_WRAPPERS = (types.MethodType, staticmethod, classmethod, property, partial)
_DYNAMIC = frozenset({"globals", "vars", "eval", "exec", "modules", "__dict__"})
_CONSTANT_PACKAGES = ("typing", "dataclasses", "_abc", "re", "fractions", "decimal", "enum", "__future__")


@dataclass
class _Place:
    """Something mutable. `read` lists its contents, and `write`, if there is one, puts such a list back."""

    name: str
    read: Callable[[], Sequence[Any]]
    write: Callable[[Sequence[Any]], object] | None
    by_value: bool = False
    saved: Sequence[Any] = field(init=False)

    def changed(self) -> bool:
        now = self.read()
        if self.by_value:
            return now != self.saved
        return len(now) != len(self.saved) or not all(map(is_, now, self.saved))


class Surroundings:
    def __init__(self, roots: Iterable[object], shared: dict[int, object], values: Iterable[type]) -> None:
        self.opaque: str | None = None
        """Names something that the code can reach and that cannot be read, if there is such a thing."""
        self._shared = shared
        self._values = tuple(values)
        self._places: list[_Place] = []
        self._watched: set[int] = set()
        self._names: dict[int, dict[str, None]] = {}
        self._pending: list[tuple[str, Any]] = [("the learner", root) for root in roots]
        self._packages = {package_of(getattr(root, "__module__", None)) for _, root in self._pending if callable(root)}
        self._packages -= {*sys.stdlib_module_names, "lowerbounds"}
        self._reader = Freezer({}, self._values, lambda _: True)
        shared[id(_UNSET)] = _UNSET
        while self._pending:
            self._visit(*self._pending.pop())
        for place in self._places:
            place.saved = place.read()

    def watches(self, thing: object) -> bool:
        return id(thing) in self._watched

    def changes(self) -> list[tuple[int, str, Sequence[Any]]]:
        """The number, name and contents of each place that differs from how it was found."""
        return [(n, place.name, place.read()) for n, place in enumerate(self._places) if place.changed()]

    def restore(self) -> None:
        for place in self._places:
            if place.write is not None and place.changed():
                place.write(place.saved)

    def _add(self, place: _Place) -> None:
        self._places.append(place)
        if not place.by_value:
            self._pending += [(place.name, item) for item in place.read() if type(item) not in ATOMS]

    def _is_users(self, namespace: dict[str, Any]) -> bool:
        return not is_library(namespace) or package_of(namespace.get("__name__")) in self._packages

    def _visit(self, name: str, value: Any) -> None:
        kind = type(value)
        if kind in ATOMS or isinstance(value, (float, complex, range, *self._values)) or id(value) in self._shared:
            return
        if kind in (tuple, frozenset):
            self._pending += [(name, item) for item in value if type(item) not in ATOMS]
            if kind is tuple or not value:  # equal tuples are interchangeable; frozensets differ in order
                return
        self._shared[id(value)] = value
        if callable(value) and str(getattr(value, "__module__", "")).startswith("numpy.random"):
            self._numpy_generator()
        if kind is types.FunctionType:
            self._function(value)
        elif isinstance(value, type):
            self._class(value)
        elif kind is types.ModuleType:
            self._module(value)
        elif isinstance(value, types.BuiltinFunctionType | types.MethodWrapperType):
            if not isinstance(value.__self__, types.ModuleType):
                self._pending.append((name, value.__self__))
        elif isinstance(value, _WRAPPERS) or "__wrapped__" in (attributes(value) or ()):
            self._pending += [(name, getattr(value, part, None)) for part in _WRAPPED]
            if hasattr(value, "cache_info"):
                self._cache(name, value)
            elif layout(kind)[0] is object:
                self._object(name, value)
        elif kind is types.MappingProxyType:
            self._pending += [(name, item) for item in value.values()]
        elif not (kind is frozenset or is_inert(value) or self._is_constant(kind)):
            self._object(name, value)

    def _is_constant(self, kind: type) -> bool:
        descriptors = (
            types.MemberDescriptorType,
            types.GetSetDescriptorType,
            types.MethodDescriptorType,
            types.WrapperDescriptorType,
            types.GenericAlias,
            types.UnionType,
            types.EllipsisType,
            types.NotImplementedType,
        )
        package = package_of(kind.__module__)
        return (
            issubclass(kind, descriptors)
            or package in _CONSTANT_PACKAGES
            or is_ours(package)
            or kind.__name__ in ("_tuplegetter", "ufunc")
        )

    def _function(self, function: types.FunctionType) -> None:
        name = function.__qualname__
        if self._is_users(function.__globals__):
            used = set(_names_in(function.__code__))
            self._namespace(function.__globals__, None if used & _DYNAMIC else used)
            if "random" in used and any(_is_numpy(function.__globals__.get(each, each)) for each in used):
                self._numpy_generator()
            self._pending += [(each, sys.modules[each]) for each in sorted(used) if each in sys.modules]
            self._pending.append((f"an attribute of {name}", vars(function)))
        elif "<locals>" not in function.__code__.co_qualname:
            return
        self._pending += [(f"a default argument of {name}", function.__defaults__)]
        self._pending += [(f"a default argument of {name}", function.__kwdefaults__)]
        for variable, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            if id(cell) not in self._shared:
                self._shared[id(cell)] = cell
                self._add(_Place(variable, partial(cell_value, cell), partial(_write_cell, cell)))

    def _namespace(self, namespace: dict[str, Any], names: Iterable[str] | None) -> None:
        """Watch the globals with these names, which need not exist yet, or else all that do exist."""
        self._watched.add(id(namespace))
        if id(namespace) not in self._names:
            self._names[id(namespace)] = {}
            watched = self._names[id(namespace)]
            self._places.append(
                _Place(
                    "a global variable",
                    lambda: [namespace.get(each, _UNSET) for each in watched],
                    lambda saved: _write_names(namespace, watched, saved),
                )
            )
        if names is None:
            names = [each for each in namespace if not each.startswith("__")]
        for each in sorted(names):
            if each not in self._names[id(namespace)] and not each.startswith("__"):
                self._names[id(namespace)][each] = None
                self._pending.append((each, namespace.get(each)))

    def _module(self, module: types.ModuleType) -> None:
        if self._is_users(vars(module)):
            self._namespace(vars(module), None)
        elif module is random:
            self._pending.append(("the global generator of `random`", random.random.__self__))  # type: ignore[attr-defined]

    def _numpy_generator(self) -> None:
        if "numpy" in sys.modules:
            self._pending.append(("the global generator of numpy", import_module("numpy.random").get_bit_generator()))

    def _cache(self, name: str, cached: Any) -> None:
        """A `functools.cache` is state only where an argument or a result in it can change."""
        furniture = set(map(id, gc.get_referents(cached)))
        tables = [each for each in gc.get_referents(cached) if type(each) is dict and each is not vars(cached)]
        misses, mutable = cached.cache_info().misses, False

        def entries() -> list[object]:
            linked = [each for each in gc.get_referents(cached) if id(each) not in furniture]  # if it has a maxsize
            return linked or [part for table in tables for pair in table.items() for part in pair]

        def read() -> Sequence[Any]:
            nonlocal misses, mutable
            if not mutable and misses != cached.cache_info().misses:
                misses = cached.cache_info().misses
                mutable = not all(map(self._is_fixed, entries()))
            return entries() if mutable else ()

        def clear(_: object) -> None:
            nonlocal misses, mutable
            cached.cache_clear()
            misses, mutable = 0, False

        held = [each for each in gc.get_referents(cached) if not any(each is table for table in tables)]
        self._pending += [(name, each) for each in [*held, *entries()] if type(each).__module__ != "functools"]
        self._places.append(_Place(f"the cache of {name}", read, clear))

    def _is_fixed(self, value: Any) -> bool:
        if type(value) in (tuple, frozenset):
            return all(map(self._is_fixed, value))
        return type(value) in ATOMS or isinstance(value, (Number, type, *self._values)) or id(value) in self._shared

    def _class(self, kind: type) -> None:
        if is_library_class(kind) and package_of(kind.__module__) not in self._packages:
            return
        self._watched.add(id(kind))
        members = vars(kind)
        self._pending += [(kind.__name__, base) for base in (*kind.__bases__, type(kind))]
        self._pending += [
            (f"{kind.__name__}.{name}", member)
            for name, member in members.items()
            if not name.startswith("__")
            or not name.endswith("__")
            or isinstance(member, (types.FunctionType, *_WRAPPERS))
        ]

        def write(saved: Sequence[Any]) -> None:
            before = dict(zip(saved[: len(saved) // 2], saved[len(saved) // 2 :], strict=True))
            for name in [each for each in members if each not in before and not each.endswith("__")]:
                type.__delattr__(kind, name)
            for name, member in before.items():
                if members.get(name, _UNSET) is not member:
                    type.__setattr__(kind, name, member)

        def read() -> Sequence[Any]:
            kept = {name: member for name, member in members.items() if not name.endswith("__")}
            return (*kept, *kept.values())

        self._places.append(_Place(f"a class attribute of {kind.__name__}", read, write))

    def _object(self, name: str, value: Any) -> None:
        base, slots = layout(type(value))
        self._pending += [(name, type(value)), (name, attributes(value))]
        for slot in slots:
            self._add(_Place(name, partial(slot_value, slot, value), partial(_write_slot, slot, value)))
        if issubclass(base, dict):
            self._add(_Place(name, lambda: (*base.keys(value), *base.values(value)), partial(_write_dict, base, value)))
            self._pending.append((name, getattr(value, "default_factory", None)))
        elif base in (list, set, collections.deque):
            self._add(_Place(name, lambda: tuple(base.__iter__(value)), partial(_write_items, base, value)))
        elif base in (tuple, frozenset):
            self._pending += [(name, item) for item in base.__iter__(value)]
        elif base not in (object, int, str, float):
            self._native(name, value)

    def _native(self, name: str, value: Any) -> None:
        try:
            self._reader.freeze(value)
        except Opaque as what:
            self.opaque = self.opaque or f"`{name}` holds {what}"
            return
        self._add(_Place(name, lambda: (self._reader.freeze(value),), _rewinder(name, value), by_value=True))


def _is_numpy(thing: object) -> bool:
    name = thing.__name__ if isinstance(thing, types.ModuleType) else thing
    return isinstance(name, str) and package_of(name) == "numpy"


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _rewinder(name: str, value: Any) -> Callable[[Sequence[Any]], object] | None:
    """How to put back an object that is written in C."""
    if name.startswith("the global generator"):
        return None  # rewinding it would hide a learner that never seeds it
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


def _write_names(namespace: dict[str, Any], names: Iterable[str], saved: Sequence[Any]) -> None:
    for name, value in zip(names, saved, strict=True):
        if value is _UNSET:
            namespace.pop(name, None)
        else:
            namespace[name] = value


def _write_cell(cell: types.CellType, saved: Sequence[Any]) -> None:
    if saved:
        cell.cell_contents = saved[0]
    else:
        del cell.cell_contents


def _write_slot(slot: Any, owner: object, saved: Sequence[Any]) -> None:
    if saved:
        slot.__set__(owner, saved[0])
    else:
        slot.__delete__(owner)


def _write_dict(base: Any, table: object, saved: Sequence[Any]) -> None:
    base.clear(table)
    half = len(saved) // 2
    for key, value in zip(saved[:half], saved[half:], strict=True):
        base.__setitem__(table, key, value)


def _write_items(base: Any, items: Any, saved: Sequence[Any]) -> None:
    base.clear(items)
    (base.update if base is set else base.extend)(items, saved)
