"""The two rules, beside the agents' model, in which the games of different papers differ."""

from dataclasses import dataclass

from lowerbounds.core.errors import unknown
from lowerbounds.core.immutable import immutable
from lowerbounds.core.limits import within_limit
from lowerbounds.core.numbers import whole

FEEDBACK = ("observed", "origin", "origin-first")


@immutable
@dataclass(frozen=True)
class Variant:
    errors: int = 0
    """Some hypothesis gives all but this many agents their labels."""
    feedback: str = "observed"
    """The learner is told the node that an agent came from never, after the round, or before it chooses."""

    def __post_init__(self) -> None:
        within_limit("label errors", whole(self.errors, "errors", 0))
        if self.feedback not in FEEDBACK:
            raise unknown("feedback", str(self.feedback), FEEDBACK)

    @property
    def tells_origin(self) -> bool:
        return self.feedback != "observed"

    @property
    def origin_first(self) -> bool:
        return self.feedback == "origin-first"

    def __str__(self) -> str:
        """As options, without those that have their default."""
        return " ".join(
            [*[f"--errors {self.errors}"] * bool(self.errors), *[f"--feedback {self.feedback}"] * self.tells_origin]
        )


PLAIN = Variant()
"""The paper's game: true labels, and only the node that the agent reached is seen."""
