"""The value of the game when agents see the classifier, in the paper's own game.

No loop over classifiers is needed. What survives a false positive at a node does not depend on the rest
of the classifier, and more positives only shrink what survives a false negative. So to stay within m
mistakes, a node may be labelled positive just when the survivors of a false positive there cost at most
m - 1, and the learner succeeds just when those nodes leave every false negative as cheap.

One hypothesis fewer lowers the value by at most 1. So if every classifier allows a mistake that either leaves
survivors that cost m, or drops just one hypothesis, then the same holds with m - 1 once that one is gone. By
induction m + 2 or more hypotheses then cost m + 1, and the search never has to follow such a mistake.

The value grows with the version space and adds over copies. The adversary never needs a round without a
mistake, so within T rounds the value is the smaller of T and the value at every length.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lowerbounds.core.bits import lowest, members
from lowerbounds.core.budget import Budget
from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.rules import Rules
from lowerbounds.solver.base import CountByCountSolver, Reductions, Reply, between
from lowerbounds.solver.inclusion import Supersets
from lowerbounds.solver.packing import Packings

_Group = Sequence[tuple[int, int]]
"""The agents that can cause a false negative at one node: their neighbours, and the hypotheses that qualify them."""


class _Win(NamedTuple):
    """How a learner keeps to `mistakes`: every mistake leaves few hypotheses, or a subset of one of `cheaper`."""

    alive: int
    mistakes: int
    classifier: int
    cheaper: Sequence[int]


class _Loss(NamedTuple):
    """How `mistakes` are forced.

    With a `drop`, some mistake drops at most that many. Without, one drops at most one, or keeps all of one of `dear`.
    """

    alive: int
    mistakes: int
    drop: int
    dear: Sequence[_Loss] = ()

    def forced(self, alive: int) -> int:
        """The mistakes that this forces when only these hypotheses are left."""
        if self.drop:
            return ((self.alive & alive).bit_count() - 1) // self.drop
        return self.mistakes - (self.alive & ~alive).bit_count()


_Plan = tuple[tuple[_Loss, int], ...]
"""For each copy, the loss that the adversary follows, and those of its hypotheses that are left."""
_SMALLER = 0.87
"""The survivors of a false negative cost more for their number than those of a false positive. They are tried first
only if they, and one more, are at most this share of the others."""
_SHALLOW = 3
"""A version space with at most this many more hypotheses than mistakes is searched sooner than it is looked up."""
_FEW = _Win(0, 0, 0, ())
"""Stands for a version space that is too small to need a search."""


class RevealedSolver(CountByCountSolver):
    def __init__(
        self,
        rules: Rules,
        targets: Sequence[int],
        rounds: int | None,
        budget: Budget,
        reductions: Reductions,
    ) -> None:
        super().__init__(budget)
        self._instance, self._rounds, self._reductions = rules.instance, rounds, reductions
        numbered = rules.instance.numbered
        self._movers = partial(rules.movers, rules.blank_memory)
        self._kept = [numbered.fitting(sources, 0) for sources in numbered.predecessors]
        """For each node, the hypotheses that survive a false positive there."""
        movers = [self._movers(0, node) for node in range(numbered.size)]
        if reductions.covered_nodes:
            movers = _maximal(movers, numbered.successors)
        self._groups = [[(numbered.reach[x], numbered.qualifying[x]) for x in agents] for agents in movers]
        self._groups.sort(key=lambda group: _missed(group, 0).bit_count(), reverse=True)
        self._order, self._defeats = list(range(len(self._groups))), [0] * len(self._groups)
        self._packings = Packings((_stuck(group, 0, numbered.all_hypotheses) for group in self._groups), self._kept)
        self._everything = numbered.all_hypotheses
        self._won = defaultdict[int, Supersets[_Win]](lambda: Supersets(len(numbered.hypotheses)))
        self._lost = defaultdict[int, Supersets[_Loss]](lambda: Supersets(len(numbered.hypotheses)))
        """By the count that was tested. Losses are filed under their complements."""
        self._wins: dict[int, _Win] = {}
        self._losses: dict[int, _Loss] = {}
        self._free = 1 if reductions.size_bound else -len(numbered.hypotheses)
        """m + this many hypotheses cost at most m mistakes, without a search."""
        self._start(targets)

    def _start(self, targets: Sequence[int]) -> None:
        distinct = {alive: self._distinct(alive) for alive in set(targets)}
        self._roots = tuple(distinct[alive] for alive in targets)

    def resume(self, referee: Referee) -> None:
        self._start(referee.alive)

    def _distinct(self, alive: int) -> int:
        if not self._reductions.equal_hypotheses:
            return alive
        numbered = self._instance.numbered
        first_by_agents: dict[int, int] = {}
        attracts = [sum(1 << agent for agent in sources) for sources in numbered.predecessors]
        for number in members(alive):
            qualified = 0
            for node in members(numbered.hypotheses[number]):
                qualified |= attracts[node]
            first_by_agents.setdefault(qualified, 1 << number)
        return sum(first_by_agents.values())

    def _range(self, alive: int) -> tuple[int, int]:
        loss, win = self._losses.get(alive), self._wins.get(alive)
        most = alive.bit_count() - self._reductions.size_bound
        return loss.mistakes if loss else 0, min(win.mistakes, most) if win else most

    @property
    def bounds(self) -> tuple[int, int]:
        low, high = map(sum, zip(*map(self._range, self._roots), strict=True))
        return min(low, self._rounds or low), min(high, self._rounds or high)

    def _test(self, share: float) -> None:
        alive = next(root for root in self._roots if len(set(self._range(root))) == 2)
        if alive not in self._losses and self._reductions.drop_bound:
            size = alive.bit_count()
            drop = 1 + bisect_left(range(1, size), True, key=lambda drop: self._always_drops_few(alive, drop))
            self._losses[alive] = _Loss(alive, (size - 1) // drop, drop)
        else:
            self._within(alive, between(*self._range(alive), share))

    def _always_drops_few(self, alive: int, drop: int) -> bool:
        """True if every classifier allows a mistake that drops at most `drop`. Subsets inherit this."""
        enough = alive.bit_count() - drop
        positives = sum([1 << node for node, kept in enumerate(self._kept) if (alive & kept).bit_count() < enough])
        return any((alive & _missed(group, positives)).bit_count() >= enough for group in self._groups)

    def _within(self, alive: int, mistakes: int) -> _Win | _Loss:
        """Can a learner that knows the target to be among `alive` keep to this many mistakes?

        A win may be about a superset, and a loss about a subset.
        """
        if not alive or alive.bit_count() <= mistakes + self._free:
            return _FEW
        if mistakes < 0:
            return _Loss(alive, 0, 0)
        if (loss := self._losses.get(alive)) and loss.mistakes > mistakes:
            return loss
        if (win := self._wins.get(alive)) and win.mistakes <= mistakes:
            return win
        is_deep = alive.bit_count() > mistakes + _SHALLOW
        found = (is_deep and self._inferred(alive, mistakes)) or self._searched(alive, mistakes)
        if isinstance(found, _Win):
            self._wins[alive] = found
        else:
            self._losses[alive] = found
        return found

    def _inferred(self, alive: int, mistakes: int) -> _Win | _Loss | None:
        if self._reductions.inclusion and (
            found := self._won[mistakes].find(alive) or self._lost[mistakes].find(self._everything ^ alive)
        ):
            return found
        if self._reductions.packing and (packed := self._packings.find(alive, mistakes + 2)):
            return _Loss(packed, packed.bit_count() - 1, 1)
        return None

    def _searched(self, alive: int, mistakes: int) -> _Win | _Loss:
        """Nodes are decided only as a false negative needs them, those whose false positive leaves least first."""
        self._spend()
        few = max(0, mistakes - 1 + self._free)
        total = alive.bit_count()
        # A mistake that leaves this many is of no use to the learner. One that drops nothing can be repeated.
        futile = total - (self._reductions.single_drops and total > mistakes + 1)
        sizes = [(alive & kept).bit_count() for kept in self._kept]
        positives = undecided = 0
        for node, size in enumerate(sizes):
            if size <= few:
                positives |= 1 << node
            elif size < futile:
                undecided |= 1 << node
        cheap: list[int] = []
        dear: list[_Loss] = []

        def is_cheap(left: int) -> bool:
            found = self._within(left, mistakes - 1)
            if isinstance(found, _Loss):
                dear.append(found)
                return False
            cheap.append(left)
            return True

        for index in self._order.copy():
            group, refused = self._groups[index], 0
            while (size := (missed := alive & _missed(group, positives)).bit_count()) > few:
                reach, qualifying = _stuck(group, positives, alive)
                best = min(members(reach & undecided), key=sizes.__getitem__, default=None)
                if size < futile and missed != refused and (best is None or size + 1 <= _SMALLER * sizes[best]):
                    if is_cheap(missed):
                        break
                    refused = missed
                if best is None:
                    self._blame(index, mistakes)
                    self._packings.remember(reach, qualifying)
                    loss = _Loss(alive, mistakes + 1, 0, dear)
                    self._lost[mistakes].add(self._everything ^ alive, loss)
                    return loss
                undecided ^= 1 << best
                positives |= is_cheap(alive & self._kept[best]) << best
        win = _Win(alive, mistakes, positives, cheap)
        if total > mistakes + _SHALLOW:
            self._won[mistakes].add(alive, win)
        return win

    def _blame(self, index: int, mistakes: int) -> None:
        """The false negatives that have defeated the learner most are looked at first."""
        self._defeats[index] += mistakes * mistakes
        self._order.sort(key=self._defeats.__getitem__, reverse=True)

    def opening(self) -> tuple[int, ...]:
        return self._roots

    def _win(self, alive: int) -> _Win:
        win = self._wins.get(alive)
        if win is None or win.mistakes >= alive.bit_count():  # a mistake then rules out the hypothesis played
            return _Win(alive, alive.bit_count() - 1, self._instance.numbered.hypotheses[lowest(alive)], ())
        return win

    def classifier(self, state: tuple[int, ...], origin: int | None = None) -> int:
        return self._instance.joined(self._win(alive).classifier for alive in state)

    def after(self, state: tuple[int, ...], node: int, label: int, origin: int | None = None) -> tuple[int, ...]:
        numbered = self._instance.numbered
        copy, place = divmod(node, numbered.size)
        win = self._win(state[copy])
        left = state[copy] & numbered.fitting(self._movers(win.classifier, place), label)
        if win.classifier >> place & 1 == label or not left:
            return state
        if left.bit_count() > win.mistakes:
            left = next(other for other in win.cheaper if left & other == left)
        return (*state[:copy], left, *state[copy + 1 :])

    def first_plan(self) -> _Plan:
        losses = (self._losses.get(alive, _Loss(alive, 0, 0)) for alive in self._roots)
        return tuple((loss, loss.alive) for loss in losses)

    def owed(self, plan: _Plan) -> int:
        return sum(loss.forced(alive) for loss, alive in plan)

    def reply(self, plan: _Plan, classifier: int) -> Reply:
        copy = next(number for number, (loss, alive) in enumerate(plan) if loss.forced(alive))
        (loss, alive), first = plan[copy], copy * self._instance.numbered.size
        owed = loss.forced(alive)
        for node, label, left in self._mistakes(alive, self._instance.part(classifier, copy)):
            for following in (loss, *loss.dear):
                if following.forced(left) >= owed - 1:
                    after = following, left & following.alive
                    return Step(first + node, label), (*plan[:copy], after, *plan[copy + 1 :])
        raise AssertionError("a proved lower bound has no move")

    def _mistakes(self, alive: int, positives: int) -> Iterator[tuple[int, int, int]]:
        numbered = self._instance.numbered
        for node in members(positives):
            if left := alive & self._kept[node]:
                yield node, 0, left
        for node in range(numbered.size):
            if not positives >> node & 1 and (left := alive & numbered.fitting(self._movers(positives, node), 1)):
                yield node, 1, left


def _missed(group: _Group, positives: int) -> int:
    """The hypotheses that survive a false negative from these agents."""
    hypotheses = 0
    for reach, qualifying in group:
        if not reach & positives:
            hypotheses |= qualifying
    return hypotheses


def _stuck(group: _Group, positives: int, alive: int) -> tuple[int, int]:
    """Of the agents that can cause a false negative: all their neighbours, and all hypotheses that qualify one."""
    nodes = hypotheses = 0
    for reach, qualifying in group:
        if qualifying & alive and not reach & positives:
            nodes |= reach
            hypotheses |= qualifying
    return nodes, hypotheses


def _maximal(movers: list[list[int]], successors: Sequence[Sequence[int]]) -> list[list[int]]:
    """The distinct sets of agents that lie within no other. Any such other shares a neighbour of theirs."""
    sets = [frozenset(agents) for agents in movers]
    kept = {each: None for each in sets if not any(each < sets[node] for node in successors[min(each)])}
    return [sorted(each) for each in kept]
