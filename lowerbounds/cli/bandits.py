"""The commands of the second game: bandit run, attack and replay."""

from typing import Any

import click

from lowerbounds import bandits
from lowerbounds.cli import options
from lowerbounds.cli.running import run


@click.group()
def bandit() -> None:
    """Put a mechanism against strategic arms.

    \b
    MECHANISM is greedy, ggtm, linucb, optgtm, uniform, or file.py or file.py:Name.
    INSTANCE is static, mix, sym:k=3, linear, or a JSON file.
    Arms are numbered from 1.
    """


game = options.together(
    click.argument("mechanism"),
    click.argument("instance"),
    click.option("--rounds", type=int, metavar="T", help="Rounds in each run. Default: 1000."),
    click.option("--runs", type=int, metavar="N", help="Runs to measure on. Default: 200, or more to test a gain."),
    options.seed,
    click.option("--under-reporting", is_flag=True, help="Arms may report less than their means."),
    click.option("--see-rivals", is_flag=True, help="Arms see their rivals' means before they report."),
    click.option("--plot", metavar="FILE", help="Draw reports, the trigger and eliminations (.png, .svg or .pdf)."),
)
arms = click.option(
    "--arm",
    "arms",
    multiple=True,
    metavar="[N=]STRATEGY",
    help="For arm N, or for all: honest, inflate:by=0.1, bid:to=1, overbid, pool:to=0.65, features:y=... or file.py.",
)


@bandit.command("run")
@game
@arms
@click.option("--epochs", type=int, metavar="N", help="With θ unknown: let the arms adapt over N games first.")
@click.option("--claim", metavar="EXPR", help="An upper bound on the expected regret, such as 'K*sqrt(T)'.")
@options.trace
@options.output
def run_arms(**given: Any) -> None:
    """Measure regret, selections and eliminations. Arms are honest by default.

    Example: lowerbounds bandit run ggtm static --arm 2=bid:to=0.61
    """
    run(bandits.run, given)


@bandit.command()
@game
@click.option(
    "--claim",
    metavar="EXPR",
    help="An upper bound on the gain, such as 'sqrt(T)'; or 'regret <= EXPR', or 'equilibrium-regret <= EXPR'.",
)
@click.option("--equilibrium/--no-equilibrium", default=True, help="Search for an equilibrium too. Default: yes.")
@click.option("--epsilon", metavar="EXPR", help="The gain that an equilibrium may leave. Default: sqrt(T*log(T)).")
@click.option("--exact", is_flag=True, help="For ggtm: compute the exact best reply even if that is slow.")
@click.option("--timeout", type=float, metavar="S", help="Seconds to search. Default: 30 to 120, for the equilibrium.")
@click.option("--max-states", type=int, metavar="N", help="Line-ups of strategies to try; the result is repeatable.")
@options.trace
@options.output
def attack(**given: Any) -> None:
    """Search for the most profitable lie, and for an equilibrium.

    Example: lowerbounds bandit attack ggtm mix --under-reporting --claim 'sqrt(T*log(T))'
    """
    run(bandits.attack, given)


@bandit.command()
@click.argument("witness")
@click.option("--mechanism", metavar="MECHANISM", help="Needed unless the witness names a built-in one.")
@arms
@options.output
def replay(**given: Any) -> None:
    """Measure a saved witness again, and test its claim again.

    Example: lowerbounds bandit replay witness.json --mechanism mine.py
    """
    run(bandits.replay, given)


COMMANDS = (bandit,)
