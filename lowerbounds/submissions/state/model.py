"""What a learner's state consists of, worked out once from its code and from a learner that has just been made.

A search compares states by their fingerprints, and returns to a state by its snapshot. If the learner may have state
that no fingerprint holds, the model has an obstacle that says why, and the search must replay every history.
"""

import io
import itertools
import logging
import sys
import types
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from lowerbounds.submissions.ownership import package_of
from lowerbounds.submissions.state.allowed import full_name, is_installed, is_users
from lowerbounds.submissions.state.contents import attributes, is_value, slots_of
from lowerbounds.submissions.state.influence import Influence
from lowerbounds.submissions.state.memos import Memos
from lowerbounds.submissions.state.obstacles import Obstacle, SourceLine, off_the_list
from lowerbounds.submissions.state.reachable_code import ReachableCode
from lowerbounds.submissions.state.shared_state import SharedState
from lowerbounds.submissions.state.snapshots import (
    Fingerprint,
    Fingerprinter,
    Snapshot,
    Unreadable,
    Walker,
    persistent_roots,
)

_GENERATOR = "a global generator"


class StateModel:
    """Gives fingerprints and snapshots of a learner, unless there is an `obstacle`.

    `setup` is the analysis of the code that was made before any learner existed, and so covers `__init__`.
    """

    def __init__(
        self,
        learner: object,
        methods: Collection[str],
        nodes: Sequence[object],
        setup: ReachableCode,
        impure: Collection[str],
    ) -> None:
        self._nodes = list(
            itertools.filterfalse(Fingerprinter(setup, None).is_immutable, itertools.filterfalse(is_value, nodes))
        )
        self.reachable = reachable = ReachableCode(
            [learner], methods, self._nodes, setup.constants, setup.trusted, setup
        )
        self._setup = setup
        self._influence = influence = Influence(reachable)
        while True:
            self._live = influence.names()
            self._roots = [*self._nodes, *persistent_roots(reachable, self._live, reachable.assigned)]
            self._fingerprint = Fingerprinter(reachable, self._live)
            state = Walker(reachable, self._live)
            state.contents([learner, *self._roots])
            if not influence.revise(state.seen):
                break
        found = itertools.chain(
            reachable.obstacles, influence.obstacles(), _setup_obstacles(setup), _logging_hooks(reachable)
        )
        self.obstacle = next(found, None)
        self._walker = Walker(reachable, reachable.names.keys() | self._live)
        self._all_roots = [*self._nodes, *persistent_roots(reachable, reachable.names.keys(), reachable.assigned)]
        self.memos = Memos(
            learner, reachable, self._live, reachable.names if self.fingerprint(learner) is None else impure
        )
        self._all_roots += [self.memos.variables] * bool(self.memos.all)

    @property
    def set_aside(self) -> list[str]:
        """The attributes and globals that change, and are left out of fingerprints."""
        outputs = [
            name
            for name, variables in self.reachable.variables.items()
            if all(isinstance(each.value, logging.Logger | io.IOBase) for each in variables)
        ]
        return sorted(self._influence.written.difference(self._live, outputs))

    def use_of(self, part: str) -> SourceLine | None:
        """A line at which this part of the state may influence a classifier."""
        name = part.rpartition(".")[2]
        return self._influence.uses.get(name) or self.reachable.names.get(name)

    def fingerprint(self, learner: object) -> Fingerprint | None:
        if self.obstacle is None:
            try:
                return self._fingerprint(learner, *self._roots)
            except Unreadable as unreadable:
                self.obstacle = self._unreadable(learner, unreadable.value)
        return None

    def snapshot(self, learner: object) -> Snapshot:
        """For a learner that has a fingerprint. It also holds what is set aside, as the learner had it."""
        return Snapshot(self._walker.contents([learner, *self._all_roots]))

    def start_of(self, learner: object, shared_state: SharedState) -> dict[str, Fingerprint | None]:
        """The parts of a new learner, and the global generators that it may have drawn from."""
        generators = {_GENERATOR: self._fingerprint(shared_state.unseeded)}
        return generators | dict(self.parts(learner))

    def require_same(self, first: dict[str, Any], second: dict[str, Any]) -> None:
        """Record an obstacle if the results of `start_of` for two new learners differ."""
        name = next((name for name in first | second if first.get(name) != second.get(name)), None)
        if name == _GENERATOR:
            line = self._setup.generator_line
            advice = "Seed it in __init__, or use a random.Random(0) of the learner's own."
            self.obstacle = Obstacle(line, "uses a global random generator that nothing seeds", advice)
        elif name is not None:
            what = f"uses `{name}`, which differs between two new learners"
            advice = "Seed any generator, and keep objects that have no __hash__ of their own in lists, not in sets."
            self.obstacle = Obstacle(self.use_of(name), what, advice)

    def parts(self, learner: object) -> Iterator[tuple[str, Fingerprint | None]]:
        """Each part of the state by name, with its fingerprint if it has one."""
        for name, value in self._named_parts(learner):
            try:
                yield name, self._fingerprint(value)
            except Unreadable:
                yield name, None

    def _named_parts(self, learner: object) -> Iterator[tuple[str, object]]:
        yield from self._attributes(learner, "", 2)
        yield from self.reachable.persistent_objects
        yield from ((each.name, each.value) for each in self.reachable.persistent_variables if each.name in self._live)

    def _attributes(self, owner: object, prefix: str, depth: int) -> Iterator[tuple[str, object]]:
        kind = type(owner)
        slots = [name for base in kind.__mro__ for name in slots_of(base)]
        named = attributes(owner) | {name: getattr(owner, name, None) for name in slots if name != "__dict__"}
        for name in self._fingerprint.followed(kind, named):
            inner = type(named[name])
            if depth and (hasattr(inner, "classifier") or (inner is not object and self.reachable.is_plain(inner))):
                yield from self._attributes(named[name], f"{prefix}{name}.", depth - 1)
            else:
                yield prefix + name, named[name]

    def _unreadable(self, learner: object, value: Any) -> Obstacle:
        name = next((name for name, fingerprint in self.parts(learner) if fingerprint is None), None)
        line = self.use_of(str(name))
        holder = "holds" if name is None else f"uses `{name}`, which holds"
        kind = full_name(type(value))
        if kind == "subprocess.Popen" and line is None:
            return Obstacle(None, "is a running program", 'Give a "state" in its replies.')
        advice = off_the_list(kind, line).advice
        if isinstance(value, type | types.ModuleType):
            return Obstacle(line, f"{holder} `{value.__name__}`, which was made while the learner ran", advice)
        if package_of(kind) in ("builtins", "itertools"):
            advice = "Keep a list and a position in it."
        return Obstacle(line, f"{holder} a {type(value).__name__} object, whose state cannot be read", advice)


def _setup_obstacles(setup: ReachableCode) -> Iterator[Obstacle]:
    yield from setup.obstacles
    if setup.obstacles_if_live:
        influence = Influence(setup)
        influence.revise(())
        yield from influence.obstacles()


def _logging_hooks(reachable: ReachableCode) -> Iterator[Obstacle]:
    """A filter or a handler of the user's own runs for each message, although no line of the learner calls it."""
    if not any(
        each is logging or isinstance(each, logging.Logger) or getattr(each, "__module__", None) == "logging"
        for each in reachable.definitions.values()
    ):
        return
    loggers = [
        logging.root,
        *(each for each in logging.root.manager.loggerDict.values() if isinstance(each, logging.Logger)),
    ]
    handlers = [handler for logger in loggers for handler in logger.handlers]
    for hook in [*handlers, *(each for owner in (*loggers, *handlers) for each in owner.filters)]:
        code = getattr(hook, "__func__", hook)
        code = code if type(code) is types.FunctionType else type(code)
        home = getattr(sys.modules.get(code.__module__), "__file__", "")
        if is_users(code, reachable.trusted) and not is_installed(home):
            yield Obstacle(
                SourceLine.of(code), f"has logging call `{code.__qualname__}`", "Use the handlers of `logging`."
            )
