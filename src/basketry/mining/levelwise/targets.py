"""The answer of `apriori` or `son`: the target's itemsets, chosen from all the frequent ones."""

from collections.abc import Generator, Iterator
from itertools import zip_longest

import numpy as np

from basketry import _kernel
from basketry.mining.job import Job, LazyRows
from basketry.mining.levelwise.levels import Level
from basketry.model.arrays import Int64s
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.options import UNBOUNDED
from basketry.model.rows import LengthCounts, Rows
from basketry.system.resources import interruptibly

_ITEMS_IN_A_PIECE = 1 << 19


def longest_needed(wanted: ItemsetOptions) -> int:
    """Any target but `all` depends on the supersets of what is reported."""
    return min(wanted.max_length + (wanted.target != "all"), UNBOUNDED)


class TargetItemsets(LazyRows):
    def __init__(self, job: Job, levels: list[Level]) -> None:
        """The levels start at length 1, and none is empty."""
        self._job = job
        wanted = job.selection
        self._levels = [
            self._of_target(level, supersets)
            for level, supersets in zip_longest(levels, levels[1:])
            if wanted.min_length <= level.length <= wanted.max_length
        ]

    def chunks(self) -> Generator[Rows, None, None]:
        pieces = (piece for level in self._levels for piece in _pieces(level))
        return self._job.resources.map(lambda piece: piece.in_labels(self._job.items), pieces)

    def count_by_length(self, stop_above: int | None = None) -> LengthCounts:
        return {level.length: level.size for level in self._levels if level.size}

    def _of_target(self, level: Level, supersets: Level | None) -> Level:
        target = self._job.selection.target
        if target == "all" or supersets is None:
            return level
        if target == "largest":
            return level.take(np.empty(0, np.int64))
        index = interruptibly(lambda: _kernel.ItemsetIndex(level.lists))

        def covered(piece: Level) -> Int64s:
            rows = index.find_subsets(piece.lists)
            if target == "closed":
                rows = rows[level.counts[rows] == np.repeat(piece.counts, piece.length)]
            return rows

        kept = np.ones(level.size, np.bool_)
        for rows in self._job.resources.map(covered, _pieces(supersets)):
            kept[rows] = False
        return level.take(np.flatnonzero(kept))


def _pieces(level: Level) -> Iterator[Level]:
    rows = _ITEMS_IN_A_PIECE // level.length
    for start in range(0, level.size, rows):
        yield Level(level.itemsets[start : start + rows], level.counts[start : start + rows])
