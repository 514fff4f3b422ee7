"""A referee that is set up at a given position of one copy, without the rounds that led there.

A proof uses it to ask the real adversary for its move in any position.
"""

from collections.abc import Hashable
from typing import Any

from lowerbounds.core.bits import members
from lowerbounds.game.memory import Memory
from lowerbounds.game.referee import Referee
from lowerbounds.game.rules import Rules
from lowerbounds.game.weights import Order, Weights
from lowerbounds.proofs.report import Failure, Script, phase_name


class NotInPosition(BaseException):
    """The adversary asked for something that the position does not hold. It cannot catch this."""


class _Absent:
    def __init__(self, what: str) -> None:
        self._what = what

    def __getitem__(self, copy: int) -> Any:
        raise NotInPosition(self._what)

    def __len__(self) -> int:
        raise NotInPosition(self._what)


class RefereeAt(Referee):
    """A referee that judges one round. `played` is the number of rounds so far, if the position holds it."""

    def __init__(self, rules: Rules, alive: int, memory: Memory, played: int | None) -> None:
        parts: Any = vars(self)
        parts.update(
            rules=rules, instance=rules.instance, agents=rules.agents, alive=[alive], lives=[alive], memory=[memory]
        )
        parts["weights"] = [memory] if isinstance(memory, Weights) else _Absent("weights")
        parts["rounds"] = _Absent("round") if played is None else range(played)

    def failure(
        self, obligation: str, reason: str, phase: Hashable, classifier: int | None, script: Script | None
    ) -> Failure:
        memory, numbered = self.memory[0], self.instance.numbered
        values: dict[int, object] = {}
        if isinstance(memory, Weights):
            values = {node: memory.weight(node) for node in range(numbered.size)}
        elif isinstance(memory, Order):
            values = {node: rank for rank, level in enumerate(reversed(memory.levels)) for node in members(level)}
        return Failure(
            obligation,
            reason,
            phase_name(phase),
            tuple(numbered.hypothesis_names[each] for each in members(self.alive[0])),
            {numbered.names[node]: str(value) for node, value in sorted(values.items()) if value},
            None if classifier is None else tuple(self.instance.named(classifier)),
            reachable=True,
            script=script,
        )
