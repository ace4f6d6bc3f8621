"""The figures of rules in other baskets than those that they came from."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain

import numpy as np

from basketry.engines.rounds import Round, Task
from basketry.mining.counting import count_labelled, count_partition
from basketry.mining.encoded import EncodedBaskets
from basketry.model.arrays import Block, Blocks, Int64s, KeyedBlocks, Lists
from basketry.model.figures import RoundFigures
from basketry.model.items import Items
from basketry.model.rows import ColumnFormat, Rows
from basketry.system.spill import BlockStore

_BYTES_PER_BYTE = 16  # of the rules, while their itemsets are indexed, recoded and counted
_LEAST_RUN = 1 << 20

VALIDATION_COLUMNS = {
    "validation_count": ColumnFormat(
        heading="Baskets, checked", meaning="The count in other baskets, used as a check."
    ),
    "validation_confidence": ColumnFormat(
        "percent", "Confidence, checked", "The confidence in those other baskets."
    ),
    "validation_lift": ColumnFormat("number", "Lift, checked", "The lift in those other baskets."),
}


def validated(rules: Rows, count: Callable[[Lists], Int64s], total: Callable[[], int]) -> Rows:
    """Adds the columns of validation.

    `count` counts any itemsets in the other baskets. Only then is their `total` sure to be known.
    """
    itemsets = Lists.join([rules.itemsets, *rules.sides])
    distinct, first_copies = itemsets.distinct_rows()
    counts = np.zeros(itemsets.size, np.int64)
    counts[distinct] = count(itemsets.take(distinct))
    both, left, right = counts[first_copies].astype(np.float64).reshape(3, -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = both.astype(np.int64), both / left, both * total() / (left * right)
    return Rows(rules | dict(zip(VALIDATION_COLUMNS, figures, strict=True)))


def in_runs(chunks: Iterable[Rows], memory: int) -> Iterator[Rows]:
    """Joins or cuts rules into runs that can be validated in that memory. Each takes a scan."""
    room = max(memory // _BYTES_PER_BYTE, _LEAST_RUN)
    run: list[Rows] = []
    for rules in chain.from_iterable(chunk.pieces(room // 64) for chunk in chunks):
        run.append(rules)
        if sum(own.nbytes for own in run) >= room:
            yield Rows.join(run)
            run = []
    if run:
        yield Rows.join(run)


def round_for_many_rules(items: Items, total: int, keys: int) -> Round:
    """Validates rules that are too many for side data, in a dataset that also has the baskets.

    Each reducer gets its share of the rules, and all of the baskets, which are in rarity codes.
    """
    tasks = partial(_share_out, keys), partial(_validate, items, total)
    return Round(RoundFigures("validate"), *tasks, keys)


def _are_baskets(block: Block) -> bool:
    return len(block) == len(EncodedBaskets._fields)


def _share_out(keys: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    for block in blocks:
        if _are_baskets(block):
            yield from ((key, block) for key in range(keys))
        else:
            rules = Rows.from_block(block)
            for key, positions in enumerate(rules.itemsets.hash_partitions(keys)):
                yield key, rules.take(positions).to_block()


def _validate(items: Items, total: int, task: Task, blocks: Blocks) -> Blocks:
    with closing(BlockStore(task.resources.memory // 4)) as kept:
        for block in blocks:
            kept.put(_are_baskets(block), block)

        def count(candidates: Lists) -> Int64s:
            return count_partition(candidates, len(items), task, kept.read(True))

        for rules in in_runs(map(Rows.from_block, kept.read(False)), task.resources.memory):
            yield validated(rules, partial(count_labelled, count, items), lambda: total).to_block()
