"""`son`: Savasere, Omiecinski and Navathe's two rounds.

An itemset that is frequent in all the baskets is frequent, at a threshold in proportion, in at
least one chunk of them. So round 1 runs Apriori within each chunk, and the union of its finds is
the candidates. Round 2 counts those in every chunk.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from basketry import _kernel
from basketry.algorithms.capacity import MOST_ITEMSETS, Capacity
from basketry.algorithms.chunks import dealt
from basketry.algorithms.counting import (
    COUNTER_BYTES_PER_ENTRY,
    count_in,
    count_round,
    rarity_of_label,
    to_labels,
)
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.level_finds import LevelFinds, longest_needed
from basketry.algorithms.levels import Level, LevelSearch
from basketry.algorithms.pairs import pairs_in
from basketry.algorithms.rows import Rows, narrowed, size_of, widened
from basketry.core.arrays import Block, Int32s, Int64s, Lists
from basketry.core.errors import LimitError
from basketry.core.resources import instruction_set
from basketry.engines.rounds import Dataset, Task

_SAFE_LOCAL_THRESHOLD = 50
"""Below this, chance alone can make a flood of itemsets frequent in a chunk."""
_MOST_FINDS_OF_A_TRIAL = 1_000_000


def son(job: Job) -> Finds:
    if not len(job.items):
        return LevelFinds(job, [])
    chunks, candidates = _first_round_without_flood(job, job.encoded(rarity_of_label(job.items)))
    return LevelFinds(job, _second_round(job, chunks, candidates))


def local_threshold(min_count: int, baskets: int, total: int) -> int:
    """Rounded up. That misses nothing: the counts that just fail in each chunk sum to under S."""
    return -(-min_count * baskets // total)


def _first_round(
    job: Job, data: Dataset, count: int, most_finds: int
) -> tuple[Dataset, list[Int32s]]:
    """The chunks, and the candidates of each length."""
    chunks = dealt(job, data, count)
    longest, keys = longest_needed(job.selection), job.engine.parallelism
    mapper = partial(
        _mine_chunk, len(job.items), job.min_count, job.total, longest, most_finds, keys
    )
    round_ = job.round("mine chunks", mapper, _unite, keys)
    capacity = Capacity("son", job.resources.memory)
    candidates = []
    for (length,), items in job.engine.stream(round_, chunks):
        candidates.append(widened(items).reshape(-1, length))
        capacity.add_itemsets(*candidates[-1].shape)
    round_.figures.finds = sum(map(len, candidates))
    is_flood = count < job.total
    job.use_partitions(count, "smaller chunks would flood" if is_flood else "one for each basket")
    return chunks, sorted(candidates, key=lambda itemsets: itemsets.shape[1])


def _mine_chunk(
    item_count: int,
    min_count: int,
    total: int,
    longest: int,
    most_finds: int,
    keys: int,
    task: Task,
    blocks: Iterator[Block],
) -> Iterator[tuple[int, Block]]:
    baskets = [Rows(*block).lists for block in blocks]
    if not baskets:
        return
    threshold = local_threshold(min_count, sum(lists.size for lists in baskets), total)
    counter = _kernel.Counter(baskets, item_count, instruction_set())

    def frequent_among(candidates: Lists) -> tuple[Int64s, Int64s]:
        counts = count_in(counter, candidates, task.resources)
        positions = np.flatnonzero(counts >= threshold)
        return positions, counts[positions]

    search = LevelSearch(
        item_counts=reduce(np.add, (_kernel.count_items(lists, item_count) for lists in baskets)),
        min_count=threshold,
        longest=longest,
        frequent_pairs=lambda triangle: pairs_in(counter, triangle, threshold, task.resources),
        frequent_among=frequent_among,
        capacity=Capacity("son", task.resources.memory, most_finds),
        resources=task.resources,
    )
    for level in search.levels():
        yield level.length % keys, (np.array([level.length]), narrowed(level.itemsets.ravel()))


def _unite(task: Task, blocks: Iterator[Block]) -> Iterator[Block]:
    unions: dict[int, Int32s] = {}
    for (length,), items in blocks:
        so_far = unions.get(length, np.empty(0, np.int32))
        unions[length] = _kernel.unite(so_far, widened(items), length)
    return ((np.array([length]), items) for length, items in unions.items())


def _second_round(job: Job, chunks: Dataset, candidates: list[Int32s]) -> list[Level]:
    everything = Lists.join([Lists.of_equal_length(itemsets) for itemsets in candidates])
    if job.kept_rounds:
        job.kept_rounds.write("candidates", [to_labels(job.items, everything)], job.items)
    positions, counts = count_round(job, "count candidates", chunks, everything, job.min_count)
    levels, start = [], 0
    for itemsets in candidates:
        own = slice(*np.searchsorted(positions, [start, start + len(itemsets)]))
        levels.append(Level(itemsets.take(positions[own] - start, axis=0), counts[own]))
        start += len(itemsets)
    levels = [level for level in levels if level.size]
    if job.kept_rounds:
        found = (level.in_labels(job.items) for level in levels)
        job.kept_rounds.write("frequent", found, job.items)
    return levels


def _first_round_without_flood(job: Job, data: Dataset) -> tuple[Dataset, list[Int32s]]:
    """Tries the chunks that were asked for, then as many as are safe, then as few as fit memory."""
    size = size_of(job.total, job.entries) * COUNTER_BYTES_PER_ENTRY
    fewest = min(-(-size // job.task_room), job.total)
    safe = max(job.min_count // _SAFE_LOCAL_THRESHOLD, 1)
    wanted = min(job.method.partitions or min(max(job.engine.parallelism, 2), safe), job.total)
    for count in sorted({wanted, min(wanted, safe)}, reverse=True):
        if count > fewest:
            most_finds = MOST_ITEMSETS if count <= safe else _MOST_FINDS_OF_A_TRIAL // count
            try:
                return _first_round(job, data, count, most_finds)
            except LimitError:
                job.figures.rounds[-1].name += " (flooded)"
    if fewest <= safe:
        return _first_round(job, data, fewest, MOST_ITEMSETS)
    try:
        return _first_round(job, data, fewest, MOST_ITEMSETS // fewest)
    except LimitError as flood:
        raise LimitError(
            f"To fit the memory, `algorithm='son'` needs {fewest:,} chunks, and chunks that small "
            "flood it with candidates. Use `algorithm='auto'`, or raise `memory`, `min_support` "
            "or `min_count`."
        ) from flood
