"""`play` in a terminal: reading a classifier or a command from a line, and answering."""

import shlex
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from fnmatch import fnmatchcase

from lowerbounds.commands.play.game import Game
from lowerbounds.core.bits import mask_of
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.game.instance import Instance
from lowerbounds.views import narration
from lowerbounds.views.text import counted, wrapped
from lowerbounds.views.text_instance import described, sketch

HELP = """Type the nodes to label positive, such as `{first}`, and press Enter.
  (empty line)   the last classifier again
  none, all      no node, or every node
  +node -node    change the last classifier; * matches any characters, as in +L*
  repeat NODES   play them, or else the last classifier, until something changes
  hint, undo     ask for a move, or take one back
  save FILE      write the game so far as a trace
  help, quit     this text, or stop and see the target
Quote a name that holds a space. Put : before a command if a node has its name."""

_MARKS = "On the board, [brackets] mark your positive nodes."
_WEIGHTS = " Under each node is its weight for the next round."


def converse(game: Game, say: Callable[[str], None], save: Callable[[], None]) -> None:
    """Play until the game is over or the input ends. `save` is called after every change."""
    question, instance = game.question, game.instance
    say(wrapped(f"{game.name}, with {question.agents} agents") + "\n")
    say("\n".join(map(wrapped, narration.rules(question.agents, question.rules.variant))) + "\n")
    say(described(instance, game.told.layout) + "\n")
    say(wrapped(narration.challenge(game.opponent, question.guarantee, question.rounds)))
    helping = HELP.format(first=wrapped(" ".join(map(shlex.quote, instance.names[-2:]))))
    say(f"{helping}\n{_MARKS}{_WEIGHTS * (game.spectator.weights is not None)}\n")
    while not game.over:
        try:
            line = _ask(f"Round {len(game.scenes) + 1}, {counted(game.mistakes, 'mistake')} > ", say)
        except EOFError:
            return
        try:
            words = _words(line, instance)
            command = words[0].removeprefix(":") if words and words[0] not in instance.names else None
            if command in ("quit", "exit"):
                return
            if command in ("help", "?"):
                say(helping)
            elif command == "hint":
                hint = game.hint()
                names = [name for name, node in zip(instance.names, instance.nodes, strict=True) if node in hint.nodes]
                say(wrapped(f"Try: {' '.join(map(shlex.quote, names)) or 'none'}", "  ", 10**9))
                say(wrapped(hint.why, "  "))
            elif command == "save":
                if len(words) != 2:
                    raise InputError("Say where, as in: save game.json")
                game.result().save_trace(words[1])
                say(wrapped(f"Wrote {words[1]}.", "  "))
            elif command == "undo":
                game.undo()
                save()
                say(f"  You are back before round {len(game.scenes) + 1}.")
            else:
                last, repeats = game.scenes[-1].classifier if game.scenes else 0, command == "repeat"
                classifier = _classifier(words[repeats:], instance, last)
                *_, scene = scenes = game.play_until_a_change(classifier) if repeats else [game.play(classifier)]
                save()
                if repeats:
                    say(f"  {narration.repeated(scenes)} The last of them:")
                say(f"\n{sketch(instance, game.told.layout, scene.classifier, game.spectator.weights)}\n")
                say(
                    "\n".join(wrapped(each, "  ") for each in narration.answer(scene, instance, game.told.cases)) + "\n"
                )
        except InputError as error:
            say(wrapped(str(error), "  "))
    say("The game is over. Here are the true agents and the target.\n")


def _ask(prompt: str, say: Callable[[str], None]) -> str:
    if sys.stdin.isatty():
        with redirect_stdout(sys.__stdout__):  # `input` edits a line only on the original stream
            return input(prompt)
    line = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
    if not line:
        raise EOFError
    say(wrapped(prompt + line.strip()))
    return line


def _words(line: str, instance: Instance) -> list[str]:
    if line.strip() in instance.names:
        return [line.strip()]
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split, reader.commenters, reader.escape = True, "", ""
    reader.whitespace += ","
    try:
        return list(reader)
    except ValueError:
        raise InputError("A quotation mark is not closed.") from None


def _classifier(words: list[str], instance: Instance, last: int) -> int:
    """A node's exact name comes before any other reading of a word."""
    numbers = instance.numbers_by_name
    signs = [word[0] if word.startswith(("+", "-")) and word not in numbers else "" for word in words]
    classifier = last if not words or signs[0] else 0
    for word, sign in zip(words, signs, strict=True):
        name = word.removeprefix(sign)
        if name in numbers:
            nodes = 1 << numbers[name]
        elif name.removeprefix(":") in ("none", "all"):
            nodes = (1 << len(numbers)) - 1 if name.endswith("all") else 0
        elif not (nodes := mask_of(number for each, number in numbers.items() if fnmatchcase(each, name))):
            raise unknown("node", name, numbers)
        classifier = classifier & ~nodes if sign == "-" else classifier | nodes
    return classifier
