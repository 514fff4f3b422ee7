"""Winnow over the hypotheses, treating the target as a disjunction of them."""


class WinnowLearner(object):
    ALPHA = 2
    instanceCount = 0

    def __init__(self, problem):
        WinnowLearner.instanceCount += 1
        self.__id = WinnowLearner.instanceCount
        self.__nodeList = list(problem.graph.nodes)
        self.__features = problem.hypotheses
        self.__weights = [1] * problem.size
        self.__threshold = problem.size
        self.__numPromotions = 0
        self.__numDemotions = 0

    def getScore(self, node):
        total = 0
        for i in range(len(self.__features)):
            if node in self.__features[i]:
                total += self.__weights[i]
        return total

    def isPositive(self, node):
        return self.getScore(node) >= self.__threshold

    def scaleWeights(self, node, factor):
        for i in range(len(self.__features)):
            if node in self.__features[i]:
                self.__weights[i] *= factor

    def classifier(self):
        result = set()
        for node in self.__nodeList:
            if self.isPositive(node):
                result.add(node)
        return result

    def update(self, node, label):
        if label == 1 and not self.isPositive(node):
            self.scaleWeights(node, self.ALPHA)
            self.__numPromotions += 1
        elif label == 0 and self.isPositive(node):
            self.scaleWeights(node, 0)
            self.__numDemotions += 1

    def toString(self):
        return "Winnow#%d[up=%d, down=%d]" % (self.__id, self.__numPromotions, self.__numDemotions)
