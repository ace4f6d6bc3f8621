"""SON's first round on the input's own splits, for an engine whose every job is dear.

It is one job with the counting of items, so items have no codes yet and itemsets travel by name.
Each mapper takes a part of the threshold: by its baskets if that is a support, and else by its
share of the bytes. Any parts will do, as long as they add up to no more than the whole.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from basketry import _kernel
from basketry.engines.rounds import Dataset, Engine, Mapper, Reducer, Task
from basketry.mining.counting import COUNTER_BYTES_PER_ENTRY, rarity_of_label
from basketry.mining.item_counts import (
    ItemCounts,
    item_counts_of,
    item_round,
    keys_for,
)
from basketry.mining.levelwise.capacity import Capacity
from basketry.mining.levelwise.chunks import most_itemsets_at
from basketry.mining.levelwise.levels import local_search
from basketry.mining.levelwise.targets import longest_needed
from basketry.mining.sampling import NamedLists
from basketry.model.arrays import Block, Blocks, KeyedBlocks, Lists, Texts, block_bytes
from basketry.model.baskets import Batch
from basketry.model.errors import LimitError
from basketry.model.figures import RoundFigures
from basketry.model.items import Items
from basketry.model.itemset_options import ItemsetOptions

_GAVE_UP: Block = (np.empty(0, np.int64),)
_ARRAYS_OF_CANDIDATES = 4  # an item count has more
_BYTES_PER_BYTE = 2 + COUNTER_BYTES_PER_ENTRY // 4


def count_items_and_mine(
    engine: Engine,
    source: Dataset,
    source_bytes: int,
    wanted: ItemsetOptions,
    figures: RoundFigures,
) -> tuple[ItemCounts, NamedLists | None]:
    """Gives no candidates if some split is too large for its task, or so small that it floods."""
    keys = keys_for(engine, source_bytes)
    counting = item_round(wanted.least_count, keys, figures)
    assert counting.reducer
    mapper = partial(_map, counting.mapper, keys, wanted)
    round_ = replace(
        counting, mapper=mapper, reducer=partial(_reduce, counting.reducer, keys), keys=keys + 1
    )
    blocks = list(engine.stream(round_, source))
    counts = item_counts_of([b for b in blocks if len(b) > _ARRAYS_OF_CANDIDATES], figures)
    found = (b for b in blocks if len(b) == _ARRAYS_OF_CANDIDATES)
    return counts, next((NamedLists(Texts(*b[:2]), Lists(*b[2:])) for b in found), None)


def _map(
    count: Mapper, key: int, wanted: ItemsetOptions, task: Task, given: Iterator[Batch | Block]
) -> KeyedBlocks:
    batches: list[Batch] = []
    room = task.resources.memory // _BYTES_PER_BYTE

    def kept_while_they_fit() -> Iterator[Batch]:
        nonlocal room
        for batch in map(Batch.of, given):
            room -= block_bytes(batch.to_block())
            batches[:] = [*batches, batch] if room >= 0 else []
            yield batch

    yield from count(task, kept_while_they_fit())
    found = _GAVE_UP
    least = _local_threshold(wanted, sum(batch.baskets.size for batch in batches), task)
    if room >= 0 and least:
        with suppress(LimitError):
            found = _mine(batches, least, longest_needed(wanted), task)
    yield key, found


def _local_threshold(wanted: ItemsetOptions, baskets: int, task: Task) -> int | None:
    if wanted.min_support:  # one less, since a support that is a float has some tolerance
        return max(wanted.least_count(baskets) - 1, 1)
    return None if task.share is None else max(ceil(wanted.least_count(0) * task.share), 1)


def _mine(batches: list[Batch], least: int, longest: int, task: Task) -> Block:
    counter = _kernel.NameCounter()
    for batch in batches:
        counter.add(batch.names, _kernel.count_items(batch.baskets, batch.names.size))
    texts, counts = counter.take()
    items = Items(Texts(*texts), counts, integers=False).at_least(least)
    baskets = [items.encode(batch, rarity_of_label(items)) for batch in batches]
    capacity = Capacity("son", task.resources.memory, most_itemsets_at(least))
    levels = local_search(baskets, len(items), least, longest, capacity, task.resources).levels()
    names = items.names.take(items.label_of_rank[::-1])
    return (*names, *Lists.join([level.lists for level in levels]))


def _reduce(keep_frequent: Reducer, key: int, task: Task, blocks: Blocks) -> Blocks:
    if task.number != key:
        yield from keep_frequent(task, blocks)
        return
    names, union = _kernel.Dictionary(), Lists.of([])
    for block in blocks:
        if len(block) != _ARRAYS_OF_CANDIDATES:
            return
        codes = names.add(Texts(*block[:2]))
        union = Lists.join([union, Lists(*block[2:]).recode_as_sets(codes, len(names))])
        union = union.take(union.distinct_rows()[0])
    yield (*names.take_names(), *union)
