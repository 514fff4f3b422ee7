"""State that submitted code keeps outside its own object: globals, class attributes, closures, defaults.

Everything mutable that the code can reach is listed once, with its contents. A fingerprint then
includes whatever has changed, and a fresh start puts the contents back, in place.
"""

import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from operator import is_

from lowerbounds.runtime.freezing import Freezer, Frozen, Opaque
from lowerbounds.runtime.memos import Memo
from lowerbounds.runtime.ownership import is_library
from lowerbounds.runtime.places import Contents, Place
from lowerbounds.runtime.survey import Survey

Change = tuple[int, str, Contents]


class Surroundings:
    def __init__(self, roots: Iterable[object], shared: dict[int, object], values: Iterable[type]) -> None:
        values, constants = tuple(values), dict(shared)
        self._survey = survey = Survey(roots, shared, values)
        self.opaque = survey.opaque
        """Names something that the code can reach and that cannot be read, if there is such a thing."""
        self.missed = False
        """True once state has come to light that earlier fingerprints left out."""
        self._freezer = Freezer(shared, values, lambda _: True)
        self._inputs = {
            memo: Survey([memo.function], dict(constants), values, within=survey).places for memo in survey.memos
        }
        self._first_inputs: dict[Memo, Frozen] | None = None
        self._modules = set(sys.modules)
        self._late: list[str] = []
        self.reads_ids = survey.mentions("id")
        numbered = list(enumerate(survey.places))
        self._unviewed = [(number, place) for number, place in numbered if not place.views]
        self._viewed = [(number, place) for number, place in numbered if place.views]
        self._views = [view for _, place in self._viewed for view in place.views]
        self._quiet: tuple[list[int], list[object]] | None = None
        """The sizes and items of the views at a time when none of their places had changed."""

    def watches(self, thing: object) -> bool:
        return id(thing) in self._survey.watched

    def started(self) -> None:
        """Call when a learner has been made. A memo's function may read what `__init__` set, if it stays so."""
        if self._first_inputs is None:
            self._first_inputs = {memo: self._state_of(places) for memo, places in self._inputs.items()}

    def changes(self) -> list[Change]:
        """The number, name and contents of each place that differs from how it was found."""
        sizes, items = list(map(len, self._views)), chain.from_iterable(self._views)
        changes = _changes(self._unviewed) if self._unviewed else []
        if self._quiet is None or sizes != self._quiet[0] or not all(map(is_, items, self._quiet[1])):
            if found := _changes(self._viewed):
                changes += found
            else:
                self._quiet = sizes, list(chain.from_iterable(self._views))
        if changes and self._first_inputs:
            self._review_memos(self._first_inputs)
        if len(sys.modules) != len(self._modules):
            self._review_modules()
        return changes

    def restore(self) -> None:
        for number, _, _ in self.changes():
            self._survey.places[number].restore()
        if self.missed:
            self.forget()

    def forget(self) -> None:
        """Also empty the memos, and drop the modules that were imported too late to be watched."""
        for memo in self._inputs:
            memo.clear()
        while self._late:
            self._modules.discard(name := self._late.pop())
            sys.modules.pop(name, None)

    def _state_of(self, places: list[Place]) -> Frozen:
        with suppress(Opaque):
            return self._freezer.freeze(_changes(enumerate(places)))
        return object()

    def _review_memos(self, first: dict[Memo, Frozen]) -> None:
        for memo, places in self._inputs.items():
            if not (self.missed or memo.is_state) and self._state_of(places) != first[memo]:
                self._miss(f"`{memo.name}` stores results that depend on state that changes")

    def _review_modules(self) -> None:
        for name in sorted(sys.modules.keys() - self._modules):
            namespace = getattr(sys.modules[name], "__dict__", {})
            if namespace.get("__file__") and not is_library(namespace) and not name.startswith("submitted_"):
                self._late.append(name)
                self._miss(f"it imports `{name}` under a name that it computes as it runs")
        self._modules = set(sys.modules)

    def _miss(self, reason: str) -> None:
        self.opaque, self.missed = self.opaque or reason, True


def _changes(places: Iterable[tuple[int, Place]]) -> list[Change]:
    return [(number, place.name, place.read()) for number, place in places if place.changed()]
