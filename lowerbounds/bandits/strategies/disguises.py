"""The built-in strategies for an unknown θ, where a report is a vector."""

from dataclasses import dataclass

lazy import numpy as np

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import LARGEST, Floats, Ints, Linear
from lowerbounds.bandits.strategies.parameters import Columns, Flags, count, number, spelled
from lowerbounds.bandits.strategies.timing import Timer, Timing

_MOST_FACTOR = 1e15


@dataclass(frozen=True, kw_only=True)
class Disguise(Timing):
    """Report a direction times a length, shortened to what the rules allow, if all the conditions hold.

    Otherwise report the true context. The direction is the sum of the terms that are set.
    """

    REPORT = frozenset({"y", "own", "signs", "axes", "hold", "shift", "scale", "growth", "push"})

    y: tuple[float, ...] = ()
    """Take the context to be c ⊙ y in place of c ⊙ the true features. Where a true feature is 0, it stays 0."""
    own: float = number(1.0, "ratio", -LARGEST, LARGEST)
    """So many times the context."""
    signs: float = number(0.0, "ratio", -LARGEST, LARGEST)
    """So many times the signs of the context's coordinates."""
    axes: float = number(0.0, "ratio", high=LARGEST)
    hold: int = count(1, low=1)
    """A vector of length `axes` along each axis in turn, forwards and then backwards, for `hold` steps each."""
    shift: tuple[float, ...] = ()
    """A fixed vector."""
    scale: float = number(1.0, "ratio", high=_MOST_FACTOR)
    growth: float = number(1.0, "ratio", 1 / _MOST_FACTOR, _MOST_FACTOR)
    """The length starts at `scale`, and grows steadily to scale·growth at the end of the game."""
    push: float = number(0.0, "ratio", high=10)
    """The length also grows by this fraction whenever a lie is passed over."""

    @property
    def name(self) -> str:
        """What `--arm` takes for this disguise."""
        return spelled("features" if self.y else "context", self.changed) if self.changed else "honest"

    def words(self) -> str:
        if self.changed.keys() & self.REPORT == {"y"}:
            return self.sentence(f"pretends that its features are {_vector(self.y)}")
        context = f"the context of the features {_vector(self.y)}" if self.y else "its context"
        terms = [context if self.own == 1 else f"{self.own:.3g} times {context}"] * bool(self.own)
        terms += [f"{self.signs:.3g} times the signs of {context}"] * bool(self.signs)
        terms += [f"{self.axes:.3g} along each axis in turn for {self.steps(self.hold)}"] * bool(self.axes)
        terms += [f"the vector {_vector(self.shift)}"] * bool(self.shift)
        return self.sentence(f"reports {' plus '.join(terms) or 0}")

    def conditions(self) -> dict[str, str]:
        return super().conditions() | {
            "scale": f"multiplied by {self.scale:.3g} as far as the rules allow",
            "growth": f"with a length that changes by a factor of {self.growth:.3g} over the game",
            "push": f"{100 * self.push:.3g}% longer each time it is passed over",
        }


def _vector(values: tuple[float, ...]) -> str:
    return f"({', '.join(f'{value:.3g}' for value in values)})"


class DisguisePlayers:
    """Many arms in many runs, each with a disguise of its own. The last axis of an array is the player."""

    looks_at_rivals = False

    def __init__(self, columns: Columns, game: BanditGame, instance: Linear, arms: Ints) -> None:
        self.timer, self.max_norm, dimension = Timer(columns, game.rounds), game.max_norm, instance.dimension
        disguises = columns.strategies

        def vectors(key: str) -> Floats:
            rows = [getattr(each, key) or (0.0,) * dimension for each in disguises]
            return np.array(rows).T.take(columns.choice, axis=1)

        self.factors = None
        if "y" in columns.used:
            true = np.array(instance.features).T.take(arms, axis=1)
            claimed = np.where(np.array([bool(each.y) for each in disguises])[columns.choice], vectors("y"), true)
            self.factors = np.divide(claimed, true, out=np.zeros_like(claimed), where=true != 0)
        self.shift = vectors("shift") if "shift" in columns.used else None
        self.own, self.hold, self.length = columns["own"], columns["hold"], columns["scale"].astype(float)
        self.signs, self.axes, self.push = map(columns.get, ("signs", "axes", "push"))
        self.rate = columns["growth"] ** (1 / game.rounds) if "growth" in columns.used else None
        self.turns = np.hstack([np.eye(dimension), -np.eye(dimension)])

    def report(self, context: Floats, rivals: Floats | None) -> Floats:
        claimed = context if self.factors is None else context * self.factors
        lie: Floats = claimed * self.own
        if self.signs is not None:
            lie += np.sign(claimed) * self.signs
        if self.axes is not None:
            lie += self.turns.take(self.timer.steps // self.hold % self.turns.shape[1], axis=1) * self.axes
        if self.shift is not None:
            lie += self.shift
        if self.max_norm is None:
            longest, size = LARGEST, np.abs(lie).max(axis=0)
        else:
            longest, size = self.max_norm, np.sqrt(np.einsum("ij,ij->j", lie, lie))
        lie *= np.minimum(self.length, longest / np.maximum(size, 1e-100))
        lying = self.timer.lying([])
        return lie if lying is None else np.where(lying, lie, context)

    def update(self, selected: Flags, reward: Floats) -> None:
        if self.rate is not None:
            self.length *= self.rate
        if self.push is not None:
            self.length *= 1 + self.push * (~selected if self.timer.lied is None else self.timer.lied > selected)
            np.minimum(self.length, _MOST_FACTOR**2, out=self.length)
        self.timer.update(selected, reward)
