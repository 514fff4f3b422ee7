"""The commands for seeing and teaching: show, play, explain and plot."""

import os
from functools import partial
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
    """Draw a trace as a page, or a round or an instance as a figure.

    Example: lowerbounds show trace.json -o page.html
    """
    run(lowerbounds.show, given, document=given["path"] is None)


@click.command()
@click.argument("instance")
@click.option("--web", is_flag=True, help="Play by clicking, in a page that only this machine can reach.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="For --web. Default: any free port.")
@click.option("--no-browser", is_flag=True, help="For --web: only print the address.")
@options.hypotheses
@options.agents
@click.option("--rounds", type=int, metavar="T", help="Play at most T rounds. Default for random agents: 20.")
@options.seed
@click.option("--trace", "trace_file", metavar="FILE", help="Keep the game in this file, after every move.")
@options.as_json
def play(**given: Any) -> None:
    """Be the learner yourself, against an adversary that says why.

    Example: lowerbounds play layered-tree:k1=2,k2=2 --web
    """
    from lowerbounds.cli.playing import host

    if not given["web"] and (given["port"] is not None or given["no_browser"]):
        raise click.UsageError("--port and --no-browser go with --web.")
    # `run` sends standard output to standard error while it works, so the dialogue gets its own handle on it.
    with open(os.dup(2 if given["as_json"] else 1), "w", buffering=1, errors="backslashreplace") as screen:
        run(partial(host, screen, given["trace_file"]), given, supervise=False)


@click.command()
@click.argument("construction")
@click.option("-o", "--output", "path", metavar="FILE", help="Write a page, and not text to standard output.")
@options.agents
@click.option("--rounds", type=int, metavar="T", help="The length of the worked game against random agents.")
@options.as_json
def explain(**given: Any) -> None:
    """Explain a construction's proof, with a worked game.

    CONSTRUCTION may also be grim-trigger, the bandit mechanism.

    Example: lowerbounds explain layered-tree -o lesson.html
    """
    run(lowerbounds.explain, given)


@click.command()
@click.argument("source", metavar="RESULTS")
@click.option("-o", "--output", "path", metavar="FILE", required=True, help="A name that ends in .svg, .pdf or .png.")
@click.option("--x", metavar="NAME", help="For a sweep: the parameter on the horizontal axis.")
@options.as_json
def plot(**given: Any) -> None:
    """Plot a sweep's file, or saved output of confirm --json, against theory.

    Example: lowerbounds plot results.csv -o results.pdf
    """
    run(lowerbounds.plot, given)


COMMANDS = (show, play, explain, plot)
