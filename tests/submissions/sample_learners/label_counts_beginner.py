"""Count the labels seen at each node and go with the more common one."""


class my_learner:
    def __init__(self, problem):
        self.yes = {}
        self.no = {}
        for n in problem.graph.nodes:
            self.yes[n] = 0
            self.no[n] = 0
        self.right = 0
        self.total = 0
        self.accuracy = 0

    def classifier(self):
        self.last = []
        for n in self.yes.keys():
            if self.yes[n] >= self.no[n]:  # ties count as positive
                self.last.append(n)
        return self.last

    def update(self, node, label):
        self.total += 1
        if (node in self.last) == (label == 1):
            self.right += 1
        self.accuracy = self.right / self.total * 100

        if label == 1:
            self.yes[node] += 1
        else:
            self.no[node] += 1

        if self.total % 50 == 0:
            print("Accuracy after " + str(self.total) + " rounds: " + str(round(self.accuracy, 1)) + "%")
