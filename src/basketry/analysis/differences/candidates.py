"""The differences that pass the test if all baskets are independent, from the greatest down.

The pairs among them may be millions, so they stay on the engine and come a page at a time.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from basketry.engines.rounds import Dataset, Task
from basketry.mining.job import Job
from basketry.model.arrays import Array, Blocks, Floats, Int64s, KeyedBlocks
from basketry.model.columns import Columns

_PAGE = 1 << 15


def candidates(left: Array, right: Array, counts: Int64s, differences: Floats) -> Columns:
    """An item is a pair with itself. `counts` has a row for each side."""
    return Columns(
        left=left.astype(np.int32),
        right=right.astype(np.int32),
        against_count=counts[0],
        count=counts[1],
        difference=differences,
    )


def pages(job: Job, items: Columns, pairs: Dataset | None) -> Iterator[Columns]:
    """Gives all the candidates in order."""
    last = items.slice(0, 0)
    while True:
        parts: Iterable[Columns] = [items]
        if pairs is not None:
            round_ = job.round("rank the differences", partial(_first_of_task, last, _PAGE))
            parts = chain(parts, map(Columns.from_block, job.engine.stream(round_, pairs)))
        yield (page := _first_after(last, _PAGE, parts))
        if len(page["left"]) < _PAGE:
            return
        last = page.take(np.array([_PAGE - 1]))


def _first_of_task(last: Columns, size: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    yield 0, _first_after(last, size, map(Columns.from_block, blocks)).to_block()


def _first_after(last: Columns, size: int, parts: Iterable[Columns]) -> Columns:
    """`last` has the last row of the page before, or none."""
    first = last.slice(0, 0)
    for part in parts:
        # The sort is stable, so `last` goes behind the row that it is a copy of.
        found = Columns.join([first, part, last])
        differences = found["difference"].round(6)
        order = np.lexsort([-found["left"], -found["right"], -differences, -abs(differences)])
        start = order.argmax() + 1 if len(last["left"]) else 0
        first = found.take(order[start : start + size])
    return first
