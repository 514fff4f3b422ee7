"""The lower bounds of Shao, Xie and Yang (2025). Their rates are proved for all sizes, and a grid gives the figures."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from lowerbounds.adversaries.runner import guarantee_of
from lowerbounds.commands.confirm.result import Finding, Point
from lowerbounds.commands.confirm.settings import REVEALED, STATES, Grid, status_of
from lowerbounds.commands.names import construction
from lowerbounds.commands.prove.command import prove
from lowerbounds.commands.prove.result import ProveResult
from lowerbounds.commands.solve import solve
from lowerbounds.commands.verify import verify
from lowerbounds.game.agents import Agents

ALL_SIZES = "proved with z3 for all sizes"
_DEGREES = "k_in*k_out*d"
_WIDE_LAYERS: dict[str, Any] = {"at_least": "k_in*k_out*ldim/8", "where": "k2 >= k1 and k2 >= 2"}
_PAPERS_STARS = "d*min(n - 1, ceil(ln(4/3)/(2*ln(1/gamma))))"


def _held(proofs: Sequence[ProveResult]) -> bool:
    return all(proof.verdict == "holds" for proof in proofs)


def _evidence(proofs: Sequence[ProveResult]) -> str:
    return ALL_SIZES if _held(proofs) else "a proof with z3 that did not go through"


def _forced(proof: ProveResult, where: str = "") -> str:
    return f"{'forces' if proof.verdict == 'holds' else 'is not shown to force'} {proof.formula}{where}"


def _guarantee(name: str, agents: Agents | None = None) -> int | float:
    built = construction(name)
    return guarantee_of(built, agents or built.agents, None) or 0


def _against_degrees(proof: ProveResult, names: Iterable[str], agents: Agents | None = None) -> tuple[Point, ...]:
    """The proved count at some sizes, beside the rate."""

    def point(name: str) -> Point:
        instance = construction(name).instance
        rate = instance.k_in * instance.k_out * instance.ldim
        return Point(f"{name}, {agents or instance.agents}", _guarantee(name, agents), rate)

    return tuple(map(point, names)) if proof.verdict == "holds" else ()


def _layered(name: str, grid: Grid) -> list[str]:
    return [f"{name}:k1={k1},k2={k2},d={d}" for (k1, k2), d in product(grid.sides, grid.copies)]


def theorem_3_3(grid: Grid) -> Finding:
    proofs = count, rate = prove("layered-tree"), prove("layered-tree", **_WIDE_LAYERS)
    names = _layered("layered-tree", grid)
    values = [solve(name, at_least="d*k1*k2", max_states=STATES) for name in names]
    tight = all(value.upper == _guarantee(name) for value, name in zip(values, names, strict=True))
    verdicts = {value.verdict for value in values}
    as_stated = "refuted" not in verdicts and prove("layered-tree", at_least="d*k1*k2").verdict == "holds"
    return Finding(
        id="Theorem 3.3",
        claim="Against revealed-arb agents every deterministic learner makes Ω(k_in k_out d) mistakes: k1·k2 in each "
        "copy of the layered tree.",
        status=status_of((as_stated, "confirmed"), (_held(proofs) and "refuted" in verdicts, "corrected")),
        evidence=f"{_evidence(proofs)}, and solved exactly on a grid",
        computed=f"The adversary {_forced(count)}, and {_forced(rate, ' where ' + _WIDE_LAYERS['where'])}. In "
        f"{len(names)} settings the best learner makes {'exactly the first' if tight else 'a different number'}: "
        f"{values[-1].mistakes} on {names[-1]}.",
        rate_name=_DEGREES,
        points=_against_degrees(count, names),
    )


def theorem_4_4_first(grid: Grid) -> Finding:
    rate_there: dict[str, Any] = {"at_least": "k_in*k_out*ldim/10", "where": _WIDE_LAYERS["where"]}
    proofs = count, rate = prove("layered-clique"), prove("layered-clique", **rate_there)
    flashes = {
        k1: verify("flash", f"layered-clique:k1={k1},k2=2", gamma="1/100", max_states=STATES) for k1 in (3, 5, 9)
    }
    escaped = [k1 for k1, result in flashes.items() if result.scope == "exact" and result.mistakes < 2 * k1 - 1]
    counts = ", ".join(f"{result.mistakes} for k1 = {k1}" for k1, result in flashes.items())
    return Finding(
        id="Theorem 4.4, first part",
        claim="As γ tends to 0, every deterministic learner makes Ω(k_in k_out d) mistakes: k1·k2 - 1 in each copy of "
        "the layered clique.",
        status=status_of((bool(escaped), "fails on its instance")),
        evidence=f"an exact worst case at γ = 1/100; at γ = 0, {_evidence(proofs)}",
        computed=f"At γ = 0 the adversary {_forced(count)}, and {_forced(rate, ' where ' + rate_there['where'])}. "
        "At γ = 1/100, which stands for every 0 < γ ≤ 1/2, the worst case of the "
        f"learner flash with k2 = 2 is {counts}, where 2·k1 - 1 is claimed. See the rook repair.",
        rate_name=_DEGREES,
        points=_against_degrees(count, _layered("layered-clique", grid)),
    )


def theorem_4_4_second(grid: Grid) -> Finding:
    stated = prove("replicated-stars", gamma="all", ties="stay", at_least=_PAPERS_STARS)
    rate = prove("replicated-stars", gamma="all", at_least="d*min(n - 1, 1/(4*(1 - gamma)))")
    count = prove("replicated-stars", gamma="all")
    points = []
    for gamma, d in product(map(Fraction, grid.gammas), (1, max(grid.copies))):
        stars = math.ceil(1 / (2 - 2 * gamma)) + 3  # more than K(γ), so that the memory is what limits the count
        name, agents = f"replicated-stars:n={stars},d={d}", Agents("weighted", gamma=gamma)
        points.append(Point(f"{name}, {agents}", _guarantee(name, agents), float(d / (1 - gamma))))
    proofs = stated, rate, count
    return Finding(
        id="Theorem 4.4, second part",
        claim="For 0 < γ < 1 every deterministic learner makes Ω(min(d/(1 - γ), |H|)) mistakes: "
        "⌈ln(4/3)/(2 ln(1/γ))⌉ in each copy of enough replicated stars.",
        status=status_of((_held(proofs), "confirmed")),
        evidence=f"{_evidence(proofs)}{' and every rational γ' * _held(proofs)}, with a new case analysis",
        computed=f"Against agents that stay on a tie, the adversary {_forced(stated)}, which is the paper's count. "
        f"With arbitrary ties it {_forced(rate)}.",
        rate_name="d/(1 - γ)",
        points=tuple(points) if count.verdict == "holds" else (),
    )


def observation_c_1(grid: Grid) -> Finding:
    models = [
        Agents(model, rate=rate) for model in ("mult-weights", "eps-greedy") for rate in ("1/sqrt(T)", "1/sqrt(t)")
    ]
    proofs = [prove("mean-based", agents=agents, rounds=rounds) for rounds in grid.horizons for agents in models]
    instance = construction("mean-based").instance
    counts = models[-1].blank_memory(instance.numbered).after(1 << instance.numbers["R"])
    second_best = min(chance for _, chance in models[-1].chances(counts, instance.numbers["B"], Fraction(1)))
    at_100 = "; ".join(f"{p.value or 0:.2f} against {p.count:.2f} for {p.agents}" for p in proofs if p.rounds == 100)
    return Finding(
        id="Observation C.1",
        claim="With two hypotheses and degrees of 2, mean-based agents cause the sum of σ_t over the second half in "
        "expected mistakes, which is Ω(√T); for ε-greedy agents σ_t is ε_t/2.",
        status=status_of((_held(proofs) and second_best >= Fraction(1, 2), "confirmed"), (_held(proofs), "corrected")),
        evidence="proved by a dynamic programme at each horizon of the grid",
        computed=f"With its self-loop the middle node has out-degree {instance.k_out}, so σ_t is {second_best} of ε_t. "
        f"The best reply to the adversary at T = 100, against the sum with that constant: {at_100}.",
        rate_name="√T",
        points=tuple(Point(f"T={p.rounds}, {p.agents}", p.value or 0, math.sqrt(p.rounds or 0)) for p in proofs),
    )


def rook_repair(grid: Grid) -> Finding:
    count, revealed = prove("rook", gamma="all"), prove("rook", agents=REVEALED)
    proofs = count, revealed, (rate := prove("rook", gamma="all", at_least="k_in*k_out*ldim/4"))
    names = [f"rook:m={m},d={d}" for m, d in product(grid.rooks, (1, max(grid.copies)))]
    return Finding(
        id="rook repair",
        claim="On the rook's graph every deterministic learner makes d(m² - 1) mistakes, which is Ω(k_in k_out d), for "
        "every γ with arbitrary ties.",
        status=status_of((_held(proofs), "confirmed"), (any(proof.escapes for proof in proofs), "fails")),
        evidence=f"{_evidence(proofs)}{' and every rational γ' * _held(proofs)}",
        computed=f"For γ from 0 to 1 the adversary {_forced(count)}, and {_forced(rate)}. Against revealed-arb agents "
        f"it {_forced(revealed)}.",
        rate_name=_DEGREES,
        points=_against_degrees(count, names),
    )


def unequal_degrees(grid: Grid) -> Finding:
    wide: dict[str, Any] = {"at_least": "k_in*k_out*ldim/12", "where": "m*s >= 3"}
    proofs = count, rate = prove("hubs", gamma="all"), prove("hubs", gamma="all", **wide)
    names = [f"hubs:m={m},s={s},d={d}" for (m, s), d in product(grid.sides[1:5], (1, max(grid.copies)))]
    return Finding(
        id="unequal degrees",
        claim="On the graph of hubs every deterministic learner makes d(m²·s - 1) mistakes, which is Ω(k_in k_out d) "
        "with k_out far above k_in, for every γ with arbitrary ties.",
        status=status_of((_held(proofs), "confirmed"), (any(proof.escapes for proof in proofs), "fails")),
        evidence=f"{_evidence(proofs)}{' and every rational γ' * _held(proofs)}",
        computed=f"For γ from 0 to 1 the adversary {_forced(count)}, and {_forced(rate, ' where ' + wide['where'])}.",
        rate_name=_DEGREES,
        points=_against_degrees(count, names),
    )
