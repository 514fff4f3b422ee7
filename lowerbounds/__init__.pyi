# The public API. `__init__.py` reads this list, and imports each name on first use.

from . import bandits as bandits
from .adversaries.construction import (
    Case as Case,
    Construction as Construction,
    Move as Move,
    observe as observe,
    send as send,
)
from .adversaries.view import View as View
from .checker.legality import Fault as Fault
from .commands.attack import AttackResult as AttackResult, attack as attack
from .commands.catalogue import catalogue as catalogue
from .commands.check import CheckResult as CheckResult, check as check
from .commands.confirm.command import confirm as confirm
from .commands.confirm.result import ConfirmResult as ConfirmResult
from .commands.explain import explain as explain
from .commands.export import export as export
from .commands.hunt.command import hunt as hunt
from .commands.hunt.result import HuntResult as HuntResult
from .commands.names import construction as construction
from .commands.play.command import play as play
from .commands.play.game import Game as Game
from .commands.play.result import PlayResult as PlayResult
from .commands.plot import plot as plot
from .commands.prove import ProveResult as ProveResult, prove as prove
from .commands.show import show as show
from .commands.solve import SolveResult as SolveResult, solve as solve
from .commands.sweep.command import sweep as sweep
from .commands.sweep.file import read_rows as read_rows
from .commands.sweep.result import SweepResult as SweepResult
from .commands.verify import VerifyResult as VerifyResult, verify as verify
from .core.claims import Claim as Claim
from .core.errors import (
    IllegalMove as IllegalMove,
    InputError as InputError,
    LowerboundsError as LowerboundsError,
    SubmissionError as SubmissionError,
    Undecided as Undecided,
)
from .core.numbers import rounds_to_fade as rounds_to_fade
from .formats.trace_file import Round as Round, Trace as Trace, read_trace as read_trace
from .game.agents import Agents as Agents
from .game.instance import Instance as Instance
from .game.problem import Learner as Learner, Problem as Problem, VersionSpace as VersionSpace
