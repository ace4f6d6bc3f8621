"""What the tests of the algorithms share."""

import pickle
import random

import numpy as np

from basketry.engines.rounds import Task
from basketry.system.resources import Resources

ALGORITHMS = ("auto", "apriori", "son", "fpgrowth", "nlist")
SEARCHES = ("auto", "fpgrowth", "nlist")
TARGETS = ("all", "closed", "maximal", "largest")
SIX_BASKETS = [list(basket) for basket in ("acgf", "ebh", "ecbi", "bce", "bface", "bcfa")]


def random_baskets(seed):
    """Baskets and a least count. Shapes vary from dense to sparse, with repeats and empty ones."""
    draw = random.Random(seed)
    width, density, total = draw.choice(
        [(5, 0.6, 4), (9, 0.7, 30), (11, 0.5, 150), (30, 0.15, 200), (90, 0.04, 400)]
    )
    chances = [min(1, density * draw.choice([0.3, 1, 1, 1.6])) for _ in range(width)]
    baskets = [[i for i in range(width) if draw.random() < chances[i]] for _ in range(total)]
    leader, follower = draw.sample(range(width), 2)
    baskets = [[*basket, follower] if leader in basket else basket for basket in baskets]
    baskets += [draw.choice(baskets)] * draw.choice([0, 2, 70])
    if draw.random() < 0.3:
        baskets = [[*basket, width] for basket in baskets]
    return baskets, draw.choice([1, 2, 3, 5, len(baskets) // 8 + 1])


def round_named(result, name):
    (found,) = (round_ for round_ in result.figures.rounds if round_.name == name)
    return found


def table_of(itemsets):
    """For comparing results that are too large to make an object of each row."""
    return itemsets.sort().to_arrow()


class ScatteredEngine:
    """Treats rounds as a cluster does: tasks get copies, sources come in several partitions (one
    of them empty), blocks arrive in any order, and every task runs twice."""

    parallelism = 3
    task_memory = 1 << 30

    def source(self, baskets):
        partitions = [[] for _ in range(self.parallelism + 1)]
        for batch in baskets.scan(Resources.of()):
            for number in range(self.parallelism):
                rows = np.arange(number, batch.baskets.size, self.parallelism)
                partitions[number].append(batch.take(rows))
        return partitions

    def keep(self, round_, data):
        outputs = [self._run(round_.mapper, *numbered) for numbered in enumerate(data)]
        if round_.reducer is None:
            return [[block for _, block in output] for output in outputs]
        shuffle = [pair for output in outputs for pair in output]
        random.Random(0).shuffle(shuffle)
        inputs = [[] for _ in range(round_.keys)]
        for key, block in shuffle:
            inputs[key].append(tuple(block))
        numbered = reversed(list(enumerate(inputs)))
        return [self._run(round_.reducer, key, blocks) for key, blocks in numbered if blocks]

    def stream(self, round_, data):
        for partition in self.keep(round_, data):
            yield from partition

    def close(self):
        pass

    def _run(self, function, number, inputs):
        task = Task(number, Resources(threads=2, memory=self.task_memory))
        for _ in range(2):
            outputs = list(pickle.loads(pickle.dumps(function))(task, iter(inputs)))
        return outputs
