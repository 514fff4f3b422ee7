"""The commands about every learner or every instance: solve, prove, hunt and confirm."""

from typing import Any

import click

import lowerbounds
from lowerbounds.cli import options
from lowerbounds.cli.running import run


@click.command()
@click.argument("instance")
@click.option("--at-least")
@options.agents
@options.rounds
@options.target
@options.budget
@options.trace
@options.output
def solve(**given: Any) -> None:
    """Find the best that any deterministic learner can do.

    Example: lowerbounds solve layered-tree:k1=3,k2=4 --at-least 'k1*k2 - 1'
    """
    run(lowerbounds.solve, given)


COMMANDS: tuple[click.Command, ...] = (solve,)
