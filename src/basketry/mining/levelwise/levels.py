"""The level-wise search that `apriori` runs on all the baskets, and `son` on each chunk.

Itemsets are in rarity codes (see mining/counting.py). Those of one length are the rows of a
matrix, in lexicographic order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.mining.counting import count_in, to_labels
from basketry.mining.levelwise.capacity import Capacity
from basketry.mining.pairs import Pairs, Triangle, pairs_in
from basketry.model.arrays import Int32s, Int64s, Lists
from basketry.model.items import Items
from basketry.model.rows import Rows
from basketry.system.resources import Resources, instruction_set

_ROWS_IN_A_JOIN = 1 << 13


class Level(NamedTuple):
    """The frequent itemsets of one length."""

    itemsets: Int32s
    counts: Int64s

    @property
    def size(self) -> int:
        return len(self.counts)

    @property
    def length(self) -> int:
        return int(self.itemsets.shape[1])

    @property
    def lists(self) -> Lists:
        return Lists.of_equal_length(self.itemsets)

    def in_labels(self, items: Items) -> Rows:
        return Rows.of_itemsets(to_labels(items, self.lists), self.counts)

    def take(self, positions: Int64s) -> Level:
        return Level(self.itemsets.take(positions, axis=0), self.counts[positions])


@dataclass(frozen=True)
class LevelSearch:
    item_counts: Int64s
    min_count: int
    longest: int
    frequent_pairs: Callable[[Triangle], Iterator[Pairs]]
    frequent_among: Callable[[Lists], tuple[Int64s, Int64s]]
    """Takes candidates, and gives the positions and the counts of the frequent ones."""
    capacity: Capacity
    resources: Resources

    def levels(self) -> Iterator[Level]:
        """Ends at the `longest` itemsets, or before the first level that is empty."""
        items = np.flatnonzero(self.item_counts >= self.min_count)
        if len(items):
            yield Level(items.astype(np.int32)[:, None], self.item_counts[items])
        if len(items) < 2 or self.longest < 2:
            return
        level = self._pairs()
        # A pair without its first item is its second, and the row of an item is its code.
        links, rows_before = level.itemsets[:, ::-1], len(self.item_counts)
        while level.size:
            yield level
            if level.length == self.longest:
                return
            candidates = self._join_and_prune(level, links, rows_before)
            rows_before = level.size
            level, links = self._keep_frequent(candidates, level.length + 1)

    def _pairs(self) -> Level:
        triangle = Triangle(len(self.item_counts))
        self.capacity.check_pairs(triangle.cells)
        stripes = []
        for pairs in self.frequent_pairs(triangle):
            self.capacity.add_itemsets(len(pairs.counts), 2)
            self.capacity.foresee(pairs, self.item_counts, self.min_count, self.longest)
            if len(pairs.counts):
                stripes.append(Level(*pairs))
        return _joined(sorted(stripes, key=lambda stripe: int(stripe.itemsets[0, 0])), 2)

    def _join_and_prune(
        self, level: Level, links: Int32s, rows_before: int
    ) -> Iterator[tuple[Int32s, Int32s]]:
        """The next candidates with their links: all at once, unless memory is short."""
        joiner = _kernel.Level(level.itemsets.ravel(), links.ravel(), level.length, rows_before)
        length, most = level.length + 1, self.capacity.candidates_left

        def join(begin: int) -> tuple[Int32s, Int32s]:
            items, links = joiner.join(begin, min(begin + _ROWS_IN_A_JOIN, level.size), most)
            return items.reshape(-1, length), links.reshape(-1, length)

        batch: list[tuple[Int32s, Int32s]] = []
        size = 0
        for piece in self.resources.map(join, range(0, level.size, _ROWS_IN_A_JOIN)):
            self.capacity.add_candidates(len(piece[0]))
            batch.append(piece)
            size += len(piece[0])
            if size >= self.capacity.candidates_at_once(length):
                yield _emptied(batch, length)
                size = 0
        if size:
            yield _emptied(batch, length)

    def _keep_frequent(
        self, candidates: Iterator[tuple[Int32s, Int32s]], length: int
    ) -> tuple[Level, Int32s]:
        found, found_links = [], []
        for itemsets, links in candidates:
            positions, counts = self.frequent_among(Lists.of_equal_length(itemsets))
            self.capacity.add_itemsets(len(counts), length)
            found.append(Level(itemsets.take(positions, axis=0), counts))
            found_links.append(links.take(positions, axis=0))
        return _joined(found, length), _stacked(found_links, length)


def _emptied(batch: list[tuple[Int32s, Int32s]], length: int) -> tuple[Int32s, Int32s]:
    itemsets, links = (_stacked(list(parts), length) for parts in zip(*batch, strict=True))
    batch.clear()
    return itemsets, links


def _joined(parts: list[Level], length: int) -> Level:
    counts = np.concatenate([np.empty(0, np.int64), *(part.counts for part in parts)])
    return Level(_stacked([part.itemsets for part in parts], length), counts)


def _stacked(parts: list[Int32s], length: int) -> Int32s:
    return (
        parts[0] if len(parts) == 1 else np.concatenate([np.empty((0, length), np.int32), *parts])
    )


def local_search(
    baskets: list[Lists],
    item_count: int,
    min_count: int,
    longest: int,
    capacity: Capacity,
    resources: Resources,
) -> LevelSearch:
    """A search of baskets that are all in memory."""
    counter = _kernel.Counter(baskets, item_count, instruction_set())

    def frequent_among(candidates: Lists) -> tuple[Int64s, Int64s]:
        counts = count_in(counter.count, candidates, resources)
        positions = np.flatnonzero(counts >= min_count)
        return positions, counts[positions]

    counts = reduce(np.add, (_kernel.count_items(lists, item_count) for lists in baskets))
    pairs = partial(pairs_in, counter, min_count=min_count, resources=resources)
    return LevelSearch(counts, min_count, longest, pairs, frequent_among, capacity, resources)
