"""The commands about one learner: attack, verify and check."""

from typing import Any

import click

import lowerbounds
from lowerbounds.cli import options
from lowerbounds.cli.running import run

game = options.together(
    click.argument("learner"),
    click.argument("instance"),
    options.hypotheses,
    options.claim,
    options.agents,
    options.rounds,
    options.target,
    options.seed,
    options.state,
)


@click.command()
@game
@options.hash_seed(passed_on=False)
@click.option("--optimal", is_flag=True, help="Play the solver's adversary, and not the construction's.")
@click.option("--runs", type=int, metavar="N", help="Games to play against random agents. Default: 100.")
@click.option("--timeout", type=float, metavar="S", help="Seconds to play. Default: no limit.")
@options.trace
@options.output
def attack(**given: Any) -> None:
    """Play a proof's adversary against a learner.

    Example: lowerbounds attack experts layered-tree:k1=3,k2=4
    """
    run(lowerbounds.attack, given)


@click.command()
@game
@options.hash_seed(passed_on=True)
@click.option("--best", is_flag=True, help="Also solve the game, and say how far the learner is from the best.")
@options.budget
@options.trace
@options.output
def verify(**given: Any) -> None:
    """Find a learner's worst case, and test its claimed bound.

    Example: lowerbounds verify mine.py star:k=4 --claim 'k_out*ldim'
    """
    run(lowerbounds.verify, given)


@click.command()
@click.argument("trace")
@click.option("--learner", metavar="LEARNER", help="A learner that must play just the trace's classifiers.")
@click.option("--claim", metavar="EXPR", help="Instead, let the learner meet the trace's agents within this bound.")
@options.state
@options.hash_seed(passed_on=False)
@options.output
def check(**given: Any) -> None:
    """Check that a trace is legal and realizable.

    Example: lowerbounds check trace.json --learner mine.py
    """
    run(lowerbounds.check, given)


COMMANDS = (attack, verify, check)
