"""Limits on the size of input. Anything larger is refused before work starts."""

from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import written

LIMITS = {
    "nodes in one copy": 30_000,
    "nodes in all copies": 1_000_000,
    "edges in one copy": 5_000_000,
    "hypotheses in one copy": 100_000,
    "positive labels in the hypotheses of one copy": 25_000_000,
    "bytes in a graph or hypotheses file": 500_000_000,
    "copies": 10_000,
    "label errors": 100,
    "rounds": 1_000_000,
    "runs": 1_000_000,
}


class TooLarge(InputError):
    """Input is past a limit."""


def within_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise TooLarge(f"Too many {what}: {written(count)}, and the limit is {LIMITS[what]:,}.")


def check_size(*, nodes: int, edges: int = 0, hypotheses: int = 0, labels: int = 0, copies: int = 1) -> None:
    """Refuse an instance of this size if it is past a limit. Counts are for one copy."""
    within_limit("copies", copies)
    within_limit("nodes in one copy", nodes)
    within_limit("nodes in all copies", nodes * copies)
    within_limit("edges in one copy", edges)
    within_limit("hypotheses in one copy", hypotheses)
    within_limit("positive labels in the hypotheses of one copy", labels)
