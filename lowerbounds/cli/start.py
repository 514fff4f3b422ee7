"""The program's entry point. It imports almost nothing, because it may have to start again."""

import os
import sys
from itertools import pairwise

from lowerbounds.cli.failures import own_failures
lazy from lowerbounds.cli.main import main
lazy from lowerbounds.submissions.new_processes import MOST_HASH_SEED

_NO_GAME = {"list", "-h", "--help", "--version"}


@own_failures()
def start() -> None:
    """Run the command with a fixed hash seed, so that the order of a set of strings is the same in every run."""
    arguments = sys.argv[1:]
    words = [word for argument in arguments for word in argument.split("=")]
    given = [seed for option, seed in pairwise(words) if option == "--hash-seed" and seed.isdecimal()]
    seed = "0"
    if given:
        seed = str(min(int(given[-1]), MOST_HASH_SEED))  # Python would not start with more; click refuses it later
    fixed = os.environ.get("PYTHONHASHSEED") == seed
    if not fixed and os.name == "posix" and arguments and arguments[0] not in _NO_GAME:
        again = [sys.executable, "-P", "-m", "lowerbounds", *arguments]
        os.execve(sys.executable, again, os.environ | {"PYTHONHASHSEED": seed})

    if sys.platform == "darwin":
        # macOS aborts a forked worker that calls a system library if its parent had threads, and numpy starts some.
        os.environ.update(OPENBLAS_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    main(prog_name="lowerbounds", windows_expand_args=False)  # or click would take the * of a claim for a wildcard
