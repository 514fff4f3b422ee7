"""A function's statements and control flow, rebuilt from its bytecode.

Bytecode is what really runs, and a class from a notebook has no source file. Only simple expressions are rebuilt. The
other known instructions become a `use` of their operands, which the analyses take as a read that may matter. An
instruction that is not listed here is `unsupported`.
"""

import dis
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any


@dataclass(eq=False, slots=True)
class SyntaxNode:
    """An expression or a statement, of one of these kinds, with its `parts` in brackets.

    Expressions: `constant`, `local`, `cell`, `global`, `import`, `attribute` (of its part), `item` (container, index;
    `name` is true for a slice), `call` (callee, arguments; `name` holds the keywords), `operator`, `literal` (a new
    container of its parts), `shared` (its part, which is used twice) and `unknown`.
    Statements: `assign` (target, value), `discard`, `branch`, `return`, `use` and `unsupported` (`name` is the
    instruction's).
    """

    kind: str
    line: int
    name: Any = None
    parts: list[SyntaxNode] = field(default_factory=list)

    def walk(self) -> Iterator[SyntaxNode]:
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(eq=False, slots=True)
class FlowStep:
    """One instruction in the graph of control flow: the statements that it completes, and the steps that may follow."""

    statements: list[SyntaxNode] = field(default_factory=list)
    following: list[FlowStep] = field(default_factory=list)
    handlers: set[str] = field(default_factory=set)
    """What an exception raised here may meet in this function: `except`, `with` or `finally`."""
    merges_values: bool = False
    """True where two paths meet with different values, as after `a if test else b`."""


_IGNORED = ("RESUME", "NOP", "NOT_TAKEN", "EXTENDED_ARG", "MAKE_CELL", "COPY_FREE_VARS", "TO_BOOL")
_JUMPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_ENDS = ("RETURN_VALUE", "RAISE_VARARGS", "RERAISE")
_OPERATORS = ("BINARY_OP", "UNARY_", "COMPARE_OP", "FORMAT_", "CONVERT_VALUE", "BUILD_STRING", "BUILD_SLICE")
_LITERALS = ("BUILD_LIST", "BUILD_SET", "BUILD_TUPLE", "BUILD_MAP", "BUILD_TEMPLATE", "BUILD_INTERPOLATION")
_FILLERS = ("LIST_APPEND", "LIST_EXTEND", "SET_ADD", "SET_UPDATE", "MAP_ADD", "DICT_UPDATE", "DICT_MERGE")
_ITEMS = ("STORE_SUBSCR", "DELETE_SUBSCR", "BINARY_SLICE", "STORE_SLICE")
_SCOPES = {"FAST": "local", "DEREF": "cell", "GLOBAL": "global"}
_USES = """CALL_FUNCTION_EX CALL_INTRINSIC_1 CALL_INTRINSIC_2 CHECK_EG_MATCH CHECK_EXC_MATCH CLEANUP_THROW END_SEND
GET_AITER GET_ANEXT GET_AWAITABLE GET_ITER GET_LEN LOAD_SPECIAL MAKE_FUNCTION MATCH_KEYS MATCH_MAPPING MATCH_SEQUENCE
SET_FUNCTION_ATTRIBUTE UNPACK_EX UNPACK_SEQUENCE WITH_EXCEPT_START YIELD_VALUE""".split()  # noqa: SIM905
"""These reach nothing but values on the stack."""
_BOOKKEEPING = ("END_FOR", "POP_ITER", "POP_EXCEPT", "PUSH_EXC_INFO", "RETURN_GENERATOR")
_LOOPS = ("FOR_ITER", "SEND", "END_ASYNC_FOR")


@lru_cache(4096)
def steps_of(code: types.CodeType, copy: int) -> list[FlowStep]:
    """The steps of this code, without the functions nested in it. Copies with different numbers share no node."""
    return _Decoder(code).steps


def _handler(instructions: dict[int, dis.Instruction], start: int) -> str:
    """Whether the exception handler that begins at `start` is a `with`, an `except` or a `finally`."""
    if instructions[start].opname != "PUSH_EXC_INFO":
        return "finally"
    if instructions[instructions[start].end_offset].opname == "WITH_EXCEPT_START":
        return "with"
    # The handlers of its comprehensions lie between its own instructions, so follow the jumps.
    reached = [start]
    for offset in reached:
        each = instructions[offset]
        if each.opname in ("CHECK_EXC_MATCH", "CHECK_EG_MATCH", "POP_EXCEPT"):
            return "except"
        following = None if each.opname in _JUMPS + _ENDS else each.end_offset
        reached += [place for place in {following, each.jump_target} if place is not None and place not in reached]
    return "finally"


def _reraised_at(instructions: dict[int, dis.Instruction], start: int) -> int:
    return next((offset for offset, each in instructions.items() if offset >= start and each.opname == "RERAISE"), -1)


class _Decoder:
    """Runs through the instructions once, with expressions on the stack in place of values."""

    def __init__(self, code: types.CodeType) -> None:
        self._line = code.co_firstlineno
        self._cells = {*code.co_cellvars, *code.co_freevars}
        self._stack: list[SyntaxNode] = []
        self._stacks_at: dict[int, list[SyntaxNode]] = {}
        bytecode: Any = dis.Bytecode(code)
        instructions = {each.offset: each for each in bytecode}
        steps = {offset: FlowStep() for offset in instructions}
        entries = bytecode.exception_entries
        handlers = {each.target: _handler(instructions, each.target) for each in entries}
        reraises = {start: _reraised_at(instructions, start) for start in handlers}
        previous: FlowStep | None = None
        for offset, instruction in instructions.items():
            self._step = step = steps[offset]
            self._line = instruction.positions.lineno or self._line
            place = offset
            for _ in entries:  # from the innermost handler outwards
                if entry := next((each for each in entries if each.start <= place < each.end), None):
                    step.handlers.add(handlers[entry.target])
                    place = reraises[entry.target]
            if previous is not None:
                previous.following.append(step)
                self._merge_stack(offset, step)
            self._stack = self._stacks_at.setdefault(offset, []).copy()
            name = instruction.opname
            if name in _JUMPS or name in _LOOPS or name.startswith("POP_JUMP"):
                self._jump(instruction, steps[instruction.argval])
            elif name not in _IGNORED:
                self._run(instruction)
            previous = None if name in _JUMPS or name in _ENDS else step
        self.steps = list(steps.values())

    def _node(self, kind: str, name: Any = None, *parts: SyntaxNode) -> SyntaxNode:
        return SyntaxNode(kind, self._line, name, list(parts))

    def _push(self, kind: str, name: Any = None, *parts: SyntaxNode) -> None:
        self._stack.append(self._node(kind, name, *parts))

    def _pop(self, count: int) -> list[SyntaxNode]:
        return [self._stack.pop() if self._stack else self._node("unknown") for _ in range(count)][::-1]

    def _emit(self, kind: str, *parts: SyntaxNode) -> None:
        self._step.statements.append(self._node(kind, None, *parts))

    def _merge_stack(self, offset: int, step: FlowStep) -> None:
        """Carry the stack to a step. A value that differs from another path's counts as used, and becomes unknown."""
        known = self._stacks_at.setdefault(offset, self._stack.copy())
        own = self._stack.copy()
        while len(own) != len(known):
            min(own, known, key=len).insert(0, self._node("unknown"))
        for place, (first, second) in enumerate(zip(known, own, strict=True)):
            if first is not second:
                step.statements.append(self._node("use", None, first, second))
                step.merges_values, known[place] = True, self._node("unknown")

    def _jump(self, instruction: dis.Instruction, target: FlowStep) -> None:
        self._step.following.append(target)
        if instruction.opname.startswith("POP_JUMP"):
            self._emit("branch", *self._pop(1))
        elif instruction.opname in _LOOPS:
            self._emit("use", *self._pop(1))
            below, self._stack = self._stack, self._stack.copy()
            self._pad(1 + dis.stack_effect(instruction.opcode, instruction.arg, jump=True))
            self._merge_stack(instruction.argval, target)
            self._stack = below
            self._pad(1 + dis.stack_effect(instruction.opcode, instruction.arg, jump=False))
            return
        self._merge_stack(instruction.argval, target)

    def _pad(self, count: int, kind: str = "unknown") -> None:
        if count < 0:
            self._emit("use", *self._pop(-count))
        self._stack += [self._node(kind) for _ in range(count)]

    def _run(self, instruction: dis.Instruction) -> None:
        name, value, number = instruction.opname, instruction.argval, instruction.arg or 0
        effect = dis.stack_effect(instruction.opcode, instruction.arg)
        action, _, rest = name.partition("_")
        if action in ("LOAD", "STORE", "DELETE") and (scope := _SCOPES.get(rest.partition("_")[0])):
            self._pad(effect - 1 if name == "LOAD_GLOBAL" else 0, "null")
            actions = [word for word in name.split("_") if word in ("LOAD", "STORE", "DELETE")]
            for each, variable in zip(actions, value if type(value) is tuple else [value], strict=True):
                self._access(each, self._variable(each, scope, variable))
        elif name in ("LOAD_ATTR", "LOAD_SUPER_ATTR", "STORE_ATTR", "DELETE_ATTR"):
            if name == "LOAD_SUPER_ATTR":
                function, *arguments = self._pop(3)
                self._push("call", (), function, *arguments * (number >> 1 & 1))
                effect += 2
            self._access(action, self._node("attribute", value, *self._pop(1)))
            self._pad(effect if action == "LOAD" else 0, "null")
        elif name in _ITEMS or (name, instruction.argrepr) == ("BINARY_OP", "[]"):
            container, *index = self._pop(3 if rest == "SLICE" else 2)
            sliced = len(index) > 1 or index[0].name == "BUILD_SLICE" or type(index[0].name) is slice
            self._access(action, self._node("item", sliced, container, self._node("operator", "index", *index)))
        elif name in ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_COMMON_CONSTANT"):
            self._push("constant", value)
        elif name == "PUSH_NULL":
            self._push("null")
        elif name in ("CALL", "CALL_KW"):
            keywords = self._pop(1)[0].name if name == "CALL_KW" else ()
            self._push("call", keywords, *(each for each in self._pop(number + 2) if each.kind != "null"))
        elif name.startswith(_OPERATORS) or name in ("IS_OP", "CONTAINS_OP"):
            self._push("operator", instruction.argrepr if name == "BINARY_OP" else name, *self._pop(1 - effect))
        elif name in _LITERALS:
            self._push("literal", None, *self._pop(1 - effect))
        elif name in _FILLERS:
            self._emit("use", *self._pop(-effect))
            if len(self._stack) >= number:
                self._stack[-number].parts.append(self._node("unknown"))
        elif name == "IMPORT_NAME":
            level, members = self._pop(2)
            self._push("import", (value, members.name, level.name))
        elif name == "IMPORT_FROM":
            self._push("attribute", value, self._stack[-1])
        elif name == "MATCH_CLASS":
            *matched, keywords = self._pop(3)
            names = [*keywords.name, *["__match_args__"] * bool(number)]
            self._emit("use", *matched, *(self._node("attribute", each, self._node("unknown")) for each in names))
            self._pad(1)
        elif name == "SWAP":
            top = self._pop(number)
            self._stack += [top[-1], *top[1:-1], top[0]]
        elif name == "COPY":
            top = self._pop(number)
            if top[0].kind in ("literal", "call", "operator"):
                top[0] = self._node("shared", None, top[0])
            self._stack += [*top, top[0]]
        elif name == "POP_TOP":
            self._emit("discard", *self._pop(1))
        elif name == "RETURN_VALUE":
            self._emit("return", *self._stack or self._pop(1))
        elif name in _ENDS:
            self._emit("use", *self._stack)
        elif name in _BOOKKEEPING:
            self._pad(effect)
        elif name in _USES:
            operands = 1 + max(0, -effect)
            self._emit("use", *self._pop(operands))
            self._pad(operands + effect)
        else:
            self._step.statements.append(self._node("unsupported", name, *self._pop(len(self._stack))))

    def _variable(self, action: str, scope: str, name: str) -> SyntaxNode:
        if scope != "local" or name not in self._cells:
            return self._node(scope, name)
        # Such a load mostly hands the cell itself to a nested function, whose own code shows what it does with it.
        # But a comprehension may have a plain variable with the name of a cell, so what is stored in that counts.
        return self._node("unknown") if action == "LOAD" else self._node("cell", name)

    def _access(self, action: str, place: SyntaxNode) -> None:
        if action == "STORE":
            self._emit("assign", place, *self._pop(1))
        elif action == "DELETE":
            self._emit("assign", place, self._node("constant"))
        else:
            self._stack.append(place)
