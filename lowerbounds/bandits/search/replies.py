"""The search for each arm's best reply to a profile: simple strategies, then adaptive ones, then ever finer steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from lowerbounds.bandits.search.contest import QUICK, Contest, Group, Reply, plan_for
from lowerbounds.bandits.search.lineage import interleaved
from lowerbounds.bandits.search.opening import (
    Conditions,
    Lie,
    adaptive_conditions,
    lies,
    other_levels,
    simple_strategies,
)
from lowerbounds.bandits.search.schedules import learned_schedules
from lowerbounds.bandits.search.trials import Trials, timeout_of
from lowerbounds.bandits.search.variation import lie_of, varied
from lowerbounds.bandits.strategies.profiles import ArmStrategy, Profile, SubmittedArm
from lowerbounds.bandits.strategies.tactics import HONEST, Tactic

type Candidates = Sequence[Sequence[ArmStrategy]]
"""Some strategies for each arm."""

MOST_REFINED = 4
"""Of many arms, only so many get more than the simple strategies."""

_OPENING_RUNS = 8
_MOST_LIES = 3
_ADAPTIVE_SIZE = 1.5
"""The grid of adaptive strategies gets the runs of so many generations."""


@dataclass(frozen=True)
class Replies:
    best: list[Reply | None]
    """For each arm. None if nothing that was tried did better than the profile."""
    tried: int
    adaptive: list[int]
    """The arms for which adaptive strategies were tried."""
    skipped: str | None
    """What a limit left no room for."""
    tried_given: bool
    """True if some strategies were given, and each of them was played."""

    @property
    def strategies(self) -> list[ArmStrategy | None]:
        return [reply and reply.strategies[0] for reply in self.best]


def best_replies(
    trials: Trials,
    profile: Profile,
    given: Candidates,
    known: Candidates = (),
    *,
    name: str,
    share: float = 1,
    quick: bool = False,
) -> Replies:
    """For each arm, the strategy that gained it most while the others followed `profile`.

    The `given` strategies are all varied, and the `known` ones if they do well. A `quick` search tries no adaptive
    strategies but these. Each generation gets this `share` of the usual runs.
    """
    game, arms = trials.game, range(len(profile))
    contest = Contest(trials, profile, share)
    for arm in arms:
        contest.enter((arm,), [(each,) for each in given[arm]], given=True)
        opening = [*simple_strategies(game, profile, arm), *(known[arm] if known else ())]
        opening += [HONEST] * (profile[arm] != ((HONEST, 1.0),))
        contest.enter((arm,), [(each,) for each in opening])
    trials.progress(f"{name}: simple strategies")
    contest.play([(arm,) for arm in arms], contest.runs(_OPENING_RUNS))
    skipped = "a full trial of simple strategies, and all adaptive ones" if trials.stopped else None
    hopeful = sorted((group for group, room in contest.headroom.items() if room), key=lambda each: -contest.gain(each))
    groups, adaptive = [each for rank, each in enumerate(hopeful) if rank < MOST_REFINED or given[each[0]]], []
    if groups and not quick and not trials.stopped and trials.reserved and not trials.has_time(_ADAPTIVE_SIZE):
        trials.stopped, skipped = timeout_of(trials.budget), "adaptive strategies, and finer steps"
    if groups and not quick and not trials.stopped:
        trials.progress(f"{name}: adaptive strategies, gain {contest.gain(groups[0]):,.0f}")
        _try_adaptive(contest, groups)
        skipped = "a full trial of adaptive strategies, and finer steps" if trials.stopped else None
        adaptive = [] if trials.stopped else sorted(arm for (arm,) in groups)
    if groups and not trials.stopped:
        plan = QUICK if quick else plan_for(trials.effort)
        contest.refine(groups, plan, name, final=not quick)
        if trials.stopped:
            left = len(plan) - contest.generations
            skipped = f"{left} of {len(plan)} generations of finer steps" if left else "a last comparison of the best"
    tried_given = any(given) and all(((arm,), (each,)) in contest.tried for arm in arms for each in given[arm])
    return Replies([contest.best.get((arm,)) for arm in arms], len(contest.tried), adaptive, skipped, tried_given)


def _try_adaptive(contest: Contest, groups: Sequence[Group]) -> None:
    """As many as the allowance has room for, taking from each kind in turn."""
    trials, game = contest.trials, contest.trials.game
    learned = []
    if game.theta_known:
        bids = [each.to for each in _promising_lies(contest, groups[0]) if isinstance(each, Tactic) and each.to]
        learned = learned_schedules(trials, contest.profile, [arm for (arm,) in groups], [1.0, *bids])
    for group, share in contest.shares(groups).items():
        chosen = _promising_lies(contest, group)
        contest.keep(group, 6)
        grids: list[list[Conditions]] = [learned[::2], learned[1::2], *adaptive_conditions(game)]
        pools = [[varied(lie, each) for each in interleaved(grids)] for lie in chosen]
        # The first lie gets twice the turns of each other one.
        pool = interleaved([pools[0][::2], pools[0][1::2], *pools[1:]])
        room = max(1, round(_ADAPTIVE_SIZE * contest.allowance * share / contest.runs(3)))
        levels = islice(other_levels(game, group[0]), room // 6)
        contest.enter(group, [(each,) for each in islice(dict.fromkeys([*levels, *pool]), room)])
    if not trials.stopped:
        contest.play(groups, contest.runs(_OPENING_RUNS))


def _promising_lies(contest: Contest, group: Group) -> list[Lie]:
    """The lies of the leaders so far, and with θ known also the highest bid and the lowest that always wins."""
    game = contest.trials.game
    plain = lies(game, contest.profile, group[0])
    found = [
        lie_of(each) for (each,) in contest.leaders(group) if not isinstance(each, SubmittedArm) and each != HONEST
    ]
    if not game.theta_known:
        return list(dict.fromkeys([*found, *plain]))[:_MOST_LIES]
    overbids = [each for each in plain if isinstance(each, Tactic) and not each.by and each.to < 1]
    return list(dict.fromkeys([*found[:1], *overbids[-1:], plain[0], *found]))[:_MOST_LIES]
