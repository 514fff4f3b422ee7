"""Nodes by name: which spellings in a file mean the same node."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

from lowerbounds.core.errors import InputError, abridged

_WHOLE = re.compile(r"(-?\d+)\.0+")
_EXPONENT = re.compile(r"-?[0-9](\.[0-9]{1,30})?[eE]\+[0-9][0-9]")
"""As numpy.savetxt and spreadsheets write a number."""


def name_of(value: object) -> str:
    """The name of a node in a file. 0 is "0", and a list is the tuple that networkx saved as one."""
    if type(value) is str:
        return value
    if isinstance(value, str | Real | Decimal) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, list | tuple):
        return str(_as_tuple(value))
    raise InputError(f"A node must be a string or a number, not {str(value)[:60]}.")


def _as_tuple(value: object) -> object:
    if isinstance(value, list | tuple):
        return tuple(map(_as_tuple, value))
    return float(value) if isinstance(value, Decimal) else value


def normalized(name: str) -> str:
    """One spelling for names that people read as the same: accents composed, spaces plain and single, and 2 for 2.0."""
    if _EXPONENT.fullmatch(name) and Decimal(name) == int(Decimal(name)):
        return str(int(Decimal(name)))
    whole = _WHOLE.fullmatch(name)
    return whole[1] if whole else " ".join(unicodedata.normalize("NFC", name).split())


def _match_key(name: str) -> str:
    """The form in which two spellings are compared. networkx writes a tuple as (0,1) in GML, and (0, 1) elsewhere."""
    return normalized(name.replace(", ", ",") if name.startswith("(") else name)


class NodeNames:
    """The declared nodes. A mention means the node spelt exactly so, or else the only one that reads the same."""

    def __init__(self, nodes: Iterable[object]) -> None:
        self.names = list(dict.fromkeys(map(name_of, nodes)))
        self._exact = frozenset(self.names)

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        alike: dict[str, list[str]] = {}
        for name in self.names:
            alike.setdefault(_match_key(name), []).append(name)
        return alike

    def _find(self, mention: object, owner: str) -> str:
        name = name_of(mention)
        if name in self._exact:
            return name
        alike = self._alike.get(_match_key(name), [])
        if len(alike) == 1:
            return alike[0]
        close = difflib.get_close_matches(name, self.names, n=1, cutoff=0.75)
        hint = f"Did you mean {close[0]!r}?" if close else f"The nodes are {abridged(map(repr, self.names))}."
        raise UndeclaredNode(f"{owner} names {name!r}, which is not a declared node. {hint}")

    def _spelt_exactly(self, mentions: Iterable[Any]) -> bool:
        try:
            return self._exact.issuperset(mentions)
        except TypeError:
            return False

    def edges(self, pairs: Iterable[tuple[Any, Any]]) -> list[tuple[str, str]]:
        edges = []
        for number, pair in enumerate(pairs, 1):
            if not self._spelt_exactly(pair):
                owner = f"Edge {number}, {list(pair)},"
                pair = self._find(pair[0], owner), self._find(pair[1], owner)
            edges.append(pair)
        return edges

    def positives(self, mentions: Sequence[Any], owner: str) -> list[str]:
        """The nodes in a list. A 0 or 1 for each node is refused, since it could pass for the nodes 0 and 1."""
        if self._spelt_exactly(mentions):
            return list(mentions)
        flags = len(mentions) == len(self.names) and all(each in (0, 1) for each in mentions)
        if flags and {name_of(int(each)) for each in mentions} != self._exact:
            raise InputError(f"{owner} looks like a mask of labels. It must list its positive nodes.")
        return [self._find(each, owner) for each in mentions]


class UndeclaredNode(InputError):
    """An edge, a hypothesis or a classifier names a node that the graph does not have."""
