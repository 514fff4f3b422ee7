"""Finding every mutable thing that submitted code can reach, other than the learner itself."""

from __future__ import annotations

import collections
import random
import sys
import types
from collections.abc import Iterable
from enum import Enum
from functools import partial
from importlib import import_module
from numbers import Number
from typing import Any

from lowerbounds.runtime import places
from lowerbounds.runtime.freezing import ATOMS, Freezer, Opaque, attributes, is_inert, layout
from lowerbounds.runtime.memos import CachedFunction, Memo, MemoDict, only_memoises
from lowerbounds.runtime.ownership import is_foreign_learner, is_library, is_library_class, is_ours, package_of
from lowerbounds.runtime.places import Place
from lowerbounds.runtime.sources import modules_imported_by, names_in, seeders, strings_in

_WRAPPED = ("__func__", "__self__", "__wrapped__", "fget", "fset", "fdel", "func", "args", "keywords")
_WRAPPERS = (types.MethodType, staticmethod, classmethod, property, partial)
_DYNAMIC = frozenset({"globals", "vars", "eval", "exec", "modules", "__dict__", "__globals__"})
_CONSTANT_PACKAGES = ("typing", "dataclasses", "_abc", "re", "fractions", "decimal", "enum", "__future__")
_NEVER_USERS = frozenset({*sys.stdlib_module_names, "lowerbounds"})
_DESCRIPTORS = (
    types.MemberDescriptorType,
    types.GetSetDescriptorType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    types.GenericAlias,
    types.UnionType,
    types.EllipsisType,
    types.NotImplementedType,
)


class Survey:
    """Walks from `roots`, and adds all that it meets to `shared`.

    A survey `within` a wider one takes that one's word on which things are memos.
    """

    def __init__(
        self, roots: Iterable[object], shared: dict[int, object], values: tuple[type, ...], within: Survey | None = None
    ) -> None:
        self.places: list[Place] = []
        self.watched: set[int] = set()
        """The ids of the namespaces and classes that the places cover."""
        self.opaque: str | None = None
        self._shared, self._values, self._within = shared, values, within
        self._memos: dict[int, Memo] = {}
        self._names: dict[int, dict[str, None]] = {}
        self._whole: set[int] = set()
        self._namespaces: list[dict[str, Any]] = []
        self._users: dict[str, list[types.FunctionType]] = collections.defaultdict(list)
        self._mutable: set[int] = set()
        self._visits = collections.Counter[int]()
        self._tables: list[tuple[int, dict[Any, Any]]] = []
        self._generators: list[tuple[Place, Any]] = []
        self._pending: list[tuple[str, Any]] = [("the learner", root) for root in roots]
        self._packages = {package_of(getattr(root, "__module__", None)) for _, root in self._pending if callable(root)}
        self._packages -= _NEVER_USERS
        self._reader = Freezer({}, values, lambda _: True)
        shared[id(places.UNSET)] = places.UNSET
        while self._pending:
            self._visit(*self._pending.pop())
        if within is None:
            self._find_memo_dicts()
            self._rewind_seeded_generators()
        for place in self.places:
            place.saved = place.read()

    @property
    def memos(self) -> Iterable[Memo]:
        return self._memos.values()

    def mentions(self, name: str) -> bool:
        """True if some of the user's code holds this name."""
        return name in self._users

    def _add(self, place: Place) -> None:
        self.places.append(place)
        self._pending += [(place.name, item) for item in place.read() if type(item) not in ATOMS]

    def _is_users(self, namespace: dict[str, Any]) -> bool:
        return not is_library(namespace) or package_of(namespace.get("__name__")) in self._packages

    def _visit(self, name: str, value: Any) -> None:
        kind = type(value)
        if kind is dict:
            self._visits[id(value)] += 1
        if kind in ATOMS or isinstance(value, (float, complex, range, *self._values)) or id(value) in self._shared:
            return
        if kind in (tuple, frozenset):
            self._pending += [(name, item) for item in value if type(item) not in ATOMS]
            if kind is tuple or not value:  # equal tuples are interchangeable; frozensets differ in order
                return
        self._shared[id(value)] = value
        if callable(value) and str(getattr(value, "__module__", "")).startswith("numpy.random"):
            self._numpy_generator()
        if self._within is not None and (memo := self._within._memos.get(id(value))):
            self.places.append(memo.place)
            self._pending.append((name, memo.function))
        elif kind is types.FunctionType:
            self._function(value)
        elif isinstance(value, type):
            self._class(value)
        elif kind is types.ModuleType:
            self._module(value)
        elif isinstance(value, types.BuiltinFunctionType | types.MethodWrapperType):
            if not isinstance(value.__self__, types.ModuleType):
                self._pending.append((name, value.__self__))
        elif isinstance(value, _WRAPPERS) or "__wrapped__" in (attributes(value) or ()):
            self._wrapper(name, value)
        elif kind is types.MappingProxyType:
            self._pending += [(name, item) for item in value.values()]
        elif not (kind is frozenset or is_inert(value) or _is_constant(kind)):
            self._object(name, value)

    def _wrapper(self, name: str, value: Any) -> None:
        self._pending += [(name, getattr(value, part, None)) for part in _WRAPPED]
        if type(value).__name__ != "_lru_cache_wrapper":
            if layout(type(value))[0] is object:
                self._object(name, value)
        elif self._within is None and self._is_users(getattr(value.__wrapped__, "__globals__", {})):
            memo = self._memos[id(value)] = CachedFunction(name, value, self._is_fixed)
            self.places.append(memo.place)

    def _function(self, function: types.FunctionType) -> None:
        name = function.__qualname__
        if self._is_users(function.__globals__):
            used = names_in(function.__code__)
            for each in used | strings_in(function.__code__):
                self._users[each].append(function)
            self._namespace(function.__globals__, None if used & _DYNAMIC else used)
            if "random" in used and any(_is_numpy(function.__globals__.get(each, each)) for each in used):
                self._numpy_generator()
            self._pending += [(module.__name__, module) for module in modules_imported_by(function)]
            self._pending += [(each, sys.modules[each]) for each in sorted(used) if each in sys.modules]
            self._pending.append((f"an attribute of {name}", vars(function)))
        elif "<locals>" not in function.__code__.co_qualname:
            return
        self._pending += [(f"a default argument of {name}", function.__defaults__)]
        self._pending += [(f"a default argument of {name}", function.__kwdefaults__)]
        for variable, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            if id(cell) not in self._shared:
                self._shared[id(cell)] = cell
                self._add(places.cell_place(variable, cell))

    def _namespace(self, namespace: dict[str, Any], names: Iterable[str] | None) -> None:
        """Watch the globals with these names, which need not exist yet, or else all that it has or gains."""
        self.watched.add(id(namespace))
        if id(namespace) not in self._names:
            self._names[id(namespace)] = {}
            self._namespaces.append(namespace)
            self.places.append(places.globals_place(namespace, self._names[id(namespace)]))
        if names is None and id(namespace) not in self._whole:
            self._whole.add(id(namespace))
            self.places.append(places.module_place(namespace))
        for each in sorted(namespace if names is None else names):
            if each not in self._names[id(namespace)] and not places.is_special(each):
                self._names[id(namespace)][each] = None
                self._pending.append((each, namespace.get(each)))

    def _module(self, module: types.ModuleType) -> None:
        if self._is_users(vars(module)):
            self._namespace(vars(module), None)
        elif module is random:
            self._pending.append(("the global generator of `random`", _python_generator()))
        elif package_of(module.__name__) not in _NEVER_USERS:
            self._pending += [(name, member) for name, member in vars(module).items() if is_foreign_learner(member)]

    def _numpy_generator(self) -> None:
        if "numpy" in sys.modules:
            self._pending.append(("the global generator of numpy", import_module("numpy.random").random.__self__))

    def _class(self, kind: type) -> None:
        if is_foreign_learner(kind):
            self._packages |= {package_of(base.__module__) for base in kind.__mro__} - _NEVER_USERS
        if is_library_class(kind) and package_of(kind.__module__) not in self._packages:
            return
        self.watched.add(id(kind))
        self._pending += [(kind.__name__, base) for base in (*kind.__bases__, type(kind))]
        self._pending += [
            (f"{kind.__name__}.{name}", member)
            for name, member in vars(kind).items()
            if not places.is_special(name) or isinstance(member, (types.FunctionType, *_WRAPPERS))
        ]
        self.places.append(places.class_place(kind))

    def _object(self, name: str, value: Any) -> None:
        base, slots = layout(type(value))
        self._mutable.add(id(value))
        if any(value is each for each in _global_generators()):
            self._generators.append((Place(name, partial(self._contents, value), None, by_value=True), value))
            self.places.append(self._generators[-1][0])
            return
        self._pending += [(name, type(value)), (name, attributes(value))]
        for slot in slots:
            self._add(places.slot_place(name, slot, value))
        if type(value) is dict:
            self._tables.append((len(self.places), value))
        if issubclass(base, dict):
            self._add(places.dict_place(name, base, value))
            if base is collections.defaultdict:
                self._pending.append((name, vars(base)["default_factory"].__get__(value)))
        elif base in (list, set, collections.deque):
            self._add(places.items_place(name, base, value))
        elif base in (tuple, frozenset):
            self._pending += [(name, item) for item in base.__iter__(value)]
        elif base not in (object, int, str, float, types.SimpleNamespace):
            self._native(name, value)

    def _contents(self, value: object) -> places.Contents:
        return (self._reader.freeze(value),)

    def _native(self, name: str, value: Any) -> None:
        try:
            self._contents(value)
        except Opaque as what:
            self.opaque = self.opaque or f"`{name}` holds {what}"
            return
        self.places.append(Place(name, partial(self._contents, value), places.rewinder(name, value), by_value=True))

    def _rewind_seeded_generators(self) -> None:
        """Rewinding a global generator that nobody seeded would hide that the learner is random."""
        seeds = seeders(self._namespaces) if self._generators else []
        for place, generator in self._generators:
            module = sys.modules["random" if generator is _python_generator() else "numpy.random"]
            if module.seed in seeds:
                place.write = places.rewinder(place.name, generator)

    def _find_memo_dicts(self) -> None:
        """A memo is reached under one global name, which one function alone mentions."""
        if not _DYNAMIC.isdisjoint(self._users):
            return
        for number, table in self._tables:
            name = self.places[number].name
            if self._visits[id(table)] == 1 and len(self._users.get(name, ())) == 1:
                (function,) = self._users[name]
                if function.__globals__.get(name) is table and only_memoises(function, name):
                    memo = self._memos[id(table)] = MemoDict(name, function, table, self._is_fixed)
                    self.places[number] = memo.place

    def _is_fixed(self, value: Any) -> bool:
        if type(value) in (tuple, frozenset):
            return all(map(self._is_fixed, value))
        constant = id(value) in self._shared and id(value) not in self._mutable
        return constant or type(value) in (*ATOMS, object) or isinstance(value, (Number, Enum, type, *self._values))


def _python_generator() -> object:
    return random.random.__self__  # type: ignore[attr-defined]


def _global_generators() -> list[object]:
    numpy = sys.modules.get("numpy.random")
    return [_python_generator(), *([numpy.random.__self__] if numpy else [])]


def _is_constant(kind: type) -> bool:
    package = package_of(kind.__module__)
    return (
        issubclass(kind, _DESCRIPTORS)
        or package in _CONSTANT_PACKAGES
        or is_ours(package)
        or kind.__name__ in ("_tuplegetter", "ufunc")
    )


def _is_numpy(thing: object) -> bool:
    name = thing.__name__ if isinstance(thing, types.ModuleType) else thing
    return isinstance(name, str) and package_of(name) == "numpy"
