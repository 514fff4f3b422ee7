"""The trace file: its fields, reading and writing."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, Literal

import msgspec

from lowerbounds.core import display
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, json_text, read_json, write_text
from lowerbounds.core.limits import within_limit
from lowerbounds.core.notices import no_effect
from lowerbounds.core.overwriting import check_replaceable
from lowerbounds.formats.fields import Name, agents_from, converted
from lowerbounds.formats.instance_file import InstanceData, instance_data_from
from lowerbounds.formats.strategy_file import AdversaryStrategy
from lowerbounds.game.agents import Agents
from lowerbounds.game.variant import PLAIN, Variant

TRACE_FORMAT = "lowerbounds-trace/1"
WIDER_TRACE_FORMAT = "lowerbounds-trace/2"
"""For a trace with label errors, other feedback or a randomized learner. A reader of the first would misjudge it."""
_WIDER_KEYS = ("errors", "feedback", "randomized", "strategy")


class Round(msgspec.Struct, frozen=True, omit_defaults=True):
    added: list[str]
    removed: list[str]
    agent: str
    observed: str
    label: int
    case: str | None = None
    """The case of the proof that chose this round."""


class Annotations(msgspec.Struct, frozen=True, omit_defaults=True):
    """What `show` tells people about a game. Whether the trace is valid does not depend on it."""

    title: str | None = None
    layout: tuple[tuple[float, float], ...] | None = None
    """Where the proof draws each node of one copy, in the order of the instance's nodes."""
    cases: dict[str, str] = {}
    """The sentence of each case of the proof."""
    guarantee: int | float | None = None
    claim: str | None = None
    allowed: int | None = None
    """The most mistakes that the claim allows."""
    parameters: dict[str, str] = {}
    """The construction's, which a claim may name."""


class Trace(msgspec.Struct, frozen=True):
    """A game that stands alone: the instance, the agents and every round."""

    instance: InstanceData
    agents: Agents
    rounds: list[Round]
    target: list[str] | None = None
    """The target's positive nodes."""
    loop: int | None = None
    """The index of the round from which the classifiers and moves repeat."""
    learner: str | None = None
    annotations: Annotations = Annotations()
    variant: Variant = PLAIN
    randomized: bool = False
    """True if the learner drew its classifiers at random. The rounds are then one play."""
    strategy: AdversaryStrategy | None = None
    """Against a randomized learner: how the adversary answers every draw."""

    def classifiers(self) -> Iterator[set[str]]:
        """The positive nodes of each round. The same set is changed and yielded again."""
        positives: set[str] = set()
        for each in self.rounds:
            positives.difference_update(each.removed)
            positives.update(each.added)
            yield positives

    def mistakes_by_round(self) -> list[bool]:
        played = zip(self.rounds, self.classifiers(), strict=True)
        return [(each.observed in positives) != each.label for each, positives in played]

    def to_dict(self) -> dict[str, Any]:
        is_wider = self.variant != PLAIN or self.randomized
        fields = {
            "format": WIDER_TRACE_FORMAT if is_wider else TRACE_FORMAT,
            "learner": self.learner,
            "instance": self.instance.to_dict(),
            "agents": self.agents.to_dict(),
            **(asdict(self.variant) | {"randomized": self.randomized} if is_wider else {}),
            "target": self.target,
            "loop": self.loop,
            "rounds": msgspec.to_builtins(self.rounds),
            "annotations": msgspec.to_builtins(self.annotations) or None,
            "strategy": msgspec.to_builtins(self.strategy),
        }
        return {name: value for name, value in fields.items() if value is not None}

    def save(self, path: PathLike) -> None:
        check_replaceable(path)
        write_text(path, json_text(self.to_dict(), depth=3))

    def __repr__(self) -> str:
        return f"<Trace: {sum(self.mistakes_by_round())} mistakes in {len(self.rounds)} rounds>"

    def _repr_html_(self) -> str | None:
        return display.markup(self)


class _RoundFile(msgspec.Struct):
    agent: Name
    observed: Name
    label: Literal[0, 1]
    added: list[Name] = []
    removed: list[Name] = []
    case: Any = None


class _TraceFile(msgspec.Struct):
    instance: dict[str, Any]
    rounds: list[_RoundFile]
    agents: dict[str, Any] | None = None
    target: list[Name] | None = None
    loop: int | None = None
    learner: Any = None


class _WiderTraceFile(_TraceFile):
    errors: int = 0
    feedback: str = PLAIN.feedback
    randomized: bool = False
    strategy: AdversaryStrategy | None = None


def read_trace(path: PathLike) -> Trace:
    """Open a trace file. Whether its rounds are legal is for `check` to say."""
    fields = read_json(path)
    try:
        return trace_from(fields)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def trace_from(fields: object) -> Trace:
    stated = fields.get("format") if isinstance(fields, dict) else None
    wider_keys = [key for key in _WIDER_KEYS if isinstance(fields, dict) and key in fields]
    file: _TraceFile
    if stated == WIDER_TRACE_FORMAT or (stated is None and wider_keys):
        file = converted(fields, _WiderTraceFile, WIDER_TRACE_FORMAT)
    else:
        file = converted(fields, _TraceFile, TRACE_FORMAT)
        for key in wider_keys:
            no_effect(f'The key "{key}"', f"it is one of {WIDER_TRACE_FORMAT}, and this file is {TRACE_FORMAT}")
    within_limit("rounds", len(file.rounds))
    instance = instance_data_from(file.instance)
    rounds = [
        Round(
            list(map(str, each.added)),
            list(map(str, each.removed)),
            str(each.agent),
            str(each.observed),
            each.label,
            None if each.case is None else str(each.case),
        )
        for each in file.rounds
    ]
    agents = agents_from(file.agents) or instance.agents or Agents("revealed-arb")
    target = None if file.target is None else list(map(str, file.target))
    learner = None if file.learner is None else str(file.learner)
    trace = Trace(instance, agents, rounds, target, file.loop, learner, _annotations(fields))
    if not isinstance(file, _WiderTraceFile):
        return trace
    variant, randomized = Variant(file.errors, file.feedback), file.randomized or file.strategy is not None
    return msgspec.structs.replace(trace, variant=variant, randomized=randomized, strategy=file.strategy)


def _annotations(fields: Any) -> Annotations:
    """A trace may hold any further keys, so one of this name that is not ours is passed over like the rest."""
    try:
        return msgspec.convert(fields.get("annotations", {}), Annotations)
    except msgspec.ValidationError:
        return Annotations()
