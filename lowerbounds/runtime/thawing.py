"""Rebuilding an object from its fingerprint."""

import types
from collections.abc import Iterable, Iterator
from typing import Any

from lowerbounds.runtime.freezing import (
    ARRAY,
    CELL,
    DICT,
    FLOAT,
    FROZENSET,
    FUNCTION,
    LIST,
    METHOD,
    NATIVE,
    OBJECT,
    PLAIN,
    SCALAR,
    SEEN,
    SET,
    TUPLE,
    Freezer,
    Frozen,
    Opaque,
    layout,
)


class Thawer:
    """Parts are rebuilt in the order in which the freezer met them, which is how it numbers shared ones."""

    def __init__(self, freezer: Freezer) -> None:
        self._freezer = freezer
        self._object_for = freezer.objects.get
        self._kept: list[Any] = []

    def thaw(self, frozen: Frozen) -> Any:
        """A new object from a fingerprint. The caller checks it: not every object can be rebuilt."""
        self._kept = []
        return self._thaw(frozen)

    def _each(self, parts: tuple[Frozen, ...]) -> Iterable[Any]:
        return map(self._thaw, parts) if tuple in map(type, parts) else map(self._object_for, parts, parts)

    def _made(self, value: Any) -> Any:
        self._kept.append(value)
        return value

    def _thaw(self, frozen: Frozen) -> Any:
        if type(frozen) is not tuple:
            return self._object_for(frozen, frozen)
        tag = frozen[0]
        if tag == PLAIN:
            value = self._made(object.__new__(_copyable(frozen[1])))
            named = self._made(object.__getattribute__(value, "__dict__"))
            named.update(zip(list(self._each(frozen[2])), self._each(frozen[3]), strict=True))
        elif tag == DICT:
            value = self._made({})
            value.update(zip(list(self._each(frozen[1])), self._each(frozen[2]), strict=True))
        elif tag == LIST:
            value = self._made([])
            value.extend(self._each(frozen[1]))
        elif tag == SET:
            value = self._made(set())
            value.update(self._each(frozen[1]))
        elif tag == OBJECT:
            value = self._thaw_object(*frozen[1:5])
        elif tag == SCALAR:
            value = frozen[2]
        elif tag == FLOAT:
            value = float.fromhex(frozen[1])
        elif tag == TUPLE:
            value = tuple(self._each(frozen[1]))
        elif tag == FROZENSET:
            value = frozenset(self._each(frozen[1])) if frozen[2] is None else frozen[2]
        elif tag == SEEN:
            value = self._kept[frozen[1]]
        elif tag == ARRAY:
            import numpy

            value = self._made(numpy.frombuffer(frozen[3], frozen[1]).reshape(frozen[2]).copy())
        elif tag == CELL:
            value = self._made(types.CellType())
            for content in self._each(frozen[1]):
                value.cell_contents = content
        elif tag == METHOD:
            value = types.MethodType(*self._each(frozen[1:]))
        elif tag == FUNCTION:
            value = self._thaw_function(*frozen[1:])
        elif tag == NATIVE:
            value = self._thaw_native(*frozen[1:])
        else:
            raise Opaque("an array that shares its memory")
        return value

    def _thaw_object(self, kind: Any, contents: Frozen, stored: Frozen, named: Frozen) -> Any:
        base: Any
        base, slots = layout(_copyable(kind))
        if base in (tuple, frozenset):
            place = len(self._kept)
            self._made(None)
            value = self._kept[place] = base.__new__(kind, self._each(contents))
        else:
            value = self._made(base.__new__(kind))
            if base is dict:
                dict.update(value, _paired(self._each(contents)))
            elif base is not object:
                base.__init__(value, list(self._each(contents)))
        for slot, held in zip(slots, stored, strict=True):
            for content in self._each(held):
                slot.__set__(value, content)
        if named is not None:
            object.__setattr__(value, "__dict__", self._thaw(named))
        return value

    def _thaw_function(self, code: types.CodeType, scope: int, parts: Frozen) -> types.FunctionType:
        place = len(self._kept)
        self._made(None)
        defaults, keyword_defaults, named, *cells = self._each(parts)
        function = self._kept[place] = types.FunctionType(
            code, self._freezer.scopes[scope], None, defaults, tuple(cells)
        )
        function.__kwdefaults__, function.__dict__ = keyword_defaults, named
        return function

    def _thaw_native(self, call: Frozen, contents: Frozen, extra: Frozen) -> Any:
        place = len(self._kept)
        self._made(None)
        maker, arguments = self._each(call)
        value = self._kept[place] = maker(*arguments)
        state, items, flat = self._each(contents)
        if state is not None and hasattr(value, "__setstate__"):
            value.__setstate__(state)
        for item in items:
            value.append(item)
        for key, item in _paired(flat):
            value[key] = item
        named, *_ = self._thaw(extra)
        if named is not None:
            object.__setattr__(value, "__dict__", named)
        return value


def _copyable(kind: Any) -> Any:
    if hasattr(kind, "__del__"):
        raise Opaque("an object whose copies would release what they share")
    return kind


def _paired(flat: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    parts = iter(flat)
    return zip(parts, parts, strict=True)
