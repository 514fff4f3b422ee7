"""The two things that the analysis of a learner's code collects: the bodies of functions, and variables."""

import types
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lowerbounds.submissions.state.bytecode import FlowStep, SyntaxNode
from lowerbounds.submissions.state.contents import UNSET
from lowerbounds.submissions.state.obstacles import SourceLine


@dataclass(eq=False)
class FunctionBody:
    """The code of a function, or of a function, lambda or generator expression in it."""

    code: types.CodeType
    function: types.FunctionType
    owner: type | None
    """The class of which the function is a method."""
    self_name: str | None
    """The variable that holds the method's object: usually `self`."""
    entry: SourceLine | None
    """For installed code, the line of the user's that led to it."""
    steps: list[FlowStep] = field(default_factory=list)

    def statements(self) -> Iterator[SyntaxNode]:
        return (statement for step in self.steps for statement in step.statements)

    def is_self(self, node: SyntaxNode) -> bool:
        return node.kind in ("local", "cell") and node.name == self.self_name

    def line(self, node: SyntaxNode) -> SourceLine:
        return SourceLine(self.code.co_filename, node.line, self.entry)


@dataclass(frozen=True, eq=False)
class Variable:
    """A name in a module, a class, a function or an object. `owner` is None for a module known by its globals."""

    owner: Any
    namespace: Mapping[str, Any]
    name: str

    @property
    def value(self) -> Any:
        return self.namespace.get(self.name, UNSET)

    @property
    def is_global(self) -> bool:
        return self.owner is None or isinstance(self.owner, types.ModuleType)

    def assign(self, value: object) -> None:
        if value is UNSET and getattr(self.value, "__name__", None) == f"{self.namespace.get('__name__')}.{self.name}":
            return  # a package would not import its part again
        if isinstance(self.namespace, dict):
            self.namespace.pop(self.name) if value is UNSET else self.namespace.update({self.name: value})
        elif value is UNSET:
            type.__delattr__(self.owner, self.name)
        else:
            type.__setattr__(self.owner, self.name, value)
