"""A learner's `invariant`: called in every state, refuted with a short trace, and never passed over."""

import copy

import pytest
from samples import FINITE_MODELS, random_instance

from lowerbounds import InputError, Instance, Problem, SubmissionError, attack, check, hunt, verify
from lowerbounds.learners.experts import Experts
from lowerbounds.testing import BoundNotEstablished, assert_mistake_bound

pytestmark = pytest.mark.usefixtures("short_audits")


class Cautious:
    def __init__(self, problem):
        self.possible = list(problem.hypotheses)

    def classifier(self):
        return {node for hypothesis in self.possible for node in hypothesis}

    def update(self, node, label):
        if label == 0:
            self.possible = [h for h in self.possible if node not in h]


class KeepsTheTarget(Cautious):
    def invariant(self, space):
        assert all(h in self.possible for h in space), "a possible target was given up"


class KeepsNoMore(Cautious):
    def invariant(self, space):
        return set(space) == set(self.possible)


class Counts(Cautious):
    """The count influences no classifier, so only the invariant makes it state."""

    def __init__(self, problem, most=40):
        super().__init__(problem)
        self.positives, self.most = 0, most

    def update(self, node, label):
        super().update(node, label)
        self.positives += label

    def invariant(self, space):
        assert self.positives < self.most


class CountsWithAKey(Counts):
    def state_key(self):
        return frozenset(self.possible)


class Tracks(Cautious):
    def __init__(self, problem):
        super().__init__(problem)
        self.space = problem.version_space()

    def update(self, node, label):
        self.space = self.space.after(self.classifier(), node, label)
        super().update(node, label)

    def invariant(self, space):
        return space == self.space and space.copies == self.space.copies


@pytest.mark.parametrize(
    "options", [{}, {"gamma": "1/2"}, {"gamma": "9/10"}, {"gamma": "9/10", "ties": "stay"}], ids=str
)
def test_a_true_invariant_is_shown_for_every_game(options):
    result = verify(KeepsTheTarget, "replicated-stars:n=2", **options)
    assert (result.scope, result.invariant.scope, result.verdict, result.exit_code) == ("exact", "exact", None, 0)
    assert result.mistakes == verify(Cautious, "replicated-stars:n=2", **options).mistakes


def test_what_was_covered_is_said():
    assert verify(Cautious, "star:k=2").invariant is None
    assert verify(KeepsTheTarget, "star:k=2", rounds=3).to_dict()["invariant"] == {
        "scope": "horizon",
        "rounds": 3,
        "message": None,
    }
    assert attack(KeepsTheTarget, "star:k=2").invariant.scope == "sample"
    unfinished = verify(Counts, "star:k=2", parameters={"most": 10**9}, max_states=300).invariant
    assert unfinished.scope == "horizon" and 10 < unfinished.rounds < 300


class Narrow(KeepsTheTarget):
    def invariant(self, space):
        return len(space) > 3


@pytest.mark.parametrize(("command", "learner"), [(verify, KeepsNoMore), (attack, Narrow)])
def test_a_false_result_refutes_with_a_shrunk_trace(command, learner):
    result = command(learner, "layered-tree:k1=5,k2=2", claim=1000)
    assert (result.verdict, result.exit_code, result.invariant.message) == ("refuted", 1, "it returned False")
    assert len(result.trace.rounds) == result.invariant.rounds == (1 if command is verify else 7)
    assert check(result.trace, learner=learner).fault.kind == "invariant"
    assert check(result.trace, learner=KeepsTheTarget).verdict == "holds"


@pytest.mark.parametrize("options", [{}, {"gamma": "9/10"}, {"agents": "mult-weights", "rounds": 45}], ids=str)
@pytest.mark.parametrize("learner", [Counts, CountsWithAKey])
def test_what_it_reads_is_state(learner, options):
    result = verify(learner, "star:k=2", **options)
    assert (result.verdict, result.invariant.rounds) == ("refuted", 40)


def test_it_is_called_before_the_first_round():
    result = verify(Counts, "star:k=2", parameters={"most": 0})
    assert result.trace.rounds == [] and "BROKEN at the start" in result.text()


@pytest.mark.parametrize("name", ["star:k=2", "star:k=2,d=2"])
def test_the_space_equals_the_learners_own(name):
    assert verify(Tracks, name, gamma="1/2").invariant.scope == "exact"
    assert verify(Tracks, name, gamma="9/10", max_states=500).invariant.scope == "horizon"
    assert attack(Tracks, "replicated-stars:n=4,d=2", gamma="9/10").verdict is None


def test_a_fixed_target_does_not_narrow_the_space():
    assert verify(Tracks, "star:k=3", target="x2").invariant.scope == "exact"
    assert attack(Tracks, "star:k=3", target="x2").verdict is None


class AvoidsOneState(Cautious):
    def __init__(self, problem, kept, space):
        super().__init__(problem)
        self.forbidden = kept, space

    def invariant(self, space):
        return (frozenset(self.possible), frozenset(space)) != self.forbidden


def reachable_pairs(problem, rounds):
    """Every pair of the learner's set and the version space, by trying each observation."""
    level, pairs = [(Cautious(problem), problem.version_space())], set()
    for _ in range(rounds + 1):
        pairs |= {(frozenset(learner.possible), frozenset(space)) for learner, space in level}
        following = {}
        for learner, space in level:
            for node in problem.graph:
                for label in (0, 1):
                    if after := space.after(learner.classifier(), node, label):
                        (twin := copy.deepcopy(learner)).update(node, label)
                        following[frozenset(twin.possible), after] = twin, after
        level = list(following.values())
    return pairs


@pytest.mark.parametrize("agents", [*FINITE_MODELS[:5], FINITE_MODELS[2].overridden(gamma="3/4")], ids=str)
def test_just_the_reachable_states_are_found(agents):
    outcomes = []
    for seed in range(6):
        instance = Instance(*random_instance(seed, most_nodes=4))
        pairs = reachable_pairs(Problem(instance, agents), 7)
        kept_sets, spaces = ({pair[side] for pair in pairs} for side in (0, 1))
        for kept, space in sorted(((k, s) for k in kept_sets for s in spaces if s <= k), key=repr)[:12]:
            found = verify(AvoidsOneState, instance, agents=agents, parameters={"kept": kept, "space": space}).invariant
            assert found.scope == ("broken" if (kept, space) in pairs else "exact"), seed
            outcomes.append(found.scope)
    assert set(outcomes) == {"broken", "exact"}


class Unrelated(Cautious):
    def invariant(self):
        return False


class Raises(Cautious):
    def invariant(self, space):
        return 1 / (len(self.possible) - 1)


class Writes(Cautious):
    def invariant(self, space):
        self.possible = list(space)[::-1]


class Forgets(Cautious):
    def invariant(self, space):
        return (h in self.possible for h in space)


def test_a_method_of_another_shape_is_left_alone():
    assert verify(Unrelated, "star:k=2").invariant is None


@pytest.mark.parametrize(
    ("learner", "message"),
    [(Raises, r"invariant\(\) raised ZeroDivisionError"), (Writes, "may only read"), (Forgets, r"Is all\(\) missing")],
)
@pytest.mark.parametrize("command", [verify, attack])
def test_slips_in_an_invariant_are_failures_of_the_code(command, learner, message):
    with pytest.raises(SubmissionError, match=message):
        command(learner, "star:k=3")


def test_hunt_needs_a_claim_or_an_invariant():
    found = hunt(KeepsNoMore, instances=200)
    assert found.verdict == "refuted" and "The invariant fails" in found.text() and len(found.instance.nodes) <= 2
    assert hunt(KeepsTheTarget, instances=30).covered["settled"] == 30
    with pytest.raises(InputError, match="needs a --claim"):
        hunt(Cautious)


def test_the_pytest_helper_fails_on_it():
    with pytest.raises(BoundNotEstablished, match="invariant of Narrow is broken"):
        assert_mistake_bound(Narrow, "star:k=4", 1000)


class Hasty(Experts):
    def __init__(self, problem):
        super().__init__(problem)
        self.share = 1
        self.positives = self._vote()


def test_experts_state_theirs_for_revealed_agents():
    assert verify("experts", "layered-tree:k1=2,k2=2,d=2").invariant.scope == "exact"
    assert verify("experts", "rook:m=2", gamma="1/2").invariant is None
    assert verify(Hasty, "star:k=3").invariant.scope == "broken"


SUBMITTED = """
class Mine:
    def __init__(self, problem):
        self.seen = 0

    def classifier(self):
        return []

    def update(self, node, label):
        self.seen += 1

    def invariant(self, space):
        {body}
"""


def test_from_the_command_line(cli, write):
    write("mine.py", SUBMITTED.format(body='assert self.seen < 3, f"{self.seen} rounds\\x1b[2J"'))
    done = cli("verify", "mine.py", "star:k=2", "--trace", "t.json")
    assert done.returncode == 1 and "BROKEN after 3 rounds: 3 rounds\\x1b[2J" in done.stdout
    assert cli("check", "t.json", "--learner", "mine.py", "--json").json["fault"]["rounds"] == [3]
    write("bare.py", SUBMITTED.format(body="assert self.seen < 2"))
    assert "failed at line 13: assert self.seen < 2" in cli("attack", "bare.py", "star:k=3").stdout
    write("stuck.py", SUBMITTED.format(body="while self.seen == 2: pass"))
    stuck = cli("verify", "stuck.py", "star:k=2", "--call-timeout", "0.3")
    assert stuck.returncode == 4 and "invariant()" in stuck.stderr
