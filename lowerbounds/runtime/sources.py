"""What the text of submitted code says: the names that it uses, the modules that it imports, what it seeds."""

import ast
import dis
import linecache
import sys
import types
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec, resolve_name
from typing import Any

from lowerbounds.core.errors import SubmissionError
from lowerbounds.runtime.ownership import is_library, package_of, submitted

_IMPORT = dis.opmap["IMPORT_NAME"]
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _nested(constant)


def names_in(code: types.CodeType) -> set[str]:
    return {name for each in _nested(code) for name in each.co_names}


def strings_in(code: types.CodeType) -> set[str]:
    return {constant for each in _nested(code) for constant in each.co_consts if isinstance(constant, str)}


def modules_imported_by(function: types.FunctionType) -> Iterator[types.ModuleType]:
    """The modules that a function imports when it runs. The user's own are imported now, so they can be watched."""
    for name in _imports(function):
        if name not in sys.modules and _is_users(package_of(name)):
            with suppress(SubmissionError), submitted(f"Importing {name}"):  # it will fail again, in its own time
                import_module(name)
        yield from filter(None, (sys.modules.get(name), sys.modules.get(package_of(name))))


def _imports(function: types.FunctionType) -> Iterator[str]:
    for code in _nested(function.__code__):
        if {"import_module", "__import__", "modules"} & set(code.co_names):
            yield from sorted(text for text in strings_in(code) if all(map(str.isidentifier, text.split("."))))
        if _IMPORT not in code.co_code[::2]:
            continue
        steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opcode == _IMPORT:
                with suppress(ImportError):
                    name = resolve_name("." * level.argval + step.argval, function.__globals__.get("__package__"))
                    yield from (name, *(f"{name}.{member}" for member in members.argval or ()))


def _is_users(package: str) -> bool:
    if package in sys.modules:
        return not is_library(vars(sys.modules[package]))
    spec = None if package in sys.stdlib_module_names else find_spec(package)
    file = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
    return bool(file) and not is_library({"__name__": package, "__file__": file})


def _tree(namespace: dict[str, Any]) -> ast.Module:
    file = str(namespace.get("__file__"))
    linecache.checkcache(file)
    try:
        return ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def definition_of(function: types.FunctionType) -> ast.FunctionDef | None:
    """The `def` of a function without decorators, if its file can be read."""
    code = function.__code__
    for node in ast.walk(_tree(function.__globals__)):
        if isinstance(node, ast.FunctionDef) and (node.name, node.lineno) == (code.co_name, code.co_firstlineno):
            return node
    return None


def seeders(namespaces: Iterable[dict[str, Any]]) -> list[object]:
    """The functions named `seed` that these modules, or the user's modules that they import, call as they load."""
    found: list[object] = []
    pending = [(each, None) for each in namespaces]
    seen: set[tuple[int, object]] = set()
    while pending:
        namespace, function = pending.pop()
        if (id(namespace), function) in seen or is_library(namespace):
            continue
        seen.add((id(namespace), function))
        body = _tree(namespace) if function is None else definition_of(function)
        for node in _executed(body.body if body else []):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None), *(alias.name for alias in node.names)]
                pending += [(vars(sys.modules[name]), None) for name in names if name in sys.modules]
            elif isinstance(node, ast.Call):
                callee = _resolved(node.func, namespace)
                given = [ast.unparse(each) for each in (*node.args, *(keyword.value for keyword in node.keywords))]
                if isinstance(callee, types.FunctionType) and not is_library(callee.__globals__):
                    pending.append((callee.__globals__, callee))  # type: ignore[arg-type]
                elif getattr(callee, "__name__", None) == "seed" and given and given[0] != "None":
                    found.append(callee)
    return found


def _executed(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        if not (isinstance(node, _DEFINITIONS) or (isinstance(node, ast.If) and "__main__" in ast.unparse(node.test))):
            yield node
            yield from _executed(ast.iter_child_nodes(node))


def _resolved(node: ast.expr, namespace: dict[str, Any]) -> object:
    if isinstance(node, ast.Attribute):
        owner = _resolved(node.value, namespace)
        return vars(owner).get(node.attr) if isinstance(owner, types.ModuleType) else None
    return namespace.get(node.id) if isinstance(node, ast.Name) else None
