"""The public names of the bandit game, gathered from the layers that define them."""

from lowerbounds.bandits.commands.attack_result import BanditAttack as BanditAttack
from lowerbounds.bandits.commands.names import catalogue as catalogue
from lowerbounds.bandits.commands.result import BanditReplay as BanditReplay, BanditRun as BanditRun
from lowerbounds.bandits.commands.simulating import attack as attack, replay as replay, run as run
from lowerbounds.bandits.game import Problem as Problem
from lowerbounds.bandits.mechanisms import best_arm as best_arm
