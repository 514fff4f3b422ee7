"""`play` from start to end, in the terminal or in a browser."""

import signal
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

from lowerbounds.cli.dialogue import converse
from lowerbounds.commands.play.command import play
from lowerbounds.commands.play.game import Game
from lowerbounds.commands.play.result import PlayResult


def host(
    screen: TextIO, trace_file: str | None, *, web: bool, no_browser: bool, port: int = 0, **options: Any
) -> PlayResult:
    """Ctrl-C ends the game like `quit`, so the rounds so far are still shown and saved."""
    game = play(**options)

    def say(text: str) -> None:
        print(text, file=screen)

    def save() -> None:
        if trace_file is not None:
            game.result().save_trace(trace_file)

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        if web:
            _serve(game, port, not no_browser and screen.isatty(), say, save)
        else:
            if sys.stdin.isatty():
                with suppress(ImportError):
                    import readline  # noqa: F401 (importing it gives `input` a history and editing keys)
            converse(game, say, save)
    except KeyboardInterrupt:
        say("")
    return game.result()


def _serve(game: Game, port: int, open_browser: bool, say: Callable[[str], None], save: Callable[[], None]) -> None:
    from lowerbounds.commands.play.server import GameServer

    with GameServer(game, port, save) as server:
        say(f"Play at {server.url}\nPress Ctrl-C here when you are done.")
        if open_browser:  # in a thread, because a text browser does not return
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
