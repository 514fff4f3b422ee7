"""Telling the user that something they asked for has no effect."""

import warnings


def no_effect(option: str, reason: str) -> None:
    """Python shows a warning once, and the command line makes it a plain line."""
    warnings.warn(f"{option} has no effect: {reason}.", stacklevel=2)


def have_no_effect(things: str) -> None:
    """The same warning for parts of the input, such as edge weights, that need no reason."""
    warnings.warn(f"{things} have no effect.", stacklevel=2)
