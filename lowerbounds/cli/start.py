"""The program's entry point. It imports almost nothing, because it may have to start again."""

import os
import sys

_NO_GAME = {"list", "-h", "--help", "--version"}


def start() -> None:
    """Run the command with a fixed hash seed, so that the order of a set of strings is the same in every run."""
    arguments = sys.argv[1:]
    if sys.flags.hash_randomization and os.name == "posix" and arguments and arguments[0] not in _NO_GAME:
        again = [sys.executable, "-P", "-m", "lowerbounds", *arguments]
        os.execve(sys.executable, again, os.environ | {"PYTHONHASHSEED": "0"})

    from lowerbounds.cli.main import main

    main(prog_name="lowerbounds")
