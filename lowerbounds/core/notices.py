"""Telling the user that something they asked for has no effect."""

import warnings


def no_effect(option: str, reason: str) -> None:
    """Python shows a warning once, and the command line makes it a plain line."""
    warnings.warn(f"{option} has no effect: {reason}.", stacklevel=2)
