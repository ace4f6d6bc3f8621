"""A round that counts given itemsets in every partition, and sums.

Baskets and candidates are in *rarity codes*, where 0 is the least frequent item, because the
kernel's counter is fastest when an itemset begins with its rarest item.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from basketry import _kernel
from basketry.engines.rounds import Dataset, Mapper, Task
from basketry.mining.encoded import runs_that_fit
from basketry.mining.job import Job
from basketry.model.arrays import Blocks, Int32s, Int64s, KeyedBlocks, Lists, narrowed
from basketry.model.items import Items
from basketry.system.resources import Resources, instruction_set

COUNTER_BYTES_PER_ENTRY = 16

_PIECES_PER_THREAD = 8
_FEWEST_ITEMS_IN_A_PIECE = 1 << 14
_MOST_ITEMS_IN_A_PIECE = 1 << 20


def rarity_of_label(items: Items) -> Int32s:
    return np.int32(len(items) - 1) - items.rank_of_label


def to_labels(items: Items, itemsets: Lists) -> Lists:
    return itemsets.recode_as_sets(np.ascontiguousarray(items.label_of_rank[::-1]), len(items))


def count_round(
    job: Job, name: str, data: Dataset, candidates: Lists, min_count: int
) -> tuple[Int64s, Int64s]:
    """The positions, rising, and the counts of the candidates that reach `min_count`.

    `data` is encoded baskets, or the job's source itself.
    """
    count = partial(count_partition, candidates, len(job.items))
    if data is job.source:
        count = partial(_after_encoding, job.encoder(rarity_of_label(job.items)), count)
    positions, counts = sum_round(job, name, data, count, min_count)
    job.figures.rounds[-1].candidates, job.figures.rounds[-1].finds = candidates.size, len(counts)
    return positions, counts


def sum_round(
    job: Job, name: str, data: Dataset, count: Callable[[Task, Blocks], Int64s], least: int
) -> tuple[Int64s, Int64s]:
    """Adds up what `count` gives for each partition. Gives the sums that reach `least`, and first
    their positions."""
    keys = job.engine.parallelism
    round_ = job.round(name, partial(_split_counts, count, keys), partial(_sum_counts, least), keys)
    parts = [block for block in job.engine.stream(round_, data) if len(block[0])]
    parts.sort(key=lambda block: int(block[0][0]))
    positions, counts = (
        np.concatenate([np.empty(0, np.int64), *(p[at] for p in parts)]) for at in (0, 1)
    )
    return positions, counts


def count_in(count: Callable[[Lists], Int64s], candidates: Lists, resources: Resources) -> Int64s:
    share = len(candidates.flat) // (_PIECES_PER_THREAD * resources.threads)
    spans = candidates.spans(min(max(share, _FEWEST_ITEMS_IN_A_PIECE), _MOST_ITEMS_IN_A_PIECE))
    counts = resources.map(lambda span: count(candidates.slice(*span)), spans)
    return np.concatenate([np.empty(0, np.int64), *counts])


def counters_of(blocks: Blocks, item_count: int, resources: Resources) -> Iterator[_kernel.Counter]:
    """Counters that together cover a partition, one at a time."""
    for run in runs_that_fit(blocks, resources.memory, COUNTER_BYTES_PER_ENTRY):
        yield _kernel.Counter(run, item_count, instruction_set())


def count_partition(candidates: Lists, item_count: int, task: Task, blocks: Blocks) -> Int64s:
    counts = np.zeros(candidates.size, np.int64)
    for counter in counters_of(blocks, item_count, task.resources):
        counts += count_in(counter.count, candidates, task.resources)
    return counts


def _after_encoding(
    encode: Mapper, count: Callable[[Task, Blocks], Int64s], task: Task, batches: Blocks
) -> Int64s:
    return count(task, (block for _, block in encode(task, batches)))


def _split_counts(
    count: Callable[[Task, Blocks], Int64s], keys: int, task: Task, blocks: Blocks
) -> KeyedBlocks:
    counts = count(task, blocks)
    cuts = np.linspace(0, len(counts), keys + 1).astype(np.int64)
    for key, (start, stop) in enumerate(pairwise(cuts)):
        yield key, (np.array([start]), narrowed(counts[start:stop]))


def _sum_counts(min_count: int, task: Task, blocks: Blocks) -> Blocks:
    """Takes (first position, counts) from each partition; gives the frequent ones' positions."""
    (start,), first = next(blocks)
    total = first.astype(np.int64)
    for _, counts in blocks:
        np.add(total, counts, out=total, dtype=np.int64)
    frequent = np.flatnonzero(total >= min_count)
    yield frequent + start, total[frequent]


def count_labelled(count: Callable[[Lists], Int64s], items: Items, itemsets: Lists) -> Int64s:
    """Counts itemsets of labels, none of them empty, by a function that takes candidates."""
    codes = rarity_of_label(items)
    candidates = itemsets.recode_as_sets(codes, len(codes))
    order = np.argsort(candidates.items[candidates.offsets[:-1]], kind="stable")
    counts = np.empty(itemsets.size, np.int64)
    counts[order] = count(candidates.take(order))
    return counts


def recounter(job: Job) -> Callable[[Lists], Int64s]:
    """Gives a function that counts any itemsets of labels in a job's baskets, in one round."""
    data = job.encoded(rarity_of_label(job.items))

    def count(candidates: Lists) -> Int64s:
        counts = np.zeros(candidates.size, np.int64)
        positions, found = count_round(job, "recount", data, candidates, 1)
        counts[positions] = found
        return counts

    return partial(count_labelled, count, job.items)
