"""Fingerprints of Python objects.

A fingerprint is a nested tuple that spells out everything reachable from an object: types, values,
which parts are shared, and the order in which dicts and sets iterate. It never goes through a user's
`__eq__`, `__reduce__`, `__getstate__` or `__deepcopy__`, since those may leave state out.
"""

import copyreg
import decimal
import enum
import io
import logging
import pathlib
import re
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from lowerbounds.runtime import sets
from lowerbounds.runtime.ownership import is_foreign_learner, is_library, is_library_class, written_in_python

Frozen = Any

ATOMS = frozenset({str, int, bytes, type(None)})
INERT = (logging.Logger, logging.Handler, re.Pattern, pathlib.PurePath, types.CodeType, types.ModuleType)
"""Objects that count by identity: they hold nothing that a learner reads back and that changes."""

_CONTAINERS: tuple[type, ...] = (dict, list, set, tuple, frozenset, object)
_SCALARS = (bool, Fraction)
_attribute = object.__getattribute__
_LOCKS = ("lock", "RLock")


class Opaque(Exception):
    """Some state cannot be read. The text says what kind of object holds it."""


# The first entry of a fingerprint says what it describes. Strings, integers and None stand for themselves.
PLAIN, SEEN, SCALAR, FLOAT, TUPLE, FROZENSET, LIST, DICT, SET = range(9)
OBJECT, NATIVE, FUNCTION, CELL, METHOD, ARRAY, VIEW = range(9, 16)


class Constant:
    """Stands in a fingerprint for a shared object, whose own `==` and `hash` must not be used."""

    __slots__ = ()


_FLAT = ATOMS | {Constant}
_NESTED = frozenset({list, dict, set})


def is_inert(value: object) -> bool:
    """True for loggers, locks, streams that are only written to, and the like."""
    if isinstance(value, io.IOBase):
        return value in (sys.stdout, sys.stderr) or value.closed or not value.readable()
    return isinstance(value, INERT) or (type(value).__module__ == "_thread" and type(value).__name__ in _LOCKS)


def _layout(kind: type) -> tuple[Any, tuple[Any, ...]]:
    slots: list[Any] = []
    for base in kind.__mro__:
        if "__slots__" in vars(base):
            slots += [slot for slot in vars(base).values() if isinstance(slot, types.MemberDescriptorType)]
    native = kind
    while native.__base__ is not None and written_in_python(native):
        native = native.__base__
    return native, tuple(slots)


layout: Callable[[type], tuple[Any, tuple[Any, ...]]] = cache(_layout)
"""The first base of a class that is not written in Python, and the slots that Python classes add."""


def slot_value(slot: Any, owner: object) -> tuple[object, ...]:
    """The value of a slot in a tuple, which is empty if the slot is unset."""
    try:
        return (slot.__get__(owner),)
    except AttributeError:
        return ()


def cell_value(cell: types.CellType) -> tuple[object, ...]:
    try:
        return (cell.cell_contents,)
    except ValueError:
        return ()


def attributes(value: object) -> dict[str, Any] | None:
    try:
        found: dict[str, Any] = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return None
    return found


def _hidden_in(items: set[object]) -> tuple[int, ...]:
    """What decides a set's later order, and what it pops next."""
    if not sets.layout_is_known():
        raise Opaque("a set, which this version of Python does not let us read in full")
    return set.__sizeof__(items), *sets.pop_position(items)


class Freezer:
    """Makes fingerprints.

    Objects in `shared`, by id, are constants: they stand for themselves and are never entered. Instances of
    `values` are immutable and compare by value. `watched` tells whether the globals of a function, or a
    class, are covered from outside; state that reaches any others is opaque.
    """

    def __init__(self, shared: dict[int, object], values: Iterable[type], watched: Callable[[object], bool]) -> None:
        self.shared = shared
        self._scalars = frozenset((*_SCALARS, *values))
        self._watched = watched
        self._seen: dict[int, int] = {}
        self._kept: list[Any] = []
        self._known: set[type] = set()
        self._plain: set[type] = set()
        """The known classes whose instances are no more than their `__dict__`."""
        self._names: dict[Frozen, Frozen] = {}
        self._constants: dict[int, Constant] = {}
        self.objects: dict[Frozen, object] = {}
        """What each `Constant` stands for."""
        self.reads_ids = False
        """True if the code calls `id`, so that a number in its state may be the address of another part."""
        self.scopes: dict[int, dict[str, Any]] = {}

    def freeze(self, value: object) -> Frozen:
        """The fingerprint, or `Opaque`."""
        self._seen, self._kept = {}, []
        try:
            frozen = self._freeze(value)
        except RecursionError:
            raise Opaque("a structure that is nested too deeply") from None
        if self.reads_ids and self._holds_an_address(frozen):
            raise Opaque("the id() of another part of the state")
        return frozen

    def _holds_an_address(self, frozen: Frozen) -> bool:
        return (
            any(map(self._holds_an_address, frozen))
            if type(frozen) is tuple
            else type(frozen) is int and frozen in self._seen
        )

    def _all(self, values: Iterable[Any]) -> tuple[Frozen, ...]:
        items = tuple(values)
        if ATOMS.issuperset(map(type, items)):
            return items
        if type(items[0]) in _NESTED:
            return tuple([self._freeze(item) for item in items])
        parts = tuple(map(self._constants.get, map(id, items), items))
        return parts if _FLAT.issuperset(map(type, parts)) else tuple(map(self._freeze, items))

    def _freeze(self, value: Any) -> Frozen:
        kind = type(value)
        if kind in ATOMS:
            return value
        identity = id(value)
        if identity in self.shared:
            return self._constants.get(identity) or self._constant(value)
        if kind in self._scalars:
            return SCALAR, kind, value
        if kind is float:
            return FLOAT, value.hex()
        if kind is tuple:
            return TUPLE, self._all(value)
        if kind is frozenset:
            items = tuple(value)
            if ATOMS.issuperset(map(type, items)):
                return FROZENSET, items, value  # rebuilding it could change its order
            return FROZENSET, self._all(items), None
        if identity in self._seen:
            return SEEN, self._seen[identity]
        if (
            kind in self._plain
            and id(named := _attribute(value, "__dict__")) not in self._seen
            and id(named) not in self.shared
        ):
            seen, kept = self._seen, self._kept
            seen[identity], seen[id(named)] = len(kept), len(kept) + 1
            kept += value, named
            names = self._names.get(given := tuple(named))
            if names is None and (names := self._all(given)) is given:
                self._names[given] = given  # checked once, and stored once for all fingerprints
            return PLAIN, kind, names, self._all(named.values())
        if kind is list:
            self._note(value)
            return LIST, self._all(value)
        if kind is dict:
            self._note(value)
            return DICT, self._all(value), self._all(value.values())
        if kind is set:
            self._note(value)
            return SET, self._all(value), *_hidden_in(value)
        return self._object(value) if kind in self._known else self._unusual(value)

    def _note(self, value: object) -> None:
        self._seen[id(value)] = len(self._kept)
        self._kept.append(value)  # an id is unique only while its object lives

    def _constant(self, value: object) -> Frozen:
        self.shared[id(value)] = value
        constant = self._constants.setdefault(id(value), Constant())
        self.objects[constant] = value
        return constant

    def _require_watched(self, thing: Any, library: bool, name: str) -> None:
        if not library and not self._watched(thing):
            raise Opaque(f"{name}, which was created or imported while the learner ran")

    def _unusual(self, value: Any) -> Frozen:
        kind = type(value)
        if kind is types.FunctionType:
            return self._function(value)
        if kind is types.MethodType:
            return METHOD, self._freeze(value.__func__), self._freeze(value.__self__)
        if kind is types.CellType:
            self._note(value)
            return CELL, self._all(cell_value(value))
        if isinstance(value, type):
            self._require_watched(value, is_library_class(value), f"the class {value.__name__}")
            return self._constant(value)
        if kind is types.ModuleType:
            self._require_watched(vars(value), is_library(vars(value)), f"the module {value.__name__}")
        if is_inert(value) or isinstance(value, enum.Enum):
            return self._constant(value)
        if kind in (complex, decimal.Decimal, range):
            return SCALAR, repr(value), value
        if kind.__module__ == "numpy" and hasattr(value, "tobytes") and not value.dtype.hasobject:
            if kind.__name__ == "ndarray" and value.base is None and value.flags.c_contiguous:
                self._note(value)
                return ARRAY, value.dtype, value.shape, value.tobytes()
            if value.base is None and kind.__hash__ is not None:
                return SCALAR, (kind, value.tobytes()), value
        if (kind.__module__, kind.__name__) == ("subprocess", "Popen"):
            raise Opaque("a running program")
        library = is_library_class(kind) and not is_foreign_learner(kind)
        self._require_watched(kind, library, f"an instance of {kind.__name__}")
        if layout(kind)[0] not in _CONTAINERS:
            return self._native(value)
        self._known.add(kind)
        named = attributes(value)
        if layout(kind) == (object, ()) and type(named) is dict and id(named) not in self.shared:
            self._plain.add(kind)
        return self._freeze(value)

    def _function(self, function: types.FunctionType) -> Frozen:
        library = is_library(function.__globals__)
        if library and "<locals>" not in function.__qualname__:
            return self._constant(function)
        self._require_watched(function.__globals__, library, f"the function {function.__qualname__}")
        self._note(function)
        scope = id(function.__globals__)
        self.scopes[scope] = function.__globals__
        parts = function.__defaults__, function.__kwdefaults__, vars(function), *(function.__closure__ or ())
        return FUNCTION, function.__code__, scope, self._all(parts)

    def _object(self, value: Any) -> Frozen:
        kind = type(value)
        base, slots = layout(kind)
        self._note(value)
        contents: tuple[Frozen, ...] = ()
        if base is dict:
            contents = self._all(part for pair in dict.items(value) for part in pair)
        elif base is not object:
            contents = self._all(base.__iter__(value))
        stored = tuple([self._all(slot_value(slot, value)) for slot in slots])
        hidden = _hidden_in(value) if base is set else ()
        return OBJECT, kind, contents, stored, self._freeze(attributes(value)), *hidden

    def _native(self, value: Any) -> Frozen:
        """An object written in C is read through the pickle protocol of the library that defines it."""
        kind = type(value)
        library = next(base for base in kind.__mro__ if is_library_class(base))
        reducer = copyreg.dispatch_table.get(library)
        for name in ("__reduce__", "__getstate__"):
            if getattr(kind, name) is not getattr(library, name):
                raise Opaque(f"a {library.__name__} whose subclass {kind.__name__} defines {name}")
        try:
            recipe: Any = reducer(value) if reducer else library.__reduce_ex__(value, 4)  # type: ignore[call-arg]
        except Exception:
            raise Opaque(f"a {kind.__name__} object") from None
        if isinstance(recipe, str):  # it claims to be a global of that name
            if hasattr(value, "cache_info") and getattr(sys.modules.get(value.__module__), recipe, None) is not value:
                raise Opaque("a functools cache that was made while the learner ran")
            return self._constant(value)
        self._note(value)
        maker, arguments, state, items, pairs, *_ = list(recipe) + [None] * 3
        flat = [part for pair in pairs or () for part in pair]
        stored = [slot_value(slot, value) for slot in layout(kind)[1]]
        frozen = (NATIVE, self._all((maker, arguments)), self._all((state, list(items or ()), flat)))
        frozen += (self._freeze((attributes(value), *stored)),)  # type: ignore[assignment]
        if hasattr(value, "__array_interface__") and getattr(value, "base", None) is not None:
            return VIEW, frozen, *self._view(value)
        return frozen

    def _view(self, array: Any) -> Iterator[Frozen]:
        """Where a numpy array lies in the one whose memory it shares."""
        yield self._freeze(array.base)
        if hasattr(array.base, "__array_interface__"):
            yield array.__array_interface__["data"][0] - array.base.__array_interface__["data"][0]
            yield array.strides
