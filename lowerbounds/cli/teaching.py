"""The commands for seeing and teaching: show, play, explain and plot."""

from typing import Any

import click

import lowerbounds
from lowerbounds.cli import options
from lowerbounds.cli.running import run


@click.command()
@click.argument("source", metavar="TRACE_OR_INSTANCE")
@click.option("-o", "--output", "path", metavar="FILE", help="Write here, and not to standard output.")
@click.option("--round", type=int, metavar="N", help="Draw this round of a trace as a figure, counting from 1.")
@click.option("--format", metavar="NAME", help="html, svg, tikz, tex or dot. Default: by the suffix of the output.")
@options.hypotheses
@options.as_json
def show(**given: Any) -> None:
    """Draw a trace as a page to step through, or a round or an instance as a figure.

    Example: lowerbounds show trace.json -o page.html
    """
    run(lowerbounds.show, given)


COMMANDS = (show,)
