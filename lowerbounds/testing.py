"""Mistake bounds as assertions, for a test suite of your own."""

from collections.abc import Mapping
from typing import Any, Unpack

from lowerbounds.api.declaration import declaration_of
from lowerbounds.api.outputs import check_outputs
from lowerbounds.api.result import shown
from lowerbounds.api.shared import TRACE
from lowerbounds.commands.names import InstanceLike, LearnerLike, Trust
from lowerbounds.commands.setting import GameOptions
from lowerbounds.commands.verify import VerifyResult, verify
from lowerbounds.core.budget import DEFAULT_MEMORY
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.numbers import Number

__all__ = ["BoundNotEstablished", "assert_mistake_bound"]


class BoundNotEstablished(AssertionError):
    """The claim was refuted, or the search was inconclusive. `result.verdict` says which."""

    result: VerifyResult


def assert_mistake_bound(
    learner: LearnerLike,
    instance: InstanceLike,
    claim: Number,
    *,
    parameters: Mapping[str, Any] | None = None,
    trust: Trust = (),
    ignore_state_key: bool = False,
    hash_seed: int | None = None,
    timeout: float | None = None,
    max_states: int | None = None,
    memory: int = DEFAULT_MEMORY,
    trace: PathLike | None = None,
    **game: Unpack[GameOptions],
) -> VerifyResult:
    """Pass only if `verify` establishes the claim, and otherwise fail with the worst game that it found.

    The options are those of `verify`. On failure the game is also written to the file `trace`, if one is given.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if claim is None:
        raise InputError("assert_mistake_bound needs a claim, such as 3 or 'H - 1'.")
    files = {"learner": learner, "instance": instance, "parameters": parameters, TRACE.name: trace, **game}
    check_outputs(declaration_of(verify).parameters, files)
    result = verify(
        learner,
        instance,
        claim=claim,
        parameters=parameters,
        trust=trust,
        ignore_state_key=ignore_state_key,
        hash_seed=hash_seed,
        timeout=timeout,
        max_states=max_states,
        memory=memory,
        **game,
    )
    if result.verdict == "holds":
        return result
    if result.invariant is not None and result.invariant.scope == "broken":
        finding = f"is not established: the invariant of {result.learner} is broken"
    elif result.verdict == "refuted":
        finding = f"is refuted: {result.learner} makes {shown(result.mistakes)} or more"
    else:
        finding = "is not established: the search was inconclusive"
    message = f"The mistake bound {result.claim} {finding}.\n\n{result.text()}"
    if trace is not None:
        result.save_trace(trace)
        message += f"\n\nThe game is saved in {trace}."
    failure = BoundNotEstablished(message)
    failure.result = result
    raise failure
