"""Makes rules from itemsets that lack their subsets, or are too many to index in memory.

The itemsets are taken a run at a time. Each run is kept with the counts of its rules' sides.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from basketry import _kernel
from basketry.analysis.rule_bounds import splits_by_length, splits_of_each
from basketry.analysis.rule_making import RuleMaker, RuleQuery, rule_sides
from basketry.mining.job import LazyRows
from basketry.model.arrays import Int64s, Lists
from basketry.model.rows import LengthCounts, Rows
from basketry.system.resources import Resources
from basketry.system.spill import BlockStore

# Of a split, while its two sides are listed, indexed and counted.
_BYTES_PER_SPLIT, _BYTES_PER_ITEM = 160, 16
_LEAST_ROOM = 16 << 20

CountSides = Callable[[Rows, Lists], Int64s]
"""Takes a run of itemsets and some of their subsets, and gives the counts of those."""


class RulesInRuns(LazyRows):
    def __init__(
        self, itemsets: Iterable[Rows], count: CountSides, query: RuleQuery, resources: Resources
    ) -> None:
        self._query, self._resources = query, resources
        self._runs = BlockStore(resources.memory // 8)
        self._sources: list[int] = []
        self._most: Counter[int] = Counter()
        longest = query.options.max_consequent
        for run in _runs(itemsets, longest, max(resources.memory // 2, _LEAST_ROOM)):
            sides = rule_sides(run.itemsets, longest)
            known = Rows.join([run, Rows.of_itemsets(sides, count(run, sides))])
            self._runs.put(0, known.to_block())
            self._sources.append(run.size)
            self._most.update(splits_by_length([run.lengths], longest))

    def chunks(self) -> Generator[Rows, None, None]:
        for maker in self._makers():
            yield from maker.chunks()

    def count_by_length(self, stop_above: int | None = None) -> LengthCounts:
        by_length: Counter[int] = Counter()
        for maker in self._makers():
            by_length.update(maker.count_by_length(stop_above))
            if stop_above is not None and by_length.total() > stop_above:
                break
        return by_length

    def upper_bound(self) -> LengthCounts:
        return self._most

    def best(self) -> tuple[float, float] | None:
        found = [best for maker in self._makers() if (best := maker.best())]
        return (max(c for c, _ in found), max(lift for _, lift in found)) if found else None

    def _makers(self) -> Iterator[RuleMaker]:
        maker_of = partial(RuleMaker, query=self._query, resources=self._resources)
        return map(maker_of, map(Rows.from_block, self._runs.read(0)), self._sources)


def look_up(known: Iterable[Rows], wanted: Lists, resources: Resources) -> Int64s:
    """The counts of distinct itemsets, all of which are among the known ones."""
    index, counts = _kernel.ItemsetIndex(wanted), np.zeros(wanted.size, np.int64)
    for chunk, rows in resources.map(lambda chunk: (chunk, index.find(chunk.itemsets)), known):
        counts[rows[rows >= 0]] = chunk.counts[rows >= 0]
    return counts


def _runs(itemsets: Iterable[Rows], max_consequent: int, room: int) -> Iterator[Rows]:
    run: list[Rows] = []
    used = 0
    for chunk in itemsets:
        lengths = chunk.lengths
        sizes = splits_of_each(lengths, max_consequent, room // _BYTES_PER_SPLIT)
        ends = used + np.cumsum(sizes * (_BYTES_PER_SPLIT + _BYTES_PER_ITEM * lengths))
        cuts = np.flatnonzero(np.diff(ends // room, prepend=0)) + 1
        for start, stop in pairwise([0, *cuts.tolist()]):
            yield Rows.join([*run, chunk.slice(start, stop)])
            run = []
        run.append(chunk.slice(int(cuts.max(initial=0)), chunk.size))
        used = int(ends[-1]) % room
    if any(part.size for part in run):
        yield Rows.join(run)
