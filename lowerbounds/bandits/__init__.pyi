from .public import (
    BanditAttack as BanditAttack,
    BanditReplay as BanditReplay,
    BanditRun as BanditRun,
    Problem as Problem,
    attack as attack,
    best_arm as best_arm,
    catalogue as catalogue,
    replay as replay,
    run as run,
)
