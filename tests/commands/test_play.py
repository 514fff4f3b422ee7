"""`play` and `explain`, in Python and in a terminal."""

import json
import random
import re
from fractions import Fraction

import networkx as nx
import pytest
from tools import AWKWARD, awkward_instance

import lowerbounds
from lowerbounds.api.catalogue import constructions
from lowerbounds.commands.play import game as playing, review as reviewing
from lowerbounds.solver import weighted
from lowerbounds.solver.strategy import outlook
from lowerbounds.views.formulas import Notation, with_formulas


def random_classifier(game, generator):
    return [node for node in game.instance.nodes if generator.random() < 0.4]


@pytest.mark.parametrize(
    "name", ["star:k=3,d=2", "layered-tree:k1=2,k2=2", "layered-clique", "replicated-stars", "rook"]
)
def test_no_play_escapes_the_guarantee(name):
    generator = random.Random(0)
    for _ in range(5):
        game = lowerbounds.play(name, rounds=400)
        mistakes = 0
        while not game.over and mistakes <= game.question.guarantee:
            mistakes += game.move(random_classifier(game, generator)).mistake
        result = game.result()
        assert mistakes == result.mistakes == lowerbounds.check(result.trace).mistakes >= result.guarantee


@pytest.mark.parametrize("name", ["replicated-stars:n=9", "mean-based"])
def test_undo_leaves_no_mark(name):
    generator = random.Random(1)
    straight, wavering = lowerbounds.play(name), lowerbounds.play(name)
    while not straight.over and len(straight.scenes) < 20:
        wavering.move(random_classifier(wavering, generator))
        wavering.undo()
        classifier = random_classifier(straight, generator)
        assert wavering.move(classifier) == straight.move(classifier)
    assert wavering.result().trace == straight.result().trace


@pytest.mark.parametrize(("agents", "value"), [("revealed-arb", 5), ("revealed-std", 3)])
def test_hints_meet_the_published_value_on_a_bare_instance(agents, value):
    game = lowerbounds.play(lowerbounds.construction("layered-tree:k1=2,k2=3").instance, agents=agents)
    assert (game.opponent, game.question.guarantee) == ("optimal", value)
    while not game.over:
        hint = game.hint()
        assert hint.optimal
        game.move(hint.nodes)
    assert game.result().mistakes == value
    with pytest.raises(lowerbounds.InputError, match="over"):
        game.move([])


def test_an_unsolved_game_promises_nothing_and_says_that_its_hint_is_a_guess(monkeypatch):
    monkeypatch.setattr(weighted, "MOST_VARIABLES", 0)
    game = lowerbounds.play(nx.path_graph(3), hypotheses=[{0}, {2}], gamma="9/10")
    assert not game.hint().optimal and "rule of thumb" in game.hint().why
    while not game.over:
        game.move(game.hint().nodes)
    result = game.result()
    assert (result.opponent, result.guarantee) == ("greedy", None)
    assert 1 <= lowerbounds.check(result.trace).mistakes <= 3  # Algorithm 2 makes at most 2H - 1


def test_a_whole_game_in_the_terminal(cli):
    typed = ["nonsense", "undo", "x0", "undo", "none", "hint", "x*, -x0", "save early.json", "-x1"]
    done = cli("play", "star", "--trace", "game.json", input="\r\n".join(typed))
    assert done.returncode == 0
    during, after = done.stdout.split("The game is over")
    assert "Unknown node 'nonsense'" in during and "no round to undo" in during and "at most 2 more" in during
    assert "Why (positive centre): A leaf that is not the target" in during
    assert "The target is" not in during and "The target is x3" in after
    assert cli("check", "game.json", "--json").json["mistakes"] == 3
    assert cli("check", "early.json", "--json").json["rounds"] == 2


def test_names_stay_text_in_the_terminal(cli, write, tmp_path):
    write("awkward.json", awkward_instance())
    typed = f"[red] a_b%\n{AWKWARD[3]}\nhint\nall\n"
    done = cli("play", "awkward.json", "--json", "--trace", "game.json", input=typed)
    assert done.json["rounds"] == 3 and "[[red]]" in done.stderr and "\x1b" not in done.stderr
    rounds = json.loads((tmp_path / "game.json").read_text("utf-8"))["rounds"]
    assert [each["added"] for each in rounds[:2]] == [["a_b%", "[red]"], [AWKWARD[3]]]


@pytest.mark.parametrize("name", constructions())
def test_explain_tells_every_case_and_plays_a_legal_game(name):
    result = lowerbounds.explain(name)
    proof = lowerbounds.construction(result.lesson.name)
    text = " ".join(result.text().split())
    invariant = with_formulas(proof.invariant, Notation(), str, str)
    assert all(words in text for words in [invariant, proof.source, *(case.says for case in proof.table)])
    assert not re.search(r"[*`]|gamma\b|sqrt", text.split("Your turn")[0])
    assert lowerbounds.check(result.trace).verdict == "holds"
    assert {each.case for each in result.trace.rounds} == {case.name for case in proof.table}


def test_a_size_that_is_left_out_is_three():
    assert lowerbounds.play("layered-tree:k2=2,d=2").name == "layered-tree:k1=3,k2=2,d=2"


def test_the_rules_say_what_a_weight_is_and_who_breaks_ties():
    def rules(name, **agents):
        return " ".join(lowerbounds.explain(name, **agents).text().split())

    told = rules("replicated-stars", gamma="2/3", ties="stay")
    assert "multiplied by the discount γ = 2/3, and grows by 1" in told and "moves only if it gains" in told
    told = rules("mean-based")
    assert "after each round it grows by 1" in told and "breaks ties" not in told


def test_explain_takes_a_users_construction_but_no_bare_instance(cli, repository, write):
    told = cli("explain", f"{repository}/examples/funnel.py:n=3", "--json").json
    assert told["statement"][1].startswith("n sources point to one sink") and told["guarantee"] == 2
    done = cli("explain", write("awkward.json", awkward_instance()))
    assert done.returncode == 2 and "needs a construction" in done.stderr


def test_explain_knows_the_bandit_mechanism(cli, tmp_path):
    assert cli("explain", "grim-trigger", "-o", "page.html").returncode == 0
    assert "trigger" in (tmp_path / "page.html").read_text("utf-8")
    assert "--gamma does not apply" in cli("explain", "grim-trigger", "--gamma", "1/2").stderr


def test_a_name_that_comes_alone_gets_the_setting_that_shows_its_point():
    game = lowerbounds.play("replicated-stars")
    assert (game.name, game.question.agents.gamma, game.question.guarantee) == (
        "replicated-stars:n=7",
        Fraction(9, 10),
        6,
    )
    assert lowerbounds.play("replicated-stars", gamma="1/2").name == "replicated-stars:n=3"


def test_titles_are_what_users_type(repository):
    def title(instance):
        return lowerbounds.attack("conservative", instance).trace.annotations.title

    assert title("rook:m=3") == title(lowerbounds.construction("rook:m=3")) == "rook:m=3"
    assert title(f"{repository}/examples/funnel.py:n=3,d=2") == "funnel.py:n=3,d=2"


def test_repeating_stops_when_the_adversary_answers_otherwise_and_is_undone_as_one():
    game, lefts = lowerbounds.play("replicated-stars"), [f"L{i}" for i in range(1, 8)]
    assert game.move(lefts).text.startswith("Mistake: a false negative")
    assert game.repeat(lefts).text.startswith("No mistake") and len(game.scenes) == 2
    assert game.repeat(lefts).mistake
    assert [scene.step.case for scene in game.scenes[2:]] == [*["wait"] * 5, "commit"]  # the lead passes θ in round 8
    game.undo()
    assert len(game.scenes) == 2


@pytest.mark.parametrize(
    ("name", "gamma"), [("layered-tree:k1=2,k2=2", None), ("rook:m=2", "1/2"), ("replicated-stars:n=2", "9/10")]
)
def test_the_review_names_a_round_whose_better_move_keeps_to_the_best_count(name, gamma, monkeypatch):
    monkeypatch.setattr(reviewing, "_SECONDS", 1000)
    monkeypatch.setattr(playing, "_SECONDS_FOR_A_HINT", 1000)
    generator, found = random.Random(2), 0
    for _ in range(3):
        game = lowerbounds.play(name, gamma=gamma)
        while not game.over and len(game.scenes) < 12:
            game.move(random_classifier(game, generator))
        review = game.review()
        assert review.best == (lowerbounds.solve(name, gamma=gamma).mistakes,) * 2 and review.mistakes == game.mistakes
        assert (review.round is None) == (game.mistakes <= review.best[0])
        if review.round is not None:
            found += 1
            game.go_back(review.round - 1)
            game.move(review.better)
            while not game.over:
                game.move(game.hint().nodes)
            assert game.mistakes <= review.best[0]
    assert found


def test_the_terminal_repeats_and_ends_with_the_review(cli):
    done = cli("play", "replicated-stars:n=2", "--gamma", "9/10", input="none\nnone\nnone\nnone\nL*\nrepeat\nrepeat")
    text = " ".join(done.stdout.split())
    assert "no mistake. The last of them" in text and "the best learner keeps to 3" in text
    assert "was the first to cost too much" in text


def test_the_review_and_hints_are_about_the_rounds_that_the_game_has():
    game = lowerbounds.play("replicated-stars:n=2", gamma="1/2", ties="stay", rounds=2)
    assert "at most 1 more" in game.hint().why
    game.move([]), game.move([])
    review = game.review()
    assert (review.best, review.mistakes) == ((1, 1), 2) and "keeps to 1 in 2 rounds" in str(review)
    assert review.round is not None


def test_a_slip_is_not_called_the_first_after_rounds_that_were_not_solved(monkeypatch):
    def unsure_at_first(referee, budget, rounds):
        found = outlook(referee, budget, rounds)
        return found._replace(least=0, most=9) if len(referee.rounds) == 1 else found

    monkeypatch.setattr(reviewing, "outlook", unsure_at_first)
    game = lowerbounds.play("star:k=3")
    for _ in range(3):
        game.move([])
    assert "Round 3 cost too much, and an earlier one may have too" in str(game.review())
