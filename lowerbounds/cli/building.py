"""Making a click command from a command's declaration."""

from typing import Any

import click

from lowerbounds.api.parameter import Parameter
from lowerbounds.cli.running import run
from lowerbounds.commands.table import COMMANDS, load


def click_command(name: str) -> click.Command:
    location, summary = COMMANDS[name]
    command = load(location)
    return click.Command(
        name.split()[-1],
        params=[_click_parameter(each) for each in command.parameters if each.only != "python"],
        help=f"{summary}\n\n{command.details}",
        callback=lambda **typed: run(command, typed),
    )


def _click_parameter(parameter: Parameter) -> click.Parameter:
    """The value of an option that was not typed is None, so that the function's own default applies."""
    name, kind = parameter.name, parameter.type
    if parameter.positional:
        return click.Argument([name], metavar=parameter.metavar, nargs=-1 if parameter.multiple else 1)
    settings: dict[str, Any] = {"type": click.IntRange(kind[0], kind[-1]) if isinstance(kind, range) else kind}
    if kind is bool:
        settings = {"is_flag": True, "default": None}
    if parameter.multiple:
        settings |= {"multiple": True, "callback": lambda context, option, values: values or None}
    return click.Option(
        [*parameter.spellings, name],
        metavar=parameter.metavar,
        help=parameter.help,
        required=parameter.required,
        **settings,
    )
