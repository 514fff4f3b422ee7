"""Pickling the user's code as it is now, with what cloudpickle alone cannot send."""

import functools
import io
import sys
import types
from annotationlib import ForwardRef
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, TypeAliasType

lazy import cloudpickle

from lowerbounds.submissions.state.contents import CachedFunction
from lowerbounds.submissions.state.late_imports import is_lazy, lazy_source, takes_member


def pickled(work: object, by_value: Sequence[types.ModuleType]) -> bytes:
    """The code of these modules and of `__main__` is sent itself. Any other is sent by name."""
    modules = {"__main__", *(module.__name__ for module in by_value)}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if reduced := _reduced(value, modules):
                return reduced
            try:
                return super().reducer_override(value)
            except NameError, ImportError, AttributeError:  # cloudpickle evaluates a function's annotations
                if type(value) is not types.FunctionType:
                    raise
                return super().reducer_override(_without_annotations(value))

    with ExitStack() as registered, io.BytesIO() as file:
        for module in by_value:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        Pickler(file).dump(work)
        return file.getvalue()


def _reduced(value: Any, modules: set[str]) -> tuple[Any, ...] | None:
    """How to make the value again, if cloudpickle does not know."""
    kind = type(value)
    if kind is functools.cached_property:
        return functools.cached_property, (value.func,), {"attrname": value.attrname}
    if kind is CachedFunction and (value.__module__ in modules or "<locals>" in value.__qualname__):
        return _cached, (value.__wrapped__, value.cache_parameters())
    if is_lazy(value):
        return _lazy_import, (lazy_source(value), takes_member(value))
    if kind is ForwardRef:  # the type of a dataclass's field, if it is not defined
        return ForwardRef, (value.__forward_arg__,)
    if kind is sentinel and not _is_found_by_name(value, modules):
        return functools.partial(sentinel, repr=repr(value)), (value.__name__,)
    if kind is TypeAliasType and not _is_found_by_name(value, modules):
        meaning: object = Any
        with suppress(NameError, ImportError):
            meaning = value.__value__
        return functools.partial(TypeAliasType, type_params=value.__type_params__), (value.__name__, meaning)
    return None


def _is_found_by_name(value: Any, modules: set[str]) -> bool:
    return value.__module__ not in modules and getattr(sys.modules.get(value.__module__), value.__name__, None) is value


def _without_annotations(function: types.FunctionType) -> types.FunctionType:
    bare = types.FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    for name in ("__name__", "__qualname__", "__module__", "__doc__", "__kwdefaults__", "__dict__"):
        setattr(bare, name, getattr(function, name))
    return bare


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _lazy_import(source: str, is_member: bool) -> object:
    module, _, name = source.rpartition(".")
    namespace: dict[str, object] = {}
    exec(f"lazy from {module} import {name}" if is_member else f"lazy import {source}", namespace)
    return namespace[name if is_member else source.partition(".")[0]]
