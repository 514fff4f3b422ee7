"""The commands about every learner or every instance: solve, prove, hunt and confirm."""

from functools import partial
from typing import Any

import click

import lowerbounds
from lowerbounds.cli import options
from lowerbounds.cli.running import run


@click.command()
@click.argument("instance")
@options.hypotheses
@options.at_least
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


@click.command()
@click.argument("instance")
@options.at_least
@options.agents
@click.option("--rounds", type=int, metavar="T", help="The length of a game against random agents. Default: 100.")
@click.option("--method", metavar="NAME", help="z3, play (every classifier in every state) or auto (both; default).")
@click.option("--smt2", metavar="DIR", help="Write z3's queries to this folder, for another solver.")
@click.option("--escape", metavar="FILE", help="If a fixed sequence of classifiers escapes, write it as a learner.")
@click.option("--timeout", type=float, metavar="S", help="Seconds for the proof. Default: 120.")
@click.option("--max-states", type=int, metavar="N", help="Distinct queries to z3; the result is repeatable.")
@options.trace
@options.output
def prove(**given: Any) -> None:
    """Prove that a construction forces its count from every learner.

    Example: lowerbounds prove rook:m=16 --gamma 9/10
    """
    run(lowerbounds.prove, given)


@click.command()
@click.argument("learner")
@click.option("--claim", metavar="EXPR", required=True, help="An upper bound on mistakes, such as 'k_in*k_out*ldim'.")
@click.option("--agents", metavar="MODEL", help="revealed-arb (default), revealed-std or weighted.")
@click.option("--gamma", metavar="G", help="Discount of weighted agents, such as 9/10.")
@click.option("--ties", metavar="RULE", help="For weighted agents: arbitrary (default) or stay.")
@options.rounds
@options.seed
@options.state
@options.hash_seed(passed_on=False)
@click.option("--max-nodes", type=int, metavar="N", help="The largest instances to try. Default: 7.")
@click.option("--instances", type=int, metavar="N", help="Instances to try; the result is repeatable.")
@click.option("--timeout", type=float, metavar="S", help="Seconds to hunt. Default: 20, or none with --instances.")
@click.option("-o", "--output", "path", metavar="FILE", help="Write the instance that is found.")
@options.trace
@options.output
def hunt(**given: Any) -> None:
    """Search for a small instance on which a learner exceeds a claim.

    Example: lowerbounds hunt conservative --claim 'k_in*k_out*ldim'
    """
    run(lowerbounds.hunt, given)


@click.command()
@click.option("--only", metavar="KEYS", multiple=True, help="Such as 3.3, 4.4a, 4.4b, C.1, rook or bandits.")
@options.seed
@options.output
def confirm(**given: Any) -> None:
    """Test every claim of the paper and of the slides.

    With --full, the grids are larger and are printed.
    """
    run(partial(lowerbounds.confirm, full=given["full"]), given)


COMMANDS: tuple[click.Command, ...] = (solve, prove, hunt, confirm)
