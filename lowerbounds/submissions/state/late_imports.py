"""Making a learner's late imports before its first game, and checking that the time makes no difference.

A `lazy import`, or an `import` in a function, loads its module in some round. The analysis needs the module at once.
The learner is then still the same, unless loading changes something outside the module, or reads something there that
the learner changes. So all that the loading code names in the user's other modules is watched, and a learner is refused
as soon as any of it changes.
"""

import dis
import gc
import itertools
import pickle
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from typing import Any, NoReturn

from lowerbounds.core.errors import SubmissionError
from lowerbounds.submissions.loading import return_to_folder
from lowerbounds.submissions.ownership import package_of, submitted
from lowerbounds.submissions.state.allowed import is_installed, is_library, is_users
from lowerbounds.submissions.state.contents import (
    ATTRIBUTES,
    UNSET,
    CachedFunction,
    Items,
    accessors,
    attributes,
    is_value,
    same,
)
from lowerbounds.submissions.state.obstacles import SourceLine
from lowerbounds.submissions.state.references import Variable
from lowerbounds.submissions.state.seeding import global_generators, seeded_on_import

Namespace = Mapping[str, Any]


def is_lazy(value: object) -> bool:
    """True for what a `lazy import` leaves in a global until its first use."""
    return type(value) is types.LazyImportType


def lazy_source(lazy: object) -> str:
    """The dotted name of what a lazy import stands for. Python gives it only in the `repr`."""
    return repr(lazy).split("'")[1]


def takes_member(lazy: object) -> bool:
    """True for `lazy from a import b`, which holds the lazy import of `a`."""
    return any(map(is_lazy, gc.get_referents(lazy)))


def has_submodule(package: types.ModuleType, name: str) -> bool:
    """True if `package.name` may be imported on demand, as in numpy and after `lazy import package.name`."""
    try:
        return "__path__" in vars(package) and name.isidentifier() and bool(find_spec(f"{package.__name__}.{name}"))
    except ImportError, ValueError:
        return False


@dataclass(eq=False)
class _Loading:
    """One of the user's modules while it loads."""

    namespace: dict[str, Any]
    codes: set[types.CodeType] = field(default_factory=set)
    """The user's code that has run for it."""
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    """The names that this code may read and write in other modules."""
    own_read: set[str] = field(default_factory=set)
    """Those that it reads in the module itself."""
    imported: set[tuple[str, str]] = field(default_factory=set)
    """For `from a import b as c`: b and c."""
    star: bool = False
    """True after `from a import *`."""

    def add(self, frame: types.FrameType) -> None:
        code, at_home = frame.f_code, frame.f_globals is self.namespace
        self.codes.add(code)
        self.star |= ("*",) in code.co_consts
        instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
        for each, following in itertools.pairwise(instructions):
            match each.opname:
                case "IMPORT_FROM" if following.opname == "STORE_NAME":
                    self.imported.add((each.argval, following.argval))
                case "IMPORT_FROM" | "LOAD_ATTR":
                    self.read.add(each.argval)
                case "LOAD_NAME" | "LOAD_GLOBAL" | "LOAD_FROM_DICT_OR_GLOBALS":
                    (self.own_read if at_home else self.read).add(each.argval)
                case "STORE_ATTR" | "DELETE_ATTR":
                    self.written.add(each.argval)
                case "STORE_GLOBAL" | "DELETE_GLOBAL" if not at_home:
                    self.written.add(each.argval)
        self.read |= self.own_read if self.star else {name for name, alias in self.imported if alias in self.own_read}


class LateImports:
    """The imports that were made early for one learner."""

    def __init__(self) -> None:
        self.watched: dict[object, tuple[Callable[[], Items], Items, str, SourceLine | None]] = {}
        """How to read each thing that must not change, what that gave, its name, and the line of the import."""
        self._drawn: list[tuple[object, list[dict[str, Any]], SourceLine | None]] = []
        """Each global generator that an import has used, the modules that were loaded, and the line."""
        self._loading: list[_Loading] = []
        self._loaded: list[dict[str, Any]] = []
        """The modules that the latest import has loaded."""
        self._all_loaded: list[str] = []
        self._line: SourceLine | None = None

    @contextmanager
    def importing(self, name: str, importer: Namespace, line: SourceLine | None) -> Iterator[None]:
        """Watch the user's code that runs in this block. What it raises becomes a `SubmissionError`."""
        return_to_folder(importer)
        self._line, self._loading, self._loaded = line, [], []
        before, outer = _generator_states(), sys.getprofile()
        with submitted(f"Importing {name}"):
            sys.setprofile(self._observe if _may_be_own(name, importer) else outer)
            try:
                yield
            finally:
                sys.setprofile(outer)
        if self._loaded:
            self._all_loaded += [each["__name__"] for each in self._loaded]
            used = [each for each, state in _generator_states().items() if each in before and state != before[each]]
            used += seeded_on_import(self._loaded)  # one that had this very seed shows no change
            self._drawn += [(each, self._loaded, line) for each in used]

    def bind(self, variable: Variable) -> None:
        """Replace a lazy import by its value. `lazy from a import b` takes the `b` of that moment, so watch it."""
        lazy = variable.value
        module, _, name = lazy_source(lazy).rpartition(".")
        variable.assign(lazy.resolve())
        if module in sys.modules and takes_member(lazy):
            self._watch_variable(vars(sys.modules[module]), name)

    def check(self) -> None:
        for read, items, name, line in self.watched.values():
            if not same(read(), items):
                self._refuse(f"`{name}`, which changes", line)

    def check_generators(self, users: Iterable[tuple[object, Namespace]]) -> None:
        """`users` has each global generator that the learner uses, with the module that does."""
        for user, namespace in users if self._drawn else ():
            for generator, loaded, line in self._drawn:
                if generator is user and not any(each is namespace for each in loaded):
                    self._refuse("a global random generator that other code uses too", line)

    def _refuse(self, what: str, line: SourceLine | None) -> NoReturn:
        for name in self._all_loaded:  # or a second try would find them loaded, and have nothing to watch
            sys.modules.pop(name, None)
        raise SubmissionError(
            f"{line or 'The learner'} needs an import that is made late, and that uses {what}. So the result could "
            "depend on when the import is made. Make it at the top of the file, without `lazy`."
        )

    def _observe(self, frame: types.FrameType, event: str, _: object) -> None:
        if event not in ("call", "return") or not _is_own(frame.f_globals):
            return
        code = frame.f_code
        is_module = code.co_name == "<module>" and code.co_filename == frame.f_globals.get("__file__")
        if is_module and event == "call":
            self._loading.append(_Loading(frame.f_globals))
        elif is_module:
            self._loaded.append(self._loading.pop().namespace)
        if not self._loading:
            return
        current = self._loading[-1]
        if event == "call" and code not in current.codes:
            current.add(frame)
            loading = [id(each.namespace) for each in self._loading]
            for module in list(sys.modules.values()):
                if id(namespace := attributes(module)) not in loading and _is_own(namespace):
                    self._watch_module(namespace, current)
        elif is_module:
            self._watch_module(frame.f_globals, current)

    def _watch_module(self, namespace: Namespace, loading: _Loading) -> None:
        """Watch what the loading code may use of another module."""
        copied = {name for name, _ in loading.imported} | {name for name in namespace if loading.star}
        for name in ((loading.read | copied) & namespace.keys()) | loading.written:
            self._watch_variable(namespace, name)
        for name in loading.read & namespace.keys():
            self._watch_contents(namespace[name], name, loading.read | loading.written)

    def _watch_variable(self, namespace: Namespace, name: str) -> None:
        if not is_lazy(namespace.get(name)) and name[:2] != "__":
            self._watch((id(namespace), name), lambda: (namespace.get(name, UNSET),), name)

    def _watch_contents(self, root: object, name: str, names: set[str]) -> None:
        """Watch all that is in a value, and the attributes `names` of its objects and classes."""
        pending, seen = [root], set()
        for value in pending:
            kind = type(value)
            if id(value) in seen or is_value(value) or kind in (types.ModuleType, CachedFunction):
                continue
            seen.add(id(value))
            if isinstance(value, type | types.FunctionType) and not is_users(value, ()):
                continue
            parts = {ATTRIBUTES: None} if isinstance(value, type) else accessors(kind) or {}
            for accessor in parts:
                if accessor is ATTRIBUTES:
                    for each in (each for each in names if each[:2] != "__"):
                        self._watch((id(value), each), partial(_attribute, value, each), each)
                        pending += _attribute(value, each)
                    pending += value.__bases__ if isinstance(value, type) else [kind]
                else:
                    self._watch((id(value), accessor), partial(accessor.read, value), name)
                    pending += accessor.read(value)

    def _watch(self, key: object, read: Callable[[], Items], name: str) -> None:
        self.watched.setdefault(key, (read, read(), name, self._line))


def _attribute(owner: object, name: str) -> Items:
    return (attributes(owner).get(name, UNSET),)


def _is_own(namespace: Namespace) -> bool:
    """True for the globals of a notebook, or of a module of the user's that is not installed."""
    file = namespace.get("__file__")
    return bool(file or namespace.get("__name__") == "__main__") and not (is_installed(file) or is_library(namespace))


def _generator_states() -> dict[object, bytes]:
    return {each: pickle.dumps(each.__getstate__()) for each in global_generators()}


def _may_be_own(name: str, importer: Namespace) -> bool:
    """False for a library, which would only load more slowly for being watched."""
    package = package_of(name)
    if not package:
        return _is_own(importer)
    if package in sys.modules:
        file = attributes(sys.modules[package]).get("__file__")
    else:
        file = getattr(find_spec(package), "origin", None)
    return package not in sys.stdlib_module_names and not is_installed(file)
