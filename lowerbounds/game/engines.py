"""How an engine, such as the solver or a method of proof, declares the games that it supports.

An engine that knows more of the agents than `Rules` tells it lists its models by name. A new model is then refused
until somebody has taught it to that engine.
"""

from collections.abc import Collection
from dataclasses import dataclass

from lowerbounds.core.errors import InputError
from lowerbounds.game.agents import MODELS, Agents
from lowerbounds.game.rules import Rules
from lowerbounds.game.variant import Variant

EVERY_VARIANT = ("errors", "origin", "origin-first")


@dataclass(frozen=True)
class Engine:
    name: str
    """As it starts a sentence."""
    models: Collection[str] | None = None
    """None for every model without chance: the engine learns all that it needs from the rules."""
    variants: Collection[str] = ()
    """Which it supports of `errors`, `origin` and `origin-first`."""

    def _lacks(self, variant: Variant) -> str | None:
        if variant.errors and "errors" not in self.variants:
            return "label errors"
        return (
            f"--feedback {variant.feedback}" if variant.tells_origin and variant.feedback not in self.variants else None
        )

    def _models(self) -> Collection[str]:
        return [name for name, kind in MODELS.items() if not kind.random] if self.models is None else self.models

    def supports(self, rules: Rules) -> bool:
        return rules.agents.model in self._models() and not self._lacks(rules.variant)

    def require(self, rules: Rules) -> None:
        self.require_agents(rules.agents)
        if lacking := self._lacks(rules.variant):
            raise InputError(f"{self.name} does not support {lacking} with {rules.agents.model} agents.")

    def require_agents(self, agents: Agents) -> None:
        """For an engine that builds no instance."""
        if agents.model not in self._models():
            models = self._models()
            kind = "" if any(MODELS[name].random for name in models) else "deterministic "
            raise InputError(
                f"{self.name} does not support {agents.model} agents. "
                f"It supports these {kind}agents: {', '.join(models)}."
            )
