"""The view of a real game and the view of a proof give the same answer to every question of the protocol."""

import inspect
from fractions import Fraction
from random import Random

import pytest
from samples import FINITE_MODELS, LONG_MEMORY_MODELS, random_instance

from lowerbounds import Instance, View
from lowerbounds.adversaries.game_view import GameView
from lowerbounds.core.budget import Budget
from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.rules import Rules
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.queries import OneSizeQueries
from lowerbounds.proofs.symbolic import SymbolicView
from lowerbounds.proofs.terms import Term, number

MEMBERS = [name for name in vars(View) if not name.startswith("_")]


def random_game(seed, agents):
    """A referee after a few random rounds, and the learner's next classifier."""
    random, instance = Random(seed), Instance(*random_instance(seed))
    referee = Referee(Rules(instance, agents))
    for _ in range(seed % 5):
        classifier = random.getrandbits(len(instance.nodes))
        moves = referee.rules.moves(referee.memory[0], classifier)
        node, label, *_ = random.choice([move for move in moves if move[2] & referee.alive[0]])
        referee.play(classifier, Step(node, label))
    return referee, random.getrandbits(len(instance.nodes))


def pinned_to(referee, classifier):
    """A symbolic view whose facts allow this one state only."""
    instance, agents, alive = referee.instance, referee.agents, referee.alive[0]
    hypotheses = len(instance.numbered.hypotheses)
    path = Path(OneSizeQueries(agents, hypotheses, Budget()), [], [])
    path.facts += [f"(= n {alive.bit_count()})", f"(= t {len(referee.rounds) + 1})"]
    path.facts += [f"(= a{each} {str(bool(alive >> each & 1)).lower()})" for each in range(hypotheses)]
    for node in range(len(instance.nodes)):
        weight = referee.weights[0].weight(node)
        path.facts.append(f"(= h{node} {str(bool(classifier >> node & 1)).lower()})")
        path.facts.append(f"(= w{node} {str(weight == 1).lower() if agents.gamma == 0 else number(weight)})")
    return SymbolicView(path, instance, agents, "open", in_round=True)


def answer(view, member, arguments):
    try:
        value = getattr(view, member)
        return value(*arguments) if inspect.isfunction(vars(View)[member]) else value
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("member", MEMBERS)
@pytest.mark.parametrize("agents", [*FINITE_MODELS[:3], FINITE_MODELS[-1], *LONG_MEMORY_MODELS[2::2]], ids=str)
def test_both_views_answer_alike(member, agents):
    for seed in range(6):
        referee, classifier = random_game(seed, agents)
        instance, random = referee.instance, Random(seed)
        real = GameView(referee, instance, 0, "open", None)
        real.classifier = classifier
        drawn = {
            "node": random.choice(instance.nodes),
            "agent": random.choice(instance.nodes),
            "hypothesis": random.choice(instance.numbered.hypothesis_names),
            "group": [node for node in instance.nodes if random.random() < 0.6],
            "others": [node for node in instance.nodes if random.random() < 0.4],
        }
        function = vars(View)[member]
        names = list(inspect.signature(function).parameters)[1:] if inspect.isfunction(function) else []
        arguments = [drawn[name] for name in names]
        expected, symbolic = answer(real, member, arguments), answer(pinned_to(referee, classifier), member, arguments)
        if isinstance(symbolic, Term):
            assert not symbolic.run.allows(f"(distinct {number(symbolic)} {number(Fraction(expected))})", ""), seed
        else:
            assert symbolic == expected, seed


@pytest.mark.parametrize("view", [GameView, SymbolicView])
@pytest.mark.parametrize("member", [name for name in MEMBERS if inspect.isfunction(vars(View)[name])])
def test_both_views_take_the_arguments_of_the_protocol(view, member):
    def shape(function):
        return [(each.name, each.default) for each in inspect.signature(function).parameters.values()]

    assert shape(getattr(view, member)) == shape(getattr(View, member))
