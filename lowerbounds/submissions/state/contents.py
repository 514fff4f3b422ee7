"""How to read what an object of each type holds, and how to write that back into the same object.

Fingerprints and snapshots of a learner's state are built on these accessors. None of them goes through a user's
`__eq__`, `__reduce__` or `__deepcopy__`, since those may leave state out.
"""

import collections
import ctypes
import functools
import gc
import itertools
import pickle
import re
import types
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from operator import attrgetter, is_
from typing import Any, NamedTuple

lazy import numpy

from lowerbounds.submissions.state.allowed import full_name, written_in_python

Items = tuple[Any, ...]

UNSET = object()
"""Stands for a variable or a slot that has no value."""


def _by_type[T](function: Callable[[type], T]) -> Callable[[type], T]:
    return functools.lru_cache(256)(function)


CachedFunction = type(functools.cache(len))
"""The type of a function under `functools.cache` or `functools.lru_cache`, which has no public name."""


_VALUES = {type(None), bool, int, str, bytes, float, complex, Fraction, range, slice, re.Pattern, type(...)}
_VALUES |= {type(NotImplemented), types.CodeType}


def is_value(value: object) -> bool:
    """True for numbers, text and the like, which never change and hold nothing that does."""
    return type(value) in _VALUES or value is UNSET or is_numeric(type(value))


@_by_type
def is_numeric(kind: type) -> bool:
    names = set() if written_in_python(kind) else set(map(full_name, kind.__mro__))
    return "numpy.void" not in names and not names.isdisjoint(("numpy.generic", "numpy.dtype", "decimal.Decimal"))


class Accessor(NamedTuple):
    """Reads and writes one part of an object's contents, such as its items, its attributes or one slot."""

    read: Callable[[Any], Items]
    write: Callable[[Any, Items], object] | None = None
    exact: bool = True
    """False if `write` may fail to bring back all that `read` saw."""


def same(first: Items, second: Items) -> bool:
    """True for the very same objects, or equal text and numbers, which `read` may make anew."""
    return len(first) == len(second) and (all(map(is_, first, second)) or all(map(_alike, first, second)))


def _alike(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) and (same(a, b) if type(a) is tuple else type(a) in _TEXT and a == b))


_TEXT = (str, bytes, int, range)


def _pairs(items: Items) -> Iterable[tuple[Any, Any]]:
    return zip(items, items[len(items) // 2 :], strict=False)


def _mapping(base: Any) -> Accessor:
    keys, values, clear, put = base.keys, base.values, base.clear, base.__setitem__

    def write(table: Any, items: Items) -> None:
        clear(table)
        for key, value in _pairs(items):
            put(table, key, value)

    return Accessor(lambda table: (*keys(table), *values(table)), write)


def attributes(value: object) -> dict[str, Any]:
    try:
        found: dict[str, Any] = (type if isinstance(value, type) else object).__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return found


def _write_attributes(value: object, items: Items) -> None:
    named = object.__getattribute__(value, "__dict__")
    named.clear()
    named.update(items[0])


ATTRIBUTES = Accessor(lambda value: (object.__getattribute__(value, "__dict__").copy(),), _write_attributes)
"""The accessor of `__dict__`. Callers treat it apart, because they choose which attributes to follow."""


def slots_of(kind: type) -> dict[str, Any]:
    """The descriptors of the slots that this class itself declares, by name."""
    return {name: each for name, each in vars(kind).items() if type(each) is types.MemberDescriptorType}


def _slot(slot: Any) -> Accessor:
    def read(owner: object) -> Items:
        try:
            return (slot.__get__(owner),)
        except AttributeError, ValueError:
            return (UNSET,)

    def write(owner: object, items: Items) -> None:
        with suppress(AttributeError):
            slot.__delete__(owner) if items[0] is UNSET else slot.__set__(owner, items[0])

    return Accessor(read, write)


_CELL = _slot(vars(types.CellType)["cell_contents"])


def cell_contents(value: object) -> Any:
    """What a cell holds. Anything else stands for itself."""
    return _CELL.read(value)[0] if type(value) is types.CellType else value


_Word = ctypes.c_ssize_t
_SetHeader = _Word * 6
"""In CPython: the slots ever used, the members, the size less one, the table, the hash, and where `pop` looks next."""


def _hash_table(members: Any) -> bytes:
    """A set's later order depends on where its members lie, and on the marks that removed ones have left."""
    _, _, mask, table, _, finger = _SetHeader.from_address(id(members) + object.__basicsize__)[:]
    slots = memoryview(ctypes.string_at(table, 2 * (mask + 1) * ctypes.sizeof(_Word))).cast("P")
    return b"%d %b" % (finger, slots[1::2].tobytes())


def _sets_can_be_read() -> bool:
    """True if this interpreter lays a set out as `_SetHeader` expects."""
    probe = {3, 5}
    probe.pop()
    return [_SetHeader.from_address(id(probe) + object.__basicsize__)[n] for n in (0, 1, 2, 5)] == [2, 1, 7, 4]


def _read_set(members: Any) -> Items:
    return _hash_table(members), *set.__iter__(members)


def _write_set(members: Any, items: Items) -> None:
    """Python cannot lay a set out at will, so this tries the ways in which it may have come about."""
    _SetHeader.from_address(id(members) + object.__basicsize__)[5] = int(items[0].partition(b" ")[0])
    if same(_read_set(members), items):
        return
    set.difference_update(members, set.difference(members, items[1:]))
    set.update(members, items[1:])
    for source in (items[1:], dict.fromkeys(items[1:])):
        if not same(_read_set(members), items):
            set.clear(members)
            set.update(members, source)


def _write_deque(queue: Any, items: Items) -> None:
    collections.deque.clear(queue)
    collections.deque.extend(queue, items[1:])


def _read_array(array: Any) -> Items:
    base = array.base
    offset = array.ctypes.data - base.ctypes.data if type(base) is type(array) else 0
    layout = repr((array.shape, array.strides, offset, array.flags.writeable))
    if array.dtype.hasobject:
        return layout, array.dtype, base, None, *array.flat
    return layout, array.dtype, base, array.tobytes()


def _write_array(array: Any, items: Items) -> None:
    with suppress(ValueError, IndexError):  # it has been resized, or is read-only
        if items[3] is not None:
            array[...] = numpy.frombuffer(items[3], array.dtype).reshape(array.shape)
        for index, item in zip(numpy.ndindex(array.shape), items[4:], strict=False):
            array[index] = item


def _generator(get: Callable[[Any], object], put: Callable[[Any, Any], object]) -> Accessor:
    return Accessor(lambda each: (pickle.dumps(get(each)),), lambda each, items: put(each, pickle.loads(items[0])))


def _read_cache(cached: Any) -> Items:
    """The keys and results of a `functools` cache, the least recently used first."""
    referents = gc.get_referents(cached)
    if cached.cache_info().maxsize is None:
        return next((each,) for each in referents if type(each) is dict and each is not vars(cached))
    linked = [each for each in referents if getattr(each, "__name__", None) != "_lru_list_elem"]
    return tuple(linked[1 : 1 + 2 * cached.cache_info().currsize])


def cache_entries(cached: Any) -> list[tuple[Any, Any]]:
    items = _read_cache(cached)
    return list(items[0].items() if len(items) == 1 else zip(items[::2], items[1::2], strict=True))


def _write_cache(cached: Any, items: Items) -> None:
    """Without a `maxsize`, the cache's dict is put back as any other. With one, only calls can fill it."""
    if not same(_read_cache(cached), items):
        cached.cache_clear()
        for key in items[::2]:
            with suppress(Exception):
                cached(*key) if type(key) is tuple else cached(key)


def _own_attributes(cached: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(cached).items() if name[:2] != "__" and name != "cache_parameters"}


def _write_own_attributes(cached: Any, items: Items) -> None:
    for name in _own_attributes(cached):
        delattr(cached, name)
    vars(cached).update(_pairs(items))


CACHE_ATTRIBUTES = Accessor(lambda cached: (*(own := _own_attributes(cached)), *own.values()), _write_own_attributes)
"""What the user has set on a cached function, such as a count of calls."""


def _read_function(function: types.FunctionType) -> Items:
    return function.__code__, function.__defaults__, function.__kwdefaults__, *(function.__closure__ or ())


def _read_iterator(iterator: Any) -> Items:
    return iterator.__reduce__()[1:]  # type: ignore[no-any-return]


def _read_cycle(cycle: Any) -> Items:
    """Its position, its source unless that is used up, and the items so far. Their list must not be written to."""
    _, *source, items = gc.get_referents(cycle)
    position = _Word.from_address(id(cycle) + itertools.cycle.__basicsize__ - ctypes.sizeof(_Word)).value
    return position, source[0] if source else None, *items


def _cycles_can_be_read() -> bool:
    """True if this interpreter lays a cycle out as `_read_cycle` expects."""
    probe = itertools.cycle("abc")
    list(itertools.islice(probe, 5))
    return gc.get_referents(probe) == [itertools.cycle, ["a", "b", "c"]] and _read_cycle(probe)[0] == 2


def _read_only(*names: str) -> list[Accessor]:
    return [Accessor(lambda value: tuple(getattr(value, name) for name in names))]


_ITERATORS = """list_iterator list_reverseiterator tuple_iterator range_iterator str_iterator str_ascii_iterator
enumerate reversed zip map filter"""
_NATIVE: dict[str, list[Accessor]] = {
    "builtins.object": [],
    "types.SimpleNamespace": [],
    "builtins.list": [Accessor(lambda each: tuple(list.__iter__(each)), list.__init__)],
    "builtins.tuple": [Accessor(lambda each: tuple(tuple.__iter__(each)))],
    "builtins.dict": [_mapping(dict)],
    "builtins.frozendict": [Accessor(lambda each: (*frozendict.keys(each), *frozendict.values(each)))],
    "builtins.sentinel": [Accessor(lambda each: (each.__name__, repr(each)))],
    "builtins.bytearray": [Accessor(lambda each: (bytes(each),), lambda each, items: each.__init__(*items))],
    "builtins.int": [Accessor(lambda each: (int.__repr__(each),))],
    "builtins.str": [Accessor(lambda each: (str.__repr__(each),))],
    "builtins.float": [Accessor(lambda each: (float.hex(each),))],
    "builtins.cell": [_CELL],
    "builtins.function": [Accessor(_read_function)],
    "builtins.method": _read_only("__func__", "__self__"),
    "builtins.builtin_function_or_method": _read_only("__name__", "__self__"),
    "builtins.method-wrapper": _read_only("__name__", "__self__"),
    "builtins.staticmethod": _read_only("__func__"),
    "builtins.classmethod": _read_only("__func__"),
    "builtins.property": _read_only("fget", "fset", "fdel"),
    "collections.OrderedDict": [_mapping(collections.OrderedDict)],
    "collections.defaultdict": [_mapping(dict), _slot(vars(collections.defaultdict)["default_factory"])],
    "collections.deque": [Accessor(lambda each: (each.maxlen, *collections.deque.__iter__(each)), _write_deque)],
    "functools.partial": _read_only("func", "args", "keywords"),
    "functools._PlaceholderType": [],
    "functools._lru_cache_wrapper": [Accessor(_read_cache, _write_cache, exact=False), CACHE_ATTRIBUTES],
    "itertools.count": [Accessor(lambda each: (repr(each),))],
    "string.templatelib.Template": _read_only("strings", "interpolations"),
    "string.templatelib.Interpolation": _read_only("value", "expression", "conversion", "format_spec"),
    "types.GenericAlias": _read_only("__origin__", "__args__"),
    "typing.Union": _read_only("__args__"),
    "thread.lock": [Accessor(lambda each: (each.locked(),))],
    "random.Random": [
        _generator(
            lambda each: _generator_base(each).getstate(each), lambda each, it: _generator_base(each).setstate(each, it)
        )
    ],
    "numpy.ndarray": [Accessor(_read_array, _write_array, exact=False)],
    "numpy.random.Generator": _read_only("bit_generator"),
    "numpy.random.RandomState": [_generator(lambda each: each.get_state(False), lambda each, it: each.set_state(it))],
    **{
        f"numpy.random.{name}": [_generator(attrgetter("state"), lambda each, it: setattr(each, "state", it))]
        for name in ("PCG64", "MT19937")
    },
    **{
        f"builtins.{name}": [Accessor(lambda view: tuple(gc.get_referents(view)))]
        for name in ("dict_keys", "dict_values", "dict_items", "mappingproxy")
    },
    **{f"builtins.{name}": [Accessor(_read_iterator)] for name in _ITERATORS.split()},
    **{f"operator.{name}": [Accessor(_read_iterator)] for name in ("itemgetter", "attrgetter")},
}
"""The accessors of each type that is not written in Python, by the type's full name."""
if _sets_can_be_read():
    _NATIVE["builtins.set"] = [Accessor(_read_set, _write_set, exact=False)]
    _NATIVE["builtins.frozenset"] = [Accessor(lambda each: (_hash_table(each), *frozenset.__iter__(each)))]
if _cycles_can_be_read():
    _NATIVE["itertools.cycle"] = [Accessor(_read_cycle)]


def _generator_base(generator: object) -> Any:
    return native_base(type(generator))


def native_base(kind: type) -> type:
    """The first base of a class that is not written in Python."""
    while kind.__base__ is not None and written_in_python(kind):
        kind = kind.__base__
    return kind


@_by_type
def accessors(kind: type) -> dict[Accessor, str | None] | None:
    """The accessors that cover such an object, each with its name if it is a slot's. None if a part is unreadable."""
    native = native_base(kind)
    own = _NATIVE.get(full_name(native))
    if own is None:
        return None
    found: dict[Accessor, str | None] = dict.fromkeys(own)
    for base in filter(written_in_python, kind.__mro__):
        found |= {_slot(slot): slot.__name__ for slot in slots_of(base).values()}
    if kind.__dictoffset__ and native is not CachedFunction:
        found[ATTRIBUTES] = None
    return found
