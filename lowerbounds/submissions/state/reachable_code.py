"""Reading the code that a learner can reach: the names that it mentions, what its globals stand for, and its calls.

Each object that the code refers to is handed to the base class, which may find more code in it. A use of anything that
could hold hidden state, such as a file or the clock, is recorded as an obstacle to comparing the learner's states.
"""

import builtins
import re
import types
from collections.abc import Iterator
from typing import Any

from lowerbounds.submissions.state import allowed
from lowerbounds.submissions.state.allowed import full_name, is_library_code, is_users
from lowerbounds.submissions.state.bytecode import SyntaxNode, steps_of
from lowerbounds.submissions.state.contents import UNSET, cell_contents
from lowerbounds.submissions.state.obstacles import Obstacle, SourceLine, off_the_list, unsupported
from lowerbounds.submissions.state.reachable_objects import ReachableObjects
from lowerbounds.submissions.state.references import FunctionBody, Variable
from lowerbounds.submissions.state.seeding import generator_behind

_FAILED_ASSERT = ...
"""Stands for the globals that pytest adds to explain an `assert` that has failed."""
_FIELD_WITH_DOT = re.compile(r"\{[^}:]*\.")


class ReachableCode(ReachableObjects):
    """All the code that a learner can run, with the objects and variables that this code can reach."""

    def from_function(self, learner: object, holders: list[Variable]) -> ReachableCode:
        """What the function that these variables hold can reach, whatever arguments it is given."""
        classes = [
            each for each in self.definitions.values() if isinstance(each, type) and is_users(each, self.trusted)
        ]
        functions = [each.value for each in holders if not (isinstance(each.owner, type) or each.owner is learner)]
        names = [each.name for each in holders]
        return ReachableCode(
            [learner, *classes], names, functions, self.constants, self.trusted, self.setup, self._exposed
        )

    def statements(self) -> Iterator[tuple[FunctionBody, SyntaxNode]]:
        return ((body, each) for body in self.bodies for each in body.statements())

    def _read_body(self, body: FunctionBody) -> None:
        # Functions that share their code may mean different things by a name, so each has nodes of its own.
        body.steps = steps_of(body.code, sum(each.code == body.code for each in self.bodies))
        self.bodies.append(body)
        statements = list(body.statements())
        if any(each.kind == "assign" and body.is_self(each.parts[0]) for each in statements) and body.owner:
            self._exposed.add(body.owner)
            body.self_name = None
        for statement in statements:
            self._scan(body, statement, as_value=True)

    def _scan(self, body: FunctionBody, node: SyntaxNode, *, as_value: bool) -> None:
        """Note all that an expression mentions. `as_value` is false if it is used only to get at an attribute."""
        kind, line = node.kind, body.line(node)
        if kind == "assign":
            self._scan_target(body, node.parts[0])
        elif kind == "unsupported":
            self.obstacles.append(unsupported(node.name, line))
        elif kind == "constant" and _is_code_that_may_run(node.name) and self._first_time(node, body.function):
            self_name = body.self_name if body.self_name in node.name.co_freevars else None
            self._read_body(FunctionBody(node.name, body.function, body.owner, self_name, body.entry))
        elif node.name == "IS_OP" and kind == "operator":
            self.compares_identity |= not any(
                type(each.name) not in (str, tuple) and each.kind == "constant" for each in node.parts
            )
        elif body.is_self(node) and body.owner and as_value:
            self._exposed.add(body.owner)
        for part in node.parts[kind == "assign" :]:
            self._scan(body, part, as_value=kind != "attribute" and (kind, part.kind) != ("discard", "import"))
        if kind in ("global", "attribute"):
            self._mention(node.name, line)
        if kind == "attribute":
            self._check_attribute(body, node, line)
        if kind == "call":
            self._check_call(node, line)
        if (value := self._resolve(body, node, line)) is not UNSET:
            self.resolved[node] = value
            self._note_resolved(value, node, line, as_value)
        elif kind == "attribute" and as_value:
            self._value_names.add(node.name)

    def _scan_target(self, body: FunctionBody, node: SyntaxNode) -> None:
        if node.kind == "attribute" and node.name.startswith("__") and not self._in_setup:
            self.obstacles.append(Obstacle(body.line(node), f"sets `{node.name}`", "Use an ordinary attribute."))
        if node.kind == "attribute" and body.is_self(node.parts[0]):
            self.assigned_on_self.add(node.name)
        elif node.kind in ("attribute", "global", "cell"):
            self.assigned.add(node.name)
        self._scan(body, node, as_value=False)

    def _check_attribute(self, body: FunctionBody, node: SyntaxNode, line: SourceLine) -> None:
        name, (owner,) = node.name, node.parts
        if name == "__class__" and body.is_self(owner) and body.owner:
            self._exposed.add(body.owner)
        if self.resolved.get(owner) is _FAILED_ASSERT or (self._in_setup and name not in allowed.HIDDEN_IN_SETUP):
            return
        if name in allowed.FORMATTERS and (owner.kind != "constant" or _FIELD_WITH_DOT.search(str(owner.name))):
            self.obstacles_if_live[node] = Obstacle(
                line, "formats text in a way that can read any attribute", "Use an f-string."
            )
        elif name.startswith("__") and name not in allowed.SPECIAL_ATTRIBUTES:
            self.obstacles_if_live[node] = off_the_list(name, line)
        elif (name in allowed.HIDDEN_ATTRIBUTES or (name[0] == "_" and name[:2] != "__")) and not body.is_self(owner):
            self._private_accesses[node] = line

    def _check_call(self, node: SyntaxNode, line: SourceLine) -> None:
        """Some functions are allowed only with certain arguments."""
        callee, *arguments = node.parts
        name = full_name(found) if is_library_code(found := self.resolved.get(callee), self.trusted) else ""
        method, owner = (callee.name, callee.parts[0]) if callee.kind == "attribute" else (None, callee)
        texts = [each.name if each.kind == "constant" and type(each.name) is str else None for each in arguments]
        if name in allowed.CONSTANT_NAME or method == "__setattr__":
            self.obstacles_if_live[callee] = Obstacle(line, "computes the name of an attribute", "Write the name out.")
            if "attrgetter" in name:
                named = texts
            elif "methodcaller" in name:
                named = texts[:1]
            else:
                named = texts[-2:-1] if method == "__setattr__" else texts[1:2]
            assigns = method == "__setattr__" or "setattr" in name or "delattr" in name
            self._allow_literal_names(callee, named, line, assigns=assigns)
        elif method in ("pop", "get") and owner.name == "__dict__":
            self._allow_literal_names(owner, texts[:1], line, assigns=method == "pop")
        elif name in allowed.SEEDED or method == "seed" or name == "numpy.random.seed":
            seeds = [each for each in arguments if (each.kind, each.name) != ("constant", None)]
            self.obstacles_if_live.pop(callee, None)
            if not seeds or (not self._in_setup and seeds[0].kind not in ("constant", "operator")):
                self.obstacles_if_live[node] = Obstacle(
                    line, "may seed a generator from the system", "Give it a number."
                )

    def _allow_literal_names(
        self, node: SyntaxNode, names: list[str | None], line: SourceLine, *, assigns: bool
    ) -> None:
        """Allow `getattr` or the like, if it is given ordinary names as text."""
        plain = [name for name in names if name and name.isidentifier() and name[:2] != "__"]
        if self._in_setup or (plain and plain == names and allowed.HIDDEN_ATTRIBUTES.isdisjoint(plain)):
            self.obstacles_if_live.pop(node, None)
        for name in plain:
            self._mention(name, line)
            self._value_names.add(name)
            self.assigned.update([name] * assigns)

    def _resolve(self, body: FunctionBody, node: SyntaxNode, line: SourceLine) -> Any:
        """What an expression stands for, if it is a global, an import, or a chain of attributes from a library."""
        function, name = body.function, node.name
        if node.kind == "global":
            if name.startswith("@"):
                return _FAILED_ASSERT
            value = self._variable(None, function.__globals__, name, line).value
            return vars(builtins).get(name, UNSET) if value is UNSET else value
        if node.kind == "cell" and name in function.__code__.co_freevars and function.__closure__:
            cell = function.__closure__[function.__code__.co_freevars.index(name)]
            return UNSET if name == "__class__" else cell_contents(cell)
        if node.kind == "import":
            return self._import(name[0], function.__globals__, line, *name[1:])
        owner = self.resolved.get(node.parts[0]) if node.kind == "attribute" else None
        if isinstance(owner, types.ModuleType):
            return self._from_module(owner, name, line, node)
        if owner is _FAILED_ASSERT:
            return owner
        return getattr(owner, name, UNSET) if is_library_code(owner, self.trusted) and name[:2] != "__" else UNSET

    def _note_resolved(self, value: Any, node: SyntaxNode, line: SourceLine, as_value: bool) -> None:
        if is_library_code(value, self.trusted) and generator_behind(value) is None:
            self._define(value, line)
            self._value_ids.update([id(value)] * as_value)
            if as_value and (obstacle := self._library_obstacle(value, line)):
                self.obstacles_if_live[node] = obstacle
        elif as_value:
            self._use_as_value(value, line)
        else:
            self._pending.append((value, line))


def _is_code_that_may_run(constant: object) -> bool:
    """False for the code of annotations, which runs only when something asks for them."""
    if not isinstance(constant, types.CodeType):
        return False
    return (constant.co_name, constant.co_varnames[: constant.co_posonlyargcount]) != ("__annotate__", ("format",))
