"""Finding the objects, classes and functions that a learner's code can reach.

Python does not say of what class `x` is in `x.name`. So the analysis goes by name: once some code mentions an
attribute, that attribute of every object, class and function met so far is reached. This module follows the objects,
and the subclass in `reachable_code.py` reads the code of each function that is found.
"""

import copy
import dataclasses
import enum
import functools
import logging
import operator
import sys
import types
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, ParamSpec, TypeAliasType, TypeVar, TypeVarTuple, get_protocol_members, is_protocol

from lowerbounds.core.errors import SubmissionError
from lowerbounds.submissions.ownership import is_ours, package_of
from lowerbounds.submissions.state import allowed
from lowerbounds.submissions.state.allowed import full_name, is_among, is_library_code, is_pure, is_users
from lowerbounds.submissions.state.bytecode import SyntaxNode
from lowerbounds.submissions.state.contents import ATTRIBUTES, UNSET, CachedFunction, accessors, attributes, is_value
from lowerbounds.submissions.state.late_imports import LateImports, has_submodule, is_lazy, lazy_source
from lowerbounds.submissions.state.obstacles import Obstacle, SourceLine, off_the_list
from lowerbounds.submissions.state.references import FunctionBody, Variable
from lowerbounds.submissions.state.seeding import generator_behind

_MOST_INSTALLED = 300
"""The functions, classes and objects of installed packages that are read before the analysis gives up."""
ATTRIBUTE_HOOKS = frozenset({"__getattr__", "__getattribute__", "__setattr__", "__delattr__"})
_CALLED_BY_NAME = frozenset({"keys", "write", "flush"})
"""The methods that `dict` and `print` call on their arguments."""
_NEVER_RUN = ("__dict__", "__weakref__", "__init_subclass__", "__subclasshook__", "__annotate_func__")
_TYPE_NAMES = (TypeAliasType, TypeVar, TypeVarTuple, ParamSpec)
"""What these stand for is reached only through attributes that are obstacles."""
_PLAIN_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol", "lowerbounds.game.problem.Learner")
_ALLOWED_IN_SETUP = allowed.SETUP | allowed.SEEDED
_ARGUMENTS_MATTER = allowed.CONSTANT_NAME | allowed.SEEDED
_REFUSED_METHODS = allowed.HIDDEN_ATTRIBUTES | allowed.FORMATTERS
_LOGGERS_OWN = frozenset(vars(logging.Logger("")))


class _TooLarge(Exception):
    pass


class ReachableObjects(ABC):
    """Follows the attributes `names` of the objects `called`, and all that may be done with the `values`.

    A learner is analysed twice. The first analysis, made before a learner exists, allows the calls that only `__init__`
    may make. The second covers the rounds, and is given the first as `setup`.
    """

    def __init__(
        self,
        called: Iterable[object],
        names: Iterable[str],
        values: Iterable[object],
        constants: dict[int, object],
        trusted: Collection[str],
        setup: ReachableObjects | None = None,
        exposed: Iterable[type] = (),
    ) -> None:
        self.constants, self.trusted, self.setup = constants, trusted, setup
        self._in_setup = setup is None
        self.late_imports: LateImports = LateImports() if setup is None else setup.late_imports
        self.reads_installed: bool = setup is None or setup.reads_installed
        """False once installed packages have proved too large to read. Each use of one is then an obstacle."""
        roots = list(called), list(names), list(values), list(exposed)
        try:
            self._analyse(*roots)
        except _TooLarge:
            self.reads_installed = False
            self._analyse(*roots)

    def _analyse(self, called: list[object], names: list[str], values: list[object], exposed: list[type]) -> None:
        self._installed = 0
        self.bodies: list[FunctionBody] = []
        self.names: dict[str, SourceLine | None] = dict.fromkeys(names)
        """The attributes and globals that the code mentions, each with a line that does."""
        self.obstacles: list[Obstacle] = []
        self.obstacles_if_live: dict[SyntaxNode, Obstacle] = {}
        """Expressions that are obstacles only if they can influence a classifier, such as a call of the clock."""
        self.resolved: dict[SyntaxNode, Any] = {}
        """What a global, or an attribute of a module, stands for."""
        self.variables: dict[str, list[Variable]] = defaultdict(list)
        """By name, every variable that is mentioned, the learner's own included."""
        self.persistent_variables: list[Variable] = []
        """Those of the variables that outlive a game, such as globals and class attributes."""
        self.persistent_objects: list[tuple[str, object]] = []
        """What else outlives a game, with a name for it: cells, default arguments and the global generators."""
        self.definitions: dict[int, Any] = {}
        """The modules, classes, functions and loggers. They outlive a game, and count by identity."""
        self.assigned: set[str] = set()
        """The names that the code may rebind, other than on `self` and among a function's own variables."""
        self.assigned_on_self: set[str] = set()
        self.used_by_libraries = set(self.names)
        """The attributes of the user's objects that code which is not read may use."""
        self.compares_identity = False
        self.generator_line: SourceLine | None = None
        """A line that uses a global generator."""
        self._plain: dict[type, bool] = {}
        self._owners: list[tuple[Any, SourceLine | None]] = []
        self._value_ids: set[int] = set()
        """The ids of what is used as a value, and not only to get at an attribute. For a class: it may be called."""
        self._value_names: set[str] = set()
        self._exposed = set(exposed)
        """The classes whose instances are used as values, so that Python may call their special methods."""
        self._private_accesses: dict[SyntaxNode, SourceLine] = {}
        """Uses of a private or hidden attribute. Each is an obstacle unless the attribute proves to be the user's."""
        self._done: dict[tuple[int, object], object] = {}
        self._pending: list[tuple[Any, SourceLine | None]] = [(each, None) for each in called]
        for value in values:
            self._use_as_value(value, None)
        self._run_to_fixpoint()

    def is_plain(self, kind: type) -> bool:
        """True if only code that is read uses the attributes of such an object."""
        if kind is types.SimpleNamespace:
            return kind not in self._exposed and id(kind) not in self._value_ids
        if kind not in self._plain:
            bases = kind.__mro__
            read = [each for each in bases if full_name(each) in _PLAIN_BASES or is_users(each, self.trusted)]
            self._plain[kind] = len(read) + len(self._built_in_bases(kind)) == len(bases)
        return self._plain[kind]

    def _built_in_bases(self, kind: type) -> list[type]:
        """Those of our learners that the user's class extends. They use only the attributes that their code names."""
        ours = [each for each in kind.__mro__ if each.__module__.startswith("lowerbounds.learners.")]
        return ours if is_users(kind, self.trusted) else []

    def may_be_state(self, kind: type) -> bool:
        """True for the types of object that may be part of a state."""
        if is_users(kind, self.trusted):
            return id(kind) in self.definitions
        return kind.__module__ == "builtins" or is_pure(kind, self.trusted)

    def _run_to_fixpoint(self) -> None:
        size = None
        while size != (size := (len(self._done), len(self._value_ids), len(self._exposed))) or self._pending:
            while self._pending:
                self._visit(*self._pending.pop())
            for owner, line in self._owners:
                namespace = attributes(owner)
                for name in self._usable_members(owner, namespace):
                    if self._first_time(owner, ("member", name)):
                        self._visit_member(owner, namespace, name, self.names.get(name) or line)
            for name in sorted(self._value_names & self.variables.keys()):
                for variable in self.variables[name]:
                    if not variable.is_global:  # a global is used as a value only where an expression stands for it
                        self._use_as_value(variable.value, self.names.get(name))
        for node, line in self._private_accesses.items():
            if not (node.name in self.assigned_on_self or self.variables.get(node.name)):
                what = f"uses the attribute `{node.name}`, which can lead to state that no fingerprint holds"
                self.obstacles_if_live[node] = Obstacle(line, what, "Do without it.")

    def _first_time(self, thing: object, what: object) -> bool:
        """True only on the first call with this object and this key."""
        known = len(self._done)
        self._done[id(thing), what] = thing
        return len(self._done) > known

    def _use_as_value(self, value: Any, line: SourceLine | None) -> None:
        """Note that the code may do anything with this value, and not only get at its attributes."""
        if not is_value(value) and id(value) not in self._value_ids:
            self._value_ids.add(id(value))
            self._exposed.add(value if isinstance(value, type) else type(value))
            self._pending.append((value, line))

    def _visit(self, value: Any, line: SourceLine | None) -> None:
        if is_value(value) or id(value) in self.constants or not self._first_time(value, "visit"):
            return
        if value is sys.stdout or value is sys.stderr:  # a notebook or a test runner may have replaced them
            return
        if not self.reads_installed and line is not None and (package := self._package_of(value)):
            self.obstacles.append(off_the_list(f"{package}.{getattr(value, '__name__', type(value).__name__)}", line))
            return
        self._count_installed(value, line)
        kind = type(value)
        if (generator := generator_behind(value)) is not None:
            self.generator_line = self.generator_line or line
            self.persistent_objects.append(
                (f"the global generator of {package_of(type(generator).__module__)}", generator)
            )
        if kind is types.FunctionType and is_users(value, self.trusted):
            self._visit_function(value, None, line)
        elif isinstance(value, type) and is_users(value, self.trusted):
            self._visit_class(value, line)
        elif isinstance(value, types.ModuleType | logging.Logger | enum.Enum) or kind in _TYPE_NAMES:
            self._define(value, line)
            self._pending += [(kind, line)] * isinstance(value, enum.Enum)
        elif is_library_code(value, self.trusted):
            self._define(value, line)
            if generator is None and (obstacle := self._library_obstacle(value, line)):
                self.obstacles.append(obstacle)
        else:
            self._visit_data(value, line)

    def _package_of(self, value: Any) -> str | None:
        """The installed package, whose code is read, that defines this value or its class."""
        code = value if isinstance(value, types.FunctionType | types.ModuleType | type) else type(value)
        module = code if isinstance(code, types.ModuleType) else sys.modules.get(code.__module__)
        installed = allowed.is_installed(str(vars(module).get("__file__"))) if module else False
        return package_of(module.__name__) if module and installed and is_users(code, self.trusted) else None

    def _count_installed(self, value: Any, line: SourceLine | None) -> None:
        self._installed += line is not None and self._package_of(value) is not None
        if self._installed > _MOST_INSTALLED and self.reads_installed:
            raise _TooLarge

    def _define(self, value: Any, line: SourceLine | None) -> None:
        """Record a module, class or function, and follow those of its attributes that the code mentions."""
        if id(value) not in self.definitions:
            self.definitions[id(value)] = value
            self.compares_identity |= value is operator.is_ or value is operator.is_not
            if allowed.written_in_python(value) if isinstance(value, type) else type(value).__dictoffset__:
                self._owners.append((value, line))

    def _library_obstacle(self, value: Any, line: SourceLine | None) -> Obstacle | None:
        """Why a library's function or class may not be used, if it may not."""
        name = full_name(value)
        if self._in_setup and is_among(name, _ALLOWED_IN_SETUP):
            return None
        special = name in _ARGUMENTS_MATTER or name.startswith("builtins.str.format")
        return None if is_pure(value, self.trusted) and not special else off_the_list(name, line)

    def _visit_data(self, value: Any, line: SourceLine | None) -> None:
        kind = type(value)
        if is_users(kind, self.trusted):
            self._pending.append((kind, line))
        elif not self.may_be_state(kind):
            return  # if it is read, it has no fingerprint
        elif kind is types.FunctionType and (obstacle := self._library_obstacle(value, line)):
            self.obstacles.append(obstacle)
        if kind is types.FunctionType and "recursive_repr" in full_name(value):  # a dataclass's `__repr__`
            self._define(value, line)
            return self._use_as_value(value.__wrapped__, line)
        if kind is CachedFunction:
            self._use_as_value(value.__wrapped__, line)
        elif kind is operator.attrgetter:
            self._read_by_library(".".join(value.__reduce__()[1]).split("."), line)
        elif kind is types.BuiltinMethodType and value.__name__ in _REFUSED_METHODS:
            self.obstacles.append(off_the_list(value.__qualname__, line))
        for accessor, slot in (accessors(kind) or {}).items():
            if accessor is ATTRIBUTES:
                self._owners.append((value, line))
                continue
            for item in accessor.read(value):
                if slot is not None:
                    self.variables[slot].append(Variable(value, {slot: item}, slot))
                if slot is not None and self.is_plain(kind):
                    self._pending.append((item, line))
                else:
                    self._use_as_value(item, line)

    def _read_by_library(self, names: Iterable[str], line: SourceLine | None) -> None:
        """Attributes that are named as text, and not in any code."""
        for name in names:
            if name.startswith("__") or name in allowed.HIDDEN_ATTRIBUTES:
                self.obstacles.append(off_the_list(name, line))
            self._mention(name, line)
            self._value_names.add(name)
            self.used_by_libraries.add(name)

    def _visit_class(self, kind: type, line: SourceLine | None) -> None:
        self._define(kind, line)
        self._pending += [(base, line) for base in kind.__bases__]
        self._use_as_value(type(kind), line)
        self._pending += [(member, line) for member in (kind if issubclass(kind, enum.Enum) else ())]
        for base in self._built_in_bases(kind):
            methods = [each.__code__ for each in vars(base).values() if type(each) is types.FunctionType]
            self._read_by_library([name for code in methods for name in _names_in(code) if name[:2] != "__"], line)
        if is_protocol(kind):  # `isinstance` looks for these
            self._read_by_library(sorted(name for name in get_protocol_members(kind) if name[:2] != "__"), line)
        if "__del__" in vars(kind):
            where = SourceLine.of(vars(kind)["__del__"]) or line
            self.obstacles.append(Obstacle(where, "defines `__del__`, which runs at no set time", "Remove it."))
        if not self.is_plain(kind):
            self.used_by_libraries.update(*(dir(base) for base in kind.__mro__ if not is_users(base, self.trusted)))

    def _usable_members(self, owner: Any, namespace: Mapping[str, Any]) -> list[str]:
        """The attributes of an object that may be used."""
        kind, mentioned = type(owner), [name for name in namespace if name in self.names]
        if id(owner) not in self.definitions:
            if self.is_plain(kind):
                return mentioned
            if is_users(kind, self.trusted) or kind is types.SimpleNamespace:
                self.used_by_libraries.update(namespace)
            return list(namespace)
        if isinstance(owner, type) and is_users(owner, self.trusted):
            mentioned += (unnamed := self._called_by_python(owner))
            self.used_by_libraries.update(unnamed)
            if getattr(namespace.get("__dataclass_params__"), "frozen", False):  # its hooks only raise
                mentioned = [name for name in mentioned if name not in ("__setattr__", "__delattr__")]
            if "__match_args__" in self.names:
                self._read_by_library(namespace.get("__match_args__", ()), None)
        elif isinstance(owner, enum.Enum):
            mentioned.append("_value_")
            self.used_by_libraries.add("_value_")
        elif isinstance(owner, logging.Logger):
            mentioned = [name for name in mentioned if name not in _LOGGERS_OWN]
        elif isinstance(owner, type):  # a library's class, on which the user may have put a container
            mentioned = [name for name in mentioned if type(namespace[name]) in (list, dict, set)]
        elif kind is types.ModuleType and id(owner) not in self._value_ids:
            mentioned = []
        elif kind is types.ModuleType:
            mentioned += [name for name in self.names if name not in namespace and has_submodule(owner, name)]
        return mentioned + sorted(self.assigned - ATTRIBUTE_HOOKS)

    def _called_by_python(self, kind: type) -> list[str]:
        """The methods that may run although no code names them."""
        if self._exposed.intersection(kind.__mro__) - {object}:
            self._exposed.update(base for base in kind.__mro__ if is_users(base, self.trusted))
        exposed, plain = kind in self._exposed, self.is_plain(kind)
        fields = getattr(kind, "__dataclass_fields__", ())
        self.used_by_libraries.update(fields if exposed else ())
        subclasses = [each for each in self.definitions.values() if kind in getattr(each, "__mro__", ())]
        replaced = "__replace__" in self.names or any(
            id(each) in self.definitions for each in (copy.replace, dataclasses.replace)
        )
        copied = "__class__" in self.names or "type" in self.names or (fields and replaced)
        made = not plain or (exposed and copied) or any(id(each) in self._value_ids for each in subclasses)
        inherited = not all(map(self.is_plain, subclasses))

        def may_run(name: str, member: object) -> bool:
            if not hasattr(type(member), "__get__") or type(member).__name__ == "_tuplegetter":
                return False
            if name in ("__init__", "__post_init__"):
                return bool(made)
            return (
                inherited or name in ATTRIBUTE_HOOKS or (exposed and (name.startswith("__") or name in _CALLED_BY_NAME))
            )

        return [name for name, member in vars(kind).items() if name not in _NEVER_RUN and may_run(name, member)]

    def _visit_member(self, owner: Any, namespace: Mapping[str, Any], name: str, line: SourceLine | None) -> None:
        variable = self._variable(owner, namespace, name, line)
        if isinstance(owner, type) and is_users(owner, self.trusted):
            self._visit_method(variable.value, owner, line)
        elif isinstance(owner, types.ModuleType) and id(owner) in self._value_ids:
            self._from_module(owner, name, line, None)
            self._use_as_value(variable.value, line)
        elif isinstance(variable.value, types.ModuleType) or not (
            self.is_plain(type(owner)) or is_ours(type(owner).__module__)
        ):
            self._use_as_value(variable.value, line)
        else:
            self._pending.append((variable.value, line))

    def _variable(self, owner: Any, namespace: Mapping[str, Any], name: str, line: SourceLine | None) -> Variable:
        variable = Variable(owner, namespace, name)
        if self._first_time(namespace if variable.is_global else owner, name):
            if variable.is_global:
                self._import_if_lazy(variable, line)
            if variable.value is not UNSET:
                self.variables[name].append(variable)
            if variable.is_global or id(owner) in self.definitions:
                self.persistent_variables.append(variable)
        return variable

    def _import_if_lazy(self, variable: Variable, line: SourceLine | None) -> None:
        """Have a global hold what it stands for, if that is yet to be imported."""
        owner, name, namespace = variable.owner, variable.name, variable.namespace
        if is_lazy(variable.value):
            self._load(lazy_source(variable.value), namespace, line, lambda: self.late_imports.bind(variable))
            if is_lazy(variable.value):  # its module is missing, so each use of it fails alike
                self._define(variable.value, line)
        elif variable.value is UNSET and owner is not None and has_submodule(owner, name):
            self._load(f"{owner.__name__}.{name}", namespace, line, lambda: getattr(owner, name, UNSET))

    def _import(self, name: str, namespace: dict[str, Any], line: SourceLine, members: Any, level: int) -> Any:
        """What an `import` statement in a function gives."""
        load = functools.partial(__import__, name, namespace, None, members, level)
        return self._load("." * level + name, namespace, line, load)

    def _load(self, name: str, namespace: Mapping[str, Any], line: SourceLine | None, load: Callable[[], Any]) -> Any:
        """Make an import now that the code would make later, so that what it brings can be read."""
        if line and line.entry and package_of(name) not in (*sys.modules, *sys.stdlib_module_names, ""):
            self.obstacles.append(off_the_list(f"{name}.*", line))  # importing it could take long
            return UNSET
        try:
            with self.late_imports.importing(name, namespace, line):
                return load()
        except SubmissionError as error:
            # A module that is missing stays so. Any other may load in its own time, and would then run unread.
            if not isinstance(error.__cause__, ModuleNotFoundError):
                what = f"imports `{name}`, which cannot be loaded before the first game"
                self.obstacles.append(Obstacle(line, what, "Import it at the top of the file, without `lazy`."))
            return UNSET

    def _visit_method(self, member: Any, owner: type, line: SourceLine | None) -> None:
        kind = type(member)
        if kind is types.FunctionType and is_users(member, self.trusted) and member.__code__.co_argcount:
            self._first_time(member, "visit")
            self._visit_function(member, None if issubclass(owner, type | enum.Enum) else owner, line)
        elif kind is property or kind is functools.cached_property:
            parts = [getattr(member, name, None) for name in ("fget", "fset", "fdel", "func")]
            self._define_wrapper(member, parts, line)
            for part in parts:
                self._visit_method(part, owner, line)
        elif kind is CachedFunction:
            self.names.update(dict.fromkeys({"__hash__", "__eq__"} - self.names.keys()))
            self._visit_method(member.__wrapped__, owner, line)
            self._use_as_value(member, line)
        elif kind is staticmethod or kind is classmethod:
            self._define_wrapper(member, [member.__func__], line)
            self._use_as_value(member.__func__, line)
            self._use_as_value(owner if kind is classmethod else None, line)
        elif kind.__name__ in ("member_descriptor", "getset_descriptor", "_tuplegetter"):
            self._define(member, line)
        elif hasattr(kind, "__get__"):
            if full_name(member if kind is types.FunctionType else kind).startswith("contextlib.contextmanager"):
                self._visit_method(member.__wrapped__, owner, line)
            self._exposed.add(owner)
            self._use_as_value(member, line)
        else:
            self._use_as_value(member, line) if isinstance(member, types.ModuleType) else self._pending.append(
                (member, line)
            )

    def _define_wrapper(self, member: object, parts: list[Any], line: SourceLine | None) -> None:
        """A property or the like needs no place in fingerprints, if it holds only plain functions of the user's."""
        if all(each is None or (type(each) is types.FunctionType and is_users(each, self.trusted)) for each in parts):
            self._define(member, line)

    def _visit_function(self, function: types.FunctionType, owner: type | None, line: SourceLine | None) -> None:
        code = function.__code__
        entry = (line.entry or line) if line and allowed.is_installed(code.co_filename) else None
        self._count_installed(function, line)
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        if self.setup is None or id(function) in self.setup.definitions:
            self._define(function, line)
            self.persistent_objects += [(f"a default argument of {function.__name__}", each) for each in defaults]
            self.persistent_objects += zip(code.co_freevars, function.__closure__ or (), strict=True)
        else:
            self._owners.append((function, line))
        for value in defaults:
            self._use_as_value(value, SourceLine(code.co_filename, code.co_firstlineno, entry))
        self._read_body(FunctionBody(code, function, owner, None if owner is None else code.co_varnames[0], entry))

    def _mention(self, name: str, line: SourceLine | None) -> None:
        self.names[name] = self.names.get(name) or line
        self._first_time(self, name)

    def _from_module(
        self, module: types.ModuleType, name: str, line: SourceLine | None, node: SyntaxNode | None
    ) -> Any:
        value = self._variable(module, vars(module), name, line).value
        if is_users(module, self.trusted):
            self._use_as_value(vars(module).get("__getattr__"), line)
        plain = value is UNSET or callable(value) or is_value(value) or isinstance(value, types.ModuleType)
        listed = is_among(module.__name__, {*allowed.PURE, *self.trusted, "numpy"})
        if not (plain or listed or self._in_setup or is_users(module, self.trusted)):
            obstacle = off_the_list(f"{module.__name__}.{name}", line)
            self.obstacles.append(obstacle) if node is None else self.obstacles_if_live.update({node: obstacle})
        return UNSET if value is sys.modules else value

    @abstractmethod
    def _read_body(self, body: FunctionBody) -> None:
        """Read the code, and note what it mentions."""


def _names_in(code: types.CodeType) -> list[str]:
    nested = [each for each in code.co_consts if isinstance(each, types.CodeType)]
    return [*code.co_names, *(name for each in nested for name in _names_in(each))]
