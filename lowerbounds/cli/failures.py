"""Ending the program when it fails itself. Python and click would exit with 1, which here means "refuted"."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO)
_BAD_INPUT, _INCONCLUSIVE, _INTERRUPTED, _CLOSED_PIPE = 2, 3, 130, 141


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
    except KeyboardInterrupt:
        _end(_INTERRUPTED, "Error: Interrupted, with no result to report.\n")
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _UNWRITABLE:
            _end(_BAD_INPUT, f"Error: Cannot write the output: {error.strerror}.\n")
        import traceback

        _end(_INCONCLUSIVE, f"Error: This is a fault in lowerbounds; please report it.\n{traceback.format_exc()}")


def _end(code: int, message: str) -> NoReturn:
    with suppress(OSError, ValueError, AttributeError):
        sys.stderr.write(message)
        sys.stderr.flush()
    os._exit(code)  # an ordinary exit would try to write the rest of the output, and fail again
