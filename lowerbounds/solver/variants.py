"""The value against agents that see the classifier, if they stay on ties, labels may be wrong or origins are told.

No loop over classifiers is needed here either. More positive nodes leave fewer agents that can cause any one mistake.
So to keep to m mistakes, start with every node positive, and turn off each node at which a false positive leaves a
position that costs m more, until there is none. The learner succeeds just if every false negative is then cheap.

A learner that is told the agent first needs, for each agent, only one of its two labels to be a cheap mistake.
Without errors the values of the copies add. With errors, which they share, the copies are solved together.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from lowerbounds.core.bits import lowest, mask_of, members
from lowerbounds.core.budget import Budget
from lowerbounds.game.lives import Lives
from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.rules import Rules
from lowerbounds.solver.base import CountByCountSolver, Reductions, Reply, between


class _Loss(NamedTuple):
    """How `mistakes` are forced from a position, by a mistake in one of its copies.

    With a `drop`, some mistake costs at most that many hypotheses an error. Without, one changes nothing, or keeps
    all of one of `dear`. `agent` is the one to send, if it must be named first.
    """

    lives: Lives
    mistakes: int
    copy: int = 0
    agent: int = 0
    drop: int = 0
    dear: Sequence[_Loss] = ()


class _Defeat(NamedTuple):
    agent: int


class VariantSolver(CountByCountSolver):
    """A state, or a plan, has a position for each part of the game: each copy, or all of them together."""

    def __init__(
        self, rules: Rules, targets: Sequence[int], rounds: int | None, budget: Budget, reductions: Reductions
    ) -> None:
        super().__init__(budget)
        self._rules, self._rounds, self._reductions = rules, rounds, reductions
        self._numbered, self._errors = rules.instance.numbered, rules.errors
        self._wins: dict[Lives, tuple[int, list[int]]] = {}
        """A count that the learner can keep to, and for each copy its classifier, or the agents that it accepts."""
        self._losses: dict[Lives, _Loss] = {}
        self._start(rules.errors.at_start(targets))

    def _start(self, lives: Sequence[int]) -> None:
        self._roots = (tuple(lives),) if self._errors.errors else tuple((bits,) for bits in lives)

    def resume(self, referee: Referee) -> None:
        self._start(referee.lives)

    def _range(self, lives: Lives) -> tuple[int, int]:
        loss, win = self._losses.get(lives), self._wins.get(lives)
        return loss.mistakes if loss else 0, min(_most(lives), win[0]) if win else _most(lives)

    @property
    def bounds(self) -> tuple[int, int]:
        low, high = map(sum, zip(*map(self._range, self._roots), strict=True))
        return min(low, self._rounds or low), min(high, self._rounds or high)

    def _test(self, share: float) -> None:
        lives = next(root for root in self._roots if len(set(self._range(root))) == 2)
        self._loss(lives, between(*self._range(lives), share))

    def _defence(self, is_dear: Callable[[int], bool]) -> int | _Defeat:
        """A classifier of one copy that allows no dear mistake. A mistake is known by the hypotheses that fit it."""
        numbered = self._numbered
        if self._rules.variant.origin_first:
            accepted = 0
            for agent, ones in enumerate(numbered.qualifying):
                if not is_dear(numbered.all_hypotheses ^ ones):
                    accepted |= 1 << agent
                elif is_dear(ones):
                    return _Defeat(agent)
            return accepted
        positives, moves = numbered.all_nodes, partial(self._rules.moves, self._rules.blank_memory)
        while off := mask_of(v for v, y, fits, _ in moves(positives) if not y and positives >> v & 1 and is_dear(fits)):
            self.budget.tick()
            positives ^= off
        missed = (fits for v, y, fits, _ in moves(positives) if y and not positives >> v & 1)
        return _Defeat(0) if any(map(is_dear, missed)) else positives

    @cached_property
    def _least_drop(self) -> tuple[int, int] | None:
        """The least k such that each classifier allows a mistake that at most k hypotheses misfit, and its agent."""
        size = len(self._numbered.hypotheses)

        def defence(drop: int) -> int | _Defeat:
            return self._defence(lambda fitting: size - fitting.bit_count() <= drop)

        drop = 1 + bisect_left(range(1, size + 1), True, key=lambda each: isinstance(defence(each), _Defeat))
        found = defence(drop) if drop <= size and self._reductions.drop_bound else None
        return (drop, found.agent) if isinstance(found, _Defeat) else None

    def _by_drops(self, lives: Lives) -> _Loss:
        if self._least_drop is None:
            return _Loss(lives, 0)
        (drop, agent), most = self._least_drop, max(lives, key=int.bit_count)
        return _Loss(lives, (most.bit_count() - 1) // drop, lives.index(most), agent, drop)

    def _loss(self, lives: Lives, mistakes: int) -> _Loss | None:
        """How more than this many mistakes are forced, or None if a learner can keep to them."""
        if _most(lives) <= mistakes or self._wins.get(lives, (mistakes + 1,))[0] <= mistakes:
            return None
        loss = self._losses.get(lives) or self._by_drops(lives)
        if loss.mistakes <= mistakes:
            self._spend()
            classifiers = []
            for copy in range(len(lives)):
                dear: list[_Loss] = []
                defence = self._defence(cache(partial(self._is_dear, lives, copy, mistakes, dear)))
                if isinstance(defence, _Defeat):
                    loss = _Loss(lives, mistakes + 1, copy, defence.agent, 0, dear)
                    break
                classifiers.append(defence)
            else:
                self._wins[lives] = mistakes, classifiers
                return None
        self._losses[lives] = loss
        return loss

    def _is_dear(self, lives: Lives, copy: int, mistakes: int, dear: list[_Loss], fitting: int) -> bool:
        left = self._errors.after(lives, copy, fitting)
        if left is None or left == lives:  # a mistake that teaches nothing can be repeated
            return left is not None
        if (loss := self._loss(left, mistakes - 1)) is not None:
            dear.append(loss)
        return loss is not None

    def opening(self) -> tuple[Lives, ...]:
        return self._roots

    def _place(self, node: int) -> tuple[int, int, int]:
        """The part of the game, the copy within it, and the node within that."""
        copy, place = divmod(node, self._numbered.size)
        return (0, copy, place) if self._errors.errors else (copy, 0, place)

    def _classifier(self, lives: Lives, copy: int, origin: int | None) -> int:
        win = self._wins.get(lives)
        if win is None or win[0] >= _most(lives):  # a mistake then costs the hypothesis played an error
            return self._numbered.hypotheses[lowest(self._errors.best(lives[copy]))]
        return win[1][copy] if origin is None else self._numbered.reach[origin] * (win[1][copy] >> origin & 1)

    def classifier(self, state: tuple[Lives, ...], origin: int | None = None) -> int:
        if origin is None:
            return self._rules.instance.joined(self._classifier(x, c, None) for x in state for c in range(len(x)))
        part, copy, place = self._place(origin)
        return self._classifier(state[part], copy, place) << origin - place

    def after(self, state: tuple[Lives, ...], node: int, label: int, origin: int | None = None) -> tuple[Lives, ...]:
        (part, copy, place), rules = self._place(node), self._rules
        agent = None if origin is None else origin - node + place
        classifier = self._classifier(state[part], copy, agent if rules.variant.origin_first else None)
        movers = rules.movers(rules.blank_memory, classifier, place) if agent is None else [agent]
        left = self._errors.after(state[part], copy, self._numbered.fitting(movers, label))
        if classifier >> place & 1 == label or left is None:
            return state
        return *state[:part], left, *state[part + 1 :]

    def first_plan(self) -> tuple[_Loss, ...]:
        return tuple(self._losses.get(lives, _Loss(lives, 0)) for lives in self._roots)

    def owed(self, plan: tuple[_Loss, ...]) -> int:
        return sum(loss.mistakes for loss in plan)

    def _next(self, plan: tuple[_Loss, ...]) -> tuple[int, int]:
        """The part and the copy of the next mistake."""
        part = next(number for number, loss in enumerate(plan) if loss.mistakes)
        return part, part + plan[part].copy

    def origin(self, plan: tuple[_Loss, ...]) -> int:
        part, copy = self._next(plan)
        return copy * self._numbered.size + plan[part].agent

    def reply(self, plan: tuple[_Loss, ...], classifier: int) -> Reply:
        (part, copy), rules = self._next(plan), self._rules
        loss, positives, first = plan[part], rules.instance.part(classifier, copy), copy * self._numbered.size
        moves, accepted = rules.moves(rules.blank_memory, positives), set(members(positives))
        mistakes = (move for label in (0, 1) for move in moves if move[1] == label != (move[0] in accepted))
        for node, label, fitting, agent in mistakes:  # false positives come first, as they are fewer
            left = self._errors.after(loss.lives, loss.copy, fitting)
            if left is None or (rules.variant.origin_first and agent != loss.agent):
                continue
            following = next((each for each in (loss, *loss.dear) if _includes(left, each.lives)), None)
            if following is None and (loss.lives[loss.copy] ^ left[loss.copy]).bit_count() <= loss.drop:
                following = self._by_drops(left)
            if following is not None:
                step = Step(first + node, label, None if agent is None else first + agent)
                return step, (*plan[:part], following, *plan[part + 1 :])
        raise AssertionError("a proved lower bound has no move")


def _most(lives: Lives) -> int:
    """A learner that plays a best hypothesis of each copy makes no more mistakes than this."""
    return sum(bits.bit_count() - 1 for bits in lives)


def _includes(lives: Lives, others: Lives) -> bool:
    return all(bits & other == other for bits, other in zip(lives, others, strict=True))
