"""The `lowerbounds` command. Each subcommand imports its work only when it runs."""

import io
import sys
from typing import Any

import click

from lowerbounds.cli import bandits, bounds, catalogue, learners, sweep, teaching
from lowerbounds.cli.failures import own_failures
from lowerbounds.core.collector import rare_collections

_HANDLED_BY_CLICK = (click.ClickException, click.exceptions.Exit)


class _Group(click.Group):
    """Sees a closed pipe and Ctrl-C before click does."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with own_failures(*_HANDLED_BY_CLICK):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with own_failures(*_HANDLED_BY_CLICK):
            return super().invoke(ctx)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="lowerbounds")
def main() -> None:
    """An adversarial verifier for mistake bounds in online strategic classification.

    \b
    LEARNER is a built-in name, file.py, file.py:Name or exec:COMMAND.
    INSTANCE is a construction, built-in or file.py:Name, or a data file.
    Parameters follow a name: layered-tree:k1=3,k2=4,d=2 or mine.py:Weighted:beta=1/2.

    \b
    Exit codes: 0 done, and any claim holds; 1 refuted; 2 bad input;
    3 inconclusive; 4 the submitted code failed; 130 interrupted.
    """
    click.get_current_context().with_resource(rare_collections())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


for module in (learners, bounds, sweep, teaching, bandits, catalogue):
    for command in module.COMMANDS:
        main.add_command(command)
