"""Where the rows of a result are. cluster_store.py has the store for a cluster."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple

from basketry.model.arrays import Block, KeyedBlocks
from basketry.model.rows import Rows
from basketry.system.spill import BlockStore

_MOST_PARTS = 1 << 14


class Grouping(NamedTuple):
    """Rows that have the same items in one column form a group."""

    column: str
    bytes_per_byte: int
    """How much memory the work on them takes, for each byte of the rows."""

    def parts_for(self, nbytes: int, memory: int) -> int:
        return min(-(-nbytes * self.bytes_per_byte // memory), _MOST_PARTS)

    def partition(self, chunks: Iterable[Rows], count: int) -> KeyedBlocks:
        for rows in chunks:
            for key, positions in enumerate(rows[self.column].hash_partitions(count)):
                if len(positions):
                    yield key, rows.take(positions).to_block()


class RowStore(ABC):
    size: int | None
    """The number of rows. A stream knows it only once it has been read."""
    engine: Any = None
    """The options of the engine that keeps the rows, if one does."""

    @property
    def is_in_memory(self) -> bool:
        return False

    @abstractmethod
    def chunks(self) -> Iterator[Rows]:
        """Gives the rows on this machine. No chunk is empty."""

    def map(self, function: Callable[[Rows], Rows]) -> RowStore:
        """Makes a new store, by applying a function to each chunk where that is."""
        return LocalStore(map(function, self.chunks()))

    def map_groups(self, grouping: Grouping, function: Callable[[Rows], Rows]) -> RowStore:
        """As `map`, but on whole groups. Only rows that are all in memory keep their order."""
        return LocalStore([function(self.joined())])

    def summaries(self, function: Callable[[Iterable[Rows]], Block]) -> list[Block]:
        """Applies a function to the chunks of each partition, where those are."""
        return [function(self.chunks())]

    def fetched_if_it_fits(self) -> RowStore:
        """Moves the rows from a cluster to this machine, if they are within its `fetch_limit`."""
        return self

    def contenders(self, k: int, by: str) -> Iterable[Rows]:
        """Chunks among which are the first k rows in the order of that column."""
        return self.chunks()

    def joined(self) -> Rows:
        """All the rows as one chunk. There must be some."""
        return Rows.join(list(self.chunks()))

    def close(self) -> None:  # noqa: B027
        """Frees what an engine keeps for these rows."""


class LocalStore(RowStore):
    """Rows in memory, and beyond `memory` bytes in a temporary file."""

    size: int

    def __init__(self, chunks: Iterable[Rows], memory: int | None = None) -> None:
        self.size, self._memory, self._blocks = 0, memory, BlockStore(memory or sys.maxsize)
        for chunk in chunks:
            if chunk.size:
                self.size += chunk.size
                self._blocks.put(0, chunk.to_block())

    def chunks(self) -> Iterator[Rows]:
        return map(Rows.from_block, self._blocks.read(0))

    def map(self, function: Callable[[Rows], Rows]) -> RowStore:
        return LocalStore(map(function, self.chunks()), self._memory)

    @property
    def is_in_memory(self) -> bool:
        return not self._blocks.spilled_bytes

    def map_groups(self, grouping: Grouping, function: Callable[[Rows], Rows]) -> RowStore:
        if self.is_in_memory or not self._memory:
            return super().map_groups(grouping, function)
        count = grouping.parts_for(self._blocks.total_bytes, self._memory)
        with closing(BlockStore(self._memory // 4)) as parts:
            for key, block in grouping.partition(self.chunks(), count):
                parts.put(key, block)
            groups = (list(map(Rows.from_block, own)) for own in map(parts.drain, parts.keys()))
            return LocalStore(map(function, map(Rows.join, groups)), self._memory)

    def joined(self) -> Rows:
        rows = super().joined()
        if self.is_in_memory:  # so that the rows are in memory only once
            blocks = BlockStore(sys.maxsize)
            blocks.put(0, rows.to_block())
            self._blocks = blocks
        return rows


class StreamStore(RowStore):
    """Rows that are still being found. They can be read only once."""

    def __init__(self, chunks: Iterable[Rows]) -> None:
        self.size, self._chunks = None, chunks

    def chunks(self) -> Iterator[Rows]:
        size = 0
        for chunk in self._chunks:
            size += chunk.size
            if chunk.size:
                yield chunk
        self.size = size

    def stored(self, memory: int | None, most_rows: int | None = None) -> RowStore:
        """Reads the rows into a `LocalStore`, unless they turn out to be more than `most_rows`."""
        chunks, first, size = self.chunks(), [], 0
        if most_rows is None:
            return LocalStore(chunks, memory)
        for chunk in chunks:
            first.append(chunk)
            if (size := size + chunk.size) > most_rows:
                return StreamStore(chain(first, chunks))
        return LocalStore(first)
