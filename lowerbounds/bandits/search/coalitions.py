"""The search for two arms that gain selections between them by deviating together."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from lowerbounds.bandits.search.contest import SHORT, Contest, Group, Reply
from lowerbounds.bandits.search.lineage import Deviation, interleaved
from lowerbounds.bandits.search.opening import Conditions, other_levels, simple_strategies
from lowerbounds.bandits.search.replies import MOST_REFINED, Candidates
from lowerbounds.bandits.search.trials import Trials
from lowerbounds.bandits.search.variation import lie_of, varied
from lowerbounds.bandits.strategies.profiles import ArmStrategy, Profile, SubmittedArm
from lowerbounds.bandits.strategies.tactics import HONEST

_MOST_PAIRS = 2
"""So many of the pairs get finer steps."""
_LEADING_LIES = 3
_SHARE = 0.6


def pairs_of(replies: Sequence[Reply | None]) -> list[Group]:
    """The pairs among the few arms that gain most alone."""
    gains = [reply.gain.mean if reply else 0.0 for reply in replies]
    return list(combinations(sorted(sorted(range(len(gains)), key=lambda arm: -gains[arm])[:MOST_REFINED]), 2))


def best_coalition(
    trials: Trials, profile: Profile, replies: Sequence[Reply | None], given: Candidates
) -> Reply | None:
    """The joint deviation that adds most to the selections of its two arms. `replies` are what each does alone."""
    if trials.is_spent():
        return None
    contest, pairs = Contest(trials, profile, _SHARE), pairs_of(replies)
    alone = [[*(reply.strategies if reply else ()), *own] for reply, own in zip(replies, given, strict=True)]
    for pair in pairs:
        room = max(8, contest.allowance // contest.runs(3) // len(pairs))
        contest.enter(pair, islice(dict.fromkeys(_joint_deviations(trials, profile, pair, alone)), room))
    trials.progress("coalitions: opening")
    contest.play(pairs, contest.runs(8))
    hopeful = sorted((pair for pair in pairs if contest.headroom.get(pair)), key=lambda pair: -contest.gain(pair))
    if hopeful and not trials.stopped:
        contest.refine(hopeful[:_MOST_PAIRS], SHORT, "coalitions")
    return contest.best.get(max(hopeful[:_MOST_PAIRS], key=contest.gain)) if hopeful else None


def _joint_deviations(trials: Trials, profile: Profile, pair: Group, alone: Candidates) -> Iterator[Deviation]:
    """Both play what one would alone; both report alike; one backs the other with another lie; they take turns."""
    game = trials.game
    first, second = ([*alone[arm], HONEST] for arm in pair)
    yield from ((one, other) for one in first for other in second if (one, other) != (HONEST, HONEST))
    built_in = [each for each in (*first, *second) if not isinstance(each, SubmittedArm) and each != HONEST]
    simple = list(dict.fromkeys(interleaved([simple_strategies(game, profile, arm) for arm in pair])))
    leading = list(dict.fromkeys([*map(lie_of, built_in), *simple]))[:_LEADING_LIES]
    alike: list[ArmStrategy] = [*built_in, *interleaved([simple, list(other_levels(game, pair[0]))])]
    backed = [both for lie in leading for other in simple[:8] for both in ((lie, other), (other, lie))]
    turns = [(varied(lie, one), varied(lie, other)) for one, other in _turns(game.rounds) for lie in leading]
    kinds: list[Sequence[Deviation]] = [[(each, each) for each in alike], backed, turns]
    yield from interleaved(kinds)


def _turns(rounds: int) -> Iterator[tuple[Conditions, Conditions]]:
    yield {"stop": 0.5}, {"start": 0.5}
    for turn in (1, 4, 16, 50, 2, 200, 8, 25, 100, 500):
        if turn <= rounds // 4:
            period = {"period": 2 * turn}
            yield period | {"skip": (range(turn),)}, period | {"skip": (range(turn, 2 * turn),)}
