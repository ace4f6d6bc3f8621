"""Dealing baskets into chunks that are even and mixed, however the input was ordered."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from basketry.algorithms.job import Job
from basketry.algorithms.rows import Rows
from basketry.core.arrays import Block
from basketry.engines.rounds import Dataset, Task


def dealt(job: Job, data: Dataset, chunks: int) -> Dataset:
    """The same baskets, as that many partitions."""
    return job.engine.keep(job.round("deal baskets", partial(deal, chunks), _gather, chunks), data)


def deal(chunks: int, task: Task, blocks: Iterator[Block]) -> Iterator[tuple[int, Block]]:
    """Shuffles each block and deals it like cards, going on where the block before left off.

    The seed is the task's number, so a task that is run again deals alike.
    """
    random = np.random.default_rng(task.number)
    first_chunk = task.number
    for block in blocks:
        baskets = Rows(*block).lists
        order = random.permutation(baskets.size)
        for hand in range(min(chunks, baskets.size)):
            positions = np.sort(order[hand::chunks])
            yield (first_chunk + hand) % chunks, Rows.packed(baskets.take(positions))
        first_chunk += baskets.size


def _gather(task: Task, blocks: Iterator[Block]) -> Iterator[Block]:
    return blocks
