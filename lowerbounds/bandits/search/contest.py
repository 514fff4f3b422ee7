"""Improving deviations from one profile over a few generations, each of which is played as one wide comparison."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lowerbounds.bandits.instances import Floats
from lowerbounds.bandits.search.lineage import Deviation, Lineage, interleaved
from lowerbounds.bandits.search.opening import lies
from lowerbounds.bandits.search.trials import USUAL_RUNS, Trials, timeout_of
from lowerbounds.bandits.search.variation import conditions_of, lie_of
from lowerbounds.bandits.statistics import Estimate, estimate, is_positive
from lowerbounds.bandits.strategies.profiles import Profile, SubmittedArm, deviating
from lowerbounds.bandits.strategies.tactics import Tactic

type Group = tuple[int, ...]
"""The arms that deviate together, and share their gains."""


class Generation(NamedTuple):
    runs: int
    """For each candidate, if a generation has the usual allowance."""
    step: float
    lineages: int


THOROUGH = (Generation(4, 0.8, 8), Generation(8, 0.5, 5), Generation(14, 0.3, 3), Generation(24, 0.15, 2))
SHORT = (Generation(8, 0.7, 4), Generation(16, 0.3, 2))
QUICK = (Generation(12, 0.4, 3),)


def plan_for(effort: float) -> Sequence[Generation]:
    """However few runs a generation has, it must play every round. So effort sets their number too."""
    return SHORT if effort < 0.5 else THOROUGH if effort < 2 else [each for each in THOROUGH for _ in range(2)]


_MOST_RUNS = 256
_FINALISTS = 3
_OTHER_LIES = 6


class Reply(NamedTuple):
    """The best deviation that was found for a group."""

    arms: Group
    strategies: Deviation
    gain: Estimate
    """In the runs that chose it, and so on the high side."""
    runs: int


class Contest:
    def __init__(self, trials: Trials, profile: Profile, share: float = 1) -> None:
        """`share` is the part of the usual allowance of runs that a generation gets."""
        self.trials, self.profile, self.allowance = trials, profile, math.ceil(trials.allowance * share)
        self.lineages: dict[Group, dict[object, Lineage]] = {}
        self.best: dict[Group, Reply | None] = {}
        """None if no candidate beat the profile itself."""
        self.headroom: dict[Group, float] = {}
        """The rounds in which the group is not selected under the profile: no deviation can gain more."""
        self.tried: set[tuple[Group, Deviation]] = set()
        self.generations = 0
        self.cost = trials.game.rounds**0.5 / 20
        """What one more parameter must earn, so that luck does not adorn a strategy."""

    def runs(self, usual: int) -> int:
        """A smaller allowance is met partly by fewer runs, and partly by fewer candidates."""
        return max(1, round(usual * math.sqrt(self.allowance / USUAL_RUNS)))

    def enter(self, group: Group, deviations: Iterable[Deviation], *, given: bool = False) -> None:
        """Deviations of one form share a lineage, except that each `given` one has its own."""
        lineages = self.lineages.setdefault(group, {})
        for deviation in deviations:
            lineage = lineages.setdefault(deviation if given else _form(deviation), Lineage([], given=given))
            lineage.members.append(deviation)

    def play(self, groups: Sequence[Group], most_runs: int = _MOST_RUNS) -> None:
        """Compare all current candidates of these groups, and rank them."""
        pools = [interleaved([each.members for each in self._ranked(group)]) for group in groups]
        entries = interleaved(
            [[(group, each) for each in dict.fromkeys(pool)] for group, pool in zip(groups, pools, strict=True)]
        )
        runs = min(most_runs, max(1, self.allowance // (len(entries) + 1)))
        outcome = self.trials.compare([self.profile, *(deviating(self.profile, *each) for each in entries)], runs)
        gains: dict[Group, dict[Deviation, Floats]] = {}
        changes = outcome.changes()
        joint = {group: changes.take(group, axis=1).sum(axis=1) for group in groups}
        for row, (group, deviation) in enumerate(entries[: len(changes)]):
            gains.setdefault(group, {})[deviation] = joint[group][row]
            self.tried.add((group, deviation))
        for group, samples in gains.items():
            selected = outcome.selections[0].take(group, axis=0).sum(axis=0).mean() / max(1, outcome.rounds[0])
            self.headroom[group] = self.trials.game.rounds * (1 - selected)
            # A generation that was cut short counts only if it has beaten the best so far all the same.
            if not self.trials.stopped or max(map(np.mean, samples.values())) > self.gain(group):
                self._rank(group, samples)

    def _rank(self, group: Group, gains: Mapping[Deviation, Floats]) -> None:
        """The group's best is the simplest candidate that these runs cannot tell from the one with the top score."""
        means = dict(zip(gains, np.mean(list(gains.values()), axis=1).tolist(), strict=True))
        scores = {each: mean - min(self.cost, abs(mean) / 100) * _parameters(each) for each, mean in means.items()}
        for lineage in self.lineages[group].values():
            lineage.rank(scores)
        top = max(scores, key=scores.__getitem__)
        as_good = (
            each
            for each in sorted(scores, key=lambda each: (_parameters(each), -scores[each]))
            if means[each] >= 0.97 * means[top] and not is_positive(estimate(gains[top] - gains[each]), errors=1)
        )
        winner = next(as_good, top)
        reply = Reply(group, winner, estimate(gains[winner]), len(gains[winner]))
        self.best[group] = reply if means[winner] > 0 else None

    def _ranked(self, group: Group) -> list[Lineage]:
        return sorted(self.lineages[group].values(), key=lambda each: (not each.given, -each.score))

    def leaders(self, group: Group) -> list[Deviation]:
        return [each.leader for each in sorted(self.lineages[group].values(), key=lambda each: -each.score)]

    def keep(self, group: Group, count: int) -> list[Lineage]:
        """End all lineages but the best few and those that the user gave."""
        ranked = self._ranked(group)
        kept = ranked[: count + sum(each.given for each in ranked)]
        self.lineages[group] = {key: each for key, each in self.lineages[group].items() if each in kept}
        return kept

    def shares(self, groups: Sequence[Group]) -> dict[Group, float]:
        """How the groups divide a generation. Most goes to the one that gains most, unless it can hardly gain more."""
        weights = {group: 1.0 if self.gain(group) < 0.98 * self.headroom[group] else 0.25 for group in groups}
        weights[max(groups, key=self.gain)] *= max(1.5, len(groups) - 1)
        return {group: weight / sum(weights.values()) for group, weight in weights.items()}

    def gain(self, group: Group) -> float:
        return reply.gain.mean if (reply := self.best.get(group)) else 0.0

    def refine(self, groups: Sequence[Group], plan: Sequence[Generation], name: str, *, final: bool = True) -> None:
        """Breed and play the generations of the plan, then a final among the best. Short of time, skip to that."""
        trials, hurried = self.trials, False
        for number, (usual_runs, step, lineages) in enumerate(plan, 1):
            hurried = final and not trials.has_time(1.25)
            if trials.stopped or hurried:
                break
            trials.progress(f"{name}: generation {number} of {len(plan)}, gain {max(map(self.gain, groups)):,.0f}")
            for group, share in self.shares(groups).items():
                candidates = self.allowance * share / self.runs(usual_runs)
                self._breed(group, candidates, max(1, min(lineages, round(math.sqrt(candidates / 3)))), step)
            self.play(groups)
            self.generations += not trials.stopped
        hurried |= final and not trials.has_time(0)
        if final and not trials.stopped and trials.has_time(0):
            for group, share in self.shares(groups).items():
                self.keep(group, math.ceil(_FINALISTS * share))[0].simplify()
            self.play(groups)
        if hurried and not trials.stopped:
            trials.stopped = timeout_of(trials.budget)

    def _breed(self, group: Group, candidates: float, count: int, step: float) -> None:
        """Better lineages get more candidates."""
        game, rng = self.trials.game, np.random.default_rng(self.trials.fresh_seed())
        leaders, kept = self.leaders(group)[: count + 2], self.keep(group, count)
        theirs = [lie_of(each[0]) for each in leaders if not isinstance(each[0], SubmittedArm)]
        other_lies = list(dict.fromkeys([*theirs, *lies(game, self.profile, group[0])]))[:_OTHER_LIES]
        weights = 1 / np.arange(2, len(kept) + 2)
        for lineage, weight in zip(kept, weights / weights.sum(), strict=True):
            others = [each for each in leaders if each != lineage.leader]
            lineage.breed(game, round(candidates * weight) - len(lineage.members), step, other_lies, others, rng)


def _parameters(deviation: Deviation) -> int:
    return sum(len(each.changed) for each in deviation if not isinstance(each, SubmittedArm))


def _form(deviation: Deviation) -> object:
    """Which parameters are set. With θ known the lie is left out, since every lineage tries the others' lies."""
    return tuple(
        each
        if isinstance(each, SubmittedArm)
        else tuple(conditions_of(each) if isinstance(each, Tactic) else each.changed)
        for each in deviation
    )
