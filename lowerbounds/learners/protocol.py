"""Which of the learner's protocols a learner follows, as its methods and their arguments show."""

import inspect
from dataclasses import dataclass

from lowerbounds.core.errors import InputError
from lowerbounds.core.specs import signature_of
from lowerbounds.game.variant import Variant


@dataclass(frozen=True)
class LearnerProtocol:
    randomized: bool = False
    asks_origin: bool = False
    """It is told the agent's origin before it chooses."""
    told_origin: bool = False
    told_drawn: bool = False
    """These two are arguments of `update`."""

    @property
    def choosing(self) -> str:
        """The method that gives what it plays."""
        return "distribution" if self.randomized else "classifier"


def _arguments(owner: object, method: str) -> dict[str, inspect.Parameter]:
    try:
        return dict(signature_of(getattr(owner, method)).parameters)
    except TypeError, ValueError, AttributeError:
        return {}


def is_randomized(learner: object) -> bool:
    """For a learner or its class. Beside `classifier`, `distribution` is a helper unless `update` takes `drawn`."""
    if not callable(getattr(learner, "distribution", None)):
        return False
    return not callable(getattr(learner, "classifier", None)) or "drawn" in _arguments(learner, "update")


def protocol_of(learner: object, name: str, variant: Variant) -> LearnerProtocol:
    randomized = is_randomized(learner)
    choosing = LearnerProtocol(randomized).choosing
    before, after = (_arguments(learner, method).get("origin") for method in (choosing, "update"))
    for argument, method, given, option in (
        (before, choosing, variant.origin_first, "origin-first"),
        (after, "update", variant.tells_origin, "origin"),
    ):
        if argument is not None and argument.default is argument.empty and not given:
            raise InputError(f"{name} needs --feedback {option}, since its {method}() takes the agent's origin.")
    return LearnerProtocol(
        randomized,
        asks_origin=variant.origin_first and before is not None,
        told_origin=variant.tells_origin and after is not None,
        told_drawn=randomized and "drawn" in _arguments(learner, "update"),
    )
