"""Where each command is declared, and its one-line summary.

With this table, `lowerbounds --help` imports no command, and a command imports only itself.
"""

from typing import TYPE_CHECKING
lazy from importlib import import_module

lazy from lowerbounds.api.declaration import declaration_of

if TYPE_CHECKING:
    from lowerbounds.api.declaration import Command

COMMANDS = {
    "verify": (".verify:verify", "Find a learner's worst case, and test its claimed bound."),
    "attack": (".attack:attack", "Play a proof's adversary against a learner."),
    "check": (".check:check", "Check that a trace is legal and realizable."),
    "solve": (".solve:solve", "Find the best that any deterministic learner can do."),
    "prove": (".prove.command:prove", "Prove that a construction forces its count from every learner."),
    "hunt": (".hunt.command:hunt", "Search for a small instance on which a learner exceeds a claim."),
    "confirm": (".confirm.command:confirm", "Test every claim of the paper and of the slides."),
    "sweep": (".sweep.command:sweep", "Run a job for many learners, instances and parameters."),
    "show": (".show:show", "Draw a trace as a page, or a round or an instance as a figure."),
    "play": (".play.command:play", "Be the learner yourself, against an adversary that says why."),
    "explain": (".explain:explain", "Explain a construction's proof, with a worked game."),
    "plot": (".plot:plot", "Plot a sweep's file, or saved output of confirm --json, against theory."),
    "list": (".catalogue:catalogue", "List the built-in constructions, learners, agents and mechanisms."),
    "export": (".export:export", "Write an instance as a JSON file."),
    "bandit run": (
        "..bandits.commands.run:run",
        "Measure regret, selections and eliminations. Arms are honest by default.",
    ),
    "bandit attack": (
        "..bandits.commands.attack:attack",
        "Search for the most profitable lie, and for an equilibrium.",
    ),
    "bandit replay": ("..bandits.commands.replay:replay", "Measure a saved witness again, and test its claim again."),
}
"""By the words that are typed: `module:function`, relative to this package, and the summary."""

GROUPS = {
    "bandit": """Put a mechanism against strategic arms.

    \b
    MECHANISM is greedy, ggtm, linucb, optgtm, uniform, or file.py or file.py:Name.
    INSTANCE is static, mix, sym:k=3, linear, or a JSON file.
    Arms are numbered from 1.
    """
}
"""The help of each first word that several commands share."""


def load(location: str) -> Command:
    """Import the command at `module:function`."""
    module, _, function = location.partition(":")
    return declaration_of(getattr(import_module(module, __package__), function))
