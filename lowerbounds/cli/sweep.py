"""The command for grids of runs: sweep."""

from typing import TYPE_CHECKING, Any

import click

from lowerbounds.cli import options
from lowerbounds.cli.running import run

if TYPE_CHECKING:
    from lowerbounds.commands.sweep.result import SweepResult


def _sweep(**given: Any) -> "SweepResult":
    """After Ctrl-C, the command still prints the rows that it has."""
    from lowerbounds.commands.sweep.command import SweepInterrupted, sweep

    try:
        return sweep(**given)
    except SweepInterrupted as interruption:
        return interruption.result


def _show_progress(finished: int, planned: int, row: dict[str, Any]) -> None:
    from lowerbounds.commands.sweep.result import outcome_of
    from lowerbounds.views.text import printable

    subject = " on ".join(filter(None, (row["learner"], row["instance"])))
    click.echo(printable(f"[{finished}/{planned}] {subject}: {outcome_of(row)}"), err=True)


@click.command()
@click.argument("learners", nargs=-1)
@click.option(
    "-i", "--instance", "instances", metavar="INSTANCE", multiple=True, required=True, help="May be repeated."
)
@click.option("-o", "--output", "path", metavar="FILE", required=True, help="CSV if it ends in .csv, else JSON lines.")
@click.option(
    "--job",
    metavar="JOB",
    help="verify, attack, solve, prove, bandit-run or bandit-attack. Default: verify, or solve without learners.",
)
@options.hypotheses
@options.claim
@options.at_least
@options.agents
@click.option("--rounds", metavar="T", help="Ask about sequences of at most T rounds.")
@click.option("--runs", metavar="N", help="Games to play, where they are random.")
@click.option("--seed", metavar="S", help="Seed for anything random. Default: 0.")
@options.target
@options.state
@options.hash_seed(passed_on=True)
@click.option("--arm", "arms", multiple=True, metavar="[N=]STRATEGY", help="For bandit-run, as there.")
@click.option("--under-reporting", is_flag=True, help="For bandit jobs: arms may report less than their means.")
@click.option("--see-rivals", is_flag=True, help="For bandit jobs: arms see their rivals' means.")
@options.budget
@click.option("--workers", type=int, metavar="N", help="Rows to run at once. Default: one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the rows on this Dask cluster.")
@options.limits
@options.printing
def sweep(**given: Any) -> None:
    """Run a job for many learners, instances and parameters.

    A learner may be a folder of submissions. Parameters, the agents' options, --rounds, --runs and --seed take
    ranges (2..5, 2..10..2) and lists (2|4|8; in options also 2,4,8). Run the same command again to resume.

    Example: lowerbounds sweep homework/ halving -i star:k=2..5 --claim 'H - 1' -o rows.csv
    """
    given |= {name: given[name] or None for name in ("arms", "trust", "under_reporting", "see_rivals")}
    run(_sweep, given | {"progress": _show_progress}, supervise=False)


COMMANDS = (sweep,)
