"""The commands about what is built in: list and export."""

import os
from typing import Any

import click

import lowerbounds
from lowerbounds.cli import options
from lowerbounds.cli.running import run

ASSETS = os.path.join(os.path.dirname(__file__), "assets")


@click.command("list")
@options.as_json
def list_all(as_json: bool) -> None:
    """List the built-in constructions, learners, agents and mechanisms."""
    # Working the list out would import every module, so `make catalogue` saves it, and a test keeps it true.
    with open(os.path.join(ASSETS, "list.json" if as_json else "list.txt"), encoding="utf-8") as saved:
        click.echo(saved.read(), nl=False)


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
    run(lowerbounds.export, given, document=given["path"] is None)


COMMANDS = (list_all, export)
