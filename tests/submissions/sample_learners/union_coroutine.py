"""Union of the survivors, written as a coroutine that is sent each observation."""

from functools import wraps


def primed(fn):
    @wraps(fn)
    def start(*args):
        gen = fn(*args)
        return gen, next(gen)

    return start


@primed
def strategy(survivors):
    while len(survivors) > 1:
        node, label = yield frozenset().union(*survivors)
        if not label:
            survivors = [h for h in survivors if node not in h]
    while True:
        yield survivors[0]


class CoroutineLearner:
    def __init__(self, problem):
        self._gen, self._out = strategy(list(problem.hypotheses))

    def classifier(self):
        return self._out

    def update(self, node, label):
        self._out = self._gen.send((node, label))
