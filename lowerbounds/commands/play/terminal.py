"""`lowerbounds play` from start to end: a dialogue in the terminal, or a server for a browser."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TextIO
lazy import webbrowser

from lowerbounds.api import shared
from lowerbounds.api.parameter import Parameter
from lowerbounds.commands.play.dialogue import converse
from lowerbounds.commands.play.game import Game
from lowerbounds.commands.play.result import PlayResult
from lowerbounds.core.errors import InputError
lazy from lowerbounds.commands.play.server import GameServer

WEB_OPTIONS = (
    Parameter(
        "web", help="Play by clicking, in a page that only this machine can reach.", type=bool, only="command line"
    ),
    Parameter("port", "N", "For --web. Default: any free port.", type=range(65536), only="command line"),
    Parameter("no_browser", help="For --web: only print the address.", type=bool, only="command line"),
)


def interactive(play: Callable[..., Game], typed: dict[str, Any]) -> Callable[..., PlayResult]:
    """A function that starts the game as `play` does, and then lets the user play it to the end."""
    if "web" not in typed and ("port" in typed or "no_browser" in typed):
        raise InputError("--port and --no-browser go with --web.")
    # While a command runs, standard output is sent to standard error, so the dialogue needs a copy made before that.
    descriptor = os.dup(2 if shared.JSON.name in typed else 1)

    def play_to_the_end(**arguments: Any) -> PlayResult:
        with open(descriptor, "w", buffering=1, errors="backslashreplace") as screen:
            return _host(play(**arguments), screen, typed)

    return play_to_the_end


def _host(game: Game, screen: TextIO, typed: dict[str, Any]) -> PlayResult:
    """Ctrl-C ends the game like `quit`, so the rounds so far are still shown and saved."""
    trace_file = typed.get(shared.TRACE.name)

    def say(text: str) -> None:
        print(text, file=screen)

    def save() -> None:
        if trace_file is not None:
            game.result().save_trace(trace_file)

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        if "web" in typed:
            _serve(game, typed.get("port", 0), "no_browser" not in typed and screen.isatty(), say, save)
        else:
            if sys.stdin.isatty():
                with suppress(ImportError):
                    import readline  # noqa: F401 (importing it gives `input` a history and editing keys)
            converse(game, say, save)
    except KeyboardInterrupt:
        say("")
    with suppress(KeyboardInterrupt):
        if game.scenes:
            return replace(game.result(), review=game.review())
    return game.result()


def _serve(game: Game, port: int, open_browser: bool, say: Callable[[str], None], save: Callable[[], None]) -> None:
    with GameServer(game, port, save) as server:
        say(f"Play at {server.url}\nPress Ctrl-C here when you are done.")
        if open_browser:  # in a thread, because a text browser does not return
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
