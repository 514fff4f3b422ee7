"""Ending the program when it fails itself. Python and click would exit with 1, which here means "refuted"."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn
lazy import traceback

lazy from lowerbounds.core.errors import Cancelled, InputError, LowerboundsError, Undecided

_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO)
_CLOSED_PIPE = 141
"""What a shell reports for a program that SIGPIPE ended."""


@contextmanager
def own_failures(*passed_on: type[Exception]) -> Iterator[None]:
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, "standard output is closed")
        yield
    except passed_on:
        raise
    except BrokenPipeError:
        _end(_CLOSED_PIPE, "")  # the reader, such as `head`, has what it wants
    except (Exception, KeyboardInterrupt) as error:
        failure: LowerboundsError
        if isinstance(error, KeyboardInterrupt):
            failure = Cancelled()
        elif isinstance(error, OSError) and error.errno in _UNWRITABLE:
            failure = InputError(f"Cannot write the output: {error.strerror}.")
        else:
            failure = Undecided(f"This is a fault in lowerbounds; please report it.\n{traceback.format_exc().rstrip()}")
        _end(failure.exit_code, f"Error: {failure}\n")


def _end(code: int, message: str) -> NoReturn:
    with suppress(OSError, ValueError, AttributeError):
        sys.stderr.write(message)
        sys.stderr.flush()
    os._exit(code)  # an ordinary exit would try to write the rest of the output, and fail again
