"""Reaching a mechanism or an arm: many runs at once, whichever protocol it uses, with every answer checked."""

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lowerbounds.bandits.alive import Unreadable, form_at_start, living
from lowerbounds.bandits.game import NO_ARM, BanditGame, is_batched, is_within
from lowerbounds.bandits.instances import LARGEST, Floats, Ints
from lowerbounds.core.budget import OutOfBudget
from lowerbounds.core.errors import LowerboundsError, SubmissionError
from lowerbounds.submissions import calls
from lowerbounds.submissions.ownership import failure
from lowerbounds.submissions.resolving import Factory

Seed = tuple[int, ...]


def _listed(values: Any) -> list[Any]:
    return [values[arm] for arm in sorted(values)] if isinstance(values, dict) else list(values)


class _Handle:
    """One batched object, or a plain one for each column."""

    def __init__(self, game: BanditGame, factory: Factory, seeds: Sequence[Seed], arm: int | None = None) -> None:
        self.game, self.factory, self.columns, self.batched = game, factory, len(seeds), is_batched(factory)
        self.round = 0
        runs = self.columns if self.batched else 1
        problems = [game.problem(runs, np.random.default_rng(seed), arm) for seed in seeds[: self.columns // runs]]
        self.objects = [self.call("__init__", lambda p: factory.create(p, **factory.parameters), p) for p in problems]

    def call(self, method: str, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return calls.call(function, *arguments)
        except LowerboundsError, OutOfBudget:
            raise
        except (Exception, SystemExit) as error:
            raise failure(self._where(method), error) from None

    def broken(self, method: str, complaint: str) -> SubmissionError:
        return SubmissionError(f"{self._where(method)} {complaint}")

    def _where(self, method: str) -> str:
        return f"{f'In round {self.round:,}, ' if self.round else ''}{method}() of {self.factory.name}"

    def by_run(self, values: Floats) -> Any:
        """What each plain object gets: numbers and lists if θ is known, and arrays of its own if not."""
        runs_first = np.moveaxis(values, -1, 0)
        return runs_first.tolist() if self.game.theta_known else runs_first.copy()


class MechanismHandle(_Handle):
    def __init__(self, game: BanditGame, factory: Factory, seeds: Sequence[Seed]) -> None:
        super().__init__(game, factory, seeds)
        self.alive_form = None
        """How a plain mechanism wrote `alive` before the first round, if that showed all arms alive."""
        if not self.batched and (alive := self.call("alive", getattr, self.objects[0], "alive", None)) is not None:
            self.alive_form = form_at_start(alive, game.instance.arms)

    def select(self, reports: Floats) -> Ints:
        self.round += 1
        if not self.batched:
            shown = self.by_run(reports)
            self.picks = self.call("select", lambda: [m.select(r) for m, r in zip(self.objects, shown, strict=True)])
            return self._checked_picks()
        arm = self.call("select", self.objects[0].select, reports)
        if not (isinstance(arm, np.ndarray) and arm.shape == (self.columns,) and arm.dtype.kind == "i"):
            raise self.broken("select", f"returned {_shown(arm)}, not an array of {self.columns} signed integers.")
        for extreme in (arm.item(arm.argmin()), arm.item(arm.argmax())):
            if not NO_ARM <= extreme < len(reports):
                raise self._missing(extreme, "-1")
        return arm.astype(np.intp, copy=False)

    def _checked_picks(self) -> Ints:
        arms = self.game.instance.arms
        kinds = set(map(type, self.picks)) - {type(None)}
        whole = bool not in kinds and all(issubclass(kind, numbers.Integral) for kind in kinds)
        for pick in set(self.picks) if whole else self.picks:
            fits = isinstance(pick, numbers.Integral) and not isinstance(pick, bool) and 0 <= int(pick) < arms
            if pick is not None and not fits:
                raise self._missing(pick, "None")
        return np.array([NO_ARM if pick is None else pick for pick in self.picks], dtype=np.intp)

    def _missing(self, pick: object, nothing: str) -> SubmissionError:
        choices = f"a position from 0 to {self.game.instance.arms - 1}, or {nothing} for no arm"
        return self.broken("select", f"returned {_shown(pick)}, which is not an arm. Return {choices}.")

    def update(self, arm: Ints, reward: Floats) -> None:
        if self.batched:
            self.call("update", self.objects[0].update, arm, reward)
        else:
            rounds = zip(self.objects, self.picks, reward.tolist(), strict=True)
            self.call("update", lambda: [m.update(pick, r) for m, pick, r in rounds if pick is not None])

    def attribute(self, name: str, read: Callable[[Any], Any] = _listed) -> Floats | None:
        """An optional attribute with a number for each arm, as (arms, runs)."""
        values = self.call(name, lambda: [getattr(each, name, None) for each in self.objects])
        if any(value is None for value in values):
            return None
        try:
            table = np.array(values[0] if self.batched else [read(value) for value in values], dtype=float)
        except TypeError, ValueError:
            return None
        table = table if self.batched else table.T
        return table if table.shape == (self.game.instance.arms, self.columns) else None

    def eliminated(self) -> Floats | None:
        """From `alive`: a flag for each arm or, in a plain mechanism, the positions of the living."""

        def flags(alive: Any) -> Any:
            try:
                return living(alive, self.game.instance.arms, self.alive_form)
            except Unreadable as problem:
                raise SubmissionError(f"{self.factory.name} has alive = {repr(alive)[:60]}, {problem}") from None

        alive = self.attribute("alive", flags)
        return None if alive is None else (alive == 0).astype(float)


class ArmHandle(_Handle):
    looks_at_rivals = True

    def report(self, context: Floats, rivals: Floats | None) -> Floats:
        self.round += 1
        if self.batched:
            return self._checked(self.call("report", self.objects[0].report, context, rivals), context)
        seen = [None] * self.columns if rivals is None else self.by_run(rivals)
        views = zip(self.objects, self.by_run(context), seen, strict=True)
        return self._checked(self.call("report", lambda: [a.report(own, others) for a, own, others in views]), context)

    def _checked(self, answer: Any, context: Floats) -> Floats:
        reports = _numbers(answer)
        if reports is not None and not self.batched:
            reports = reports.T
        if reports is None or reports.shape != context.shape:
            shape = context.shape if self.batched else context.shape[:-1]
            if not self.batched:
                answer = next((a for a in answer if (n := _numbers(a)) is None or n.shape != shape), answer)
            wanted = f"an array of numbers of shape {shape}" if shape else "a number"
            raise self.broken("report", f"returned {_shown(answer)}, not {wanted}.")
        low, high = (0.0, 1.0) if self.game.theta_known else (-LARGEST, LARGEST)
        if not (legal := (reports >= low) & (reports <= high)).all():
            raise self.broken("report", f"reported {reports[~legal][0]}, which is not in [{low:g}, {high:g}].")
        if self.game.theta_known and not self.game.under_reporting and (under := reports < context).any():
            complaint = f"reported {reports[under][0]} when its mean was {context[under][0]}."
            raise self.broken("report", f"{complaint} That needs --under-reporting.")
        if (bound := self.game.max_norm) is not None and not is_within(norm := _longest(reports), bound):
            raise self.broken("report", f"reported a context of length {norm:.10g}, and --max-norm is {bound:.10g}.")
        return reports

    def update(self, selected: NDArray[np.bool_], reward: Floats) -> None:
        if not hasattr(self.objects[0], "update"):
            return
        if self.batched:
            self.call("update", self.objects[0].update, selected, reward)
        else:
            rounds = zip(self.objects, selected.tolist(), reward.tolist(), strict=True)
            self.call("update", lambda: [arm.update(played, r) for arm, played, r in rounds])


def _longest(reports: Floats) -> float:
    return float(np.linalg.norm(reports, axis=0).max())


def _numbers(answer: Any) -> Floats | None:
    try:
        array = np.asarray(answer)
        real = array.dtype.kind in "fiu" or all(isinstance(each, numbers.Real) for each in array.flat)
        return array.astype(float, copy=False) if real else None
    except ValueError, OverflowError:
        return None


def _shown(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} of shape {value.shape}"
    return repr(value.item() if isinstance(value, np.generic) else value)[:60]
