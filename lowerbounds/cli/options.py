"""The options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


agents = together(
    click.option(
        "--agents",
        metavar="MODEL",
        help="revealed-std, revealed-arb, weighted, mult-weights or eps-greedy. "
        "Default: the instance's own, else revealed-arb.",
    ),
    click.option("--gamma", metavar="G", help="Discount of weighted agents, such as 9/10 or 0.9, read exactly."),
    click.option("--ties", metavar="RULE", help="For weighted agents: arbitrary (default) or stay."),
    click.option("--rate", metavar="E", help="For random agents: 1/sqrt(T) (default), 1/sqrt(t) or a number."),
)
rounds = click.option("--rounds", type=int, metavar="T", help="Ask about sequences of at most T rounds.")
target = click.option(
    "--target", metavar="NAME", help="Fix the true hypothesis; with copies, one name or one for each."
)
seed = click.option("--seed", type=int, metavar="S", help="Seed for anything random. Default: 0.")
claim = click.option("--claim", metavar="EXPR", help="An upper bound on mistakes, such as 'k_in*k_out*ldim'.")
at_least = click.option("--at-least", metavar="EXPR", help="A lower bound over all learners, such as 'k1*k2 - 1'.")
hypotheses = click.option(
    "--hypotheses", metavar="FILE_OR_CLASS", help="The class for a graph file: a file, or a name such as singletons."
)
budget = together(
    click.option(
        "--timeout",
        type=float,
        metavar="S",
        help="Seconds to search. Default: 20, or none with --max-states.",
    ),
    click.option("--max-states", type=int, metavar="N", help="States to search; the result is repeatable."),
    click.option("--memory", type=int, metavar="MB", help="Memory that the search may take. Default: 2048."),
)
state = together(
    click.option(
        "--trust", metavar="MODULE", multiple=True, help="Vouch that a module keeps no state. May be repeated."
    ),
    click.option(
        "--ignore-state-key/--use-state-key",
        default=None,
        help="Whether to rely on a learner's state_key(). Default: do, except for a folder of submissions.",
    ),
)


def hash_seed(*, passed_on: bool) -> Decorator:
    """The program has started again under this seed before it parses its options."""
    text = "Python's hash seed, which orders sets of strings. Default: 0."
    return click.option(
        "--hash-seed", type=click.IntRange(0, 2**32 - 1), metavar="N", expose_value=passed_on, help=text
    )


trace = click.option("--trace", "trace_file", metavar="FILE", help="Write the witness to this file.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
limits = together(
    click.option(
        "--call-timeout", type=float, metavar="S", help="Seconds for each call of submitted code. Default: 10."
    ),
    click.option(
        "--max-memory", type=int, metavar="MB", help="Memory for the job and all that it starts. Default: 4096."
    ),
)
printing = together(click.option("--full", is_flag=True, help="Print every row of a long table."), as_json)
output = together(limits, printing)
