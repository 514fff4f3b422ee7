"""The lower bounds of Shao, Xie and Yang (2025), proved or refuted over grids of sizes."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import product

from lowerbounds.commands.confirm.result import Finding, Point
from lowerbounds.commands.confirm.settings import REVEALED, STATES, Grid, status_of, weighted
from lowerbounds.commands.names import construction
from lowerbounds.commands.prove.command import prove
from lowerbounds.commands.prove.result import ProveResult
from lowerbounds.commands.solve import solve
from lowerbounds.commands.verify import verify
from lowerbounds.game.agents import Agents

PROVED = "proved with z3 at each size of the grid"
_DEGREES = "k_in*k_out*d"


def _held(proofs: Sequence[ProveResult]) -> bool:
    return all(proof.verdict == "holds" for proof in proofs)


def _against_degrees(proofs: Sequence[ProveResult]) -> tuple[Point, ...]:
    def point(proof: ProveResult) -> Point:
        instance = construction(proof.instance).instance
        return Point(f"{proof.instance}, {proof.agents}", proof.count, instance.k_in * instance.k_out * instance.ldim)

    return tuple(point(proof) for proof in proofs if proof.verdict == "holds")


def _layered(name: str, grid: Grid) -> list[str]:
    return [f"{name}:k1={k1},k2={k2},d={d}" for (k1, k2), d in product(grid.sides, grid.copies)]


def theorem_3_3(grid: Grid) -> Finding:
    names = _layered("layered-tree", grid)
    proofs = [prove(name, method="z3") for name in names]
    values = [solve(name, at_least="d*k1*k2", max_states=STATES) for name in names]
    tight = all(value.upper == proof.count for value, proof in zip(values, proofs, strict=True))
    verdicts = {value.verdict for value in values}
    return Finding(
        id="Theorem 3.3",
        claim="Against revealed-arb agents every deterministic learner makes Ω(k_in k_out d) mistakes: k1·k2 in each "
        "copy of the layered tree.",
        status=status_of((verdicts == {"holds"}, "confirmed"), (_held(proofs) and "refuted" in verdicts, "corrected")),
        evidence=f"{PROVED}, and solved exactly",
        computed=f"The adversary forces d(k1·k2 - 1) in {sum(p.verdict == 'holds' for p in proofs)} of {len(proofs)} "
        f"settings, and the best learner makes {'exactly that many' if tight else 'a different number'}: "
        f"{values[-1].mistakes} on {names[-1]}.",
        rate_name=_DEGREES,
        points=_against_degrees(proofs),
    )


def theorem_4_4_first(grid: Grid) -> Finding:
    proofs = [prove(name, method="z3") for name in _layered("layered-clique", grid)]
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
        evidence=f"an exact worst case at γ = 1/100; at γ = 0, {PROVED}",
        computed=f"At γ = 0 the count is forced in {sum(p.verdict == 'holds' for p in proofs)} of {len(proofs)} "
        f"settings, which make up the grid. At γ = 1/100, which stands for every 0 < γ ≤ 1/2, the worst case of the "
        f"learner flash with k2 = 2 is {counts}, where 2·k1 - 1 is claimed. See the rook repair.",
        rate_name=_DEGREES,
        points=_against_degrees(proofs),
    )


def theorem_4_4_second(grid: Grid) -> Finding:
    proofs, points, pairs = [], [], []
    for gamma in map(Fraction, grid.gammas):
        stated = math.ceil(math.log(4 / 3) / (2 * math.log(1 / gamma)))
        stars = math.ceil(1 / (2 - 2 * gamma)) + 3  # more than K(γ), so that the memory is what limits the count
        for d, ties in ((1, "arbitrary"), (max(grid.copies), "stay")):
            proof = prove(f"replicated-stars:n={stars},d={d}", gamma=gamma, ties=ties, method="z3")
            proofs.append(proof)
            points.append(Point(f"{proof.instance}, {proof.agents}", proof.count, float(d / (1 - gamma))))
        pairs.append((gamma, proofs[-2].count, stated))
    listed = "; ".join(f"{forced} against {stated} at γ = {gamma}" for gamma, forced, stated in pairs)
    return Finding(
        id="Theorem 4.4, second part",
        claim="For 0 < γ < 1 every deterministic learner makes Ω(min(d/(1 - γ), |H|)) mistakes: "
        "⌈ln(4/3)/(2 ln(1/γ))⌉ in each copy of enough replicated stars.",
        status=status_of((_held(proofs) and all(forced >= stated for _, forced, stated in pairs), "confirmed")),
        evidence=f"{PROVED}, with a new case analysis",
        computed=f"Mistakes forced in one copy, against the paper's count: {listed}.",
        rate_name="d/(1 - γ)",
        points=tuple(point for point, proof in zip(points, proofs, strict=True) if proof.verdict == "holds"),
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
    models = [REVEALED, *weighted("0", "1/100", "9/10", "1")]
    settings = product(grid.rooks, (1, max(grid.copies)), models)
    proofs = [prove(f"rook:m={m},d={d}", agents=agents, method="z3") for m, d, agents in settings]
    return Finding(
        id="rook repair",
        claim="On the rook's graph every deterministic learner makes d(m² - 1) mistakes, which is Ω(k_in k_out d), for "
        "every γ with arbitrary ties.",
        status=status_of((_held(proofs), "confirmed"), (any(proof.escapes for proof in proofs), "fails")),
        evidence=PROVED,
        computed=f"The count is forced in {sum(p.verdict == 'holds' for p in proofs)} of {len(proofs)} settings, "
        "with γ from 0 to 1 and with revealed-arb agents.",
        rate_name=_DEGREES,
        points=_against_degrees(proofs),
    )
