"""Strategic bandits: arms that lie to be picked, and mechanisms that must cope. Names are imported on first use."""

import lazy_loader

# `__init__.pyi` repeats this list for type checkers; lazy_loader cannot read one that looks outside the package.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    "lowerbounds",
    submod_attrs={
        "api.bandit": ["attack", "replay", "run"],
        "api.bandit_names": ["catalogue"],
        "bandits.game": ["Problem"],
        "bandits.mechanisms": ["best_arm"],
        "results.bandit": ["BanditReplay", "BanditRun"],
        "results.bandit_attack": ["BanditAttack"],
    },
)
