from .commands.attack import attack as attack
from .commands.attack_result import BanditAttack as BanditAttack
from .commands.catalogue import catalogue as catalogue
from .commands.replay import BanditReplay as BanditReplay, replay as replay
from .commands.run import BanditRun as BanditRun, run as run
from .game import Problem as Problem
from .mechanisms import best_arm as best_arm
