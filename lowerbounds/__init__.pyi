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
from .api.attack import attack as attack
from .api.catalogue import catalogue as catalogue, export as export
from .api.check import check as check
from .api.confirm import confirm as confirm
from .api.explain import explain as explain
from .api.hunt import hunt as hunt
from .api.names import construction as construction
from .api.play import play as play
from .api.plot import plot as plot
from .api.prove import prove as prove
from .api.show import show as show
from .api.solve import solve as solve
from .api.sweep import sweep as sweep
from .api.verify import verify as verify
from .core.claims import Claim as Claim
from .core.errors import (
    IllegalMove as IllegalMove,
    InputError as InputError,
    LowerboundsError as LowerboundsError,
    SubmissionError as SubmissionError,
    Undecided as Undecided,
)
from .core.numbers import rounds_to_fade as rounds_to_fade
from .game.agents import Agents as Agents
from .game.instance import Instance as Instance
from .game.player import Learner as Learner
from .game.problem import Problem as Problem, VersionSpace as VersionSpace
from .results.attack import AttackResult as AttackResult
from .results.check import CheckResult as CheckResult
from .results.confirm import ConfirmResult as ConfirmResult
from .results.hunt import HuntResult as HuntResult
from .results.play import PlayResult as PlayResult
from .results.prove import ProveResult as ProveResult
from .results.solve import SolveResult as SolveResult
from .results.sweep import SweepResult as SweepResult
from .results.verify import VerifyResult as VerifyResult
from .studies.game import Game as Game
from .studies.sweep_file import read_rows as read_rows
from .traces.legality import Fault as Fault
from .traces.trace_file import Round as Round, Trace as Trace, read_trace as read_trace
