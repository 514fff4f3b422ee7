"""Families of nodes or of hypotheses with whole numbers as indices, and groups of their members.

The same classes serve a real game and a proof for all sizes. In a game a member is its name, such as "x2_3". In a
proof the sizes and the indices are unknown, and a member is a `Member`.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product, starmap
from typing import Any, NamedTuple, NoReturn, cast

from lowerbounds.core.unknowns import NotSymbolic, Unknown


class Block(NamedTuple):
    """The members of one family that `family[2, :5]` picks. Each coordinate is an index, or a slice."""

    family: Family
    coordinates: tuple[Any, ...]

    def ranges(self) -> list[range]:
        """A slice is cut to the family, so `family[i - 1 : i + 2]` is right at both ends."""
        return [
            range(max(each.start, 0), min(each.stop, size)) if isinstance(each, slice) else range(each, each + 1)
            for each, size in zip(self.coordinates, self.family.sizes, strict=True)
        ]

    def volume(self) -> int:
        return math.prod(max(each.stop - each.start, 0) for each in self.ranges())  # `len` stops at 2**63

    def names(self) -> Iterator[str]:
        counted_from_one = (range(each.start + 1, each.stop + 1) for each in self.ranges())
        return starmap(self.family.pattern.format, product(*counted_from_one))


class Group:
    """Some members of some families. Join groups, members and lists of them with `|`."""

    def __init__(self, parts: Iterable[Any]) -> None:
        self.parts: list[Any] = []
        """Blocks and single members."""
        for part in parts:
            self.parts += [part] if isinstance(part, str | Block | Member) else group_of(part).parts

    def __or__(self, other: Any) -> Group:
        return Group([self, other])

    __ror__ = __or__

    def names(self) -> Iterator[str]:
        """The members in the order of the parts. One that is in two parts comes twice."""
        for part in self.parts:
            yield from part.names() if isinstance(part, Block) else [part]

    def count(self) -> int:
        """How many `names` there are, without listing them."""
        return sum(part.volume() if isinstance(part, Block) else 1 for part in self.parts)

    @cached_property
    def members(self) -> frozenset[str]:
        return frozenset(self.names())

    def __iter__(self) -> Iterator[str]:
        if any(isinstance(part, Member) or (isinstance(part, Block) and part.family.unknown) for part in self.parts):
            raise NotSymbolic("a loop over a family, whose size is unknown; ask the view about the whole group")
        return iter(dict.fromkeys(self.names()))

    def __contains__(self, member: object) -> bool:
        if not isinstance(member, Member):
            return member in self.members
        return any(member.is_in(part) if isinstance(part, Block) else member == part for part in self.parts)


def group_of(members: Any) -> Group:
    """A group, a member, or any nesting of them in lists, as one group."""
    if isinstance(members, Group):
        return members
    return Group([members] if isinstance(members, str | Member) else members)


class Family(Group):
    """All the members with one pattern of names. Indices count from 0, and names from 1."""

    def __init__(self, name: str, pattern: str, sizes: Sequence[Any], *, of_nodes: bool, unknown: bool) -> None:
        self.name, self.pattern, self.sizes, self.of_nodes = name, pattern, tuple(sizes), of_nodes
        self.unknown = unknown
        """True in a proof for all sizes."""
        self.parts = [Block(self, tuple(slice(0, size) for size in self.sizes))]
        self._named: dict[int, str] = {}
        """In a game, the members that have been asked for by a single index."""

    def __getitem__(self, key: Any) -> Any:
        """A member, or with a slice a group."""
        if type(key) is not int or self.unknown:
            return self._pick(key)
        if key not in self._named:
            self._named[key] = self._pick(key)
        return self._named[key]

    def _pick(self, key: Any) -> Any:
        key = key if isinstance(key, tuple) else (key,)
        if len(key) != len(self.sizes):
            raise IndexError(f"{self.name} has {len(self.sizes)} indices, not {len(key)}")
        coordinates = tuple(map(self._coordinate, key, self.sizes))
        if any(isinstance(each, slice) for each in key):
            return Group([Block(self, coordinates)])
        return self.member(coordinates) if self.unknown else self.pattern.format(*[index + 1 for index in key])

    def member(self, indices: tuple[Any, ...]) -> Member:
        """For a proof. A family without indices always gives the same object, as it does in a game."""
        return Member(self, indices) if indices else self._only_member

    @cached_property
    def _only_member(self) -> Member:
        return Member(self, ())

    def _coordinate(self, given: Any, size: Any) -> Any:
        if not isinstance(given, slice):
            if not isinstance(given, int | Unknown):
                raise TypeError(f"an index of {self.name} must be a whole number, not {given!r}")
            if not (size > given) & (cast(int, given) >= 0):  # one question, where they are unknown
                raise IndexError(f"an index of {self.name} is out of range")
            return given
        if given.step is not None:
            raise TypeError(f"a slice of {self.name} cannot have a step")
        return slice(0 if given.start is None else given.start, size if given.stop is None else given.stop)

    def indices(self, member: Any) -> tuple[Any, ...]:
        """The opposite of `family[i, j]`."""
        if isinstance(member, Member) and member.belongs_to(self):
            return member.indices
        if isinstance(member, Member) or member not in self._indices:
            raise ValueError(f"that is no member of {self.name}")
        return self._indices[member]

    @cached_property
    def _indices(self) -> dict[str, tuple[int, ...]]:
        return dict(zip(self, product(*map(range, self.sizes)), strict=True))


class Member:
    """One member of a family in a proof for all sizes. It has no name, and can only be compared with another."""

    __slots__ = ("family", "indices")

    def __init__(self, family: Family, indices: tuple[Any, ...]) -> None:
        self.family, self.indices = family, indices

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            self._refuse()
        return isinstance(other, Member) and self.is_in(Block(other.family, other.indices))

    def belongs_to(self, family: Family) -> bool:
        if family.of_nodes != self.family.of_nodes:  # in a game they are equal if their names are
            raise NotSymbolic("a node compared with a hypothesis; compare their indices")
        return family.name == self.family.name

    def is_in(self, block: Block) -> bool:
        return self.belongs_to(block.family) and all(
            (each.start <= index and index < each.stop) if isinstance(each, slice) else index == each
            for index, each in zip(self.indices, block.coordinates, strict=True)
        )

    def _refuse(self, *_: object) -> NoReturn:
        raise NotSymbolic(f"a member of {self.family.name} used as a name, or put in a set; use lists and indices")

    __hash__ = __repr__ = __format__ = _refuse

    def __or__(self, other: Any) -> Group:
        if not isinstance(other, Group):  # as in a game, where a member is a string
            raise TypeError("`|` needs a family or a group on one side; put single members in a list")
        return Group([self, other])
