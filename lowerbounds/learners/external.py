"""A learner in any language: a program that speaks JSON lines. docs/guides/other-languages.md has the protocol."""

import json
import shutil
import subprocess
import sys
import time
import weakref
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

lazy import psutil

from lowerbounds.core.bits import mask_of
from lowerbounds.core.errors import InputError, SubmissionError
from lowerbounds.core.numbers import exact
from lowerbounds.core.specs import split_command
from lowerbounds.formats.node_names import NodeNames
from lowerbounds.game.classifiers import ClassifierReader
from lowerbounds.game.distributions import described, read_distribution
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Problem, constants_of, instance_of

PROTOCOL = "lowerbounds-learner/1"

_LONGEST_REPLY = 1 << 26
_MOST_LABELS = 1_000_000
"""A product of copies is spelt out for the program only while it has no more labels than this."""
_GRACE = 0.2
"""Seconds that a program has to exit once its input is closed."""
_RECHECK = 0.25
"""Seconds for playing a game again in a new process, since that counts as a single call of the learner."""

Process = subprocess.Popen[bytes]
Message = dict[str, Any]


class _Reply(NamedTuple):
    positives: Any
    """A classifier, or a `Distribution`."""
    state: str | None
    wants_origin: bool

    @property
    def form(self) -> tuple[bool, bool]:
        """Whether it has a state, and whether it has a distribution."""
        return self.state is not None, not isinstance(self.positives, int)


Exchange = tuple[Message, _Reply]


class Program:
    """Makes learners from a command, which is split as a shell would split it, but not run by one."""

    def __init__(self, command: str) -> None:
        try:
            self.arguments = split_command(command)
        except ValueError as error:
            raise InputError(f"Cannot read the command {command!r}: {error}.") from None
        if not self.arguments:
            raise InputError("exec: needs a command, as in 'exec:perl mine.pl'.")
        if (program := shutil.which(self.arguments[0])) is None:
            raise InputError(
                f"Cannot run {self.arguments[0]!r}: no such program is on the PATH, or it is not executable. "
                "Write exec:./mine for a program in this folder, or name its interpreter: 'exec:perl mine.pl'."
            )
        if sys.platform == "win32":  # `which` finds mine.bat for `mine`, but starting a process only tries .exe
            self.arguments[0] = program
        self.name = f"exec:{command}"
        self._pools = weakref.WeakValueDictionary[int, _Pool]()
        """By the id of their problem. Only learners keep a pool alive, so its processes end with the last of them."""

    def __call__(self, problem: Problem) -> External:
        pool = self._pools.get(id(problem))
        if pool is None:
            pool = self._pools[id(problem)] = _Pool(self, problem)
        process = pool.lend()
        opening = {"type": "reset", "round": 1}
        reply = pool.ask(process, opening)
        return _KINDS[reply.form](pool, process, [(opening, reply)])

    def end_processes(self, problem: Problem) -> None:
        """End those for this problem, or any part or variant of it, even if a learner is still referred to."""
        for pool in list(self._pools.values()):
            if constants_of(pool.problem) is constants_of(problem):
                pool.close()


class External:
    """One game of a program, in a process that no other learner has meanwhile.

    The open pipe from that process has no fingerprint, so the search neither copies nor compares this object,
    or a learner that wraps it.
    """

    def __init__(self, pool: _Pool, process: Process, game: list[Exchange]) -> None:
        self.process = process
        self._pool = pool
        self._game = game
        weakref.finalize(self, pool.take_back, process, game)

    def _chosen(self, origin: Node) -> Any:
        if origin is not None and self._game[0][1].wants_origin:
            self._ask({"type": "origin", "round": self._game[-1][0]["round"], "origin": self._name(origin)})
        return self._game[-1][1].positives

    def _name(self, node: Node) -> str:
        return self._pool.instance.names[self._pool.instance.numbers[node]]

    def _tell(self, node: Node, label: int, origin: Node, **more: object) -> None:
        message = {"type": "update", "round": self._game[-1][0]["round"] + 1, "node": self._name(node), "label": label}
        self._ask(message | ({} if origin is None else {"origin": self._name(origin)}) | more)

    def _ask(self, message: Message) -> None:
        reply, first = self._pool.ask(self.process, message), self._game[0][1]
        if reply.form != first.form:
            key = "state" if reply.form[0] != first.form[0] else "distribution"
            raise self._pool.fault(f'must give a "{key}" in every reply or in none.')
        self._game.append((message, reply))


class DeterministicExternal(External):
    def classifier(self, origin: Node = None) -> NodeSet:
        return NodeSet(self._pool.instance, self._chosen(origin))

    def update(self, node: Node, label: int, origin: Node = None) -> None:
        self._tell(node, label, origin)


class RandomizedExternal(External):
    def distribution(self, origin: Node = None) -> list[tuple[Fraction, NodeSet]]:
        return [(chance, NodeSet(self._pool.instance, each)) for chance, each in self._chosen(origin)]

    def update(self, node: Node, label: int, drawn: frozenset[Node], origin: Node = None) -> None:
        instance = self._pool.instance
        self._tell(node, label, origin, drawn=instance.named(mask_of(instance.numbers[each] for each in drawn)))


class _Keyed(External):
    """A program whose replies say which of its states are the same."""

    def state_key(self) -> tuple[Any, str | None]:
        return self._game[-1][1][:2]


class KeyedExternal(_Keyed, DeterministicExternal):
    pass


class KeyedRandomizedExternal(_Keyed, RandomizedExternal):
    pass


_KINDS: dict[tuple[bool, bool], type[External]] = {
    (False, False): DeterministicExternal,
    (False, True): RandomizedExternal,
    (True, False): KeyedExternal,
    (True, True): KeyedRandomizedExternal,
}


class _Pool:
    """The processes of one program on one problem. Each is told the problem once, and is reset for every game."""

    def __init__(self, program: Program, problem: Problem) -> None:
        self.instance = instance_of(problem)
        self._program = program
        self.problem = problem
        self._greeting = _line(_described(problem))
        self._names = NodeNames(self.instance.names)
        self._numbers = self.instance.numbers_by_name
        self._running: list[Process] = []
        self._idle: list[Process] = []
        self._games = 0
        self._longest: list[Exchange] = []
        """The longest game since the last one was checked against a new process."""
        weakref.finalize(self, _end_all, self._running)

    def lend(self) -> Process:
        self._games += 1
        if self._games >= 4 and self._games.bit_count() == 1:
            self._check_reset()
        return self._idle.pop() if self._idle else self._launch()

    def take_back(self, process: Process, game: list[Exchange]) -> None:
        if process in self._running:
            self._idle.append(process)
            self._longest = max(game, self._longest, key=len)

    def close(self) -> None:
        self._idle.clear()
        _end_all(self._running)

    def fault(self, what: str) -> SubmissionError:
        self.close()
        return SubmissionError(f"{self._program.name} {what}")

    def _launch(self) -> Process:
        try:
            process = subprocess.Popen(self._program.arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise self.fault(f"could not be started: {error.strerror}. A script needs a #! line.") from None
        self._running.append(process)
        _send(process, self._greeting)
        return process

    def _check_reset(self) -> None:
        """State that survives a reset would make every replay a game of some other learner."""
        game, self._longest = self._longest, []
        process, deadline = self._launch(), None
        for message, before in game:
            if deadline is not None and time.monotonic() > deadline:
                break
            now = self.ask(process, message)
            deadline = deadline or time.monotonic() + _RECHECK
            if now.positives != before.positives:
                first, second = (described(self.instance, each.positives) for each in (before, now))
                raise self.fault(
                    f"is not deterministic, or a reset does not clear all its state: in round {message['round']}, "
                    f"after the same observations, it played {first} once and {second} in a new process."
                )
        self._running.remove(process)
        _end_all([process])

    def ask(self, process: Process, message: Message) -> _Reply:
        assert process.stdout is not None
        try:
            _send(process, _line(message))
            line = process.stdout.readline(_LONGEST_REPLY)
        except BaseException:  # after an interruption, replies would be out of step
            self.close()
            raise
        asked = f"the {message['type']} for round {message['round']}"
        if not line:
            raise self.fault(f"{_ending(process)} before it answered {asked}.")
        try:
            return self._read(line, message["round"])
        except (InputError, SubmissionError) as error:
            shown = line[:200].decode(errors="replace").strip()
            raise self.fault(f"answered {asked} with {shown!r}. {error}") from None

    def _read(self, line: bytes, round_number: int) -> _Reply:
        try:
            reply = json.loads(line)
        except ValueError, RecursionError:
            raise InputError("A reply is one line of JSON in UTF-8. Print anything else to standard error.") from None
        if not isinstance(reply, dict) or not isinstance(reply.get("positive", reply.get("distribution")), list):
            raise InputError('A reply lists the positive nodes, as in {"round": 1, "positive": ["a", "b"]}.')
        if reply.get("round") != round_number:
            raise InputError(f'The reply must have "round": {round_number}. Answer each reset and update just once.')
        positives = self._mask(reply["positive"]) if "positive" in reply else self._distribution(reply["distribution"])
        state = None if reply.get("state") is None else json.dumps(reply["state"], sort_keys=True)
        return _Reply(positives, state, reply.get("wants_origin") is True)

    def _mask(self, names: list[Any]) -> int:
        return mask_of(map(self._numbers.__getitem__, self._names.positives(names, "The classifier")))

    def _distribution(self, pairs: list[Any]) -> Any:
        if not all(isinstance(pair, list) and len(pair) == 2 and isinstance(pair[1], list) for pair in pairs):
            raise InputError('A distribution lists pairs, as in [["1/3", ["a"]], ["2/3", ["a", "b"]]].')
        chances = [chance if isinstance(chance, float) else exact(chance, "A probability") for chance, _ in pairs]
        classifiers = [NodeSet(self.instance, self._mask(names)) for _, names in pairs]
        return read_distribution(zip(chances, classifiers, strict=True), ClassifierReader(self.instance))


def _line(message: Message) -> bytes:
    return json.dumps(message, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _send(process: Process, line: bytes) -> None:
    assert process.stdin is not None
    with suppress(OSError):  # reading the reply shows how the program ended
        process.stdin.write(line)
        process.stdin.flush()


def _described(problem: Problem) -> Message:
    instance = instance_of(problem)
    numbered, copies = instance.numbered, []
    for copy in map(instance.single, range(instance.copies)):
        edges = [[copy.names[x], copy.names[v]] for x, nodes in enumerate(numbered.successors) for v in nodes]
        copies.append({"nodes": copy.names, "edges": edges, "hypotheses": list(map(copy.named, numbered.hypotheses))})
    whole: list[list[str]] | None = None
    if instance.copies == 1 or instance.size * len(instance.names) <= _MOST_LABELS:
        whole = [[]]
        for part in copies:
            whole = [[*before, *nodes] for before in whole for nodes in part["hypotheses"]]
    return {
        "type": "problem",
        "protocol": PROTOCOL,
        "nodes": instance.names,
        "edges": [edge for part in copies for edge in part["edges"]],
        "hypotheses": whole,
        "copies": copies if instance.copies > 1 else None,
        "k_in": problem.k_in,
        "k_out": problem.k_out,
        "agents": problem.agents.to_dict(),
        "errors": problem.errors,
        "feedback": problem.feedback,
    }


def _ending(process: Process) -> str:
    try:
        code = process.wait(1)
    except subprocess.TimeoutExpired:
        return "closed its output"
    return f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"


def _end_all(processes: list[Process]) -> None:
    """Close each one's pipes, then kill what is left of it and of the processes that it started."""
    while processes:
        process = processes.pop()
        family = []
        if process.poll() is None:
            with suppress(psutil.Error):
                family = psutil.Process(process.pid).children(recursive=True)
        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                pipe.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE)
        process.kill()
        process.wait()
        for member in family:
            with suppress(psutil.Error):
                member.kill()
