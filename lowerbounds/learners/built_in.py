"""The built-in learners, by name."""

from collections.abc import Callable

from lowerbounds.game.problem import Learner
from lowerbounds.learners.classical import SOA, Halving
from lowerbounds.learners.conservative import Conservative
from lowerbounds.learners.epochs import Epochs
from lowerbounds.learners.experts import Experts
from lowerbounds.learners.flash import Flash
from lowerbounds.learners.optimal import Optimal
from lowerbounds.learners.patient import Patient
from lowerbounds.learners.stars import Alternator, LeftFirst

LEARNERS: dict[str, Callable[..., Learner]] = {
    "experts": Experts,
    "conservative": Conservative,
    "patient": Patient,
    "epochs": Epochs,
    "optimal": Optimal,
    "soa": SOA,
    "halving": Halving,
    "flash": Flash,
    "left-first": LeftFirst,
    "alternator": Alternator,
}
