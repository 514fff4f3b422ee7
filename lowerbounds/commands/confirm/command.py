"""`confirm`: which of the sources' claims hold?"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.commands.confirm import lower_bounds, other_papers, upper_bounds
from lowerbounds.commands.confirm.result import ConfirmResult, Finding
from lowerbounds.commands.confirm.settings import DEFAULT_GRID, FULL_GRID, Grid
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import unknown
from lowerbounds.core.numbers import whole
lazy from lowerbounds.commands.confirm.bandit_claims import findings as on_bandits

STUDIES: dict[str, Callable[[Grid], Finding]] = {
    "3.1": upper_bounds.theorem_3_1,
    "3.2": upper_bounds.corollary_3_2,
    "3.3": lower_bounds.theorem_3_3,
    "4.1": upper_bounds.theorem_4_1,
    "4.2": upper_bounds.lemma_4_2,
    "4.3": upper_bounds.lemma_4_3,
    "4.4a": lower_bounds.theorem_4_4_first,
    "4.4b": lower_bounds.theorem_4_4_second,
    "C.1": lower_bounds.observation_c_1,
    "rook": lower_bounds.rook_repair,
    "hubs": lower_bounds.unequal_degrees,
    "epochs": upper_bounds.costs_add,
    "biased-majority": other_papers.biased_majority,
    "uniform-mix": other_papers.uniform_mix,
    "hidden-index": other_papers.hidden_index,
}
BANDITS = "bandits"


@command(
    Parameter("only", "KEYS", "Such as 3.3, 4.4a, 4.4b, C.1, rook, epochs or bandits.", multiple=True),
    shared.SEED,
    *shared.LIMITS,
    replace(shared.FULL, only=None),
    shared.JSON,
    details="With --full, the grids are larger and are printed.",
)
def confirm(*, full: bool = False, only: Iterable[str] | str = (), seed: int = 0) -> ConfirmResult:
    """Test every numbered result of the paper, our own, three from other papers, and the slides' claims on bandits.

    `full` takes larger grids. `only` picks results by their keys in `STUDIES`, or "bandits".
    """
    known = [*STUDIES, BANDITS]
    keys = [key.strip() for each in ([only] if isinstance(only, str) else only) for key in each.split(",")] or known
    for key in keys:
        if key not in known:
            raise unknown("result", key, known)
    grid = replace(FULL_GRID if full else DEFAULT_GRID, seed=whole(seed, "seed", 0))
    findings: list[Finding] = []
    interruption = Budget(float("inf"), memory=10**9)
    for key in dict.fromkeys(keys):
        found = on_bandits(full, seed) if key == BANDITS else [STUDIES[key](grid)]
        if interruption.spent():  # this result was cut short, and those to come would be
            return ConfirmResult(tuple(findings), complete=False)
        findings += found
    return ConfirmResult(tuple(findings))
