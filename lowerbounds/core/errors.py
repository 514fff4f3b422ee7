"""The errors that users see. Each carries the exit code of the command line."""

import difflib
from collections.abc import Iterable


class LowerboundsError(Exception):
    """Base of every error that this package raises on purpose."""

    exit_code = 2


class InputError(LowerboundsError, ValueError):
    """A parameter, name or file cannot be used."""


class IllegalMove(LowerboundsError):
    """An adversary asked for a round that the rules do not allow."""

    exit_code = 1


class Undecided(LowerboundsError):
    """A check gave no answer, or rejected our own witness, so nothing is reported."""

    exit_code = 3


class Cancelled(LowerboundsError):
    """The job was interrupted before it had anything to report."""

    exit_code = 130

    def __init__(self, message: str = "Interrupted, with no result to report.") -> None:
        super().__init__(message)


class SubmissionError(LowerboundsError):
    """Submitted code raised, broke the protocol or was not deterministic."""

    exit_code = 4

    def __init__(self, message: str, *, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback
        """The frames of the submitted code, without ours."""
        self.observations: list[tuple[str, int]] = []
        """The (node, label) pairs that the learner had been shown."""
        self.history: list[tuple[int, ...]] = []
        """The same in numbers, with all else that the learner was told."""
        self.call: str | None = None
        """The learner's method that failed, such as `update()`."""
        self.handle: object = None
        """The `LearnerHandle` of the game, if one had begun."""

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self.args, vars(self) | {"handle": None}


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the likely intention."""
    names = list(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    choices = f" Choose from: {abridged(names, 12)}." if names else ""
    return InputError(f"Unknown {kind} {name!r}.{hint}{choices}")


def abridged(names: Iterable[str], most: int = 6) -> str:
    """A list of names that fits in a message."""
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
