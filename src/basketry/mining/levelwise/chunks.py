"""Splits baskets into chunks that are even and mixed, however the input was ordered."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from basketry.engines.rounds import Dataset, Task
from basketry.mining.counting import COUNTER_BYTES_PER_ENTRY
from basketry.mining.encoded import EncodedBaskets, size_of
from basketry.mining.job import Job
from basketry.mining.levelwise.capacity import MOST_ITEMSETS
from basketry.model.arrays import Blocks, KeyedBlocks
from basketry.model.errors import LimitError

Found = TypeVar("Found")

_SAFE_LOCAL_THRESHOLD = 50  # below this, chance alone can make very many itemsets frequent
_MOST_ITEMSETS_OF_A_TRIAL = 1_000_000


def most_itemsets_at(local_threshold: int) -> int:
    """How many a chunk may give before it counts as flooded, where the chunks cannot be chosen."""
    is_safe = local_threshold >= _SAFE_LOCAL_THRESHOLD
    return MOST_ITEMSETS if is_safe else _MOST_ITEMSETS_OF_A_TRIAL // 4


def split_into_chunks(job: Job, data: Dataset, chunks: int) -> Dataset:
    """The same baskets, as that many partitions."""
    return job.engine.keep(
        job.round("deal baskets", partial(spread_baskets, chunks), _gather, chunks), data
    )


def spread_baskets(chunks: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    """Shuffles each block and gives its baskets to the chunks in turn.

    The seed is the task's number, so a task that is run again gives the same chunks.
    """
    random = np.random.default_rng(task.number)
    first_chunk = task.number
    for block in blocks:
        baskets = EncodedBaskets(*block).lists
        order = random.permutation(baskets.size)
        for turn in range(min(chunks, baskets.size)):
            positions = np.sort(order[turn::chunks])
            yield (first_chunk + turn) % chunks, EncodedBaskets.packed(baskets.take(positions))
        first_chunk += baskets.size


def _gather(task: Task, blocks: Blocks) -> Blocks:
    return blocks


def with_workable_chunks(job: Job, attempt: Callable[[int, int], Found]) -> Found:
    """Tries the chunks that were asked for, then as many as are safe, then as few as fit memory.

    In a small chunk, chance makes a flood of itemsets frequent. `attempt` takes the number of
    chunks and the most itemsets that one may give, and raises `LimitError` beyond that.
    """
    size = size_of(job.total, job.entries) * COUNTER_BYTES_PER_ENTRY
    fewest = min(-(-size // job.task_room), job.total)
    safe = max(job.min_count // _SAFE_LOCAL_THRESHOLD, 1)
    wanted = min(job.method.partitions or min(max(job.engine.parallelism, 2), safe), job.total)
    for count in sorted({wanted, min(wanted, safe)}, reverse=True):
        if count > fewest:
            most_itemsets = MOST_ITEMSETS if count <= safe else _MOST_ITEMSETS_OF_A_TRIAL // count
            try:
                return attempt(count, most_itemsets)
            except LimitError:
                job.figures.rounds[-1].name += " (flooded)"
    if fewest <= safe:
        return attempt(fewest, MOST_ITEMSETS)
    try:
        return attempt(fewest, MOST_ITEMSETS // fewest)
    except LimitError as flood:
        raise LimitError(
            f"To fit the memory, `algorithm='son'` needs {fewest:,} chunks, and chunks that small "
            "flood it with candidates. Use `algorithm='auto'`, or raise `memory`, `min_support` "
            "or `min_count`."
        ) from flood
