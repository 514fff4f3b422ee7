"""The command with which a student gets a row's result again."""

import os
import shlex
from collections.abc import Iterator

from lowerbounds.commands.sweep.plans import Plan
from lowerbounds.commands.sweep.ranges import notebook_in
from lowerbounds.commands.sweep.report.redaction import Redactor
from lowerbounds.commands.table import COMMANDS, load
from lowerbounds.submissions.supervisor import Limits


def command_for(plan: Plan, redactor: Redactor) -> str:
    """For a shell, in the folder of the student's file. A notebook is exported first."""
    words = list(_words(plan, redactor))
    lines = [words]
    if notebook := notebook_in(plan.row["learner"]):
        name = redactor.argument(notebook)
        exported = [word.replace(name, f"{name.removesuffix('.ipynb')}.py") for word in words]
        lines = [["jupyter", "nbconvert", "--to", "python", name], exported]
    return "\n".join(" ".join(map(_quoted, line)) for line in lines)


def _words(plan: Plan, redactor: Redactor) -> Iterator[str]:
    task = plan.task
    usual = vars(Limits.taken_from({"memory": task.arguments.get("memory")}))
    values = task.arguments | {name: value for name, value in vars(task.limits).items() if value != usual[name]}
    yield "lowerbounds"
    yield from next(name for name, (location, _) in COMMANDS.items() if location == task.location).split()
    for parameter in load(task.location).parameters:
        if (value := values.get(parameter.name)) is None:
            continue
        on, _, off = parameter.spellings[-1].partition("/")
        if isinstance(value, bool):
            yield from filter(None, [on if value else off])
            continue
        for each in value if isinstance(value, list) else [value]:
            yield from () if parameter.positional else (on,)
            text = str(each).removesuffix(".0") if isinstance(each, float) else str(each)
            yield redactor.argument(text) if parameter.is_input else text


def _quoted(word: str) -> str:
    """A character that a page cannot show is spelt as its bytes, which bash and zsh read."""
    if word.isprintable():
        return shlex.quote(word)
    spelt = (
        each if each.isprintable() and each not in "'\\!" else "".join(f"\\{byte:03o}" for byte in os.fsencode(each))
        for each in word
    )
    return f"$'{''.join(spelt)}'"
