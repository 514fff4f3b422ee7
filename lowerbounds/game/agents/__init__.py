"""The models of how agents choose where to go, one in each file. Importing a model's file adds it to `MODELS`."""

from lowerbounds.game.agents.base import MODELS, Agents

# isort: off
from lowerbounds.game.agents import revealed_std, revealed_arb, weighted, mult_weights, eps_greedy  # noqa: F401

__all__ = ["MODELS", "Agents"]
