"""Serves one game to a browser on this machine.

It listens on loopback only, under an address with a random part, so that no other page or user can reach the game.
"""

import json
import secrets
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal

import msgspec

from lowerbounds.commands.play.game import Game
from lowerbounds.core.bits import mask_of, members
from lowerbounds.core.errors import InputError, LowerboundsError, abridged
from lowerbounds.core.files import json_text
from lowerbounds.views import narration, stage
from lowerbounds.views.drawing import Drawing
from lowerbounds.views.playground import playground
from lowerbounds.views.svg import star
from lowerbounds.views.text import printable
from lowerbounds.views.viewer import viewer_page

_LARGEST_REQUEST = 1 << 20


class _Request(msgspec.Struct):
    action: Literal["look", "submit", "hint", "undo", "restart", "reveal"]
    positives: list[int] = []


class GameServer(ThreadingHTTPServer):
    """`changed` is called after every move and undo."""

    def __init__(self, game: Game, port: int = 0, changed: Callable[[], None] = lambda: None) -> None:
        self.game, self._changed = game, changed
        self.lock = threading.Lock()
        self.root = f"/{secrets.token_urlsafe(12)}/"
        self._drawing = Drawing(game.instance, game.told.layout)
        self._given_up = False
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}{self.root}"

    def document(self, name: str) -> tuple[str, str] | None:
        """The media type and the content of a page."""
        game = self.game
        if not name:
            return "text/html", playground(game.name, self._drawing, game.question.rules, game.told)
        if name not in ("review", "trace.json"):
            return None
        result = game.result()
        if name == "review":
            return "text/html", viewer_page(result.trace, result.target)
        return "application/json", json_text(result.trace.to_dict(), depth=3)

    def act(self, request: _Request) -> dict[str, Any]:
        game = self.game
        try:
            if request.action == "hint":
                hint = game.hint()
                positives = [game.instance.numbers[node] for node in hint.nodes]
                message = f"The suggested classifier is on the board. {hint.why}"
                return self._state() | {"positives": positives, "headline": "Hint", "message": message}
            if request.action == "reveal":
                self._given_up = True
            elif request.action == "undo" and self._given_up:
                self._given_up = False
            elif request.action != "look":
                self._given_up = False
                moves = {"submit": lambda: game.play(mask_of(request.positives)), "undo": game.undo}
                moves.get(request.action, game.restart)()
                self._changed()
            return self._state()
        except LowerboundsError as error:
            return self._state() | {"headline": "That did not work", "message": printable(error)}

    def _state(self) -> dict[str, Any]:
        game, weights = self.game, self.game.spectator.weights
        question, size = game.question, game.instance.numbered.size
        last = game.scenes[-1] if game.scenes else None
        state: dict[str, Any] = {
            "rounds": len(game.scenes),
            "over": game.over or self._given_up,
            "positives": members(last.classifier) if last else [],
            "weights": None if weights is None else list(map(narration.weight_text, weights)),
            "frame": last and stage.frame(self._drawing, last, question.agents, game.told, 0),
            "ruledOut": stage.ruled_out(game.scenes, size),
            "headline": "Your move",
            "message": "Click the nodes to label positive, then play.",
        }
        if state["over"]:
            result = game.result()
            state["headline"] = f"Game over: {result.score}"
            agents = abridged([each.agent for each in result.trace.rounds], 12)
            message = narration.target_line(game.instance, result.target)
            state["message"] = printable(f"{message} The true agents were {agents}." if agents else message)
            state["target"] = [game.instance.numbered.hypothesis_numbers[name] for name in result.target]
            starred = members(narration.target_nodes(game.instance, result.target))
            state["stars"] = "".join(star(self._drawing, self._drawing.place(node)) for node in starred)
        elif last is None:
            state["message"] = (
                f"{narration.challenge(game.opponent, question.guarantee, question.rounds)} {state['message']}"
            )
        return state


class _Handler(BaseHTTPRequestHandler):
    server: GameServer

    def do_GET(self) -> None:
        document = None
        if self.path.startswith(self.server.root):
            with self.server.lock:
                document = self.server.document(self.path.removeprefix(self.server.root))
        if document is None:
            self.send_error(404, "Open the whole address that lowerbounds printed")
        else:
            self._send(*document)

    def do_POST(self) -> None:
        if self.path != f"{self.server.root}act":
            self.send_error(404)
            return
        own = f"http://{self.headers['Host']}"
        if self.headers.get("Origin", own) != own:
            self.send_error(403, "Only the game's own page may play")
            return
        try:
            length = int(self.headers.get("Content-Length", 0))
            request = msgspec.json.decode(self.rfile.read(min(max(length, 0), _LARGEST_REQUEST)), type=_Request)
            if not all(0 <= node < len(self.server.game.instance.names) for node in request.positives):
                raise ValueError("there is no such node")
        except ValueError, msgspec.MsgspecError:
            self.send_error(400)
            return
        with self.server.lock:
            state = self.server.act(request)
        self._send("application/json", json.dumps(state))

    def _send(self, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        """The terminal shows the game's result, not each request."""
