"""Whether two members get the same name at some size, as x{}{} gives "x111" to both (1, 11) and (11, 1).

A game knows a member only by its name, and a proof only by its family and indices. They agree if the names differ.
"""

import re

from lowerbounds.core.errors import Undecided
from lowerbounds.proofs.all_sizes.boxes import Element
from lowerbounds.proofs.terms import conjunction, integer

_INDEX = "\0"
_NUMBER = re.compile(f"([0-9{_INDEX}]+)")


def same_name(first: Element, first_pattern: str, second: Element, second_pattern: str) -> str:
    """The fact that the two names are equal. Raises `Undecided` if that depends on the digits of an index."""
    (words, numbers), (other_words, other_numbers) = _split(first, first_pattern), _split(second, second_pattern)
    if words != other_words:
        return "false"
    facts = [_same_number(*one, *other) for one, other in zip(numbers, other_numbers, strict=True)]
    if None in facts and "false" not in facts:
        patterns = " and ".join(map(repr, dict.fromkeys([first_pattern, second_pattern])))
        raise Undecided(f"the names {patterns}, which may coincide at a large size; keep an index apart from digits")
    return conjunction(filter(None, facts))


def _split(member: Element, pattern: str) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """The text between the numbers of a name, and each number with the indices that are written in it."""
    pieces, indices = _NUMBER.split(pattern.format(*_INDEX * len(member.indices))), iter(member.indices)
    return pieces[::2], [(each, [next(indices) for _ in range(each.count(_INDEX))]) for each in pieces[1::2]]


def _same_number(text: str, indices: list[str], other_text: str, others: list[str]) -> str | None:
    """None if it cannot be said."""
    if len(indices) < len(others):
        return _same_number(other_text, others, text, indices)
    if not indices:
        return "true" if text == other_text else "false"
    if len(indices) == 1 and text == other_text:
        return f"(= {indices[0]} {others[0]})"
    if len(indices) == 1 and not others:
        found = re.fullmatch(text.replace(_INDEX, "([1-9][0-9]*)"), other_text)
        return f"(= {indices[0]} {integer(int(found[1]) - 1)})" if found else "false"
    for one, other in ((text, other_text), (text[::-1], other_text[::-1])):
        start, other_start = one.partition(_INDEX)[0], other.partition(_INDEX)[0]
        if not start.startswith(other_start) and not other_start.startswith(start):
            return "false"
    return None
