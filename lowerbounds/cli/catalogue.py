"""The commands about what is built in: list and export."""

from typing import Any

import click

import lowerbounds
from lowerbounds.cli import options
from lowerbounds.cli.running import run


@click.command("list")
@options.as_json
def list_all(**given: Any) -> None:
    """List the built-in constructions, learners and agents."""
    run(lowerbounds.catalogue, given)


@click.command()
@click.argument("instance")
@click.option("-o", "--output", "path", metavar="FILE", help="Write here, and not to standard output.")
@options.agents
@options.as_json
def export(**given: Any) -> None:
    """Write an instance as a JSON file.

    Example: lowerbounds export rook:m=3 -o rook.json
    """
    run(lowerbounds.export, given)


COMMANDS = (list_all, export)
