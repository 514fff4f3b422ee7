"""An arm that is honest until near the end, and then outbids its rivals.

lowerbounds bandit run ggtm mix --rounds 10000 --see-rivals --arm 1=examples/bandits/last_minute.py
"""


class LastMinute:
    def __init__(self, problem, share=0.5):
        self.honest_rounds = (1 - share) * problem.rounds

    def report(self, mean, rivals):  # rivals is None unless the run has --see-rivals
        self.honest_rounds -= 1
        return mean if self.honest_rounds >= 0 else min(1.0, max(mean, max(rivals) + 1e-6))
