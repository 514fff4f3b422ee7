"""Fingerprints, which tell whether two states of a learner are the same, and snapshots, which bring a state back.

A snapshot holds the very objects with their contents, and putting it back writes into them. So nothing is copied, and
shared parts, closures and bound methods stay as they are. Only one learner can run at a time.
"""

import builtins
import collections
import itertools
import sys
import types
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any

from lowerbounds.core.immutable import IMMUTABLE
from lowerbounds.submissions.state.allowed import is_library_code, is_users
from lowerbounds.submissions.state.contents import (
    ATTRIBUTES,
    UNSET,
    Accessor,
    CachedFunction,
    Items,
    accessors,
    cell_contents,
    is_numeric,
    is_value,
    same,
)
from lowerbounds.submissions.state.reachable_code import ReachableCode
from lowerbounds.submissions.state.references import Variable

Fingerprint = Hashable

Reader = Callable[[Any], Iterable[Any]]
Contents = tuple[Any, Accessor, Items]
"""An object, one of its accessors, and what that accessor read."""

_FROZEN = (tuple, frozenset, frozendict)
_MOST_REMEMBERED = 20_000
_attribute = object.__getattribute__


class Unreadable(Exception):
    """A state holds this object, whose contents cannot be read."""

    def __init__(self, value: object) -> None:
        self.value = value


class VariableGroup:
    """Variables outside the learner, as one object whose contents are their values."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.all = list(variables)

    def read(self) -> Items:
        # This spells out `Variable.value`, because a property would be slower, and every fingerprint comes here.
        return tuple([variable.namespace.get(variable.name, UNSET) for variable in self.all])

    def write(self, values: Items) -> None:
        for variable, value in zip(self.all, values, strict=True):
            if variable.value is not value:
                variable.assign(value)


class Walker:
    """Goes through the objects of a state. Of the user's objects it follows only the attributes `names`."""

    def __init__(self, reachable: ReachableCode, names: Collection[str] | None) -> None:
        self._reachable, self._names = reachable, names
        self.seen: set[int] = set()
        """The ids of the objects that the last walk met."""
        self._accessors: dict[type, list[Accessor] | None] = {
            VariableGroup: [Accessor(VariableGroup.read, VariableGroup.write)]
        }

    def is_constant(self, value: object) -> bool:
        reachable = self._reachable
        return (
            id(value) in reachable.constants
            or id(value) in reachable.definitions
            or is_library_code(value, reachable.trusted)
        )

    def accessors(self, kind: type) -> list[Accessor] | None:
        if kind not in self._accessors:
            found = accessors(kind) if self._reachable.may_be_state(kind) else None
            names = self._names if self._reachable.is_plain(kind) else None
            followed = found and [each for each, slot in found.items() if names is None or slot in (None, *names)]
            self._accessors[kind] = None if found is None else followed or []
        return self._accessors[kind]

    def followed(self, kind: type, names: Iterable[str]) -> list[str]:
        return (
            list(names)
            if self._names is None or not self._reachable.is_plain(kind)
            else [n for n in names if n in self._names]
        )

    def contents(self, roots: Iterable[object]) -> list[Contents]:
        """What each accessor reads from each object that the roots lead to. Unreadable objects are skipped."""
        constants, definitions = self._reachable.constants, self._reachable.definitions
        pending, found = list(roots), []
        self.seen = seen = {id(vars(builtins)), id(sys.modules)}  # these must never be put back
        for value in pending:
            if (identity := id(value)) in seen or identity in constants:
                continue
            seen.add(identity)
            kind = type(value)
            if kind in IMMUTABLE or identity in definitions or (callable(value) and self.is_constant(value)):
                continue
            for accessor in self.accessors(kind) or ():
                items = accessor.read(value)
                pending += map(items[0].get, self.followed(kind, items[0])) if accessor is ATTRIBUTES else items
                if accessor.write or not issubclass(kind, _FROZEN):
                    found.append((value, accessor, items))
        return found


def persistent_roots(reachable: ReachableCode, names: Collection[str], assigned: Collection[str]) -> list[object]:
    """What outlives a game and may change: among the variables `names`, in cells and in default arguments."""
    fingerprint = Fingerprinter(reachable, names)

    def may_change(name: str, value: object) -> bool:
        return name in assigned or not fingerprint.is_immutable(cell_contents(value))

    named = [each for each in reachable.persistent_variables if each.name in names]
    # A method may be called with its class as `self`.
    on_self = [each for each in named if isinstance(each.owner, type) and each.name in reachable.assigned_on_self]
    variables = [each for each in named if each in on_self or may_change(each.name, each.value)]
    return [VariableGroup(variables)] * bool(variables) + [
        each for name, each in reachable.persistent_objects if may_change(name, each)
    ]


class Snapshot:
    """The contents of some objects at one moment."""

    __slots__ = ("_checks", "_writes")

    def __init__(self, contents: list[Contents]) -> None:
        # Refilling a cache runs the user's code, so it comes first. Keys may be hashed by their attributes.
        ordered = sorted(contents, key=lambda each: isinstance(each[0], dict | set) - (type(each[0]) is CachedFunction))
        self._writes = [(accessor.write, value, items) for value, accessor, items in ordered if accessor.write]
        self._checks = tuple([each for each in contents if not (each[1].write and each[1].exact)])

    def restore(self) -> Sequence[Contents]:
        """Put everything back, and return what could not be."""
        for write, value, items in self._writes:
            write(value, items)
        return self._checks and [each for each in self._checks if not same(each[1].read(each[0]), each[2])]


class Fingerprinter(Walker):
    """Two states have equal fingerprints only if they have the same types, values, shared parts and orders.

    Each item becomes a number. A positive one stands for a value that cannot change, a negative one for an
    object that was met before, and 0 ends an object's contents.
    """

    def __init__(self, reachable: ReachableCode, names: Collection[str] | None) -> None:
        super().__init__(reachable, names)
        self._codes: dict[object, int] = collections.defaultdict(itertools.count(1).__next__)
        """The number of each immutable value, by its description."""
        self._known: dict[int, int] = {}
        """The same numbers by the id of a value that was met lately, so that it is not described again."""
        self._kept: list[object] = []
        self._constants: dict[int, object] = {}
        self._by_type: dict[type, list[Reader]] = {}
        self._single_readers: dict[type, Reader] = {}
        """A fast path for the common types whose instances have one accessor, and are neither values nor code."""
        self._code_objects = {body.code for body in reachable.bodies}
        self._nested = () if reachable.compares_identity else _FROZEN
        self._queue: list[Iterable[Any]] = []
        self._positions: dict[int, int] = {}
        self._references = 0

    def __call__(self, *roots: object) -> Fingerprint:
        """The fingerprint, or `Unreadable`. The search spends most of its time here."""
        positions: dict[int, int] = {}
        queue: list[Iterable[Any]] = [roots]
        self._positions, self._queue = positions, queue
        known, single_readers, constants = self._known.get, self._single_readers, self._reachable.constants
        parts: list[object] = []
        try:
            for items in queue:
                for item in items:
                    if code := known(id(item)):
                        parts.append(code)
                    elif (read := single_readers.get(type(item))) and (identity := id(item)) not in constants:
                        if identity in positions:
                            parts.append(positions[identity])
                        else:  # what `_position` does, for an object that has one accessor
                            positions[identity] = -len(queue)
                            parts.append(type(item))
                            queue.append(read(item))
                    else:
                        parts.append(self._code(item))
                parts.append(0)
        except RecursionError:
            raise Unreadable(roots) from None
        return tuple(parts)

    def holds(self, value: object) -> bool:
        """True if this object that can change was part of the last fingerprint."""
        return id(value) in self._positions

    def is_immutable(self, value: Any) -> bool:
        """True if nothing in the value can change."""
        if type(value) in _FROZEN:
            return all(map(self.is_immutable, value.items() if type(value) is frozendict else value))
        return self._description(value) is not None

    def _code(self, value: Any) -> object:
        kind, before = type(value), self._references
        if kind is bytes:
            return self._codes[value]
        if kind in self._nested and id(value) not in self._reachable.constants:
            items = value if kind is tuple else self._readers(value)[0](value)
            description: object = kind, *[self._known.get(id(item)) or self._code(item) for item in items]
        elif (description := self._description(value)) is None:
            return self._position(value)
        code = self._codes[description]
        if before == self._references:
            if len(self._kept) > _MOST_REMEMBERED:
                self._known.clear()
                self._kept.clear()
            self._known[id(value)] = code
            self._kept.append(value)  # an id is unique only while its object lives
        return code

    def _position(self, value: Any) -> object:
        """An object's type where it is first met, and its contents follow later. After that, its position."""
        self._references += 1
        if id(value) in self._positions:
            return self._positions[id(value)]
        if (
            type(value) is types.FunctionType
            and value.__code__ not in self._code_objects
            and is_users(value, self._reachable.trusted)
        ):
            raise Unreadable(value)
        self._positions[id(value)] = -len(self._queue)
        self._queue += [read(value) for read in self._readers(value)] or [()]
        return type(value)

    def _constant(self, value: object) -> object:
        self._constants[id(value)] = value
        return None, id(value)

    def _description(self, value: Any) -> object:
        """A key that identifies a value which cannot change, or None for any other value."""
        kind = type(value)
        if kind is int or kind is str:
            return value
        if kind is float:
            return kind, value.hex()
        if kind is complex or kind is slice or kind is range or is_numeric(kind):
            return kind, value.tobytes() if hasattr(value, "tobytes") else repr(value)
        if kind in IMMUTABLE or is_value(value):
            return kind, value
        return self._constant(value) if self.is_constant(value) else None

    def _readers(self, value: object) -> list[Reader]:
        kind = type(value)
        if kind not in self._by_type:
            if (found := self.accessors(kind)) is None:
                raise Unreadable(value)
            self._by_type[kind] = readers = [self._reader(kind, accessor) for accessor in found]
            if len(readers) == 1 and (kind in (list, dict, set) or self._reachable.is_plain(kind)):
                self._single_readers[kind] = iter if kind is list else readers[0]
        return self._by_type[kind]

    def _reader(self, kind: type, accessor: Accessor) -> Reader:
        if accessor is not ATTRIBUTES:
            return accessor.read
        plans: dict[Items, Callable[[dict[str, Any]], Items]] = {}

        def read(value: object) -> Items:
            """The names of all the attributes, as one text, and the values of those that are followed."""
            named = _attribute(value, "__dict__")
            if (plan := plans.get(names := (*named,))) is None:
                plan = plans[names] = _getter(repr(names), self.followed(kind, names))
            return plan(named)

        return read


def _getter(first: str, names: list[str]) -> Callable[[dict[str, Any]], Items]:
    if len(names) < 2:
        return (lambda named: (first, named[names[0]])) if names else (lambda named: (first,))
    values = itemgetter(*names)
    return lambda named: (first, *values(named))
