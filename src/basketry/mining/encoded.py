"""Encoded baskets as blocks, which is how they are kept and shuffled between rounds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from basketry.model.arrays import Array, Blocks, Int32s, Lists, narrowed

_UNWEIGHTED = np.empty(0, np.int32)


class EncodedBaskets(NamedTuple):
    """Baskets of rising codes. With no weights, each row is one basket."""

    offsets: Array
    items: Array
    weights: Array = _UNWEIGHTED

    @classmethod
    def packed(cls, lists: Lists, weights: Int32s = _UNWEIGHTED) -> EncodedBaskets:
        """The baskets in the narrowest integers, for a shuffle."""
        offsets, items = lists.trimmed()
        return cls(narrowed(offsets), narrowed(items), narrowed(weights))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lists(self) -> Lists:
        return Lists(self.offsets.astype(np.int64, copy=False), widened(self.items))

    def for_kernel(self) -> tuple[Lists, Int32s | None]:
        return self.lists, widened(self.weights) if len(self.weights) else None


def widened(values: Array) -> Int32s:
    return values.astype(np.int32, copy=False)


def size_of(baskets: int, entries: int) -> int:
    """The size of some baskets in entries. A basket's offset and weight take about two."""
    return entries + 2 * baskets


def runs_that_fit(blocks: Blocks, memory: int, bytes_per_entry: int) -> Iterator[list[Lists]]:
    """A partition's unweighted baskets, as many at a time as can be worked on in that memory."""
    run: list[Lists] = []
    entries = 0
    for block in blocks:
        rows = EncodedBaskets(*block)
        run.append(rows.lists)
        entries += size_of(rows.size, len(rows.items))
        if entries * bytes_per_entry > memory:
            yield run
            run, entries = [], 0
    if run:
        yield run
