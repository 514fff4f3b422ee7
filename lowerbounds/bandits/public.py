"""The public names of the bandit game, gathered from the layers that define them."""

from lowerbounds.api.bandit import attack as attack, replay as replay, run as run
from lowerbounds.api.bandit_names import catalogue as catalogue
from lowerbounds.bandits.game import Problem as Problem
from lowerbounds.bandits.mechanisms import best_arm as best_arm
from lowerbounds.results.bandit import BanditReplay as BanditReplay, BanditRun as BanditRun
from lowerbounds.results.bandit_attack import BanditAttack as BanditAttack
