"""Memos: `functools.cache`, and a global dict that is used in just the same way.

A memo is not state while its arguments and results are immutable and nothing that its function can reach changes,
because a hit then returns what a miss would. It is left out of fingerprints, and stays warm from game to game.
"""

import ast
import gc
import types
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import chain, islice, pairwise
from typing import Any

from lowerbounds.runtime.places import Contents, Place
from lowerbounds.runtime.sources import definition_of


class Memo(ABC):
    def __init__(self, name: str, function: object, is_fixed: Callable[[object], bool]) -> None:
        self.name = name
        self.function = function
        self.is_state = False
        self._is_fixed = is_fixed
        self.place = Place(name, self._read, lambda _: self.clear())

    def _read(self) -> Contents:
        self.is_state = self.is_state or not all(map(self._is_fixed, self._news()))
        return self.entries() if self.is_state else ()

    @abstractmethod
    def entries(self) -> Contents: ...

    @abstractmethod
    def _news(self) -> Iterable[object]:
        """At least the arguments and results that were added since the last call."""

    @abstractmethod
    def clear(self) -> None: ...


class CachedFunction(Memo):
    def __init__(self, name: str, cached: Any, is_fixed: Callable[[object], bool]) -> None:
        super().__init__(f"the cache of {name}", cached.__wrapped__, is_fixed)
        self._cached = cached
        self._misses = 0
        self.clear()
        self._furniture = gc.get_referents(cached)
        self._tables = [each for each in self._furniture if type(each) is dict and each is not vars(cached)]

    def entries(self) -> Contents:
        known = set(map(id, self._furniture))
        linked = [each for each in gc.get_referents(self._cached) if id(each) not in known]  # if it has a maxsize
        return linked or [part for table in self._tables for pair in table.items() for part in pair]

    def _news(self) -> Iterable[object]:
        info = self._cached.cache_info()
        added, self._misses = info.misses - self._misses, info.misses
        if added > 0 and info.maxsize is None:
            return chain.from_iterable(islice(reversed(table.items()), added) for table in self._tables)
        return self.entries() if added else ()

    def clear(self) -> None:
        self._cached.cache_clear()
        self._misses = 0


class MemoDict(Memo):
    def __init__(self, name: str, function: object, table: dict[Any, Any], is_fixed: Callable[[object], bool]) -> None:
        super().__init__(name, function, is_fixed)
        self._table = table
        self._first = self._known = len(table)

    def entries(self) -> Contents:
        return list(chain.from_iterable(islice(self._table.items(), self._first, None)))

    def _news(self) -> Iterable[object]:
        added, self._known = len(self._table) - self._known, len(self._table)
        return islice(reversed(self._table.items()), max(added, 0))

    def clear(self) -> None:
        while len(self._table) > self._first:
            self._table.popitem()
        self._known = self._first


def only_memoises(function: types.FunctionType, table: str) -> bool:
    """True if the function uses the global `table` only to store its result under all its arguments, and return it."""
    definition = definition_of(function)
    if definition is None or definition.args.vararg or definition.args.kwarg:
        return False
    nodes = list(ast.walk(definition))
    guard = next((each for each in definition.body if _mentions(each, table)), None)
    if not isinstance(guard, ast.If) or guard.orelse or any(isinstance(n, ast.Yield | ast.YieldFrom) for n in nodes):
        return False
    test = guard.test
    if not isinstance(test, ast.Compare) or not _is_key(test.left, definition):
        return False
    key = ast.unparse(test.left)
    entry, rest = _text(f"{table}[{key}]"), definition.body[definition.body.index(guard) + 1 :]
    stores = [each for each in nodes if isinstance(each, ast.Assign) and entry in map(ast.unparse, each.targets)]
    returns = [each for each in nodes if isinstance(each, ast.Return) and ast.unparse(each) == f"return {entry}"]
    if _mentions(definition, table) != 1 + len(stores) + len(returns):
        return False
    if ast.unparse(test) == _text(f"{key} not in {table}"):
        return rest == returns and len(rest) == 1 and not any(isinstance(n, ast.Return) for n in ast.walk(guard))
    if ast.unparse(test) != _text(f"{key} in {table}") or guard.body != returns[:1]:
        return False
    blocks = [block for node in nodes for _, block in ast.iter_fields(node) if isinstance(block, list)]
    following = {first: second for block in blocks for first, second in pairwise(block)}
    return all(_returns_what_is_stored(store, following.get(store)) for store in stores)


def _text(source: str) -> str:
    return ast.unparse(ast.parse(source))


def _mentions(tree: ast.AST, name: str) -> int:
    return sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree))


def _is_key(key: ast.expr, definition: ast.FunctionDef) -> bool:
    """True for all the function's arguments, unchanged, or for a variable that is set to them once."""
    arguments = {each.arg for each in ast.walk(definition.args) if isinstance(each, ast.arg)}
    assigned = [n.id for n in ast.walk(definition) if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)]
    if isinstance(key, ast.Name) and assigned.count(key.id) == 1 and key.id not in arguments:
        name = key.id
        for each in definition.body:
            if isinstance(each, ast.Assign) and list(map(ast.unparse, each.targets)) == [name]:
                key = each.value
    parts = key.elts if isinstance(key, ast.Tuple) else [key]
    return set(map(ast.unparse, parts)) == arguments and arguments.isdisjoint(assigned)


def _returns_what_is_stored(store: ast.Assign, following: ast.stmt | None) -> bool:
    same = [*store.targets, *([store.value] if isinstance(store.value, ast.Name) else [])]
    return following is not None and ast.unparse(following) in [f"return {ast.unparse(each)}" for each in same]
