"""The search for an arm's best reply to the others: a coarse grid, then ever finer steps around the leaders."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain

from lowerbounds.bandits.candidates import neighbours, opening, simpler
from lowerbounds.bandits.game import BanditGame, is_batched
from lowerbounds.bandits.instances import Floats
from lowerbounds.bandits.simulation import ArmStrategy, Profile, batch_width, deviating, simulate
from lowerbounds.bandits.tactics import HONEST, Tactic
from lowerbounds.core.budget import Budget, OutOfBudget

SEARCHING, MEASURING = range(2)
"""The second word of a seed, so that what is measured never shares luck with what was searched."""

_STAGES = ((8, 1 / 4, 6), (12, 1 / 16, 4), (24, 1 / 64, 2), (32, 0.0, 3), (128, 0.0, 1))
"""Runs for each candidate, the step to their neighbours (0 to simplify instead), and how many leaders go on."""
_QUICK_STAGES = (*_STAGES[:2], (16, 0.0, 2), (96, 0.0, 1))
_PLAIN_SHARE = 4
"""A mechanism that plays one run at a time gets this many times fewer runs."""


class ReplySearch:
    def __init__(self, game: BanditGame, seed: int, budget: Budget) -> None:
        self.game, self.seed, self.budget = game, seed, budget
        self.draws = self.played = 0
        self.parameter_cost = game.rounds**0.5 / 10
        """What one more parameter must earn, so that luck does not adorn a strategy."""
        self.stopped: str | None = None
        """The limit that cut the search short."""

    def selections(self, profiles: Sequence[Profile], runs: int) -> list[Floats]:
        """Each arm's mean selections under each profile, on luck not used before; fewer if the budget ends."""
        runs = runs if is_batched(self.game.mechanism) else max(1, runs // _PLAIN_SHARE)
        self.draws += 1
        size = max(1, batch_width(self.game) // runs)
        means: list[Floats] = []
        try:
            for first in range(0, len(profiles), size):
                self.budget.tick()
                group = self._afforded(profiles[first : first + size])
                seed = (self.seed, SEARCHING, self.draws)
                outcome = simulate(self.game, group, runs, seed, budget=self.budget, stratified=True, offset=first)
                means += list(outcome.selections.mean(axis=2))
                self.played += len(group)
            if len(means) < len(profiles):
                self.budget.add_state()
        except OutOfBudget as limit:
            self.stopped = str(limit)
        return means

    def _afforded(self, profiles: Sequence[Profile]) -> list[Profile]:
        self.budget.add_state()
        group = [profiles[0]]
        with suppress(OutOfBudget):
            for profile in profiles[1:]:
                self.budget.add_state()
                group.append(profile)
        return group

    def best_replies(
        self, profile: Profile, known: Sequence[Sequence[ArmStrategy]] = (), *, quick: bool = False
    ) -> list[ArmStrategy]:
        """For each arm, the strategy that won it the most selections while the others followed `profile`."""
        arms = range(len(profile))
        pools = [[*opening(self.game, profile, arm), *(known[arm] if known else ())] for arm in arms]
        best: list[ArmStrategy] = [HONEST for _ in arms]
        for stage, (runs, step, kept) in enumerate(_QUICK_STAGES if quick else _STAGES):
            ranked = [(rank, arm, each) for arm in arms for rank, each in enumerate(dict.fromkeys(pools[arm]))]
            trials = [(arm, each) for _, arm, each in sorted(ranked, key=lambda trial: trial[:2])]
            means = self.selections([deviating(profile, arm, each) for arm, each in trials], runs)
            for arm in arms:
                scored = [(each, mean[arm]) for (who, each), mean in zip(trials, means, strict=False) if who == arm]
                scores = {each: score - self.parameter_cost * each.name.count("=") for each, score in scored}
                leaders = _leaders(scores, kept, varied=stage < 2)
                best[arm] = leaders[0] if leaders else best[arm]
                nearby = (neighbours(self.game, each, step) if step else simpler(each) for each in leaders)
                pools[arm] = [*leaders, *chain.from_iterable(nearby)]
            if self.stopped:
                break
        return best


def _shape(strategy: ArmStrategy) -> tuple[str, ...]:
    return tuple(strategy.changed) if isinstance(strategy, Tactic) else ()


def _leaders(scores: Mapping[ArmStrategy, float], kept: int, *, varied: bool) -> list[ArmStrategy]:
    """The best few, earlier ones first among equals. If `varied`, no two of them set the same parameters."""
    shapes: dict[object, ArmStrategy] = {}
    for each in sorted(scores, key=lambda each: -scores[each]):
        shapes.setdefault((varied and _shape(each)) or each, each)
    return list(shapes.values())[:kept]
