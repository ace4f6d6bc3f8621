"""The rounds that count on each side of a comparison. Items are in rarity codes."""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.analysis.differences import testing
from basketry.analysis.differences.candidates import candidates
from basketry.analysis.shortlist.companions import runs_of_items
from basketry.analysis.shortlist.counts import BasketCounter, Counters
from basketry.analysis.shortlist.customers import are_shared_accounts
from basketry.engines.rounds import Dataset, Task
from basketry.mining.counting import rarity_of_label
from basketry.mining.customers import by_customer
from basketry.mining.encoded import EncodedBaskets
from basketry.mining.job import Job
from basketry.model.arrays import (
    Array,
    Block,
    Blocks,
    Flags,
    Int32s,
    Int64s,
    KeyedBlocks,
    Lists,
    narrowed,
    sum_columns_by_cell,
)
from basketry.model.baskets import CUSTOMER, IS_IN_GROUP, TIME, Batch
from basketry.model.columns import Columns
from basketry.model.items import Items

_SIZE_CLASSES = np.unique(np.rint(1.1 ** np.arange(130)))
"""Where each class of sizes starts. Small sizes each have their own."""
_BASKETS_AT_ONCE = 1 << 19


class _Screen(NamedTuple):
    """All that a task needs to find the pairs that may differ."""

    runs: list[Int32s]
    counts: Int64s
    """Of each item, by side."""
    sides: testing.Sides
    least_count: int
    least_z: float


class SideCounter(BasketCounter):
    """A basket's stratum is twice its class of sizes, plus 1 if it is in the group."""

    @cached_property
    def data(self) -> Dataset:
        job = self.job
        mapper = partial(_encode, job.items, job.is_large)
        return job.engine.keep(job.round("encode baskets", mapper), job.source)

    def by_side(self) -> tuple[Int64s, testing.Sides]:
        """The count of each item on each side, and the sizes of the sides."""
        job, data, width = self.job, self.data, len(self.item_counts)
        blocks = job.engine.stream(job.round("count the sides", partial(_count_sides, width)), data)
        sums = sum((own for (own,) in blocks), np.zeros(2 * width + 6, np.int64)).reshape(2, -1)
        return sums[:, :width], testing.Sides(*sums[:, width:].T.astype(np.float64))

    def by_size(self, items: Int32s) -> tuple[Int64s, Int64s]:
        """The items' counts and the numbers of baskets, by class of sizes and by side."""
        found = self.subsets("count items by size", items[:, None], np.array([1]), True)
        strata = self.strata.values
        counts = np.zeros((len(items) + 1, 2 * (strata.max() // 2 + 1)), np.int64)
        counts[:, strata] = np.vstack([found.counts[found.rows[:, 0]], self.strata.totals])
        counts = counts.reshape(len(counts), -1, 2)
        return counts[:-1], counts[-1]

    def pairs_that_may_differ(
        self, counts: Int64s, sides: testing.Sides, is_compared: Flags, least_z: float
    ) -> Dataset | None:
        """Keeps the candidates among the pairs, on the engine."""
        # With fewer baskets, even a pair that is on one side only could be chance.
        smaller = sides.baskets.min() / sides.baskets.sum()
        least_count = max(int(least_z**2 / 4 / -math.log(smaller)), 1)
        is_usable = is_compared & (self.item_counts >= least_count) & counts.all(axis=0)
        if len(items := np.flatnonzero(is_usable).astype(np.int32)) < 2:
            return None
        runs, data = runs_of_items(self, items, len(items)), self.data
        screen = _Screen(runs, counts, sides, least_count, least_z)
        mapper = partial(_count_pairs, self.counters, screen, is_usable)
        round_ = self.job.round("compare pairs", mapper, partial(_screen, screen), len(runs))
        return self.job.engine.keep(round_, data)


class CustomerPairs:
    """Counts the pairs of one customer's baskets, for `testing.design_effects`."""

    def __init__(self, job: Job, item_counts: Int64s) -> None:
        reducer = partial(_indexed, item_counts, job.total)
        self._job, self._data = job, by_customer(job, reducer, [IS_IN_GROUP])

    def of(self, itemsets: Int32s) -> Int64s:
        """Takes pairs, the rarer item first. An item alone is a pair with itself."""
        job = self._job
        blocks = job.engine.stream(
            job.round("count customers", partial(_pairs, itemsets)), self._data
        )
        return sum((own for (own,) in blocks), np.zeros(16 * len(itemsets), np.int64)).reshape(
            -1, 2, 2, 2, 2
        )


def mark_later(start: int, task: Task, batches: Iterator[Batch | Block]) -> KeyedBlocks:
    """A mapper, which makes the baskets from that time on the group."""
    for batch in map(Batch.of, batches):
        is_later = (batch.basket_columns[TIME] >= start).view(np.uint8)
        yield 0, batch.with_basket_column(IS_IN_GROUP, is_later).to_block()


def _encode(items: Items, packs: bool, task: Task, batches: Iterator[Batch | Block]) -> KeyedBlocks:
    codes = rarity_of_label(items)

    def encoded(batch: Batch) -> tuple[int, Block]:
        baskets = items.encode(batch, codes)
        classes = np.searchsorted(_SIZE_CLASSES, baskets.lengths, "right")
        strata = narrowed(2 * classes + batch.basket_columns[IS_IN_GROUP])
        return 0, (*(EncodedBaskets.packed(baskets) if packs else baskets)[:2], strata)

    return task.resources.map(encoded, map(Batch.of, batches))


def _count_sides(width: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    def sums_of(block: Block) -> Int64s:
        baskets, sums = EncodedBaskets(*block[:2]).lists, []
        for side in (0, 1):
            own = baskets.take(np.flatnonzero(block[2] % 2 == side))
            sizes = own.lengths
            sums += [
                _kernel.count_items(own, width),
                np.array([own.size, sizes.sum(), sizes @ (sizes - 1)]),
            ]
        return np.concatenate(sums)

    yield 0, (sum(task.resources.map(sums_of, blocks), np.zeros(2 * width + 6, np.int64)),)


def _count_pairs(
    counters: Counters, screen: _Screen, is_usable: Flags, task: Task, blocks: Blocks
) -> KeyedBlocks:
    """Gives each pair's count in all the baskets, and in those of the group."""

    def count(counter: _kernel.Counter, is_in_group: Int32s, items: Int32s) -> Block:
        is_partner = is_usable & (np.arange(len(is_usable)) > items[0])
        least = screen.least_count if len(counter) == screen.sides.baskets.sum() else 1
        cells, counts = counter.count_partners(items, is_partner.view(np.uint8), least, True)
        return (
            narrowed(cells),
            narrowed(counts),
            narrowed(counter.weigh_partners(items, cells, is_in_group)),
        )

    for counter, strata in counters.of(task, blocks):
        count_run = partial(count, counter, (strata % 2).astype(np.int32))
        yield from enumerate(task.resources.map(count_run, screen.runs))


def _screen(screen: _Screen, task: Task, blocks: Blocks) -> Blocks:
    cells, sums = sum_columns_by_cell(blocks)
    places, right = np.divmod(cells, screen.counts.shape[1])
    left, both = screen.runs[task.number][places], np.array([sums[:, 0] - sums[:, 1], sums[:, 1]])
    test = testing.of_pairs(both, screen.counts[:, left], screen.counts[:, right], screen.sides)
    kept = (left < right) & (test.z() >= screen.least_z)
    yield candidates(left, right, both, test.differences).where(kept).to_block()


def _indexed(item_counts: Int64s, total: int, baskets: Columns) -> Blocks:
    """Each item's baskets, of which a customer's are neighbours, and each basket's customer and
    side."""
    customers = baskets[CUSTOMER].codes
    kept = np.flatnonzero(~are_shared_accounts(baskets, item_counts, total)[customers])
    kept = kept[np.argsort(customers[kept], kind="stable")]
    of_items = baskets["items"].take(kept).transposed(len(item_counts))
    yield *of_items, customers[kept], baskets[IS_IN_GROUP][kept]


def _pairs(itemsets: Int32s, task: Task, blocks: Blocks) -> KeyedBlocks:
    for offsets, numbers, customers, sides in blocks:
        of_items, size = Lists(offsets, numbers), len(customers)
        cells = np.repeat(np.arange(of_items.size) * size, of_items.lengths) + numbers
        totals = np.stack(
            [np.bincount(customers, sides == side) for side in (0, 1)], axis=1
        ).astype(np.int64)
        count = partial(_pairs_of_some, of_items, cells, customers, sides, totals)
        work = np.cumsum(of_items.lengths[itemsets[:, 0]]) // _BASKETS_AT_ONCE
        parts = np.split(itemsets, np.flatnonzero(np.diff(work)) + 1)
        yield 0, (np.concatenate(list(task.resources.map(count, parts))).ravel(),)


def _pairs_of_some(
    of_items: Lists,
    cells: Int64s,
    customers: Int32s,
    sides: Array,
    totals: Int64s,
    itemsets: Int32s,
) -> Int64s:
    """`cells` has a rising number for each item and basket, and `totals` each customer's
    baskets."""
    found = of_items.take(itemsets[:, 0])
    owners, baskets = np.repeat(np.arange(len(itemsets)), found.lengths), found.flat
    wanted = itemsets[owners, 1].astype(np.int64) * len(customers) + baskets
    is_held = cells.take(np.searchsorted(cells, wanted), mode="clip") == wanted
    owners, baskets = owners[is_held], baskets[is_held]
    starts = np.flatnonzero(np.diff(owners * len(totals) + customers[baskets], prepend=-1))
    in_group = np.add.reduceat(sides[baskets].astype(np.int64), starts)
    held = np.stack([np.diff(starts, append=len(baskets)) - in_group, in_group], axis=1)
    own = totals[customers[baskets[starts]]]

    # Start as if nobody held the itemset, and put right the customers who did.
    pairs = np.zeros((len(itemsets), 4, 4), np.int64)
    pairs[:, :2, :2] = totals.T @ totals - np.diag(totals.sum(axis=0))
    changes = _ordered_pairs(np.hstack([own - held, held]))
    changes[:, :2, :2] -= _ordered_pairs(own)
    firsts = np.flatnonzero(np.diff(owners[starts], prepend=-1))
    pairs[owners[starts[firsts]]] += np.add.reduceat(changes, firsts)
    return pairs.reshape(-1, 2, 2, 2, 2).swapaxes(2, 3)


def _ordered_pairs(counts: Int64s) -> Int64s:
    """For each row of counts by class, the pairs of two distinct members, by their classes."""
    pairs: Int64s = counts[:, :, None] * (
        counts[:, None, :] - np.eye(counts.shape[1], dtype=np.int64)
    )
    return pairs
