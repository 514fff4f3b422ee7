"""Leaving a learner's memos out of its state, when they only save time.

A memo is a `functools` cache, or a dict that one function alone uses to store its results. It is state like any other,
unless a hit always does what a miss would. While the search runs, a stand-in takes the function's place and checks just
that. For each new combination of the arguments and of all else that the function can read, it computes the result
afresh, and requires that
- the call changes nothing else, and the result cannot be changed;
- equal keys always have the same result, down to the order of its sets.
If that fails even once, the search starts again with this memo as state.
"""

import functools
import itertools
import types
from collections.abc import Callable, Collection, Hashable, Iterator, MutableMapping
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from lowerbounds.core.budget import OutOfBudget
from lowerbounds.submissions.calls import Stopped
from lowerbounds.submissions.state.allowed import full_name, is_library_code
from lowerbounds.submissions.state.bytecode import SyntaxNode
from lowerbounds.submissions.state.contents import CACHE_ATTRIBUTES, UNSET, CachedFunction, attributes, cache_entries
from lowerbounds.submissions.state.reachable_code import ReachableCode
from lowerbounds.submissions.state.references import FunctionBody, Variable
from lowerbounds.submissions.state.snapshots import Fingerprinter, VariableGroup, Walker, persistent_roots


class ImpureMemo(BaseException):
    """Not an `Exception`, so that it passes through the learner's own handlers."""


class Memo:
    """Takes the place of one memoised function, and checks that its memo is pure.

    `holders` are the variables that hold the function. `table` names its dict, or is None if it has a `functools`
    cache.
    """

    def __init__(
        self, holders: list[Variable], table: str | None, learner: object, whole: ReachableCode, live: set[str]
    ) -> None:
        self.holders, self.table = holders, table
        self.failed = False
        self._compares_identity = whole.compares_identity
        self._unordered = all(_order_is_ignored(each.name, whole) for each in holders)
        reachable = whole.from_function(learner, holders)  # a function often reads much less than the whole state
        followed = (reachable.names.keys() | reachable.used_by_libraries) & live
        self._fingerprint = Fingerprinter(reachable, followed)
        self._inputs = functools.partial(self._fingerprint, *persistent_roots(reachable, followed, whole.assigned))
        self._by_inputs: dict[Hashable, Any] = {}
        self._by_key: dict[object, object] = {}
        self._prefilled = [pair for each in whole.variables.get(str(table), ()) for pair in each.value.items()]
        """The entries from before the first round."""
        if table is None:
            cached = _unwrapped(holders[0].value)
            self._prefilled = [(key if type(key) is tuple else (key,), value) for key, value in cache_entries(cached)]
            self.failed = bool(self._prefilled and cached.cache_parameters()["typed"])
        with suppress(ImpureMemo), self._failing_on_error():
            for key, value in self._prefilled:
                self._record(key, value, ())

    def __call__(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        with self._failing_on_error():
            given = function, *arguments, *keywords, *keywords.values()
            inputs = self._inputs(*given)
            call = functools.partial(function, *arguments, **keywords)
            if inputs not in self._by_inputs:
                self._by_inputs[inputs] = (
                    self._check_dict(call, given, inputs) if self.table else self._check_cache(call, given)
                )
                self._require(self._inputs(*given) == inputs)
            return self._call_with(call, self._by_inputs[inputs])[0] if self.table else self._by_inputs[inputs]

    @contextmanager
    def _failing_on_error(self) -> Iterator[None]:
        """Take an exception as a failed check. If the learner itself is at fault, it will raise again unchecked."""
        try:
            yield
        except OutOfBudget, Stopped:
            raise
        except Exception:
            self._fail()

    def _check_cache(self, call: functools.partial[Any], given: tuple[Any, ...]) -> Any:
        self._require(not (call.keywords and self._prefilled))
        self._record(given[1:], result := call(), given)
        return result

    def _check_dict(self, call: functools.partial[Any], given: tuple[Any, ...], inputs: Hashable) -> dict[Any, Any]:
        """Call the function with an empty dict and again with what that stored, and require the same outcome."""
        missed, table = self._call_with(call, {})
        after_miss = self._fingerprint(missed, *given)
        self._require(len(table.keys_used) <= 1 and self._inputs(*given) == inputs)
        for key in table.keys_used:
            self._record(key, table.entries.get(key, UNSET), given)
        hit, again = self._call_with(call, table.entries)
        self._require(self._fingerprint(hit, *given) == after_miss and again.keys_used == table.keys_used)
        for key, value in table.entries.items():
            self._record(key, value, given)
            self._require(not self._is_unordered(value) or hit == value)
        return table.entries

    def _call_with(self, call: functools.partial[Any], entries: dict[Any, Any]) -> tuple[Any, _CheckedDict]:
        """Call the function while its dict holds just these entries."""
        assert self.table is not None
        own = attributes(call.args[0]) if isinstance(self.holders[0].owner, type) and call.args else {}
        namespace = own if self.table in own else call.func.__globals__
        outer, table = namespace[self.table], _CheckedDict(entries, self._fail)
        namespace[self.table] = table
        try:
            return call(), table
        finally:
            namespace[self.table] = outer

    def _is_unordered(self, value: object) -> bool:
        return self._unordered and type(value) in (set, frozenset, list)

    def _record(self, key: Any, value: Any, given: tuple[Any, ...]) -> None:
        """Require that the key has had no other result. Each game has objects of its own, so they count by type."""
        fingerprint = self._fingerprint
        self._require(not (self._compares_identity and isinstance(value, tuple | frozenset | frozendict | set | list)))
        if self._is_unordered(value):
            self._inputs(*given)
            self._require(not fingerprint.holds(value) and all(map(fingerprint.is_immutable, value)))
            description: object = type(value), len(value), frozenset(map(fingerprint, value))
        else:
            self._require(fingerprint.is_immutable(value))
            description = fingerprint(value)
        parts = tuple(
            each if fingerprint.is_immutable(each) else type(each) for each in (key if type(key) is tuple else [key])
        )
        self._require(self._by_key.setdefault(parts, description) == description)

    def _require(self, condition: bool) -> None:
        if not condition:
            self._fail()

    def _fail(self) -> NoReturn:
        self.failed = True
        raise ImpureMemo


class _CheckedDict(MutableMapping[Any, Any]):
    """Stands for a memo's dict during one call. It allows lookups and one store."""

    def __init__(self, entries: dict[Any, Any], fail: Callable[[], NoReturn]) -> None:
        self.entries, self._fail = entries, fail
        self.keys_used: set[Hashable] = set()

    def __getitem__(self, key: Hashable) -> Any:
        self.keys_used.add(key)
        return self.entries[key]

    def __setitem__(self, key: Hashable, value: object) -> None:
        self.keys_used.add(key)
        if self.entries:
            self._fail()
        self.entries[key] = value

    def __delitem__(self, key: Hashable) -> None:
        self._fail()

    def __iter__(self) -> Iterator[Any]:
        self._fail()

    def __len__(self) -> int:
        self._fail()


class Memos:
    """All the memos in one learner's code, except for the functions named in `impure`, which have failed the check."""

    def __init__(self, learner: object, reachable: ReachableCode, live: set[str], impure: Collection[str]) -> None:
        tables = _memo_dicts(reachable, live)
        holders: dict[Any, list[Variable]] = {}
        for variable in itertools.chain.from_iterable(reachable.variables.values()):
            function = _unwrapped(variable.value)
            cached = type(function) is CachedFunction and {"cache_info", "cache_clear"}.isdisjoint(reachable.names)
            own_dict = type(function) is types.FunctionType and function in tables
            replaceable = variable in reachable.persistent_variables or (variable.owner is learner and cached)
            if (cached or own_dict) and replaceable and variable.name not in impure:
                holders.setdefault(function, []).append(variable)
        for function, variables in list(holders.items()):
            if not _has_no_aliases(learner, reachable, live, function, variables, tables.get(function)):
                del holders[function]
        live = live - {tables.get(function) for function in holders}
        self.all = [
            Memo(variables, tables.get(function), learner, reachable, live) for function, variables in holders.items()
        ]
        reachable.constants.update((id(memo), memo) for memo in self.all)
        self._own = [(each.name, memo) for memo in self.all for each in memo.holders if each.owner is learner]
        persistent = [(each, memo) for memo in self.all for each in memo.holders if each.owner is not learner]
        self.variables = VariableGroup(variable for variable, _ in persistent)
        self._functions = self.variables.read()
        self._stand_ins = tuple(_stand_in(memo, variable.value) for variable, memo in persistent)
        reachable.constants.update((id(each), each) for each in self._stand_ins)

    def replace(self, learner: object) -> None:
        """Put the stand-ins in place, for a learner that has just been made."""
        self.variables.write(self._stand_ins)
        for name, memo in self._own:
            attributes(learner)[name] = types.MethodType(memo, attributes(learner)[name].__wrapped__)

    def put_back(self) -> None:
        self.variables.write(self._functions)


def _unwrapped(member: Any) -> Any:
    return member.__func__ if type(member) is staticmethod else member


def _stand_in(memo: Memo, member: Any) -> object:
    function = _unwrapped(member) if memo.table else _unwrapped(member).__wrapped__

    def stand_in(*arguments: Any, **keywords: Any) -> Any:
        return memo(function, *arguments, **keywords)

    return staticmethod(stand_in) if type(member) is staticmethod else stand_in


def _has_no_aliases(
    learner: object, reachable: ReachableCode, live: set[str], function: Any, holders: list[Variable], table: str | None
) -> bool:
    """True if the function is reached only through these variables, and its dict only under its name."""
    names = {each.name for each in holders}
    if names & (reachable.assigned | reachable.assigned_on_self) or _may_have_attributes(function, names, reachable):
        return False
    others = live - names - {table}
    roots = [
        learner,
        *(each for _, each in reachable.persistent_objects),
        *(each.value for each in reachable.persistent_variables if each.name in others),
    ]
    walker = Walker(reachable, others)
    walker.contents(roots)
    dicts = [each.value for each in reachable.variables.get(str(table), ())]
    return walker.seen.isdisjoint(map(id, [function, *dicts])) and all(
        len(reachable.variables[name]) == sum(each.name == name for each in holders) for name in names
    )


def _may_have_attributes(function: Any, names: set[str], reachable: ReachableCode) -> bool:
    """True if the code may use attributes of the function itself, which its stand-in would lack."""
    for _, statement in reachable.statements():
        for node in statement.walk():
            for part in node.parts[node.kind == "call" :]:
                if (
                    part.kind in ("attribute", "global")
                    and part.name in names
                    and (node.kind == "attribute" or reachable.assigned)
                ):
                    return True
    return bool(CACHE_ATTRIBUTES.read(function))


def _memo_dicts(reachable: ReachableCode, live: set[str]) -> dict[Any, str]:
    """Each function that stores into a dict which no other code mentions, with the dict's name."""
    users: dict[str, set[types.FunctionType | None]] = {}
    filled = set()
    for body, statement in reachable.statements():
        if statement.kind == "assign":
            target, value = statement.parts
            if target.kind == "item":
                filled.add(target.parts[0].name)
            elif target.kind == "attribute" and value.kind == "literal" and not value.parts:
                continue  # an empty dict may take the memo's place
            elif target.kind in ("attribute", "global"):
                users.setdefault(target.name, set()).add(None)
        for node in statement.walk():
            if node.kind in ("attribute", "global"):
                own = node.kind == "global" or body.is_self(node.parts[0])
                users.setdefault(node.name, set()).add(body.function if own else None)
    return {
        function: name
        for name in sorted(live & filled & users.keys())
        if len(users[name]) == 1
        and (function := next(iter(users[name])))
        and (variables := reachable.variables.get(name))
        if all(type(each.value) is dict and not isinstance(each.owner, type) for each in variables)
    }


def _order_is_ignored(name: str, reachable: ReachableCode) -> bool:
    """True if the results of this function are only tested with `in`, counted, stored or given as the classifier."""
    parents: dict[SyntaxNode, list[SyntaxNode]] = {}
    loads: dict[Hashable, list[tuple[FunctionBody, SyntaxNode]]] = {}
    for body, statement in reachable.statements():
        for parent in statement.walk():
            for node in parent.parts[parent.kind == "assign" :]:
                parents.setdefault(node, []).append(parent)
                loads.setdefault(_named(body, node), []).append((body, node))
    seen: set[Hashable] = set()
    by_text = {node.name for node in parents if node.kind == "constant" and type(node.name) is str}
    by_text |= reachable.used_by_libraries - {"classifier"}

    def all_uses(variable: Hashable, *, called: bool) -> bool:
        if variable in seen:
            return True
        seen.add(variable)
        if variable in by_text:
            return False
        uses = [(body, node, parent) for body, node in loads.get(variable, ()) for parent in parents[node]]
        if called:
            return all(up.kind == "call" and up.parts[0] is node and ignored(body, up) for body, node, up in uses)
        return variable is not None and all(ignored(body, node) for body, node, _ in uses)

    def ignored(body: FunctionBody, node: SyntaxNode) -> bool:
        return all(ignores(body, parent, node) for parent in parents[node])

    def ignores(body: FunctionBody, parent: SyntaxNode, node: SyntaxNode) -> bool:
        if parent.kind == "assign":
            return all_uses(_named(body, parent.parts[0]), called=False)
        if parent.kind == "return":
            names = {
                name for name, held in reachable.variables.items() if any(each.value is body.function for each in held)
            }
            return (
                names == {"classifier"} and body.code is body.function.__code__ and all_uses("classifier", called=True)
            )
        if parent.kind == "call" and parent.parts[1:] == [node]:
            callee = reachable.resolved.get(parent.parts[0])
            function = full_name(callee).removeprefix("builtins.") if is_library_code(callee, ()) else None
            return function == "len" or (function in ("set", "frozenset", "list") and ignored(body, parent))
        return parent.kind == "branch" or (parent.name == "CONTAINS_OP" and parent.parts[1] is node)

    return all_uses(name, called=True)


def _named(body: FunctionBody, node: SyntaxNode) -> Hashable:
    return (
        (body.code, node.name) if node.kind == "local" else node.name if node.kind in ("attribute", "global") else None
    )
