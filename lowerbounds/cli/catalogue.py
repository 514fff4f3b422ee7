"""The commands about what is built in: list and export."""

from typing import Any

import click

import lowerbounds
from lowerbounds.cli import options
from lowerbounds.cli.running import run


@click.command("list")
@options.as_json
def list_all(**given: Any) -> None:
    """List the built-in constructions, learners, agents and hypothesis classes."""
    run(lowerbounds.catalogue, given)


@click.command()
@click.argument("instance")
@click.option("-o", "--output", "path", metavar="FILE", help="Write here, and not to standard output.")
@options.hypotheses
@options.agents
@options.as_json
def export(**given: Any) -> None:
    """Write an instance as a JSON file.

    \b
    Examples: lowerbounds export rook:m=3 -o rook.json
              lowerbounds export roads.graphml --hypotheses singletons
    """
    run(lowerbounds.export, given)


COMMANDS = (list_all, export)
