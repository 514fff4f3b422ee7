"""Finding a class in a user's Python file."""

import hashlib
import sys
from collections.abc import Callable, Mapping
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import LazyImportType, ModuleType
from typing import Any

from lowerbounds.core.errors import InputError, abridged, unknown
from lowerbounds.core.files import read_bytes
from lowerbounds.submissions.ownership import package_of, submitted

SUBMITTED = "submitted_"
"""How the name of each module that is loaded from a file begins."""

_FOLDERS: list[str] = []
"""What we have added to `sys.path`, the latest first."""


def load_module(file: str) -> ModuleType:
    """Run the file afresh, under a name that shadows nothing, with its siblings importable."""
    source = read_bytes(file)
    path = Path(file).resolve()
    name = f"{SUBMITTED}{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(path)), origin=str(path)))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    _open_folder(path.parent)
    with submitted(f"Loading {file}"):
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def return_to_folder(namespace: Mapping[str, Any]) -> None:
    """Let a module that imports late find its own siblings, although a file from elsewhere has been loaded since."""
    if (home := _home(str(namespace.get("__name__")), namespace)) in _FOLDERS[1:]:
        _open_folder(Path(str(home)))


def _open_folder(folder: Path) -> None:
    """Let imports find this folder after everything installed, and before the folders of earlier submissions."""
    earlier = [each for each in _FOLDERS if each != str(folder)]
    for name, module in list(sys.modules.items()) if earlier else ():
        top = folder / package_of(name)
        if _home(name, vars(module)) in earlier and (top.exists() or top.with_suffix(".py").exists()):
            del sys.modules[name]
    if str(folder) in _FOLDERS or str(folder) not in sys.path:
        _FOLDERS[:] = [str(folder), *earlier]
        sys.path[:] = [each for each in sys.path if each not in _FOLDERS] + _FOLDERS
    invalidate_caches()


def _home(name: str, namespace: Mapping[str, Any]) -> str | None:
    """The entry of `sys.path` under which the module was found."""
    file = namespace.get("__file__")
    depth = name.count(".") + ("__path__" in namespace)
    parents = Path(file).parents if file else ()
    return str(parents[depth]) if depth < len(parents) else None


def _classes_in(module: ModuleType, fits: Callable[[type], bool]) -> dict[str, type]:
    return {key: value for key, value in vars(module).items() if isinstance(value, type) and fits(value)}


def load_class(file: str, name: str | None, kind: str, fits: Callable[[type], bool], description: str) -> Any:
    """What `name` stands for in the file, or else the one class there that `fits` and that no other extends."""
    module = load_module(file)
    classes = _classes_in(module, fits)
    if not classes and name is None:
        with submitted(f"Loading {file}"):
            for key in [key for key, value in vars(module).items() if type(value) is LazyImportType]:
                getattr(module, key)
        classes = _classes_in(module, fits)
    if name is not None:
        found = getattr(module, name, None)
        if not callable(found):
            raise unknown(f"{kind} in {file}:", name, classes)
        if isinstance(found, type) and not fits(found):
            raise InputError(f"{name} in {file} is not a {kind}: {description}.")
        return found
    own = {value: key for key, value in classes.items() if value.__module__ == module.__name__}
    candidates = own or {value: key for key, value in classes.items()}
    if not candidates:
        raise InputError(f"{file} defines no {kind}: {description}.")
    bases = {base for value in candidates for base in value.__mro__[1:]}
    candidates = {value: key for value, key in candidates.items() if value not in bases}
    if len(candidates) > 1:
        names = list(candidates.values())
        raise InputError(f"{file} defines more than one {kind} ({abridged(names)}). Name one: {file}:{names[0]}")
    return next(iter(candidates))
