"""Reading a learner's code: the names that it mentions, what its globals stand for, and calls that are not allowed."""

from __future__ import annotations

import builtins
import re
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lowerbounds.core.errors import SubmissionError
from lowerbounds.submissions.ownership import package_of, submitted
from lowerbounds.submissions.state import allowed
from lowerbounds.submissions.state.allowed import full_name, is_library_code, is_users
from lowerbounds.submissions.state.bytecode import Node, steps_of
from lowerbounds.submissions.state.contents import UNSET, cell_contents
from lowerbounds.submissions.state.objects import ReachedObjects
from lowerbounds.submissions.state.obstacles import Line, Obstacle, off_the_list
from lowerbounds.submissions.state.references import Body, Variable
from lowerbounds.submissions.state.seeding import generator_behind

_FAILED_ASSERT = ...
"""Stands for the globals that pytest adds to explain an `assert` that has failed."""
_FIELD_WITH_DOT = re.compile(r"\{[^}:]*\.")


class Reach(ReachedObjects):
    """Everything that a learner's code can reach."""

    def part(self, learner: object, holders: list[Variable]) -> Reach:
        """What the function in these variables can reach, whatever it is given."""
        classes = [
            each for each in self.definitions.values() if isinstance(each, type) and is_users(each, self.trusted)
        ]
        functions = [each.value for each in holders if not (isinstance(each.owner, type) or each.owner is learner)]
        names = [each.name for each in holders]
        return Reach([learner, *classes], names, functions, self.constants, self.trusted, self.before, self._exposed)

    def statements(self) -> Iterator[tuple[Body, Node]]:
        return ((body, each) for body in self.bodies for step in body.steps for each in step.statements)

    def _body(self, body: Body) -> None:
        # Functions that share their code may mean different things by a name, so each has nodes of its own.
        body.steps = steps_of(body.code, sum(each.code == body.code for each in self.bodies))
        self.bodies.append(body)
        statements = [statement for step in body.steps for statement in step.statements]
        if any(each.kind == "assign" and body.is_self(each.parts[0]) for each in statements) and body.owner:
            self._exposed.add(body.owner)
            body.own_name = None
        for statement in statements:
            self._scan(body, statement, passed=True)

    def _scan(self, body: Body, node: Node, *, passed: bool) -> None:
        """Note all that an expression mentions. It is `passed` unless it is used only to get at an attribute."""
        kind, line = node.kind, body.line(node)
        if kind == "assign":
            self._target(body, node.parts[0])
        elif kind == "unsupported":
            self.obstacles.append(Obstacle(line, "defines a class as it runs", "Define it at the top of the file."))
        elif kind == "constant" and isinstance(node.name, types.CodeType) and self._once(node, body.function):
            own_name = body.own_name if body.own_name in node.name.co_freevars else None
            self._body(Body(node.name, body.function, body.owner, own_name, body.entry))
        elif node.name == "IS_OP" and kind == "operator":
            self.compares_identity |= not any(
                type(each.name) not in (str, tuple) and each.kind == "constant" for each in node.parts
            )
        elif body.is_self(node) and body.owner and passed:
            self._exposed.add(body.owner)
        for part in node.parts[kind == "assign" :]:
            self._scan(body, part, passed=kind != "attribute" and (kind, part.kind) != ("discard", "import"))
        if kind in ("global", "attribute"):
            self._mention(node.name, line)
        if kind == "attribute":
            self._attribute(body, node, line)
        if kind == "call":
            self._call(node, line)
        if (value := self._resolve(body, node, line)) is not UNSET:
            self.resolved[node] = value
            self._meet(value, node, line, passed)
        elif kind == "attribute" and passed:
            self._passed_names.add(node.name)

    def _target(self, body: Body, node: Node) -> None:
        if node.kind == "attribute" and node.name.startswith("__") and self.before is not None:
            self.obstacles.append(Obstacle(body.line(node), f"sets `{node.name}`", "Use an ordinary attribute."))
        if node.kind == "attribute" and body.is_self(node.parts[0]):
            self.assigned_on_self.add(node.name)
        elif node.kind in ("attribute", "global", "cell"):
            self.assigned.add(node.name)
        self._scan(body, node, passed=False)

    def _attribute(self, body: Body, node: Node, line: Line) -> None:
        name, (owner,) = node.name, node.parts
        if name == "__class__" and body.is_self(owner) and body.owner:
            self._exposed.add(body.owner)
        if self.resolved.get(owner) is _FAILED_ASSERT or (self.before is None and name != "__globals__"):
            return
        if name in allowed.FORMATTERS and (owner.kind != "constant" or _FIELD_WITH_DOT.search(str(owner.name))):
            self.if_read[node] = Obstacle(line, "formats text in a way that can read any attribute", "Use an f-string.")
        elif name.startswith("__") and name not in allowed.SPECIAL_ATTRIBUTES:
            self.if_read[node] = off_the_list(name, line)
        elif (name in allowed.HIDDEN_ATTRIBUTES or (name[0] == "_" and name[:2] != "__")) and not body.is_self(owner):
            self._private[node] = line

    def _call(self, node: Node, line: Line) -> None:
        """Some functions are allowed only with certain arguments."""
        callee, *arguments = node.parts
        name = full_name(found) if is_library_code(found := self.resolved.get(callee), self.trusted) else ""
        method, owner = (callee.name, callee.parts[0]) if callee.kind == "attribute" else (None, callee)
        texts = [each.name if each.kind == "constant" and type(each.name) is str else None for each in arguments]
        if name in allowed.CONSTANT_NAME or method == "__setattr__":
            self.if_read[callee] = Obstacle(line, "computes the name of an attribute", "Write the name out.")
            named = (
                texts
                if "attrgetter" in name
                else texts[:1]
                if "methodcaller" in name
                else texts[-2:-1]
                if method == "__setattr__"
                else texts[1:2]
            )
            self._names_attributes(
                callee, named, line, assigns=method == "__setattr__" or "setattr" in name or "delattr" in name
            )
        elif method in ("pop", "get") and owner.name == "__dict__":
            self._names_attributes(owner, texts[:1], line, assigns=method == "pop")
        elif name in allowed.SEEDED or method == "seed" or name == "numpy.random.seed":
            seeds = [each for each in arguments if (each.kind, each.name) != ("constant", None)]
            self.if_read.pop(callee, None)
            if not seeds or (self.before is not None and seeds[0].kind not in ("constant", "operator")):
                self.if_read[node] = Obstacle(line, "may seed a generator from the system", "Give it a number.")

    def _names_attributes(self, node: Node, names: list[str | None], line: Line, *, assigns: bool) -> None:
        """Allow `getattr` or the like, if it is given ordinary names as text."""
        plain = [name for name in names if name and name.isidentifier() and name[:2] != "__"]
        if self.before is None or (plain and plain == names and allowed.HIDDEN_ATTRIBUTES.isdisjoint(plain)):
            self.if_read.pop(node, None)
        for name in plain:
            self._mention(name, line)
            self._passed_names.add(name)
            self.assigned.update([name] * assigns)

    def _resolve(self, body: Body, node: Node, line: Line) -> Any:
        """What an expression stands for, if it is a global, an import, or a chain of attributes from a library."""
        function, name = body.function, node.name
        if node.kind == "global":
            if name.startswith("@"):
                return _FAILED_ASSERT
            value = self._variable(None, function.__globals__, name).value
            return vars(builtins).get(name, UNSET) if value is UNSET else value
        if node.kind == "cell" and name in function.__code__.co_freevars and function.__closure__:
            cell = function.__closure__[function.__code__.co_freevars.index(name)]
            return UNSET if name == "__class__" else cell_contents(cell)
        if (
            node.kind == "import"
            and body.entry
            and package_of(name[0]) not in (*sys.modules, *sys.stdlib_module_names, "")
        ):
            self.obstacles.append(off_the_list(f"{name[0]}.*", line))  # importing it could take long
        elif node.kind == "import":
            with suppress(SubmissionError), submitted(f"Importing {name[0]}"):  # it will fail again, in its own time
                return __import__(name[0], function.__globals__, None, *name[1:])
        owner = self.resolved.get(node.parts[0]) if node.kind == "attribute" else None
        if isinstance(owner, types.ModuleType):
            return self._from_module(owner, name, line, node)
        if owner is _FAILED_ASSERT:
            return owner
        return getattr(owner, name, UNSET) if is_library_code(owner, self.trusted) and name[:2] != "__" else UNSET

    def _meet(self, value: Any, node: Node, line: Line, passed: bool) -> None:
        if is_library_code(value, self.trusted) and generator_behind(value) is None:
            self._define(value, line)
            self._passed.update([id(value)] * passed)
            if passed and (obstacle := self._refusal(value, line)):
                self.if_read[node] = obstacle
        elif passed:
            self._pass(value, line)
        else:
            self._pending.append((value, line))
