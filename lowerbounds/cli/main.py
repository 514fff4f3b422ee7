"""The `lowerbounds` command. A subcommand is imported only when it is typed."""

import io
import sys
from typing import Any

import click

from lowerbounds.cli.failures import own_failures
from lowerbounds.commands.table import COMMANDS, GROUPS
from lowerbounds.core.collector import rare_collections
lazy from lowerbounds.cli.building import click_command

_HANDLED_BY_CLICK = (click.ClickException, click.exceptions.Exit)


class _LazyGroup(click.Group):
    """Holds only the summary of each command, which is enough for `--help`, and builds the one that is typed."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None and not isinstance(command, click.Group):
            command = click_command(str(name) if ctx.parent is None else f"{self.name} {name}")
        return name, command, rest


class _MainGroup(_LazyGroup):
    """Sees a closed pipe and Ctrl-C before click does."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with own_failures(*_HANDLED_BY_CLICK):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with own_failures(*_HANDLED_BY_CLICK), rare_collections():
            return super().invoke(ctx)


@click.group(cls=_MainGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


_groups = {name: _LazyGroup(name, help=text) for name, text in GROUPS.items()}
main.commands.update(_groups)
for _words, (_, _summary) in COMMANDS.items():
    _group, _, _name = _words.rpartition(" ")
    _groups.get(_group, main).add_command(click.Command(_name, help=_summary))
