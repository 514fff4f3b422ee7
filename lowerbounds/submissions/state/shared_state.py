"""Putting back what a learner changes outside itself, so that every game starts as the first one did."""

import itertools
import pickle
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from lowerbounds.core.errors import SubmissionError
from lowerbounds.submissions.loading import SUBMITTED
from lowerbounds.submissions.state.allowed import is_installed, is_library
from lowerbounds.submissions.state.contents import CachedFunction
from lowerbounds.submissions.state.reachable_code import ReachableCode
from lowerbounds.submissions.state.seeding import (
    generator_behind,
    global_generators,
    seeded_on_import,
    set_global_generator,
)
from lowerbounds.submissions.state.snapshots import Snapshot, VariableGroup, Walker

_REFLECTION = {"globals", "vars", "eval", "exec", "__globals__"}


class SharedState:
    """The globals, class attributes, closures, default arguments and caches that exist before the first game."""

    def __init__(
        self,
        parts: Iterable[object],
        methods: Collection[str],
        constants: dict[int, object],
        trusted: Collection[str],
        states: Mapping[str, bytes],
    ) -> None:
        parts = list(parts)
        self.reachable = reachable = ReachableCode((), methods, parts, constants, trusted)
        namespaces = list(
            {id(body.function.__globals__): body.function.__globals__ for body in reachable.bodies}.values()
        )
        reachable.late_imports.check_generators(self._generator_users())
        self.seeded = [*seeded_on_import(namespaces), *itertools.starmap(set_global_generator, states.items())]
        """The global generators that are put back. To rewind any other would hide that the learner is random."""
        roots = [
            VariableGroup(reachable.persistent_variables),
            *parts,
            *self.seeded,
            *(each for _, each in reachable.persistent_objects),
        ]
        roots += namespaces if _REFLECTION & reachable.names.keys() else []
        walker = Walker(reachable, None)
        contents = walker.contents(roots)
        # Only a file that was loaded just now is known not to have played before.
        caches = [value for value, _, _ in contents if type(value) is CachedFunction]
        if used_caches := [each for each in caches if not str(each.__module__).startswith(SUBMITTED)]:
            for cache in used_caches:
                cache.cache_clear()
            contents = walker.contents(roots)
        unseeded = set(map(id, global_generators())) - set(map(id, self.seeded))
        self.unseeded: list[Any] = list(
            {id(each): each for _, each in reachable.persistent_objects if id(each) in unseeded}.values()
        )
        """The other global generators that the code can reach. `__init__` may yet seed them."""
        self._snapshot = Snapshot([each for each in contents if id(each[0]) not in unseeded])
        self._modules = set(sys.modules)

    def _generator_users(self) -> Iterator[tuple[object, dict[str, Any]]]:
        """Each global generator that the code uses, with the globals of that code."""
        for body, statement in self.reachable.statements():
            for node in statement.walk():
                if (generator := generator_behind(self.reachable.resolved.get(node))) is not None:
                    yield generator, body.function.__globals__

    def reset(self) -> None:
        for value, accessor, _ in self._snapshot.restore():
            if accessor.write is None:
                held = [variable.name for variable in self.reachable.persistent_variables if variable.value is value]
                name = next(iter(held), None) or next(
                    (n for n, each in self.reachable.persistent_objects if each is value), "it"
                )
                raise SubmissionError(
                    f"The learner changes `{name}`, a {type(value).__name__} object outside itself that cannot be "
                    "put back, so a second run would not start afresh. Create it in __init__."
                )
        if len(sys.modules) != len(self._modules):
            self._forget_late_imports()

    def seeded_states(self) -> dict[str, bytes]:
        return {type(each).__module__: pickle.dumps(each.__getstate__()) for each in self.seeded}

    def disturb_generators(self) -> None:
        for generator in self.unseeded:
            generator.random()

    def _forget_late_imports(self) -> None:
        """A module of the user's that was imported under a computed name is loaded afresh in each game."""
        for name in sys.modules.keys() - self._modules:
            namespace = getattr(sys.modules[name], "__dict__", {})
            file = namespace.get("__file__")
            if file and not (is_library(namespace) or is_installed(file) or name.startswith(SUBMITTED)):
                del sys.modules[name]
        self._modules = set(sys.modules)
