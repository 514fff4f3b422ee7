"""Label everything positive that some remaining hypothesis says is positive."""


class Learner:
    def __init__(self, problem):
        self.problem = problem
        self.remaining = []
        for h in problem.hypotheses:
            self.remaining.append(h)
        self.mistakes = 0
        self.round = 0

    def classifier(self):
        positives = []
        for h in self.remaining:
            for n in h:
                if n not in positives:
                    positives.append(n)
        return positives

    def update(self, node, label):
        self.round = self.round + 1
        if node in self.classifier():
            guess = 1
        else:
            guess = 0
        if guess != label:
            self.mistakes = self.mistakes + 1
            print("wrong in round", self.round, "- mistakes so far:", self.mistakes)
        if guess == 1 and label == 0:
            new_list = []
            for h in self.remaining:
                if node not in h:
                    new_list.append(h)
            self.remaining = new_list
            # print(self.remaining)
