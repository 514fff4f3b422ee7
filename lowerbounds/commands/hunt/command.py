"""`hunt`: is there any small instance on which the claim fails?"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.commands.error_budgets import at_each_budget, over_budgets
from lowerbounds.commands.hunt.result import HuntResult
from lowerbounds.commands.hunt.search import Hunt
from lowerbounds.commands.hunt.small_instances import SmallInstance, every_small_instance
from lowerbounds.commands.names import LearnerLike, Trust, learner_factory
from lowerbounds.commands.setting import question_about, with_horizon
from lowerbounds.commands.verify import verified
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.core.files import PathLike
from lowerbounds.core.numbers import Number, whole
from lowerbounds.formats.convert import data_of
from lowerbounds.game.agents import Agents
from lowerbounds.game.rules import Rules
from lowerbounds.game.variant import PLAIN, Variant
from lowerbounds.search.question import Question

MOST_NODES = 30


@command(
    shared.LEARNER,
    shared.CLAIM,
    replace(shared.AGENT_MODEL, help="revealed-arb (default), revealed-std or weighted."),
    replace(shared.GAMMA, help="Discount of weighted agents, such as 9/10."),
    shared.TIES,
    *shared.VARIANT,
    shared.ROUNDS,
    shared.SEED,
    *shared.LEARNER_OPTIONS,
    shared.HASH_SEED,
    Parameter("max_nodes", "N", "The largest instances to try. Default: 7.", type=int),
    Parameter("instances", "N", "Instances to try; the result is repeatable.", type=int),
    replace(shared.TIMEOUT, help="Seconds to hunt. Default: 20, or none with --instances."),
    replace(shared.OUTPUT, help="Write the instance that is found."),
    shared.TRACE,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds hunt conservative --claim 'k_in*k_out*ldim'",
    sweepable=True,
)
def hunt(
    learner: LearnerLike,
    *,
    claim: Number | None = None,
    parameters: Mapping[str, Any] | None = None,
    trust: Trust = (),
    ignore_state_key: bool = False,
    path: PathLike | None = None,
    max_nodes: int = 7,
    instances: int | None = None,
    timeout: float | None = None,
    agents: str | Agents | None = None,
    gamma: Number | None = None,
    ties: str | None = None,
    errors: int = 0,
    feedback: str = PLAIN.feedback,
    rounds: int | None = None,
    seed: int = 0,
) -> HuntResult:
    """Search every tiny instance, then random and mutated ones, for one on which the learner exceeds the claim.

    A learner's invariant is checked too, and then the claim may be left out. The instance found is shrunk, verified,
    and written to `path`. A limit on `instances` alone makes the hunt repeatable. Finding none is inconclusive.
    """
    if whole(max_nodes, "max-nodes", 1) > MOST_NODES:
        raise InputError(f"max-nodes may be at most {MOST_NODES}.")
    most = math.inf if instances is None else whole(instances, "instances", 1)
    variant = Variant(errors, feedback)
    _, game = question_about(
        next(every_small_instance(1)).instance(), agents=agents, gamma=gamma, ties=ties, rounds=rounds, seed=seed
    )
    if game.agents.random:
        raise InputError(f"hunt needs deterministic agents, not {game.agents.model}.")
    factory = with_horizon(learner_factory(learner, parameters, trust, ignore_state_key), game)

    def ask(small: SmallInstance) -> list[Question]:
        rules = Rules(small.instance(), game.agents, variant)
        return at_each_budget(Question(rules, rounds=game.rounds, seed=seed), claim, factory)

    # A claim that has no value on three nodes in a row with four hypotheses is mistyped, not unlucky.
    ask(SmallInstance(3, frozenset({(0, 1), (1, 2)}), frozenset(range(4))))
    search = Hunt(factory, ask, max_nodes, seed)
    found = search.run(Budget(math.inf if timeout is None and instances else timeout), most)
    coverage, notes, instance, refutation = search.coverage, [], None, None
    if found is not None:
        budget = Budget(max_states=20_000)
        refutation = over_budgets(
            ask(found), budget, lambda each, share: verified("the one found", each, factory, share)
        )
        if refutation.verdict != "refuted":
            raise Undecided("A counterexample did not survive its check. Is the learner deterministic?")
        instance = data_of(found.instance(), game.agents)
        if path is not None:
            instance.save(path)
            notes.append(f"Wrote the instance to {path}.")
    elif coverage.refusal is not None:
        if coverage.skipped == coverage.tried:
            raise coverage.refusal
        notes.append(f"Skipped {coverage.skipped:,} instances. The last: {coverage.refusal}")
    counts = ("settled", "unsettled", "skipped", "every_up_to", "largest")
    return HuntResult(
        learner=factory.name,
        agents=game.agents,
        claim=None if claim is None else str(claim),
        has_invariant=search.has_invariant,
        instance=instance,
        refutation=refutation,
        covered={name: getattr(coverage, name) for name in counts},
        notes=tuple(notes),
    )
