"""The global generators of `random` and `numpy.random`, and whether a learner's module seeds them as it loads."""

import ast
import linecache
import pickle
import random
import sys
import types
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib import import_module
from typing import Any

from lowerbounds.submissions.ownership import package_of
from lowerbounds.submissions.state.allowed import is_library

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def global_generators() -> list[Any]:
    modules: list[Any] = [random, sys.modules.get("numpy.random")]
    return [module.random.__self__ for module in modules if module is not None]


def set_global_generator(module: str, state: bytes) -> Any:
    """Give the global generator whose class is from this module a state that was taken in another process."""
    import_module(module)
    generator = next(each for each in global_generators() if type(each).__module__ == module)
    generator.__setstate__(pickle.loads(state))
    return generator


def generator_behind(value: object) -> Any:
    """The global generator that this function uses, if it is one of `random` or `numpy.random`."""
    if type(value) not in (types.MethodType, types.BuiltinFunctionType):
        return global_generators()[1] if value is getattr(sys.modules.get("numpy.random"), "seed", ...) else None
    return next((each for each in global_generators() if each is value.__self__), None)  # type: ignore[attr-defined]


def seeded_on_import(namespaces: Iterable[dict[str, Any]]) -> list[Any]:
    """The global generators that these modules, or the user's modules that they import, seed as they load.

    This reads their source, since the bytecode of a module is gone once it has run.
    """
    found: dict[int, Any] = {}
    pending: list[tuple[dict[str, Any], types.CodeType | None]] = [(each, None) for each in namespaces]
    seen = set()
    while pending:
        namespace, code = pending.pop()
        if (id(namespace), code) in seen or is_library(namespace):
            continue
        seen.add((id(namespace), code))
        for node in _executed(_statements(namespace, code)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                bound = [namespace.get(alias.asname or package_of(alias.name)) for alias in node.names]
                if all(type(each) is types.LazyImportType for each in bound):
                    continue
                names = [getattr(node, "module", None), *(alias.name for alias in node.names)]
                pending += [(vars(sys.modules[name]), None) for name in names if name in sys.modules]
            elif isinstance(node, ast.Call):
                callee = _resolved(node.func, namespace)
                given = [ast.unparse(each) for each in (*node.args, *(keyword.value for keyword in node.keywords))]
                if (generator := generator_behind(callee)) is not None:
                    if callee.__name__ == "seed" and given and given[0] != "None":
                        found[id(generator)] = generator
                elif isinstance(callee, types.FunctionType):
                    pending.append((callee.__globals__, callee.__code__))
    return list(found.values())


def _statements(namespace: dict[str, Any], code: types.CodeType | None) -> list[ast.stmt]:
    """The statements of a module, or of the function in it that has this code."""
    file = str(namespace.get("__file__"))
    linecache.checkcache(file)
    tree = _parsed("".join(linecache.getlines(file)))
    if code is None:
        return tree.body
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    return next((each.body for each in functions if each.lineno == code.co_firstlineno), [])


@lru_cache(64)
def _parsed(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError, ValueError:
        return ast.Module([], [])


def _executed(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes that run when these do, which leaves out function bodies and `if __name__ == "__main__"`."""
    for node in nodes:
        if not (isinstance(node, _DEFINITIONS) or (isinstance(node, ast.If) and "__main__" in ast.unparse(node.test))):
            yield node
            yield from _executed(ast.iter_child_nodes(node))


def _resolved(node: ast.expr, namespace: dict[str, Any]) -> Any:
    if isinstance(node, ast.Attribute):
        owner = _resolved(node.value, namespace)
        return vars(owner).get(node.attr) if isinstance(owner, types.ModuleType) else None
    return namespace.get(node.id) if isinstance(node, ast.Name) else None
