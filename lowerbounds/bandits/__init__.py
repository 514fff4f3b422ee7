"""Strategic bandits: arms that lie to be picked, and mechanisms that must cope. Names are imported on first use."""

lazy from lowerbounds.bandits.commands.attack import attack
lazy from lowerbounds.bandits.commands.attack_result import BanditAttack
lazy from lowerbounds.bandits.commands.catalogue import catalogue
lazy from lowerbounds.bandits.commands.replay import BanditReplay, replay
lazy from lowerbounds.bandits.commands.run import BanditRun, run
lazy from lowerbounds.bandits.game import Problem
lazy from lowerbounds.bandits.mechanisms import best_arm

__all__ = ["BanditAttack", "BanditReplay", "BanditRun", "Problem", "attack", "best_arm", "catalogue", "replay", "run"]
