"""Approximate equilibria among the arms, by a double oracle from each of several profiles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import inf, prod

import numpy as np

from lowerbounds.bandits.instances import Floats
from lowerbounds.bandits.search.opening import lies
from lowerbounds.bandits.search.replies import Candidates, Replies, best_replies
from lowerbounds.bandits.search.small_game import solution
from lowerbounds.bandits.search.trials import Trials
from lowerbounds.bandits.search.variation import bolder
from lowerbounds.bandits.strategies.profiles import ArmStrategy, Profile, SubmittedArm, deviating, honesty, pure
from lowerbounds.bandits.strategies.tactics import HONEST

_MOST_STEPS = 40
_MOST_PROFILES = 4096
_TABLE_RUNS, _GAIN_RUNS = 48, 128
_BOLDNESS = 0.7
_SHARE = 0.4
"""Of the usual runs, for each of the many searches for replies."""
_AS_ALONE = "all lying as each would alone"
"""This start is only tested. The steps from the first start soon list the same strategies."""


@dataclass
class Candidate:
    """The least exploitable profile so far from one start."""

    start: str
    profile: Profile
    replies: Sequence[ArmStrategy | None]
    temptation: float = inf
    """The most that one of those replies gained in the search."""
    searched: bool = False
    """Whether the replies come from a thorough search that ran to its end."""
    stopped: str | None = None
    """The limit that ended the steps from this start."""


def equilibria(
    trials: Trials, profile: Profile, replies: Replies, given: Candidates, tolerance: float
) -> list[Candidate]:
    """A candidate from each start. `replies` are those to `profile`, which is the first start.

    Every start is tested before any is improved, so that a lack of time does not hide one that is an equilibrium.
    """
    starts = _starts(trials, profile, replies)
    payoffs: dict[tuple[ArmStrategy, ...], Floats] = {}
    oracles = [_DoubleOracle(trials, name, start, given, tolerance, payoffs) for start, name in starts.items()]
    steps = [oracle.steps(replies if oracle.profile == profile else None) for oracle in oracles]
    for step in steps:
        next(step, None)
    for step, oracle in zip(steps, oracles, strict=True):
        for _ in step if oracle.best.start != _AS_ALONE else ():
            pass
    return [oracle.best for oracle in oracles]


def _starts(trials: Trials, profile: Profile, replies: Replies) -> dict[Profile, str]:
    honest = honesty(trials.game)
    starts = {profile: "honesty" if profile == honest else "the given profile"}
    boldest = pure(*(lies(trials.game, honest, arm)[0] for arm in range(len(profile))))
    starts.setdefault(boldest, "all at their highest reports")
    if found := [reply for reply in replies.best if reply]:
        (lie,) = max(found, key=lambda reply: reply.gain.mean).strategies
        each_own = (own or (HONEST if isinstance(lie, SubmittedArm) else lie) for own in replies.strategies)
        starts.setdefault(pure(*each_own), _AS_ALONE)
    starts.setdefault(honest, "honesty")
    return starts


class _DoubleOracle:
    """Add each reply that pays to its arm's list, solve the small game among the listed strategies, and search for
    replies to that solution. Following only the newest replies would cycle.

    A reply is listed with the highest bids that keep most of its gain, or else the arms would outbid each other by a
    millionth at each step.
    """

    def __init__(
        self,
        trials: Trials,
        start: str,
        profile: Profile,
        given: Candidates,
        tolerance: float,
        payoffs: dict[tuple[ArmStrategy, ...], Floats],
    ) -> None:
        self.trials, self.profile, self.given, self.tolerance, self.payoffs = trials, profile, given, tolerance, payoffs
        self.listed = [[strategy for strategy, _ in mixture] for mixture in profile]
        self.best = Candidate(start, profile, [None] * len(profile))

    def steps(self, replies: Replies | None) -> Iterator[None]:
        """Pauses after each profile that is no equilibrium."""
        trials, best = self.trials, self.best
        if replies is not None:
            best.replies, best.searched = replies.strategies, replies.skipped is None
        for step in range(1, _MOST_STEPS + 1):
            if trials.stopped:
                break
            gains = self._test(step, replies, thorough=replies is not None)
            if gains is not None and self._is_settled() and not best.searched:
                gains = self._test(step, None, thorough=True)
            if gains is None:
                break
            if self._is_settled():
                return
            replies = None
            yield
            if not self._extend(gains):
                break
        best.stopped = best.stopped or trials.stopped or f"the limit of {_MOST_STEPS} steps"
        if not trials.stopped and not best.searched:  # it may be within the whole tolerance all the same
            self.profile = best.profile
            self._test(_MOST_STEPS, None, thorough=True)

    def _is_settled(self) -> bool:
        """Well within the tolerance, to leave room for a thorough search and for the error of measuring again."""
        share = 0.75 if self.best.searched else 0.5
        return self.best.profile == self.profile and self.best.temptation <= share * self.tolerance

    def _test(self, step: int, replies: Replies | None, *, thorough: bool) -> list[dict[ArmStrategy, float]] | None:
        """What each arm gains by its reply to the current profile, and by bolder ones. None if a limit was met."""
        trials, profile, best = self.trials, self.profile, self.best
        if replies is None:
            name = f"equilibrium from {best.start}, step {step}"
            anywhere = zip(*self.payoffs, *product(*self.listed), best.replies, strict=True)
            known = [list(filter(None, dict.fromkeys(strategies))) for strategies in anywhere]
            replies = best_replies(trials, profile, self.given, known, name=name, share=_SHARE, quick=not thorough)
        ladders = [bolder(reply) if reply else [] for reply in replies.strategies]
        tried = [deviating(profile, [arm], [each]) for arm, ladder in enumerate(ladders) for each in ladder]
        means = iter(trials.means([profile, *tried], _GAIN_RUNS) if tried and not trials.stopped else ())
        if trials.stopped:
            return None
        base = next(means, np.zeros(len(profile)))
        gains = [{each: float(next(means)[arm] - base[arm]) for each in ladder} for arm, ladder in enumerate(ladders)]
        most = max((gain[ladder[0]] for gain, ladder in zip(gains, ladders, strict=True) if ladder), default=0.0)
        if most < best.temptation or profile == best.profile or (best.searched and most <= self.tolerance / 2):
            best.profile, best.replies, best.temptation = profile, replies.strategies, most
            best.searched = thorough and replies.skipped is None
        return gains

    def _extend(self, gains: Sequence[dict[ArmStrategy, float]]) -> bool:
        """List the replies that pay, and move to the solution of the small game. False if a limit was met."""
        for strategies, gain in zip(self.listed, gains, strict=True):
            enough = max(_BOLDNESS * max(gain.values(), default=0), self.tolerance / 4)
            strategies += [each for each in gain if gain[each] >= enough and each not in strategies][-1:]
        if prod(map(len, self.listed)) > _MOST_PROFILES:
            self.best.stopped = f"the limit of {_MOST_PROFILES:,} combinations of strategies"
            return False
        cells = list(product(*self.listed))
        if new := [cell for cell in cells if cell not in self.payoffs]:
            self.payoffs.update(zip(new, self.trials.means([pure(*cell) for cell in new], _TABLE_RUNS), strict=False))
        if not self.trials.stopped:
            self.profile = solution(self.listed, np.array([self.payoffs[cell] for cell in cells]))
        return not self.trials.stopped
