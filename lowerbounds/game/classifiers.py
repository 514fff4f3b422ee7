"""Reading what a learner returns from `classifier()`."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from lowerbounds.core.bits import mask_of
from lowerbounds.core.errors import SubmissionError, abridged
from lowerbounds.game.instance import Instance, Node, NodeSet, looks_like_mask

_EXPECTED = "it must be the nodes labelled positive, such as a set or a list of them"
_MOST_LISTED = 10_000_000
_COLLECTIONS = (set, frozenset, list, tuple)


class ClassifierReader:
    """Turns iterables of nodes into bitmasks, looking up only the nodes that changed since the last one."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._numbers = instance.numbers
        self._flags_pass_for_nodes = 0 in self._numbers or 1 in self._numbers
        self._last: frozenset[Node] = frozenset()
        self._mask = 0

    def read(self, classifier: Any) -> int:
        kind = type(classifier)
        if kind is NodeSet and classifier.instance is self._instance:
            mask: int = classifier.mask
            return mask
        if classifier is self._last:
            return self._mask
        if kind not in _COLLECTIONS:
            classifier = self._listed(classifier)
        if self._flags_pass_for_nodes:
            self._refuse_mask(classifier)
        try:
            nodes = frozenset(classifier)
            self._mask ^= mask_of(map(self._numbers.__getitem__, nodes ^ self._last))
        except KeyError, TypeError:
            self._refuse_mask(classifier)
            raise self._stranger(classifier) from None
        self._last = nodes
        return self._mask

    def _listed(self, classifier: object) -> list[Any]:
        if classifier is None:
            raise SubmissionError(f"The classifier is None (is a `return` missing?); {_EXPECTED}.")
        if isinstance(classifier, Mapping) and not type(classifier).__module__.startswith("networkx"):
            raise SubmissionError(f"The classifier is a dict; {_EXPECTED}: [v for v, y in labels.items() if y].")
        if isinstance(classifier, str | bytes) or not isinstance(classifier, Iterable):
            raise SubmissionError(f"The classifier is the {type(classifier).__name__} {classifier!r}; {_EXPECTED}.")
        listed = list(islice(classifier, _MOST_LISTED))
        if len(listed) == _MOST_LISTED:
            raise SubmissionError(f"The classifier is an iterator that does not end; {_EXPECTED}.")
        return listed

    def _refuse_mask(self, items: Any) -> None:
        if looks_like_mask(items, self._numbers):
            raise SubmissionError(f"The classifier looks like a mask of labels, one for each node; {_EXPECTED}.")

    def _stranger(self, items: Iterable[Any]) -> SubmissionError:
        strangers = [item for item in items if not self._is_node(item)]
        first = min(strangers, key=repr)
        hint = f"The nodes are {abridged(map(repr, self._instance.nodes))}."
        if str(first) in self._numbers:
            hint = f"Nodes are strings here: use {str(first)!r}."
        return SubmissionError(f"The classifier holds the unknown node {first!r}. {hint}")

    def _is_node(self, item: Any) -> bool:
        try:
            return item in self._numbers
        except TypeError:
            return False
