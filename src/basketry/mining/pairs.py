"""Counting all pairs of items, as the cells of a triangular array.

The triangle is cut into stripes of whole rows, each small enough for one reducer. Only the cells
that are not zero are shuffled, since in sparse data that is few of them.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.engines.rounds import Dataset, Task
from basketry.mining.counting import counters_of
from basketry.mining.job import Job
from basketry.model.arrays import (
    Array,
    Block,
    Blocks,
    Int32s,
    Int64s,
    KeyedBlocks,
    narrowed,
    offsets_of,
)
from basketry.system.resources import Resources

_SMALLEST_STRIPE = 1 << 8
_LARGEST_STRIPE = 1 << 20
_WANTED_STRIPES = 16  # so that threads have something to share


class Pairs(NamedTuple):
    """Every frequent pair with some first items, in lexicographic order."""

    itemsets: Int32s
    counts: Int64s


class Triangle:
    def __init__(self, item_count: int) -> None:
        self.item_count = item_count
        self._row_starts = offsets_of(np.arange(item_count - 1, -1, -1))
        self.cells = int(self._row_starts[-1])
        step = min(max(self.cells // _WANTED_STRIPES, _SMALLEST_STRIPE), _LARGEST_STRIPE)
        marks = np.arange(0, self.cells, step)
        cuts = {item_count, *np.searchsorted(self._row_starts, marks).tolist()}
        self.stripes: list[tuple[int, int]] = list(pairwise(sorted(cuts)))

    def cells_of(self, stripe: int) -> range:
        return range(*self._row_starts[list(self.stripes[stripe])])

    def pairs(self, cells: Int64s, counts: Array) -> Pairs:
        first = np.searchsorted(self._row_starts, cells, side="right") - 1
        second = cells - self._row_starts[first] + first + 1
        return Pairs(np.column_stack([first, second]).astype(np.int32), counts.astype(np.int64))


def pairs_in(
    counter: _kernel.Counter, triangle: Triangle, min_count: int, resources: Resources
) -> Iterator[Pairs]:
    """The frequent pairs of baskets that are at hand."""
    return resources.map(
        lambda stripe: triangle.pairs(*counter.count_pairs(*stripe, min_count)), triangle.stripes
    )


def pair_round(job: Job, name: str, data: Dataset, triangle: Triangle) -> Iterator[Pairs]:
    """The frequent pairs of all partitions, a stripe at a time and in any order."""
    mapper, reducer = (
        partial(_count_stripes, triangle),
        partial(_sum_stripe, triangle, job.min_count),
    )
    round_ = job.round(name, mapper, reducer, len(triangle.stripes))
    round_.figures.candidates, round_.figures.finds = triangle.cells, 0
    for cells, counts in job.engine.stream(round_, data):
        round_.figures.finds += len(cells)
        yield triangle.pairs(cells, counts)


def _count_stripes(triangle: Triangle, task: Task, blocks: Blocks) -> KeyedBlocks:
    for counter in counters_of(blocks, triangle.item_count, task.resources):
        stripes = range(len(triangle.stripes))
        yield from enumerate(task.resources.map(partial(_count_stripe, triangle, counter), stripes))


def _count_stripe(triangle: Triangle, counter: _kernel.Counter, stripe: int) -> Block:
    cells, counts = counter.count_pairs(*triangle.stripes[stripe], 1)
    return narrowed(cells - triangle.cells_of(stripe).start), narrowed(counts)


def _sum_stripe(triangle: Triangle, min_count: int, task: Task, blocks: Blocks) -> Blocks:
    stripe = triangle.cells_of(task.number)
    cells, totals = first = next(blocks)
    if (second := next(blocks, None)) is not None:
        cells, totals = np.arange(len(stripe)), np.zeros(len(stripe), np.int64)
        for some_cells, counts in chain([first, second], blocks):
            totals[some_cells] += counts
    frequent = np.flatnonzero(totals >= np.int64(min_count))
    yield cells[frequent].astype(np.int64) + stripe.start, totals[frequent]
