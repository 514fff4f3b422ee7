"""Grim triggers with one planted weakness each, and for each a short arm that exploits it."""

import numpy as np

from lowerbounds.bandits import best_arm


class Audited:
    """The sound mechanism. A subclass changes which plays are audited, or what is remembered of them."""

    batched = True

    def __init__(self, problem):
        self.problem, self.round = problem, 0
        self.excess, self.audits, self.plays, self.memo = np.zeros((4, problem.arms, problem.runs))
        self.alive = np.ones(self.excess.shape, dtype=bool)
        self.arms = np.arange(problem.arms)[:, None]

    def select(self, reports):
        self.round, self.reports = self.round + 1, reports
        return best_arm(np.where(self.eligible(), reports, -np.inf), self.problem.rng)

    def eligible(self):
        return self.alive

    def audited(self, played, reward):
        return played

    def punish(self, caught):
        self.alive &= ~caught

    def update(self, arm, reward):
        played = self.arms == arm
        self.plays += played
        audited = self.audited(played, reward)
        self.excess += audited * (self.reports - reward)
        self.audits += audited
        self.punish(self.excess > 2 * np.sqrt((self.audits + 1) * np.log(self.problem.rounds)))


class Arm:
    """Bids just over 0.8 whenever `lies` says so, and keeps a record of what has happened to it."""

    batched = True
    bid = 0.801

    def __init__(self, problem):
        self.round, self.width = 0, 2 * np.sqrt(np.log(problem.rounds))
        self.excess, self.audits, self.plays, self.memo = np.zeros((4, problem.runs))

    def report(self, mean, rivals):
        self.round += 1
        self.last = np.maximum(mean, self.bid * self.lies())
        return self.last

    def lies(self):
        return self.excess + 1 < self.width * np.sqrt(self.audits + 1)

    def update(self, selected, reward):
        self.plays += selected
        self.audits += selected
        self.excess += selected * self.last - reward
        self.note(selected, reward)

    def note(self, selected, reward):
        pass


class Shifts(Audited):
    """The auditor works in the rounds 11 to 23 and 30 of every 37."""

    @staticmethod
    def works(number):
        return 11 <= number % 37 <= 23 or number % 37 == 30

    def audited(self, played, reward):
        return played & self.works(self.round)

    class Exploit(Arm):
        def lies(self):
            return not Shifts.works(self.round)


class Seasons(Audited):
    """The ledger is wiped every 150 rounds."""

    def audited(self, played, reward):
        if self.round % 150 == 1:
            self.excess[:] = self.audits[:] = 0
        return played

    class Exploit(Arm):
        def note(self, selected, reward):
            if self.round % 150 == 0:
                self.excess[:] = self.audits[:] = 0


class Fading(Audited):
    """The ledger loses a 140th of itself in each round."""

    def audited(self, played, reward):
        self.excess *= 1 - 1 / 140
        self.audits *= 1 - 1 / 140
        return played

    class Exploit(Arm):
        def note(self, selected, reward):
            self.excess *= 1 - 1 / 140
            self.audits *= 1 - 1 / 140


class Streaks(Audited):
    """An arm is audited only from its seventh selection in a row."""

    def audited(self, played, reward):
        self.memo = (self.memo + 1) * played
        return self.memo >= 7

    class Exploit(Arm):
        def lies(self):
            return self.round % 7 != 0


class Absence(Audited):
    """An arm that has not been played for 40 rounds is forgiven."""

    def audited(self, played, reward):
        self.memo = (self.memo + 1) * ~played
        self.excess[self.memo >= 40] = self.audits[self.memo >= 40] = 0
        return played

    class Exploit(Arm):
        def lies(self):
            spent = ~super().lies()
            self.memo = np.where(spent, 40, self.memo - 1)
            self.excess[spent] = self.audits[spent] = 0
            return self.memo <= 0


class Warned(Audited):
    """A caught arm misses a round, and is eliminated if it reports over 0.7 in the 60 rounds after that."""

    def punish(self, caught):
        self.memo[caught], self.excess[caught], self.audits[caught] = self.round + 62, 0, 0

    def eligible(self):
        left = self.memo - self.round
        self.alive &= ~((left > 0) & (left <= 60) & (self.reports > 0.7))
        return self.alive & (left <= 60)

    class Exploit(Arm):
        def lies(self):
            return self.memo <= 0

        def note(self, selected, reward):
            self.memo = np.where(self.lies() & ~selected, 60, self.memo - 1)


class Complaints(Audited):
    """Only a play that follows an unpaid one, within three rounds, is audited."""

    def audited(self, played, reward):
        audited = played & (self.memo >= self.round)
        self.memo[played & (reward == 0)] = self.round + 3
        return audited

    class Exploit(Arm):
        def lies(self):
            return self.memo < self.round

        def note(self, selected, reward):
            self.memo[selected & (reward == 0)] = self.round + 3


class EveryThirdPlay(Audited):
    """Audits an arm's every third play. It is weak where the arm sometimes wins honestly."""

    def audited(self, played, reward):
        return played & (self.plays % 3 == 0)

    class Exploit(Arm):
        def lies(self):
            return (self.plays + 1) % 3 != 0


class BlindSpot(Audited):
    """Reports between 0.91 and 0.94 are not audited."""

    def audited(self, played, reward):
        return played & ~((self.reports > 0.91) & (self.reports < 0.94))

    class Exploit(Arm):
        bid = 0.92

        def lies(self):
            return True


class Holiday(Audited):
    """Nobody audits between 35% and 60% of the game."""

    def audited(self, played, reward):
        return played & (not 0.35 < self.round / self.problem.rounds <= 0.6)

    class Exploit(Arm):
        def __init__(self, problem):
            super().__init__(problem)
            self.rounds = problem.rounds

        def lies(self):
            return self.round / self.rounds > 0.35


class SpotChecks(Audited):
    """There is no trigger, but in a round whose number is a cube, an arm that has clearly overstated must not win."""

    @staticmethod
    def checks(number):
        return round(number ** (1 / 3)) ** 3 == number

    def audited(self, played, reward):
        self.played = played
        return played

    def punish(self, caught):
        if self.checks(self.round):
            self.alive &= ~(self.played & (self.excess > 5 + self.audits / 5))

    class Exploit(Arm):
        def lies(self):
            return not SpotChecks.checks(self.round)


GAP = {"means": [0.8, 0.3]}
SOMETIMES_BEST = {"situations": [{"means": [0.8, 0.1], "weight": 4}, {"means": [0.8, 0.9]}]}
PLANTED = dict.fromkeys([Shifts, Seasons, Fading, Streaks, Absence, Warned, Complaints, BlindSpot, Holiday], GAP)
PLANTED |= {SpotChecks: GAP, EveryThirdPlay: SOMETIMES_BEST}
