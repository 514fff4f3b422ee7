"""A round in sentences, the same in the terminal and on a page."""

import re
from collections.abc import Mapping, Sequence

from lowerbounds.core.bits import lowest, members
from lowerbounds.core.errors import abridged
from lowerbounds.formats.trace_file import Annotations
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance
from lowerbounds.game.variant import PLAIN, Variant
from lowerbounds.views.scenes import Scene
from lowerbounds.views.text import counted

OPPONENTS = {"proof": "the proof's adversary", "optimal": "the best adversary", "greedy": "a greedy adversary"}
_SIGN = ("negative", "positive")


def rules(agents: Agents, variant: Variant = PLAIN) -> list[str]:
    motive = f"An agent's neighbours are its own node and those to which that has an edge. {_motive(agents)}"
    if not agents.random:
        motive += " But an agent moves only if it gains." * (agents.ties == "stay")
        motive += " Where an agent may go is called a best response. The adversary breaks ties between those."
    seen = {
        "observed": "sees only where it ends up",
        "origin": "sees where it came from and where it ends up",
        "origin-first": "is told the agent before it chooses, and then sees where it ends up",
    }[variant.feedback]
    wrong = f" The adversary may give up to {counted(variant.errors, 'agent')} the other label." * bool(variant.errors)
    return [
        "In each round the learner labels some nodes positive (1) and the rest negative (0): that is its "
        "classifier. Then the adversary picks an agent, "
        f"which stays at its node or moves along one edge. The learner {seen}, and its true "
        "label. It makes a mistake if it gave that node the other label: a false positive if it gave 1, and a "
        "false negative if it gave 0.",
        motive,
        "A hypothesis is a set of positive nodes. One hypothesis of a known list is the target, and the "
        "adversary may wait until the end to name one that fits. An agent's true label "
        f"is 1 if the target labels its starting node, or one a move away, positive.{wrong}",
    ]


def _motive(agents: Agents) -> str:
    if not agents.weighs_past:
        return f"These agents, called {agents.model}, see the classifier. They {agents.meaning}."
    shrinks = "" if agents.discount == 1 else f"is multiplied by the discount γ = {agents.discount}, and "
    weight = f"Each node has a weight, at first 0: after each round it {shrinks}grows by 1 if the node was positive."
    written = re.sub(r"sqrt\((.)\)", r"√\1", str(agents.rate))
    rate = f" The rate is {written}, where T is the number of rounds and t this round's." * agents.random
    return f"These agents, called {agents.model}, do not see the classifier. {weight} They {agents.meaning}.{rate}"


def outcome(scene: Scene) -> str:
    return f"Mistake: a false {_SIGN[scene.predicted]}" if scene.mistake else "No mistake"


def seen(scene: Scene, instance: Instance) -> str:
    names, step = instance.names, scene.step
    origins = abridged([names[x] for x in scene.suspects], 4)
    origin = f"It must have started at {origins}" if len(scene.suspects) == 1 else f"It started at one of {origins}"
    where = f"{names[step.node]}, which the classifier labels {_SIGN[scene.predicted]}"
    return f"An agent with true label {step.label} at {where}. {origin}."


def happened(scene: Scene, instance: Instance, agents: Agents, target: int) -> str:
    """`target` holds the target's positive nodes, and the scene's agent must be known."""
    names, (node, label, agent, _) = instance.names, scene.step
    assert agent is not None
    copy, local = divmod(agent, instance.numbered.size)
    reach = instance.numbered.reach[local] << copy * instance.numbered.size
    if reach == 1 << agent:
        why = "having nowhere to go"
    elif agents.random:
        why = "by a random draw"
    elif scene.options.bit_count() > 1:
        why = f"one of {scene.options.bit_count():,} nodes that it likes equally"
    else:
        why = "its only best response"
    move = "stayed there" if node == agent else f"moved to {names[node]}"
    truth = names[lowest(reach & target)] + ", which" if reach & target else "no node that"
    error = " So its label is one of the errors." * (bool(reach & target) != label)
    reason = f"In one move it can reach {truth} the target labels positive."
    return f"The agent at {names[agent]} {move}, {why}. {reason}{error}"


def learnt(scene: Scene, instance: Instance) -> str:
    where = f" in copy {scene.step.node // instance.numbered.size + 1}" * (instance.copies > 1)
    dropped = abridged([instance.numbered.hypothesis_names[number] for number in members(scene.dropped)], 4)
    left = f"{scene.alive.bit_count():,} of {len(instance.numbered.hypotheses):,} left{where}"
    return f"What was seen rules out {dropped or 'nothing'}: {left}."


def answer(scene: Scene, instance: Instance, cases: Mapping[str, str]) -> list[str]:
    """The outcome, the adversary's reason and what follows, each as a line."""
    name = scene.step.case
    why = [f"Why ({name}): {cases[name]}"] if name is not None and name in cases else []
    return [f"{outcome(scene)}. {seen(scene, instance)}", *why, learnt(scene, instance)]


def repeated(scenes: Sequence[Scene]) -> str:
    """What one move of a player came to, which is several rounds if it was repeated."""
    first, mistakes = scenes[0].number, sum(scene.mistake for scene in scenes)
    rounds = f"Round {first:,}" if len(scenes) == 1 else f"Rounds {first:,} to {scenes[-1].number:,}"
    return f"{rounds}: {counted(mistakes, 'mistake') if mistakes else 'no mistake'}."


def bounds(told: Annotations) -> list[tuple[str, float | None]]:
    """What the mistakes are measured against, in words and as a number."""
    listed: list[tuple[str, float | None]] = []
    if told.guarantee is not None:
        expected = isinstance(told.guarantee, float)
        listed.append(
            (f"guarantee {told.guarantee:{'.3g' if expected else ','}}" + " on average" * expected, told.guarantee)
        )
    if told.claim is not None:
        listed.append((f"claim {told.claim}", told.allowed))
    return listed


def challenge(opponent: str, guarantee: float | None, rounds: int | None) -> str:
    """Whom a person plays against, and what is at stake."""
    against = (
        f"You are the learner, against {OPPONENTS[opponent]}{f', for at most {rounds:,} rounds' if rounds else ''}."
    )
    if guarantee is None:
        return f"{against} Make as few mistakes as you can."
    if isinstance(guarantee, float):
        return f"{against} It forces {guarantee:.3g} mistakes on average."
    given = " Given enough rounds, it" if rounds and opponent == "proof" else " It"
    return f"{against}{given} forces {counted(guarantee, 'mistake')}, whatever you do."


def target_nodes(instance: Instance, target: Sequence[str]) -> int:
    """The positive nodes of a target that is given by its name in each copy."""
    numbered = instance.numbered
    return instance.joined(numbered.hypotheses[numbered.hypothesis_numbers[name]] for name in target)


def target_line(instance: Instance, target: Sequence[str]) -> str:
    positives = abridged(instance.named(target_nodes(instance, target))) or "no node"
    return f"The target is {abridged(target, 8)}, which labels {positives} positive."


def weight_text(weight: float) -> str:
    return f"{weight:.2f}".rstrip("0").rstrip(".")
