"""Telling the author of a construction which line a proof cannot read."""

import os
import traceback

from lowerbounds.core.errors import Undecided
from lowerbounds.submissions.ownership import is_ours, package_of

_LIBRARIES = ("contextlib", "dataclasses", "fractions", "functools")


def unreadable(error: Exception) -> Undecided:
    """For an error that the construction's code raised on symbolic values."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        module, file = frame.f_globals.get("__name__"), frame.f_code.co_filename
        if not is_ours(module) and package_of(module) not in _LIBRARIES and not file.startswith("<"):
            place = f" ({os.path.basename(file)}, line {line})"
    return Undecided(f"code that cannot be read symbolically{place}: {error}")
