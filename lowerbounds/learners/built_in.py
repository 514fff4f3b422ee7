"""The built-in learners, by name."""

from collections.abc import Callable
from typing import Any

from lowerbounds.learners.biased_majority import BiasedMajority
from lowerbounds.learners.classical import SOA, Halving
from lowerbounds.learners.conservative import Conservative
from lowerbounds.learners.epochs import Epochs
from lowerbounds.learners.experts import Experts
from lowerbounds.learners.flash import Flash
from lowerbounds.learners.optimal import optimal
from lowerbounds.learners.patient import Patient
from lowerbounds.learners.stars import Alternator, LeftFirst
from lowerbounds.learners.uniform_mix import UniformMix

LEARNERS: dict[str, Callable[..., Any]] = {
    "experts": Experts,
    "conservative": Conservative,
    "patient": Patient,
    "epochs": Epochs,
    "optimal": optimal,
    "biased-majority": BiasedMajority,
    "uniform-mix": UniformMix,
    "soa": SOA,
    "halving": Halving,
    "flash": Flash,
    "left-first": LeftFirst,
    "alternator": Alternator,
}
