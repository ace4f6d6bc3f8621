"""`son`: Savasere, Omiecinski and Navathe's two rounds.

An itemset that is frequent in all the baskets is frequent, at a threshold in proportion, in at
least one chunk of them. So round 1 runs Apriori within each chunk, and the union of what it finds
is the candidates. Round 2 counts those in every chunk.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.engines.rounds import Dataset, Task
from basketry.mining.counting import count_round, rarity_of_label, to_labels
from basketry.mining.encoded import EncodedBaskets, widened
from basketry.mining.job import Job, LazyRows
from basketry.mining.levelwise.capacity import Capacity
from basketry.mining.levelwise.chunks import split_into_chunks, with_workable_chunks
from basketry.mining.levelwise.levels import Level, local_search
from basketry.mining.levelwise.targets import TargetItemsets, longest_needed
from basketry.mining.sampling import NamedLists
from basketry.model.arrays import Blocks, Int32s, KeyedBlocks, Lists, narrowed
from basketry.model.rows import Rows


class _Search(NamedTuple):
    item_count: int
    min_count: int
    total: int
    longest: int
    most_itemsets: int
    reducers: int


def son(job: Job) -> LazyRows:
    if not len(job.items):
        return TargetItemsets(job, [])
    if job.candidates:
        return TargetItemsets(
            job, _count_candidates(job, job.source, _by_length(job, job.candidates))
        )
    baskets = job.encoded(rarity_of_label(job.items))
    chunks, candidates = with_workable_chunks(job, partial(_find_candidates, job, baskets))
    return TargetItemsets(job, _count_candidates(job, chunks, candidates))


def local_threshold(min_count: int, baskets: int, total: int) -> int:
    """Rounding up misses nothing: counts that just fail in each chunk sum to under `min_count`."""
    return -(-min_count * baskets // total)


def _find_candidates(
    job: Job, baskets: Dataset, count: int, most_itemsets: int
) -> tuple[Dataset, list[Int32s]]:
    """Round 1, in `count` chunks. Gives the chunks, and the candidates of each length."""
    chunks, keys = split_into_chunks(job, baskets, count), job.engine.parallelism
    search = _Search(
        len(job.items), job.min_count, job.total, longest_needed(job.selection), most_itemsets, keys
    )
    round_ = job.round("mine chunks", partial(_mine_chunk, search), _unite, keys)
    capacity, candidates = Capacity("son", job.resources.memory), []
    for (length,), items in job.engine.stream(round_, chunks):
        candidates.append(widened(items).reshape(-1, length))
        capacity.add_itemsets(*candidates[-1].shape)
    round_.figures.finds = sum(map(len, candidates))
    job.use_partitions(
        count,
        "smaller chunks would give too many candidates"
        if count < job.total
        else "one for each basket",
    )
    return chunks, sorted(candidates, key=lambda itemsets: itemsets.shape[1])


def _mine_chunk(search: _Search, task: Task, blocks: Blocks) -> KeyedBlocks:
    """The mapper: Apriori on one chunk, at its share of the threshold."""
    if baskets := [EncodedBaskets(*block).lists for block in blocks]:
        least = local_threshold(search.min_count, sum(part.size for part in baskets), search.total)
        capacity = Capacity("son", task.resources.memory, search.most_itemsets)
        apriori = local_search(
            baskets, search.item_count, least, search.longest, capacity, task.resources
        )
        for level in apriori.levels():
            items = narrowed(level.itemsets.ravel())
            yield level.length % search.reducers, (np.array([level.length]), items)


def _unite(task: Task, blocks: Blocks) -> Blocks:
    """The reducer: the union of the chunks' itemsets, for each length."""
    unions: dict[int, Int32s] = {}
    for (length,), items in blocks:
        so_far = unions.get(length, np.empty(0, np.int32))
        unions[length] = _kernel.unite(so_far, widened(items), length)
    return ((np.array([length]), items) for length, items in unions.items())


def _by_length(job: Job, found: NamedLists) -> list[Int32s]:
    """The candidates that splits.py has found, without those that have an infrequent item."""
    known = job.recoded(found, rarity_of_label(job.items))
    known = known.take(np.flatnonzero(known.lengths == found.lists.lengths))
    known = known.take(np.argsort(known.ranks()))
    lengths, starts = np.unique(known.lengths, return_index=True)
    parts = np.split(known.flat, known.offsets[starts[1:]])
    return [items.reshape(-1, length) for items, length in zip(parts, lengths, strict=True)]


def _count_candidates(job: Job, chunks: Dataset, candidates: list[Int32s]) -> list[Level]:
    """Round 2. Gives the frequent itemsets of each length."""
    everything = Lists.join([Lists.of_equal_length(itemsets) for itemsets in candidates])
    if job.kept_rounds:
        job.kept_rounds.write(
            "candidates", [Rows(itemset=to_labels(job.items, everything))], job.items
        )
    positions, counts = count_round(job, "count candidates", chunks, everything, job.min_count)
    levels, start = [], 0
    for itemsets in candidates:
        own = slice(*np.searchsorted(positions, [start, start + len(itemsets)]))
        levels.append(Level(itemsets.take(positions[own] - start, axis=0), counts[own]))
        start += len(itemsets)
    levels = [level for level in levels if level.size]
    job.kept_rounds.write("frequent", (level.in_labels(job.items) for level in levels), job.items)
    return levels
