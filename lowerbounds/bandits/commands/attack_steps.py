"""The steps of `bandit attack`. Each searches, and then measures what it found on runs that the search never saw."""

import math
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from lowerbounds.bandits.commands.attack_findings import ArmReply, Equilibrium, Finding, SoloFinding
from lowerbounds.bandits.commands.setting import RUNS
from lowerbounds.bandits.exact import QUICK_STEPS, BestReply
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import Linear
from lowerbounds.bandits.measurement import Measurement, measure
from lowerbounds.bandits.search.coalitions import best_coalition
from lowerbounds.bandits.search.contest import Reply
from lowerbounds.bandits.search.equilibrium import Candidate, equilibria
from lowerbounds.bandits.search.pacing import FEWEST_RUNS, Pace
from lowerbounds.bandits.search.replies import Candidates, Replies, best_replies
from lowerbounds.bandits.search.trials import MEASURING, Trials, timeout_of
from lowerbounds.bandits.simulation import simulate
from lowerbounds.bandits.statistics import Estimate, estimate, is_positive, runs_to_refute
from lowerbounds.bandits.strategies.profiles import ArmStrategy, Profile, SubmittedArm, deviating, honesty
from lowerbounds.bandits.strategies.tactics import HONEST
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import InputError

_COMPARING, _DEVIATION, _TEMPTATION, _EQUILIBRIUM, _HARM, _COALITION = range(1, 7)
"""The last word of each measurement's seed."""
_MOST_DEFAULT_RUNS = 2000
_FEW_ARMS = 5
"""With more arms than this, the replies of all arms share the runs that so many would get."""
_FOR_BOUNDED = 2
"""The search with reports of any length leaves time for so many comparisons with bounded ones."""
_SPARE = 0.05
"""The part of the timeout that is left for starting and printing."""


class AttackSteps:
    def __init__(
        self,
        game: BanditGame,
        baseline: Profile,
        given: Candidates,
        seed: int,
        runs: int | None,
        effort: float,
        budget: Budget,
        progress: Callable[[str], object] | None,
    ) -> None:
        self.game, self.baseline, self.given, self.seed, self.budget = game, baseline, given, seed, budget
        self.trials = Trials(game, seed, budget, effort, progress)
        self.options: dict[str, Any] = {"parallel": True, "on_rounds": self.trials.on_rounds}
        self.unfinished: dict[str, str | None] = {}
        """What there was no room for, and under which limit."""
        self.runs, self.most_runs = (RUNS, _MOST_DEFAULT_RUNS) if runs is None else (runs, runs)
        self.few = min(self.runs, max(FEWEST_RUNS, self.runs * _FEW_ARMS // game.instance.arms))
        """The runs for comparing the replies of all arms."""
        self.pace = Pace(game, baseline) if budget.timeout < math.inf else None
        if runs is None:
            self.runs = self._fitting(2, self.runs, budget.left / 4, "measuring what was found")
        self.measuring = self.pace.seconds(2, self.runs) if self.pace else 0.0
        """The seconds that measuring one finding is expected to take."""
        self.comparing = self.pace.seconds(game.instance.arms + 1, FEWEST_RUNS) if self.pace else 0.0
        """The least that comparing the replies of all arms is expected to take."""

    def _fitting(self, profiles: int, runs: int, seconds: float, purpose: str) -> int:
        fewer = self.pace.runs(profiles, runs, seconds) if self.pace else runs
        if fewer < runs:
            self.unfinished[f"{runs - fewer:,} of the {runs:,} runs for {purpose}"] = timeout_of(self.budget)
        return fewer

    def _begin_search(self, sparing: float) -> Trials:
        """All searches count their states together. Each ends in time for the measurements that follow it."""
        trials, spare = self.trials, _SPARE * self.budget.timeout
        states, trials.budget = trials.budget.states, self.budget.part(sparing=sparing + spare)
        trials.budget.states, trials.stopped = states, None
        return trials

    def _measure(self, profile: Profile, purpose: int, arms: tuple[int, ...] = (), runs: int = 0) -> Measurement:
        self.trials.progress("measuring on fresh runs")
        seed = (self.seed, MEASURING, purpose)
        return measure(self.game, profile, runs or self.runs, seed, arms, self.baseline, **self.options)

    def _attempt(self, reply: Reply, purpose: int, claim: float | None) -> Measurement:
        """The runs are fixed from other runs, before the test of the claim begins, so the risk of the test stands."""
        testable = claim is not None and abs(claim) < self.game.rounds
        needed = runs_to_refute(reply.gain, reply.runs, claim or 0, -self.game.rounds) if testable else 0
        profile = deviating(self.baseline, reply.arms, reply.strategies)
        return self._measure(profile, purpose, reply.arms, max(self.runs, min(needed, self.most_runs)))

    def _effects(
        self, profile: Profile, replies: Sequence[ArmStrategy | None], purpose: int
    ) -> tuple[list[Estimate], list[float], int]:
        """What each arm gains by its reply, the mean regret under it, and the runs that these come from."""
        tried = [profile if each is None else deviating(profile, [arm], [each]) for arm, each in enumerate(replies)]
        played = list(dict.fromkeys([profile, *tried]))
        if len(played) == 1:
            return [estimate(np.zeros(self.few))] * len(replies), [0.0] * len(replies), self.few
        self.trials.progress("comparing replies on fresh runs")
        runs = self._fitting(len(played), self.few, self.budget.left - self.measuring, "comparing replies")
        outcome = simulate(self.game, played, runs, (self.seed, MEASURING, purpose), **self.options)
        rows = [played.index(each) for each in tried]
        gains = [estimate(outcome.selections[row, arm] - outcome.selections[0, arm]) for arm, row in enumerate(rows)]
        return gains, outcome.regret[rows].mean(axis=1).tolist(), runs

    def exact_gains(self, *, insist: bool, untimed: bool) -> Sequence[float | None]:
        """By dynamic programming, where that applies and is quick. If `untimed`, its time comes on top."""
        try:
            if self.baseline != honesty(self.game):
                raise InputError("The exact best reply is to honest rivals, so it cannot be had with --profile.")
            programmes = [BestReply(self.game, arm) for arm in range(self.game.instance.arms)]
            if insist or sum(each.steps for each in programmes) <= QUICK_STEPS:
                budget = Budget(math.inf) if untimed else self.budget.part(1 / 2)
                with self.budget.paused() if untimed else nullcontext():
                    return [each.gain(budget) for each in programmes]
        except OutOfBudget as limit:
            self.unfinished["the exact best reply"] = str(limit)
            if insist:
                warnings.warn(f"The exact best reply is left out: it stopped at {limit}.", stacklevel=1)
        except InputError:
            if insist:
                raise
        return [None] * self.game.instance.arms

    def deviation(self, claim: float | None, optima: Sequence[float | None]) -> SoloFinding:
        """The best that one arm alone was found to do."""
        trials = self._begin_search(min(self.measuring + self.comparing, self.budget.left / 2))
        trials.reserved = _FOR_BOUNDED * self._has_bounded_twin()
        found = self._search("deviation", self.given)
        trials.reserved = 0
        replies = {reply.arms[0]: reply for reply in found.best if reply}
        compared = found.strategies if len(replies) > 1 else [None] * len(self.baseline)
        gains, regrets, runs = self._effects(self.baseline, compared, _COMPARING)
        if len(replies) > 1:
            paying = (arm for arm in replies if is_positive(gains[arm]))
            replies = {arm: replies[arm]._replace(gain=gains[arm], runs=runs) for arm in paying}
        if winner := max(replies.values(), key=lambda reply: reply.gain.mean, default=None):
            attempt = self._attempt(winner, _DEVIATION, claim)
            gains[winner.arms[0]] = attempt.estimate("gain")
        else:
            attempt = self._measure(self.baseline, _DEVIATION)
        nothing = estimate(np.zeros(attempt.runs))
        rows = [
            ArmReply(strategy, gain, exact, regret)
            if strategy is not None and is_positive(gain)
            else ArmReply(None, nothing, exact, 0.0)
            for strategy, gain, exact, regret in zip(found.strategies, gains, optima, regrets, strict=True)
        ]
        return SoloFinding(attempt, trials.stopped, tuple(rows), found, tuple(gains))

    def _has_bounded_twin(self) -> bool:
        return not self.game.theta_known and self.game.max_norm is None and self.baseline == honesty(self.game)

    def bounded_deviation(self) -> Finding | None:
        """If reports may have any length: the same search under the rule that none is longer than a true one."""
        unbounded, name = self.game, "deviation with bounded reports"
        if not isinstance(unbounded.instance, Linear) or not self._has_bounded_twin():
            return None
        trials = self._begin_search(self.measuring)
        self.game = trials.game = replace(unbounded, max_norm=unbounded.instance.tightest_bound)
        # A submitted arm was not told of this rule, and might break it.
        found = self._search(name, [[each for each in own if not isinstance(each, SubmittedArm)] for own in self.given])
        finding = None
        if winner := max(filter(None, found.best), key=lambda reply: reply.gain.mean, default=None):
            finding = Finding(self._attempt(winner, _DEVIATION, None), trials.stopped)
        elif not trials.stopped:
            finding = Finding(self._measure(self.baseline, _DEVIATION), None)
        self.game = trials.game = unbounded
        return finding

    def _search(self, name: str, given: Candidates) -> Replies:
        found = best_replies(self.trials, self.baseline, given, name=name)
        if found.skipped:
            self.unfinished[f"{name}: {found.skipped}"] = self.trials.stopped
        return found

    def shown_profile(self, alone: SoloFinding) -> Measurement:
        """The deviation if it pays, and otherwise the profile that nobody was found to leave."""
        return alone.attempt if alone.measurement is alone.attempt else self._measure(self.baseline, _HARM)

    def most_harmful(self, alone: SoloFinding) -> list[Measurement]:
        """The paying reply with the most regret, unless that is the deviation."""
        paying = {arm: reply for arm, reply in enumerate(alone.replies) if reply.strategy is not None}
        worst = max(paying, key=lambda arm: paying[arm].regret, default=None)
        if worst is None or (worst,) == alone.attempt.deviators:
            return []
        return [self._measure(deviating(self.baseline, [worst], [paying[worst].strategy or HONEST]), _HARM, (worst,))]

    def coalition(self, alone: SoloFinding, claim: float | None) -> Finding:
        trials = self._begin_search(self.measuring)
        reply = best_coalition(trials, self.baseline, alone.search.best, self.given)
        if trials.stopped:
            self.unfinished["finer steps for coalitions" if reply else "coalitions"] = trials.stopped
        attempt = alone.attempt.side("baseline") if reply is None else self._attempt(reply, _COALITION, claim)
        return Finding(attempt, trials.stopped)

    def equilibria(self, alone: SoloFinding, tolerance: float, *, leave_time: bool) -> list[Equilibrium]:
        """One for each start that may have converged, or else the nearest to an equilibrium."""
        for_coalitions = min(self.budget.elapsed / 2, self.budget.left / 4) if leave_time else 0
        trials = self._begin_search(2 * (self.measuring + self.comparing) + for_coalitions)
        found = equilibria(trials, self.baseline, alone.search, self.given, tolerance)
        if trials.stopped:
            cut = [each.start for each in found if each.stopped == trials.stopped]
            self.unfinished[f"the search for equilibria from {'; from '.join(cut) or 'some start'}"] = trials.stopped
        promising = [each for each in found if each.searched and each.temptation <= 1.5 * tolerance]
        chosen = promising or [min(found, key=lambda each: each.temptation)]
        distinct = {each.profile: each for each in reversed(chosen)}
        return [self._measured(each, alone, tolerance, len(found)) for each in reversed(distinct.values())]

    def _measured(self, candidate: Candidate, alone: SoloFinding, tolerance: float, starts: int) -> Equilibrium:
        """One that converged may become a witness. That replays only if its runs were not played beside others."""
        is_known = candidate.profile == self.baseline and candidate.replies == alone.search.strategies
        temptations = alone.gains if is_known else self._effects(candidate.profile, candidate.replies, _TEMPTATION)[0]
        temptation = max(temptations, key=lambda gain: gain.mean)
        known = alone.attempt.side("baseline")
        found = Equilibrium(
            known, temptation, tolerance, candidate.stopped, candidate.searched, candidate.start, starts
        )
        if is_known and not (found.converged and alone.attempt.deviators):
            return found
        return replace(found, measurement=self._measure(candidate.profile, _EQUILIBRIUM))
