"""The rounds that find what a rule is worth beyond its baskets: its value, and its customers."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from basketry import _kernel
from basketry.engines.rounds import Task
from basketry.mining.job import Job
from basketry.model.arrays import NO_ITEM, Blocks, Floats, Int32s, Int64s, KeyedBlocks, Lists
from basketry.model.baskets import CUSTOMER, VALUE, Batch
from basketry.model.columns import Columns, TextColumn, without_unused
from basketry.model.items import Items

_PARTS_OF_ONE = 10**9


def mean_values(job: Job) -> Floats:
    """For each label, the mean value of that item in the baskets that hold it."""
    totals = np.zeros((2, len(job.items)), np.int64)
    round_ = job.round("sum the values", partial(_sum_values, job.items))
    for block in job.engine.stream(round_, job.source):
        totals += block
    means: Floats = (totals[0] + totals[1] / _PARTS_OF_ONE) / job.items.counts
    return means


def _sum_values(items: Items, task: Task, batches: Iterator[Batch]) -> KeyedBlocks:
    """Sums whole units and their parts as integers, so that the order of lines has no effect."""
    totals = np.zeros((2, len(items) + 1), np.int64)  # the last is for NO_ITEM
    for batch in map(Batch.of, batches):
        labels = items.labels_of(batch.names)[batch.baskets.flat]
        parts, units = np.modf(batch.line_columns[VALUE])
        np.add.at(totals[0], labels, units.astype(np.int64))
        np.add.at(totals[1], labels, np.rint(parts * _PARTS_OF_ONE).astype(np.int64))
    yield 0, tuple(totals[:, :-1])


class CustomerCounter:
    """Counts the distinct known customers among the baskets of any itemsets."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._data = job.engine.keep(
            job.round("index customers", partial(_index, job.items)), job.source
        )

    def count(self, itemsets: Lists) -> Int64s:
        counts, keys = np.zeros(itemsets.size, np.int64), self._job.engine.parallelism
        if itemsets.size:
            round_ = self._job.round(
                "count customers", partial(_customers, itemsets, keys), _distinct, keys
            )
            for rows, numbers in self._job.engine.stream(round_, self._data):
                counts[rows] = numbers
        return counts


def _index(items: Items, task: Task, batches: Iterator[Batch]) -> KeyedBlocks:
    """Gives each item's baskets that have a customer, and the customer of each basket."""
    for batch in map(Batch.of, batches):
        customers = batch.basket_columns[CUSTOMER]
        baskets = items.encode(batch)
        owners = np.repeat(np.arange(baskets.size, dtype=np.int32), baskets.lengths)
        owners[customers.is_blank[customers.codes][owners]] = NO_ITEM
        holders = _kernel.group_lines(baskets.flat, owners, len(items))
        yield 0, Columns(holders=Lists(*holders), customers=customers).to_block()


def _customers(itemsets: Lists, keys: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    for block in blocks:
        (offsets, holders), customers = Columns.from_block(block).values()
        found = []
        for itemset in itemsets.to_lists():
            own = sorted((holders[offsets[item] : offsets[item + 1]] for item in itemset), key=len)
            found.append(np.unique(customers.codes[reduce(_shared, own)]))
        for key in range(min(keys, len(found))):
            rows = np.repeat(np.arange(key, len(found), keys), list(map(len, found[key::keys])))
            names = TextColumn(*without_unused(np.concatenate(found[key::keys]), customers.names))
            yield key, Columns(rows=rows, customers=names).to_block()


def _shared(some: Int32s, more: Int32s) -> Int32s:
    """The numbers that are in both rising arrays."""
    if not len(more):
        return more
    shared: Int32s = some[more.take(np.searchsorted(more, some), mode="clip") == some]
    return shared


def _distinct(task: Task, blocks: Blocks) -> Blocks:
    names, pairs = _kernel.Dictionary(), np.empty(0, np.int64)
    for rows, customers in (Columns.from_block(block).values() for block in blocks):
        pairs = np.union1d(pairs, rows << 32 | names.add(customers.names)[customers.codes])
    yield np.unique(pairs >> 32, return_counts=True)
