"""Which variables can influence a classifier. The others, such as a log or a count of rounds, are not state.

A statement is harmless if all it does is to print, or to write to a variable that has no influence. Whatever any
other statement mentions has influence. Starting from no variable, these two rules are applied until nothing changes.
"""

import collections
import contextlib
import inspect
import io
import itertools
import logging
import sys
import types
from collections.abc import Callable, Collection, Hashable, Iterable
from gc import get_referents
from typing import Any

from lowerbounds.submissions.state.allowed import CLOCKS, OUTPUT, full_name, is_library_code, is_users
from lowerbounds.submissions.state.bytecode import Node, Step
from lowerbounds.submissions.state.contents import CachedFunction, is_value
from lowerbounds.submissions.state.objects import HOOKS
from lowerbounds.submissions.state.obstacles import Line, Obstacle
from lowerbounds.submissions.state.reach import Reach
from lowerbounds.submissions.state.references import Body, Variable


def _builtins(names: str) -> set[str]:
    return {f"builtins.{name}" for name in names.split()}


_CONVERTERS = CLOCKS | _builtins("len str repr int float bool round abs format") | {"logging.getLogger"}
"""Functions that change nothing."""
_COLLECTORS = _builtins("list tuple set frozenset dict sorted sum min max next") | {
    *("collections.Counter", "collections.deque", "collections.defaultdict", "numpy.mean", "numpy.sum", "numpy.zeros"),
    *("statistics.mean", "statistics.fmean"),
}
"""Functions that change nothing but an iterator that they are given."""
_LOOKS = {"get", "copy", "most_common", "isEnabledFor"}
_TEXT_METHODS = {"format", "isoformat", "strftime", "total_seconds", "cache_info"}
_STORES = {"append", "appendleft", "add", "setdefault", "clear", "write", "flush", "writerow"}
_STORES |= {name.removeprefix("logging.") for name in OUTPUT if name.startswith("logging.")}
_MERGES = {"extend", "update"}
_PLAIN_FACTORIES = (None, int, float, list, set, dict, collections.Counter)
_SEQUENCE_ITERATORS = {type(iter([0])), type(iter((0,))), type(iter(range(0))), type(iter(""))}
_ALWAYS_WORK = ("FORMAT_", "CONVERT_VALUE", "BUILD_STRING", "+", "-", "*", "COMPARE_OP", "IS_OP", "UNARY_")
"""The operators that raise for no number."""


class Influence:
    """A variable is an attribute's or a global's name, or a function's code with the name of its own variable."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self.live: set[Hashable] = set(reach.used_by_libraries)
        """The variables that have influence."""
        self.written: set[str] = set()
        """The attributes and globals that harmless statements change."""
        self.uses: dict[str, Line] = {}
        """For a name, the first line that was found to need its value."""
        self._needed: set[Node] = set()
        """The expressions whose values may have influence."""
        self._depths: dict[Hashable, int] = collections.defaultdict(int)
        """How far harmless statements reach into a variable's value: 1 for the value itself, 2 for its items."""
        swallowing = id(contextlib.suppress) in reach.definitions or "__exit__" in reach.variables
        self._catching = {"except", "with"} if swallowing else {"except"}
        guarded = [(body, step) for body in reach.bodies for step in body.steps if step.handlers & self._catching]
        self._catches = any(
            body.code.co_flags & inspect.CO_GENERATOR or self._may_run_users_code(node)
            for body, step in guarded
            for statement in step.statements
            for node in statement.walk()
        )
        """True if the code may catch an exception from a harmless statement. Those that can raise one then count."""
        self._harmless_methods = _STORES | _MERGES | _LOOKS | (set() if self._catches else {"pop", "popleft"})
        self._effect = False
        """Set when an expression may change something that has influence."""
        for name, variables in reach.variables.items():
            if name in HOOKS:
                self.live.update(reach.names)
            if any(isinstance(each.owner, type) and _is_computed(each.value) for each in variables):
                self.live.add(name)
        self.live.update(name for name in reach.names if name.startswith("__"))
        self._close()

    def names(self) -> set[str]:
        return {name for name in self.live if isinstance(name, str)}

    def obstacles(self) -> list[Obstacle]:
        return [obstacle for node, obstacle in self._reach.if_read.items() if node in self._needed]

    def revise(self, shared: Collection[int]) -> bool:
        """Give influence to each variable whose value, as far as it is reached into, is not a plain one of its own.

        `shared` has the ids of the objects in the state. True if a variable has gained influence.
        """
        known = len(self.live)
        for name, variables in self._reach.variables.items():
            if not all(_is_private(each.value, self._depths[name], shared) for each in variables):
                self.live.add(name)
        if len(self.live) == known:
            return False
        self._close()
        return True

    def _close(self) -> None:
        size = None
        while size != (size := (len(self.live), sum(self._depths.values()))):
            for body in self._reach.bodies:
                self._body: Body = body
                self._quiet: dict[Step, bool] = {}
                self._joins: dict[Step, Step | None] = {}
                for step in reversed(body.steps):  # a branch needs to know about the steps after it
                    self._is_quiet(step)

    # Statements

    def _is_quiet(self, step: Step) -> bool:
        """Note what the step reads. True if it makes no difference whether it runs."""
        if step not in self._quiet:
            self._quiet[step] = False
            quiet = [self._statement(each, step) for each in step.statements]
            self._quiet[step] = all(quiet)
        return self._quiet[step]

    def _statement(self, node: Node, step: Step) -> bool:
        self._effect = False
        if step.handlers & self._catching or node.kind not in ("assign", "discard", "branch"):
            self._need(node)
        elif node.kind == "assign":
            self._assign(*node.parts)
        elif node.kind == "discard":
            self._look(node.parts[0])
        else:
            rejoins = self._join(step)
            self._effect = False
            self._look(node.parts[0]) if rejoins else self._need(node)
        return not self._effect

    def _join(self, branch: Step) -> bool:
        """True if both sides of a branch come to the same step, or return None, by quiet steps alone."""
        first, second = (self._quiet_path(step) for step in branch.following)
        self._joins[branch] = join = next((step for step in first if step in second), None)
        if join is None:
            return all(_returns_none(list(path)[-1]) for path in (first, second))
        return not join.chooses

    def _quiet_path(self, step: Step | None) -> dict[Step, None]:
        path: dict[Step, None] = {}
        while step is not None and step not in path:
            path[step] = None
            if not self._is_quiet(step):
                break
            step = self._joins.get(step) or step.following[0]  # without a join, both sides return None
        return path

    def _assign(self, target: Node, value: Node) -> None:
        variable, depth = self._path(target)
        if not self._is_unread(target) or (self._catches and depth):
            self._need(target, value)
            return
        self._write(target, depth)
        spare = self._depths[variable] - depth
        if self._is_in_place(target, value):
            self._write(target, depth + 1)
            self._open(value.parts[1])
            fresh = spare <= 1 or self._is_fresh(value.parts[1], spare)
        else:
            self._open(value) if target.kind == "item" and target.name else self._look(value)
            fresh = self._is_fresh(value, spare)
        if not fresh:
            self.live.add(variable)

    def _is_in_place(self, target: Node, value: Node) -> bool:
        """True for `target += ...` and the like."""
        in_place = value.kind == "operator" and value.name.endswith("=")
        return in_place and self._path(value.parts[0]) == self._path(target)

    def _write(self, place: Node, depth: int) -> None:
        variable = self._reach_into(place, depth)
        if isinstance(variable, str):
            self.written.add(variable)

    # Expressions

    def _variable(self, node: Node) -> Hashable:
        if node.kind == "local":
            return self._body.code, node.name
        own = node.kind == "attribute" and self._has_own_attributes(node.parts[0])
        return node.name if own or node.kind == "global" else None

    def _has_own_attributes(self, node: Node) -> bool:
        """True if the expression always stands for a module, or for an object whose attributes no library uses."""
        reach = self._reach
        if self._body.is_self(node):
            return True
        if node.kind not in ("global", "attribute") or node.name in reach.assigned | reach.assigned_on_self:
            return False
        held = [each.value for each in reach.variables.get(node.name, ())]
        values = [reach.resolved[node]] if node in reach.resolved else held
        return bool(values) and all(
            type(each) is types.ModuleType or is_users(each, reach.trusted) or reach.is_plain(type(each))
            for each in values
        )

    def _path(self, node: Node) -> tuple[Hashable, int]:
        """For `x[a][b]`, the variable x and 2."""
        depth = 0
        while inner := _container_of(node):
            node, depth = inner, depth + 1
        return self._variable(node), depth

    def _is_unread(self, node: Node) -> bool:
        variable = self._path(node)[0]
        return variable is not None and variable not in self.live

    def _reach_into(self, place: Node, depth: int) -> Hashable:
        """Note that the variable at the root of `place` must have a value of its own, down to this depth."""
        variable = self._path(place)[0]
        self._depths[variable] = max(self._depths[variable], depth)
        code = self._body.code
        if depth and isinstance(variable, tuple) and variable[1] in _parameters(code):
            self.live.add(variable)
        while inner := _container_of(place):
            for part in place.parts[1:]:
                self._look(part)
            place = inner
        for part in place.parts:
            self._look(part)
        return variable

    def _need(self, *nodes: Node) -> None:
        """These may have influence, and so has all that they mention."""
        self._effect = True
        for node in itertools.chain.from_iterable(each.walk() for each in nodes):
            self._needed.add(node)
            if node.kind in ("attribute", "global", "local"):
                self.uses.setdefault(node.name, self._body.line(node))
                self.live.add(self._variable(node) if node.kind == "local" else node.name)
            elif node.kind in ("constant", "call"):  # `getattr(x, "t")`, `case C(t=0)` and `C(t=0)` mention `t`
                names = node.name if type(node.name) is tuple else [node.name]
                self.live.update(name for name in names if type(name) is str)

    def _look(self, node: Node) -> None:
        """An expression whose value is only printed or put aside."""
        kind, name = node.kind, node.name
        if kind == "call":
            self._call(node)
        elif kind == "item" and self._is_unread(node) and not self._catches:
            self._reach_into(node, self._path(node)[1])
        elif kind == "operator" and name == "CONTAINS_OP":
            self._open(node.parts[1])
            (self._look if self._is_unread(node.parts[1]) else self._need)(node.parts[0])
        elif kind in ("item", "import") or (kind == "attribute" and self._runs_code(name)) or self._is_risky(node):
            self._need(node)
        else:
            for part in node.parts:
                self._look(part)

    def _is_risky(self, node: Node) -> bool:
        """True for an operator that works in place, or that may raise an exception which the code catches."""
        return node.kind == "operator" and (node.name.endswith("=") or (self._catches and not _always_works(node)))

    def _open(self, node: Node) -> None:
        """An expression that is iterated, which would use up an iterator or run a generator."""
        if self._is_unread(node) and not (self._catches and node.kind == "item"):
            self._reach_into(node, self._path(node)[1] + 1)
        elif self._is_fresh(node, 1):
            self._look(node)
        else:
            self._need(node)

    def _call(self, node: Node) -> None:
        callee, *arguments = node.parts
        function, method = self._function(callee), callee.name if callee.kind == "attribute" else None
        owner = callee.parts[0] if method else callee
        treat: Callable[[Node], None] = self._look
        if function in OUTPUT:
            if function.startswith("pprint") and len(arguments) > 1:  # it may be given a stream
                treat = self._need
            elif "file" in node.name:
                stream = arguments[node.name.index("file") - len(node.name)]
                self._open(stream)
                treat = self._look if self._is_unread(stream) else self._need
        elif (
            function in _CONVERTERS and not (self._catches and function in _builtins("int round"))
        ) or self._is_record(node):
            treat = self._look
        elif function == "numpy.append" or (
            function in _COLLECTORS and "key" not in node.name and not self._catches and len(arguments) < 2
        ):
            treat = self._open
        elif function in _builtins("min max") and not node.name and len(arguments) > 1:
            treat = self._look
        elif method in self._harmless_methods and self._is_unread(owner):
            variable, depth = self._path(owner)
            self._reach_into(owner, depth + 1) if method in _LOOKS else self._write(owner, depth + 1)
            treat, spare = self._open if method in _MERGES else self._look, self._depths[variable] - depth - 1
            stored = [] if method in _LOOKS else arguments if method in _MERGES else arguments[-1:]
            if spare and not all(self._is_fresh(each, spare + (method in _MERGES)) for each in stored):
                self.live.add(variable)
        elif (method in _STORES and owner.kind == "call" and self._function(owner.parts[0]) == "logging.getLogger") or (
            method in _TEXT_METHODS and method not in self._reach.variables
        ):
            self._look(owner)
        elif self._ignores_arguments(callee):
            self._need(callee)
        else:
            self._need(node)
            return
        for argument in arguments:
            treat(argument)

    def _is_record(self, call: Node) -> bool:
        """True for `dict(round=t)` and for making a named tuple, which only hold their arguments."""
        callee, *arguments = call.parts
        if self._function(callee) == "builtins.dict":
            return len(arguments) == len(call.name)
        kind = self._reach.resolved.get(callee)
        if callee.name in self._reach.assigned or not isinstance(kind, type) or kind.__init__ is not object.__init__:  # type: ignore[misc]
            return False
        return str(getattr(kind.__new__, "__globals__", {}).get("__name__")).startswith("namedtuple_")

    def _function(self, callee: Node) -> str | None:
        """The full name of a library's function that the expression always stands for."""
        found, reach = self._reach.resolved.get(callee), self._reach
        fixed = all(each.name not in reach.assigned for each in callee.walk() if isinstance(each.name, str))
        return full_name(found) if fixed and is_library_code(found, reach.trusted) else None

    def _ignores_arguments(self, callee: Node) -> bool:
        """True for one of the user's functions or methods, such as `self.log(text)`, if no parameter has influence."""
        reach = self._reach
        method = callee.kind == "attribute" and self._body.is_self(callee.parts[0])
        if not (method or callee.kind == "global") or callee.name in reach.assigned | reach.assigned_on_self:
            return False
        read = {body.code for body in reach.bodies}

        def ignores(variable: Variable) -> bool:
            if type(variable.value) is not types.FunctionType or (code := variable.value.__code__) not in read:
                return False
            given = _parameters(code)[method and isinstance(variable.owner, type) and code.co_argcount > 0 :]
            return not any((code, name) in self.live or name in code.co_cellvars for name in given)

        variables = reach.variables.get(callee.name, ())
        return bool(variables) and callee.name not in reach.used_by_libraries and all(map(ignores, variables))

    def _may_run_users_code(self, node: Node) -> bool:
        if node.kind == "call":
            return node.parts[0].kind not in ("global", "attribute")
        variables = self._reach.variables.get(node.name, ()) if node.kind in ("global", "attribute") else ()
        values = [each.value for each in variables if not is_library_code(each.value, self._reach.trusted)]
        return any(callable(value) or _is_computed(value) for value in values)

    def _runs_code(self, name: str) -> bool:
        variables = self._reach.variables
        return not HOOKS.isdisjoint(variables) or any(
            isinstance(each.owner, type) and _is_computed(each.value) for each in variables.get(name, ())
        )

    def _is_fresh(self, node: Node, depth: int) -> bool:
        """True if nothing else holds the value, or its items down to this depth, unless they cannot change."""
        if depth <= 0 or (node.kind == "constant" and not isinstance(node.name, types.CodeType)):
            return True
        if node.kind == "literal":
            return all(self._is_fresh(part, depth - 1) for part in node.parts)
        if node.kind == "operator":
            return not node.name.endswith("=") and (
                depth == 1 or all(self._is_fresh(each, depth) for each in node.parts)
            )
        if node.kind != "call":
            return False
        function, arguments = self._function(node.parts[0]), node.parts[1:]
        if function == "collections.defaultdict":
            return all(
                any(self._reach.resolved.get(each, each) is plain for plain in _PLAIN_FACTORIES) for each in arguments
            )
        made = function in (_COLLECTORS | {"numpy.append"}) - _builtins("min max next")
        return function in _CONVERTERS | {"io.open", "csv.writer"} or (made and (depth == 1 or not arguments))


def _container_of(node: Node) -> Node | None:
    """`x` for `x[key]`, and for `x.setdefault(key, [])`."""
    if node.kind == "item":
        return node.parts[0]
    if (
        node.kind == "call"
        and len(node.parts) == 3
        and (node.parts[0].kind, node.parts[0].name) == ("attribute", "setdefault")
    ):
        default = node.parts[2]
        return node.parts[0].parts[0] if default.kind == "literal" and not default.parts else None
    return None


def _parameters(code: types.CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + (code.co_flags & 0b1100).bit_count()]


def _returns_none(step: Step) -> bool:
    return [(each.kind, [(part.kind, part.name) for part in each.parts]) for each in step.statements] == [
        ("return", [("constant", None)])
    ]


def _always_works(node: Node) -> bool:
    divisor = node.parts[-1]
    by_constant = node.name in ("%", "/", "//") and divisor.kind == "constant" and bool(divisor.name)
    return by_constant or node.name == "index" or (node.name.startswith(_ALWAYS_WORK) and node.name != "**")


def _is_computed(member: object) -> bool:
    """True for a property or the like."""
    plain = (types.FunctionType, types.MemberDescriptorType, staticmethod, classmethod, CachedFunction)
    return hasattr(type(member), "__get__") and type(member) not in plain and type(member).__name__ != "_tuplegetter"


def _is_private(value: Any, depth: int, shared: Collection[int]) -> bool:
    """True if writing to the value, down to this depth, runs none of the user's code and changes no state."""
    kind = type(value)
    if (
        depth <= 0
        or is_value(value)
        or kind.__name__ == "_tuplegetter"
        or kind in (logging.Logger, logging.RootLogger, types.MemberDescriptorType)
    ):
        return True
    if id(value) in shared:
        return False
    items: Iterable[Any] = ()
    if kind in (dict, collections.Counter, collections.OrderedDict, collections.defaultdict):
        factory = getattr(value, "default_factory", None)
        code = getattr(factory, "__code__", None)
        if factory not in _PLAIN_FACTORIES and (code is None or code.co_names or code.co_freevars or code.co_argcount):
            return False
        items = value.values()
    elif kind in (list, set, frozenset, tuple, collections.deque):
        items = value
    elif kind in (itertools.cycle, itertools.count):
        sources = [each for each in get_referents(value) if hasattr(type(each), "__next__")]
        return all(type(each) in _SEQUENCE_ITERATORS and id(each) not in shared for each in sources)
    elif full_name(kind) == "numpy.ndarray":
        return value.base is None and not value.dtype.hasobject
    else:
        stream = isinstance(value, io.IOBase) and kind.__module__ == "_io"
        return stream or value is sys.stdout or value is sys.stderr or full_name(kind) == "csv.writer"
    return all(_is_private(item, depth - 1, shared) for item in items)
