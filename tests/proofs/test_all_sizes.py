"""`prove` for every size: the theorems, their rates, and broken proofs, which never hold."""

from dataclasses import dataclass, replace

import pytest
import z3
from declarations import changed, flipped, with_case, without_table
from samples import FINITE_MODELS, random_instance
from tools import output_of

from lowerbounds import HypothesisFamily, InputError, Instance, NodeFamily, check, observe, prove, send, solve
from lowerbounds.commands.names import partly_named
from lowerbounds.core.budget import Budget
from lowerbounds.proofs.all_sizes.prover import Prover
from lowerbounds.proofs.all_sizes.queries import IndexedQueries
from lowerbounds.proofs.all_sizes.statement import Statement
from lowerbounds_constructions import LayeredClique, LayeredTree, ReplicatedStars, Rook, Star

STARS_RATE = "d*min(n - 1, 1/(4*(1 - gamma)))"


@pytest.mark.parametrize(
    ("name", "options", "theorem"),
    [
        ("star", {}, "k >= 1 and d >= 1, every deterministic learner makes at least d*(k - 1) mistakes on star"),
        ("layered-tree", {}, "at least d*(k1*k2 - 1) mistakes on layered-tree against revealed-arb agents."),
        ("layered-tree:k1=3", {}, "k2 >= 1 and d >= 1, and k1 = 3, every deterministic learner makes at least d*(3*k2"),
        ("layered-clique", {"gamma": "all"}, "and gamma = 0, every"),
        ("star:d=2", {}, "and d = 2, every deterministic learner makes at least 2*(k - 1) mistakes"),
        ("rook", {"gamma": "all"}, "every rational 0 <= gamma <= 1, every"),
        (
            "replicated-stars",
            {"gamma": "all"},
            "0 < gamma < 1, every deterministic learner makes at least d*min(n - 1, J + 1)",
        ),
        ("replicated-stars", {"gamma": "9/10", "ties": "stay"}, "at least d*min(n - 1, 6) mistakes"),
        ("rook", {"gamma": "all", "at_least": "H - ldim", "where": "d == 1"}, "such that d == 1, every"),
        ("layered-tree", {"at_least": "k_in*k_out*ldim/8", "where": "k2 >= k1 and k2 >= 2"}, "k_in*k_out*ldim/8"),
        ("rook", {"gamma": "all", "at_least": "k_in*k_out*ldim/4"}, "k_in*k_out*ldim/4"),
        ("rook", {"at_least": "k_in*k_out*ldim/3", "where": "m < 3 or m == 0"}, "such that m < 3 or m == 0"),
        ("replicated-stars", {"gamma": "all", "at_least": STARS_RATE}, STARS_RATE),
        ("star:k=3", {"where": "d >= 2", "at_least": "sqrt(d) + ln(2)"}, "d >= 1, and k = 3 such that d >= 2"),
    ],
)
def test_theorems(name, options, theorem):
    result = prove(name, **options)
    assert (result.verdict, result.scope) == ("holds", "all-sizes")
    assert theorem in result.theorem and {each.status for each in result.obligations} == {"proved"}
    assert any("Bernoulli" in step for step in result.trusted) == (
        name + options.get("gamma", "") == "replicated-starsall"
    )
    assert check(result.trace).mistakes == result.witness.mistakes > 0


def test_a_users_file_from_the_command_line(cli, repository):
    done = cli("prove", repository / "examples" / "funnel.py", "--json")
    assert (done.returncode, done.json["scope"], done.json["formula"]) == (0, "all-sizes", "d*(n - 1)")
    assert done.json["formulas"] == {"k_in": "n + 1", "k_out": "2", "H": "n^d", "ldim": "d*min(1, n - 1)"}
    swept = cli("sweep", "--job", "prove", "-i", "star", "-i", "star:k=2", "-o", "rows.csv")
    assert swept.returncode == 0 and "all-sizes" in swept.stdout


def test_all_required_parameters_mean_one_size():
    assert (prove("star:k=3").scope, prove("star:k=3").count) == ("one-size", 2)
    every_gamma = prove("rook:m=3", gamma="all")
    assert every_gamma.scope == "one-size" and "m = 3 and d = 1" in every_gamma.theorem
    assert every_gamma.to_dict()["agents"]["gamma"] == "all"


def test_a_size_that_is_slow_by_itself_takes_the_general_proof():
    result = prove("replicated-stars:n=1000", gamma="999/1000", max_states=1500)
    assert (result.verdict, result.scope, result.count) == ("holds", "one-size", 407)
    assert result.witness.mistakes >= 407


def test_a_false_rate_gives_its_smallest_size_and_a_learner():
    result = prove("layered-tree", at_least="k_in*k_out*ldim/8")
    assert (result.verdict, result.sizes, result.count_is) == ("refuted", {"k1": 2, "k2": 1, "d": 1}, "false")
    assert result.theorem is None and result.escapes[0].witness.mistakes == 1 < result.count == 9 / 8


def test_a_third_fails_for_the_rook():
    result = prove("rook", agents="revealed-arb", at_least="k_in*k_out*ldim/3")
    assert (result.verdict, result.example, result.count_is) == ("refuted", "rook:m=3,d=1", "false")
    assert prove("rook", gamma="all", at_least="k_in*k_out*ldim/3", method="z3").sizes["m"] == 3


def test_a_count_that_is_only_beyond_this_adversary():
    result = prove("layered-clique", gamma="1/100")
    assert (result.verdict, result.failure.obligation, result.count_is) == ("refuted", "termination", "true")
    assert solve(result.example, gamma="1/100").mistakes >= result.count


def test_a_claim_that_first_fails_where_nothing_can_be_built():
    result = prove("star", at_least="d*(k - 1) + max(0, k - 100000)")
    assert (result.verdict, result.sizes, result.count_is) == ("refuted", {"k": 100_001, "d": 1}, "false")
    assert "star:k=100001" in result.text() and "too large to build" in result.notes[-1]


def test_facts_about_logarithms_do_not_refute():
    result = prove("star", at_least="1000*ln(k)", where="k > 100000")
    assert result.verdict == "inconclusive" and "may not be real" in result.notes[-1]
    assert prove("star", at_least="d*k*ln(2)", where="k >= 4").verdict == "holds"
    assert prove("star", at_least="d*k*ln(2)", where="k >= 3").sizes == {"k": 3, "d": 1}


def induction(kind, every_gamma=False):
    """The general proof alone, without the search for a counterexample that follows a failure."""
    queries = IndexedQueries(Budget(120))
    statement = Statement(kind, {}, {**kind.least, "d": 1}, kind.agents, queries, every_gamma=every_gamma)
    statement.read_promise()
    return Prover(statement).prove().attempt


def tables(repository):
    return [
        Star,
        LayeredTree,
        LayeredClique,
        Rook,
        ReplicatedStars,
        partly_named(f"{repository}/examples/funnel.py").kind,
    ]


def only_past_1000(self, case):
    large = getattr(self, next(iter(self.least))) > 1000
    return flipped(self, case) if large else case


@pytest.mark.parametrize("table", range(6))
def test_no_mutation_of_a_table_holds(table, repository):
    kind = tables(repository)[table]
    for index, case in enumerate(kind(**dict.fromkeys(kind.least, 2)).table):
        for change in (lambda self, case: None, flipped, only_past_1000)[: 3 if index < 2 else 2]:
            attempt = induction(with_case(kind, index, change))
            harmless = case.name == "right is missed" and change not in (
                flipped,
                only_past_1000,
            )  # the next row covers it
            assert attempt.proved if harmless else attempt.failure is not None, case.name
    raised = changed(kind, guarantee=lambda self, *game: kind.guarantee(self, *game) + 1)
    assert induction(raised).failure.obligation == "start"
    assert prove(raised, method="z3").verdict != "holds"


@pytest.mark.parametrize(
    ("mutant", "obligation"),
    [
        (with_case(ReplicatedStars, 2, lambda self, case: None), "termination"),
        (
            changed(ReplicatedStars, ripe=lambda self, view: view.destination(self.centre(view)) == self.left(view)),
            "count",
        ),
    ],
)
def test_the_stars_need_their_commitment_and_their_lead_for_every_discount(mutant, obligation):
    assert induction(mutant, every_gamma=True).failure.obligation == obligation


def test_a_fault_past_size_1000_is_shown_there():
    result = prove(with_case(Star, 2, only_past_1000))
    assert (result.verdict, result.sizes, result.count_is) == ("refuted", {"k": 1001, "d": 1}, "unknown")
    assert result.failure.classifier == () and result.escapes


def test_the_smallest_failure_is_sought_among_all_obligations():
    late = with_case(Star, 0, only_past_1000)
    both = with_case(late, 2, lambda self, case: flipped(self, case) if self.k > 6 else case)
    assert prove(both).sizes == {"k": 7, "d": 1}


def test_a_fault_in_late_rounds_only():
    def cautious(self, case):
        return replace(case, when=lambda view: case.when(view) and view.round < 10**6)

    assert induction(with_case(Star, 2, cautious)).failure.obligation == "cover"


def test_unknown_is_inconclusive(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self, *assumptions: z3.unknown)
    result = prove("star")
    assert (result.verdict, result.theorem) == ("inconclusive", None) and "unknown" in result.notes[0]
    assert prove("rook", max_states=30).verdict == "inconclusive"


def by_name(self, view):
    return observe("x0", 0) if view.label("x0") else send("x1", 0) if view.label("x1") else send("x0", 1)


def by_loop(self, view):
    return next((observe(node, 0) for node in [self.centre, *self.leaves] if view.label(node)), send(self.centre, 1))


def by_lookup(self, view):
    move = Star.move(self, view)
    return {"x7": None}.get(move.agent, move)


def by_comparison(self, view):
    move = Star.move(self, view)
    return None if move.agent == "x7" else move


@pytest.mark.parametrize(
    "members",
    [
        *({"move": move} for move in (by_name, by_loop, by_lookup, by_comparison)),
        {"graph": lambda self: Star.graph(self).reverse()},
        {"hypotheses": lambda self: {"one": ["x1"]}},
        {"guarantee": lambda self, *game: self.k / 2 - 1},
    ],
)
def test_what_cannot_be_read_for_all_sizes_is_inconclusive(members):
    result = prove(changed(Star, **members))
    assert result.verdict == "inconclusive" and "z3 stopped at" in result.notes[-1]


def test_a_declaration_is_checked_at_every_size():
    alike = HypothesisFamily("h{}", "k", positive=lambda self, i: self.leaves[min(i, 50_000)])
    result = prove(changed(Star, targets=alike))
    assert (result.verdict, result.failure.obligation, result.sizes["k"]) == ("inconclusive", "declaration", 50_002)
    beyond = NodeFamily("x{}", "k", to=lambda self, i: self.leaves[i + 1] if i > 40_000 else self.centre)
    assert "IndexError" in prove(changed(Star, leaves=beyond)).failure.reason


def test_a_guarantee_for_some_sizes_only():
    partial = changed(Star, guarantee=lambda self, *game: self.k - 1 if self.k % 2 == 0 else None)
    assert "such that its guarantee() is not None" in prove(partial).theorem


@dataclass(frozen=True)
class Unbounded(Star):
    more: int = 0


@pytest.mark.parametrize(
    ("instance", "options", "message"),
    [
        ("star", {"where": "k < 1"}, "No values of the parameters satisfy"),
        ("star", {"where": "2*k == 7"}, "No values of the parameters satisfy"),
        ("rook", {"where": "gamma > 1", "gamma": "all"}, "No values of the parameters satisfy"),
        ("star", {"where": "k = 3"}, "Write =="),
        ("star", {"where": "k + 3"}, "no condition"),
        ("star", {"where": "m > 3"}, "Unknown name 'm'"),
        ("star", {"where": "ln(k) > 3"}, "cannot use logarithms"),
        ("star", {"where": "1/(k - 2) > 0"}, "divides by zero"),
        ("star", {"where": "__import__('os') > 0"}, "not allowed"),
        ("star", {"at_least": "1/(k - 2)"}, "no value at k = 2"),
        ("star", {"at_least": "2**k"}, "exponent"),
        ("star", {"at_least": "gamma"}, "gamma needs weighted agents"),
        ("star:d=0", {}, "d must be a whole number"),
        ("star", {"method": "play"}, "needs one size"),
        ("star", {"rounds": 5}, "no --rounds"),
        ("star", {"agents": "mult-weights"}, "does not support mult-weights"),
        ("mean-based", {"where": "d > 1"}, "IndexedConstruction"),
        (changed(Star, least={}), {}, "least value"),
    ],
)
def test_what_is_refused(instance, options, message):
    with pytest.raises(InputError, match=message):
        prove(instance, **options)


def test_a_parameter_that_is_no_size_keeps_its_default_and_says_so():
    assert "more = 0" in prove(Unbounded).theorem


@pytest.mark.parametrize(
    ("kind", "count"), [(LayeredTree, "d*(k1*k2 - 1)"), (Star, "d*(k - 1)"), (Rook, "d*(m*m - 1)")]
)
def test_the_generic_argument_for_all_sizes(kind, count):
    result = prove(without_table(kind))
    assert (result.verdict, result.formula, result.obligations[1].name) == ("holds", count, "generic")
    assert prove(without_table(kind), at_least=f"{count} + 1").verdict == "inconclusive"


def test_the_generic_argument_claims_nothing_where_it_fails():
    result = prove(without_table(LayeredTree), agents="revealed-std")
    assert (result.verdict, result.statement) == ("inconclusive", None)


@pytest.mark.parametrize("agents", FINITE_MODELS[:5], ids=str)
def test_the_generic_count_is_never_above_the_value(agents):
    counts = []
    for seed in range(25):
        instance = Instance(*random_instance(seed, most_nodes=4), copies=1 + seed % 2)
        result = prove(instance, agents=agents)
        assert result.verdict == "holds" and result.witness.mistakes == result.count
        counts.append(result.count)
        assert result.count <= solve(instance.single(0), agents=agents).mistakes * instance.copies
    assert len(set(counts)) > 1


def test_the_generic_argument_on_a_graph_file(cli, write):
    write("star.csv", "source,target\n" + "".join(f"hub,{leaf}\n{leaf},hub\n" for leaf in "abcd"))
    write("class.json", [[leaf] for leaf in "abcd"])
    asked = ["prove", "star.csv", "--hypotheses", "class.json", "--json"]
    assert (cli(*asked).json["count"], cli(*asked, "--at-least", "H").json["count_is"]) == (3, "false")


def test_the_proof_in_latex_compiles(tmp_path):
    odd = r"100% of $x_1 & {y} \input{nothing} ~ ^ # γ ≥ θ é 星 `"
    kind = changed(with_case(Star, 0, lambda self, case: replace(case, name=f"[{odd}", says=odd)), invariant=odd)
    for instance, options, expected in [
        (kind, {"where": "k >= 2 or d == 1", "at_least": "floor(d*(k - 1)/2)"}, "input{nothing}"),
        ("replicated-stars", {"gamma": "9/10"}, "centre follows left"),
        ("mean-based", {"rounds": 10}, "in expectation"),
        (without_table(Rook), {}, "Every classifier allows"),
    ]:
        prove(instance, tex=tmp_path / "proof.tex", **options)
        output_of("pdflatex", "-interaction=nonstopmode", "proof.tex", cwd=tmp_path)
        text = output_of("pdftotext", "proof.pdf", "-", cwd=tmp_path)
        assert "Theorem 1" in text and expected in " ".join(text.split())


def test_no_latex_for_what_was_not_proved(tmp_path):
    with pytest.warns(UserWarning, match="--tex"):
        prove("star", at_least="k", tex=tmp_path / "proof.tex")
    assert not (tmp_path / "proof.tex").exists()
