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
from lowerbounds.views.drawing import for_screens
from lowerbounds.views.playground import playground
from lowerbounds.views.svg import star
from lowerbounds.views.text import printable
from lowerbounds.views.viewer import viewer_page

_LARGEST_REQUEST = 1 << 20


class _Request(msgspec.Struct):
    action: Literal["look", "submit", "repeat", "hint", "undo", "restart", "reveal", "retry"]
    positives: list[int] = []
    position: int | None = None
    """The position that the page showed when it asked."""


class GameServer(ThreadingHTTPServer):
    """`changed` is called after every move and undo."""

    def __init__(self, game: Game, port: int = 0, changed: Callable[[], None] = lambda: None) -> None:
        self.game, self._changed = game, changed
        self.lock = threading.Lock()
        self.root = f"/{secrets.token_urlsafe(12)}/"
        self._drawings = for_screens(game.instance, game.told.layout)
        self._given_up = False
        self._position = 0
        """It counts the changes, so it never comes back to an earlier value."""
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
            return "text/html", playground(game.name, self._drawings, game.question.rules, game.told)
        if name not in ("review", "trace.json"):
            return None
        result = game.result()
        if name == "review":
            return "text/html", viewer_page(result.trace, result.target)
        return "application/json", json_text(result.trace.to_dict(), depth=3)

    def act(self, request: _Request) -> dict[str, Any]:
        if request.action == "look":
            return self._state()
        if request.position != self._position:
            message = "The game had gone on in another tab, so nothing was played. This is its position now."
            return self._state() | {"stale": True, "headline": "This page was out of date", "message": message}
        try:
            told = self._hint() if request.action == "hint" else self._change(request)
        except LowerboundsError as error:
            told = {"headline": "That did not work", "message": printable(error)}
        return self._state() | told

    def _hint(self) -> dict[str, Any]:
        hint = self.game.hint()
        positives = [self.game.instance.numbers[node] for node in hint.nodes]
        message = f"The suggested classifier is on the board. {hint.why}"
        return {"positives": positives, "headline": "Hint", "message": message}

    def _change(self, request: _Request) -> dict[str, Any]:
        """What the page is told of it, beside the new state."""
        game, action, classifier, told = self.game, request.action, mask_of(request.positives), dict[str, Any]()
        if action in ("submit", "repeat"):
            scenes = game.play_until_a_change(classifier) if action == "repeat" else [game.play(classifier)]
            if not game.over:
                told = {"headline": narration.repeated(scenes), "right": not any(each.mistake for each in scenes)}
        elif action == "retry" and (review := game.review()).round is not None:
            game.go_back(review.round - 1)
            told = {"positives": [game.instance.numbers_by_name[name] for name in review.better or ()]}
            told["message"] = "The better classifier is on the board."
        elif action == "restart":
            game.restart()
        elif action == "undo" and not self._given_up:
            game.undo()
        self._given_up, self._position = action == "reveal", self._position + 1
        self._changed()
        return told

    def _state(self) -> dict[str, Any]:
        game, weights = self.game, self.game.spectator.weights
        question, size = game.question, game.instance.numbered.size
        last = game.scenes[-1] if game.scenes else None
        state: dict[str, Any] = {
            "position": self._position,
            "stale": False,
            "right": False,
            "repeats": question.agents.discount > 0,
            "rounds": len(game.scenes),
            "over": game.over or self._given_up,
            "positives": members(last.classifier) if last else [],
            "weights": None if weights is None else list(map(narration.weight_text, weights)),
            "frame": last and stage.frame(self._drawings, last, question.agents, game.told, 0),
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
            state["stars"] = ["".join(star(each, each.place(node)) for node in starred) for each in self._drawings]
            review = game.review()
            state["review"], state["retry"] = list(map(printable, review.lines)), review.round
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
