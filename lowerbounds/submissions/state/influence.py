"""Finding which of a learner's variables can influence a classifier. The others, such as a log, are not state.

A variable that has influence is called live, and any other is dead. A statement is harmless if all it does is to print,
or to write to a dead variable. Whatever any other statement mentions is live. The analysis starts with every variable
dead, and applies these two rules until nothing changes.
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

from lowerbounds.submissions.state.allowed import CLOCKS, OUTPUT, full_name, is_library_code, is_users, qualified_names
from lowerbounds.submissions.state.bytecode import FlowStep, SyntaxNode
from lowerbounds.submissions.state.contents import CachedFunction, is_value
from lowerbounds.submissions.state.obstacles import Obstacle, SourceLine
from lowerbounds.submissions.state.reachable_code import ReachableCode
from lowerbounds.submissions.state.reachable_objects import ATTRIBUTE_HOOKS
from lowerbounds.submissions.state.references import FunctionBody, Variable

_CONVERTERS = CLOCKS | qualified_names(builtins="len str repr int float bool round abs format", logging="getLogger")
"""Functions that change nothing."""
_FALLIBLE_CONVERTERS = qualified_names(builtins="int round")
_EXTREMES = qualified_names(builtins="min max")
_BUILDERS = qualified_names(
    builtins="list tuple set frozenset dict frozendict sorted sum",
    collections="Counter deque defaultdict",
    numpy="mean sum zeros",
    statistics="mean fmean",
)
_COLLECTORS = _BUILDERS | _EXTREMES | {"builtins.next"}
"""Functions that change nothing but an iterator that they are given."""
_FRESH_AT_TOP = _BUILDERS | {"numpy.append"}
"""Functions that return a new object, whose items may still be shared with their arguments."""
_FRESH_THROUGHOUT = _CONVERTERS | {"io.open", "csv.writer"}
_READING_METHODS = {"get", "copy", "most_common", "isEnabledFor"}
_TEXT_METHODS = {"format", "isoformat", "strftime", "total_seconds", "cache_info"}
_STORING_METHODS = {"append", "appendleft", "add", "setdefault", "clear", "write", "flush", "writerow"}
_STORING_METHODS |= {name.removeprefix("logging.") for name in OUTPUT if name.startswith("logging.")}
_MERGING_METHODS = {"extend", "update"}
_PLAIN_FACTORIES = (None, int, float, list, set, dict, collections.Counter)
_SEQUENCE_ITERATORS = {type(iter([0])), type(iter((0,))), type(iter(range(0))), type(iter(""))}
_ALWAYS_WORK = ("FORMAT_", "CONVERT_VALUE", "BUILD_STRING", "+", "-", "*", "COMPARE_OP", "IS_OP", "UNARY_")
"""The operators that raise for no number."""


class Influence:
    """The live variables of a learner's code.

    An attribute or a global is identified by its name alone, and a local variable by its function's code and its name.
    """

    def __init__(self, reachable: ReachableCode) -> None:
        self._reachable = reachable
        self.live: set[Hashable] = set(reachable.used_by_libraries)
        """The variables that have influence."""
        self.written: set[str] = set()
        """The attributes and globals that harmless statements change."""
        self.uses: dict[str, SourceLine] = {}
        """For a name, the first line that was found to need its value."""
        self._live_nodes: set[SyntaxNode] = set()
        """The expressions whose values may have influence."""
        self._depths: dict[Hashable, int] = collections.defaultdict(int)
        """How far harmless statements reach into a variable's value: 1 for the value itself, 2 for its items."""
        swallowing = id(contextlib.suppress) in reachable.definitions or "__exit__" in reachable.variables
        self._catching = {"except", "with"} if swallowing else {"except"}
        guarded = [(body, step) for body in reachable.bodies for step in body.steps if step.handlers & self._catching]
        self._catches = any(
            body.code.co_flags & inspect.CO_GENERATOR or self._may_run_users_code(node)
            for body, step in guarded
            for statement in step.statements
            for node in statement.walk()
        )
        """True if the code may catch an exception from a harmless statement. Those that can raise one then count."""
        self._harmless_methods = (
            _STORING_METHODS | _MERGING_METHODS | _READING_METHODS | (set() if self._catches else {"pop", "popleft"})
        )
        self._has_effect = False
        """Set when an expression may change something that has influence."""
        for name, variables in reachable.variables.items():
            if name in ATTRIBUTE_HOOKS:
                self.live.update(reachable.names)
            if _has_property(variables):
                self.live.add(name)
        self.live.update(name for name in reachable.names if name.startswith("__"))
        self._run_to_fixpoint()

    def names(self) -> set[str]:
        return {name for name in self.live if isinstance(name, str)}

    def obstacles(self) -> list[Obstacle]:
        return [obstacle for node, obstacle in self._reachable.obstacles_if_live.items() if node in self._live_nodes]

    def revise(self, shared: Collection[int]) -> bool:
        """Make a variable live if writing into its value could run the user's code or change the state.

        `shared` has the ids of the objects in the state. The result is true if a variable has become live.
        """
        known = len(self.live)
        for name, variables in self._reachable.variables.items():
            if not all(_is_unshared(each.value, self._depths[name], shared) for each in variables):
                self.live.add(name)
        if len(self.live) == known:
            return False
        self._run_to_fixpoint()
        return True

    def _run_to_fixpoint(self) -> None:
        size = None
        while size != (size := (len(self.live), sum(self._depths.values()))):
            for body in self._reachable.bodies:
                self._body: FunctionBody = body
                self._harmless: dict[FlowStep, bool] = {}
                self._joins: dict[FlowStep, FlowStep | None] = {}
                for step in reversed(body.steps):  # a branch needs to know about the steps after it
                    self._is_harmless(step)

    # Statements

    def _is_harmless(self, step: FlowStep) -> bool:
        """Note what the step reads, and return true if it makes no difference whether the step runs."""
        if step not in self._harmless:
            self._harmless[step] = False
            harmless = [self._statement(each, step) for each in step.statements]
            self._harmless[step] = all(harmless)
        return self._harmless[step]

    def _statement(self, node: SyntaxNode, step: FlowStep) -> bool:
        self._has_effect = False
        if step.handlers & self._catching or node.kind not in ("assign", "discard", "branch"):
            self._mark_live(node)
        elif node.kind == "assign":
            self._assign(*node.parts)
        elif node.kind == "discard":
            self._evaluate(node.parts[0])
        else:
            rejoins = self._rejoins(step)
            self._has_effect = False
            self._evaluate(node.parts[0]) if rejoins else self._mark_live(node)
        return not self._has_effect

    def _rejoins(self, branch: FlowStep) -> bool:
        """True if both arms of a branch come to the same step, or return None, by harmless steps alone."""
        first, second = (self._harmless_path(step) for step in branch.following)
        self._joins[branch] = join = next((step for step in first if step in second), None)
        if join is None:
            return all(_returns_none(list(path)[-1]) for path in (first, second))
        return not join.merges_values

    def _harmless_path(self, step: FlowStep | None) -> dict[FlowStep, None]:
        path: dict[FlowStep, None] = {}
        while step is not None and step not in path:
            path[step] = None
            if not self._is_harmless(step):
                break
            step = self._joins.get(step) or step.following[0]  # without a join, both arms return None
        return path

    def _assign(self, target: SyntaxNode, value: SyntaxNode) -> None:
        variable, depth = self._path(target)
        if not self._is_dead(target) or (self._catches and depth):
            self._mark_live(target, value)
            return
        self._write(target, depth)
        spare = self._depths[variable] - depth
        if self._is_in_place(target, value):
            self._write(target, depth + 1)
            self._iterate(value.parts[1])
            fresh = spare <= 1 or self._is_fresh(value.parts[1], spare)
        else:
            self._iterate(value) if target.kind == "item" and target.name else self._evaluate(value)
            fresh = self._is_fresh(value, spare)
        if not fresh:
            self.live.add(variable)

    def _is_in_place(self, target: SyntaxNode, value: SyntaxNode) -> bool:
        """True for `target += ...` and the like."""
        in_place = value.kind == "operator" and value.name.endswith("=")
        return in_place and self._path(value.parts[0]) == self._path(target)

    def _write(self, place: SyntaxNode, depth: int) -> None:
        variable = self._note_depth(place, depth)
        if isinstance(variable, str):
            self.written.add(variable)

    # Expressions

    def _variable(self, node: SyntaxNode) -> Hashable:
        if node.kind == "local":
            return self._body.code, node.name
        own = node.kind == "attribute" and self._has_own_attributes(node.parts[0])
        return node.name if own or node.kind == "global" else None

    def _has_own_attributes(self, node: SyntaxNode) -> bool:
        """True if the expression always stands for a module, or for an object whose attributes no library uses."""
        reachable = self._reachable
        if self._body.is_self(node):
            return True
        if node.kind not in ("global", "attribute") or node.name in reachable.assigned | reachable.assigned_on_self:
            return False
        held = [each.value for each in reachable.variables.get(node.name, ())]
        values = [reachable.resolved[node]] if node in reachable.resolved else held
        return bool(values) and all(
            type(each) is types.ModuleType or is_users(each, reachable.trusted) or reachable.is_plain(type(each))
            for each in values
        )

    def _path(self, node: SyntaxNode) -> tuple[Hashable, int]:
        """For `x[a][b]`, the variable x and 2."""
        depth = 0
        while inner := _container_of(node):
            node, depth = inner, depth + 1
        return self._variable(node), depth

    def _is_dead(self, node: SyntaxNode) -> bool:
        variable = self._path(node)[0]
        return variable is not None and variable not in self.live

    def _note_depth(self, place: SyntaxNode, depth: int) -> Hashable:
        """Note that the variable at the root of `place` must share its value with nothing, down to this depth."""
        variable = self._path(place)[0]
        self._depths[variable] = max(self._depths[variable], depth)
        code = self._body.code
        if depth and isinstance(variable, tuple) and variable[1] in _parameters(code):
            self.live.add(variable)
        while inner := _container_of(place):
            for part in place.parts[1:]:
                self._evaluate(part)
            place = inner
        for part in place.parts:
            self._evaluate(part)
        return variable

    def _mark_live(self, *nodes: SyntaxNode) -> None:
        """Note that these expressions may have influence, and make every variable that they mention live."""
        self._has_effect = True
        for node in itertools.chain.from_iterable(each.walk() for each in nodes):
            self._live_nodes.add(node)
            if node.kind in ("attribute", "global", "local"):
                self.uses.setdefault(node.name, self._body.line(node))
                self.live.add(self._variable(node) if node.kind == "local" else node.name)
            elif node.kind in ("constant", "call"):  # `getattr(x, "t")`, `case C(t=0)` and `C(t=0)` mention `t`
                names = node.name if type(node.name) is tuple else [node.name]
                self.live.update(name for name in names if type(name) is str)

    def _evaluate(self, node: SyntaxNode) -> None:
        """Analyse an expression whose value is only printed, or stored in a dead variable."""
        kind, name = node.kind, node.name
        if kind == "call":
            self._call(node)
        elif kind == "item" and self._is_dead(node) and not self._catches:
            self._note_depth(node, self._path(node)[1])
        elif kind == "operator" and name == "CONTAINS_OP":
            self._iterate(node.parts[1])
            (self._evaluate if self._is_dead(node.parts[1]) else self._mark_live)(node.parts[0])
        elif kind in ("item", "import") or (kind == "attribute" and self._runs_code(name)) or self._is_risky(node):
            self._mark_live(node)
        else:
            for part in node.parts:
                self._evaluate(part)

    def _is_risky(self, node: SyntaxNode) -> bool:
        """True for an operator that works in place, or that may raise an exception which the code catches."""
        return node.kind == "operator" and (node.name.endswith("=") or (self._catches and not _always_works(node)))

    def _iterate(self, node: SyntaxNode) -> None:
        """Analyse an expression that is iterated, which could use up an iterator or run a generator."""
        if self._is_dead(node) and not (self._catches and node.kind == "item"):
            self._note_depth(node, self._path(node)[1] + 1)
        elif self._is_fresh(node, 1):
            self._evaluate(node)
        else:
            self._mark_live(node)

    def _call(self, node: SyntaxNode) -> None:
        """Analyse a call whose result is only printed or stored. Unless it is known to be harmless, it is live."""
        callee, *arguments = node.parts
        function, method = self._function(callee), callee.name if callee.kind == "attribute" else None
        owner = callee.parts[0] if method else callee
        handle: Callable[[SyntaxNode], None] = self._evaluate
        if function in OUTPUT:
            if function.startswith("pprint") and len(arguments) > 1:  # it may be given a stream
                handle = self._mark_live
            elif "file" in node.name:
                stream = arguments[node.name.index("file") - len(node.name)]
                self._iterate(stream)
                handle = self._evaluate if self._is_dead(stream) else self._mark_live
        elif (function in _CONVERTERS and not (self._catches and function in _FALLIBLE_CONVERTERS)) or self._is_record(
            node
        ):
            handle = self._evaluate
        elif function == "numpy.append" or (
            function in _COLLECTORS and "key" not in node.name and not self._catches and len(arguments) < 2
        ):
            handle = self._iterate
        elif function in _EXTREMES and not node.name and len(arguments) > 1:
            handle = self._evaluate
        elif method in self._harmless_methods and self._is_dead(owner):
            variable, depth = self._path(owner)
            self._note_depth(owner, depth + 1) if method in _READING_METHODS else self._write(owner, depth + 1)
            handle, spare = (
                self._iterate if method in _MERGING_METHODS else self._evaluate,
                self._depths[variable] - depth - 1,
            )
            stored = [] if method in _READING_METHODS else arguments if method in _MERGING_METHODS else arguments[-1:]
            if spare and not all(self._is_fresh(each, spare + (method in _MERGING_METHODS)) for each in stored):
                self.live.add(variable)
        elif (
            method in _STORING_METHODS
            and owner.kind == "call"
            and self._function(owner.parts[0]) == "logging.getLogger"
        ) or (method in _TEXT_METHODS and method not in self._reachable.variables):
            self._evaluate(owner)
        elif self._ignores_arguments(callee):
            self._mark_live(callee)
        else:
            self._mark_live(node)
            return
        for argument in arguments:
            handle(argument)

    def _is_record(self, call: SyntaxNode) -> bool:
        """True for `dict(round=t)` and for making a named tuple, which only hold their arguments."""
        callee, *arguments = call.parts
        if self._function(callee) in ("builtins.dict", "builtins.frozendict"):
            return len(arguments) == len(call.name)
        kind = self._reachable.resolved.get(callee)
        if callee.name in self._reachable.assigned or not isinstance(kind, type):
            return False
        if kind.__init__ is not object.__init__:  # type: ignore[misc]
            return False
        return str(getattr(kind.__new__, "__globals__", {}).get("__name__")).startswith("namedtuple_")

    def _function(self, callee: SyntaxNode) -> str | None:
        """The full name of a library's function that the expression always stands for."""
        found, reachable = self._reachable.resolved.get(callee), self._reachable
        fixed = all(each.name not in reachable.assigned for each in callee.walk() if isinstance(each.name, str))
        return full_name(found) if fixed and is_library_code(found, reachable.trusted) else None

    def _ignores_arguments(self, callee: SyntaxNode) -> bool:
        """True for one of the user's functions or methods, such as `self.log(text)`, if no parameter has influence."""
        reachable = self._reachable
        method = callee.kind == "attribute" and self._body.is_self(callee.parts[0])
        if not (method or callee.kind == "global") or callee.name in reachable.assigned | reachable.assigned_on_self:
            return False
        read = {body.code for body in reachable.bodies}

        def ignores(variable: Variable) -> bool:
            if type(variable.value) is not types.FunctionType or (code := variable.value.__code__) not in read:
                return False
            given = _parameters(code)[method and isinstance(variable.owner, type) and code.co_argcount > 0 :]
            return not any((code, name) in self.live or name in code.co_cellvars for name in given)

        variables = reachable.variables.get(callee.name, ())
        return bool(variables) and callee.name not in reachable.used_by_libraries and all(map(ignores, variables))

    def _may_run_users_code(self, node: SyntaxNode) -> bool:
        if node.kind == "call":
            return node.parts[0].kind not in ("global", "attribute")
        variables = self._reachable.variables.get(node.name, ()) if node.kind in ("global", "attribute") else ()
        values = [each.value for each in variables if not is_library_code(each.value, self._reachable.trusted)]
        return any(callable(value) or _is_descriptor(value) for value in values)

    def _runs_code(self, name: str) -> bool:
        variables = self._reachable.variables
        return not ATTRIBUTE_HOOKS.isdisjoint(variables) or _has_property(variables.get(name, ()))

    def _is_fresh(self, node: SyntaxNode, depth: int) -> bool:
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
                any(self._reachable.resolved.get(each, each) is plain for plain in _PLAIN_FACTORIES)
                for each in arguments
            )
        return function in _FRESH_THROUGHOUT or (function in _FRESH_AT_TOP and (depth == 1 or not arguments))


def _container_of(node: SyntaxNode) -> SyntaxNode | None:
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


def _returns_none(step: FlowStep) -> bool:
    return [(each.kind, [(part.kind, part.name) for part in each.parts]) for each in step.statements] == [
        ("return", [("constant", None)])
    ]


def _always_works(node: SyntaxNode) -> bool:
    divisor = node.parts[-1]
    by_constant = node.name in ("%", "/", "//") and divisor.kind == "constant" and bool(divisor.name)
    return by_constant or node.name == "index" or (node.name.startswith(_ALWAYS_WORK) and node.name != "**")


def _is_descriptor(member: object) -> bool:
    """True for a property or the like, which runs code when the attribute is read."""
    plain = (types.FunctionType, types.MemberDescriptorType, staticmethod, classmethod, CachedFunction)
    return hasattr(type(member), "__get__") and type(member) not in plain and type(member).__name__ != "_tuplegetter"


def _has_property(variables: Iterable[Variable]) -> bool:
    return any(isinstance(each.owner, type) and _is_descriptor(each.value) for each in variables)


def _is_unshared(value: Any, depth: int, shared: Collection[int]) -> bool:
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
    return all(_is_unshared(item, depth - 1, shared) for item in items)
