"""An adversarial verifier for mistake bounds in online strategic classification."""

from lowerbounds.core import display as _display
lazy from lowerbounds import bandits
lazy from lowerbounds.adversaries.construction import Case, Construction, Move, observe, send
lazy from lowerbounds.adversaries.indexed import HypothesisFamily, IndexedConstruction, NodeFamily
lazy from lowerbounds.adversaries.view import ChanceView, View
lazy from lowerbounds.checker.legality import Fault
lazy from lowerbounds.commands.attack import AttackResult, attack
lazy from lowerbounds.commands.catalogue import catalogue
lazy from lowerbounds.commands.check import CheckResult, check
lazy from lowerbounds.commands.confirm.command import confirm
lazy from lowerbounds.commands.confirm.result import ConfirmResult
lazy from lowerbounds.commands.explain import explain
lazy from lowerbounds.commands.export import export
lazy from lowerbounds.commands.hunt.command import hunt
lazy from lowerbounds.commands.hunt.result import HuntResult
lazy from lowerbounds.commands.names import construction
lazy from lowerbounds.commands.play.command import play
lazy from lowerbounds.commands.play.game import Game
lazy from lowerbounds.commands.play.result import PlayResult
lazy from lowerbounds.commands.plot import plot
lazy from lowerbounds.commands.prove.command import prove
lazy from lowerbounds.commands.prove.result import ProveResult
lazy from lowerbounds.commands.show import show
lazy from lowerbounds.commands.solve import SolveResult, solve
lazy from lowerbounds.commands.sweep.command import sweep
lazy from lowerbounds.commands.sweep.file import read_rows
lazy from lowerbounds.commands.sweep.result import SweepResult
lazy from lowerbounds.commands.verify import VerifyResult, verify
lazy from lowerbounds.core.claims import Claim
lazy from lowerbounds.core.errors import IllegalMove, InputError, LowerboundsError, SubmissionError, Undecided
lazy from lowerbounds.core.numbers import rounds_to_fade
lazy from lowerbounds.core.unknowns import cache_numbers, rounds_above_one
lazy from lowerbounds.formats.trace_file import Round, Trace, read_trace
lazy from lowerbounds.game.agents import Agents
lazy from lowerbounds.game.instance import Instance
lazy from lowerbounds.game.problem import Learner, Problem, VersionSpace
lazy from lowerbounds.views import notebook as _notebook

__all__ = [
    "Agents",
    "AttackResult",
    "Case",
    "ChanceView",
    "CheckResult",
    "Claim",
    "ConfirmResult",
    "Construction",
    "Fault",
    "Game",
    "HuntResult",
    "HypothesisFamily",
    "IllegalMove",
    "IndexedConstruction",
    "InputError",
    "Instance",
    "Learner",
    "LowerboundsError",
    "Move",
    "NodeFamily",
    "PlayResult",
    "Problem",
    "ProveResult",
    "Round",
    "SolveResult",
    "SubmissionError",
    "SweepResult",
    "Trace",
    "Undecided",
    "VerifyResult",
    "VersionSpace",
    "View",
    "attack",
    "bandits",
    "cache_numbers",
    "catalogue",
    "check",
    "confirm",
    "construction",
    "explain",
    "export",
    "hunt",
    "observe",
    "play",
    "plot",
    "prove",
    "read_rows",
    "read_trace",
    "rounds_above_one",
    "rounds_to_fade",
    "send",
    "show",
    "solve",
    "sweep",
    "verify",
]


def _markup(value: object) -> str | None:
    return _notebook.markup(value)


_display.markup = _markup
