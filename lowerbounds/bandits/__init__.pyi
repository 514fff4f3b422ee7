from lowerbounds.api.bandit import attack as attack, replay as replay, run as run
from lowerbounds.api.bandit_names import catalogue as catalogue
from lowerbounds.bandits.game import Problem as Problem
from lowerbounds.bandits.mechanisms import best_arm as best_arm
from lowerbounds.results.bandit import (
    BanditAttack as BanditAttack,
    BanditReplay as BanditReplay,
    BanditRun as BanditRun,
)
