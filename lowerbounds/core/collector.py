"""Keeping Python's cycle collector from walking a growing table again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def rare_collections() -> Iterator[None]:
    """Searches and imports allocate much and free little. Cycles are still collected, only less often."""
    thresholds = gc.get_threshold()
    gc.set_threshold(max(thresholds[0], 10_000) if thresholds[0] else 0)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
