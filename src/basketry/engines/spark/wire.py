"""Blocks as the rows of a DataFrame.

A block is framed, and the frame is cut into cells of a few kilobytes. Spark caches and converts
rows ten thousand at a time whatever their size, so whole blocks in cells would overrun its heap.
Sorting by `place` puts the cells back together, in an order that does not depend on timing.

Spark sends a cell to the task that its `key` hashes to. So a cell for a reducer has as its key a
*salt*: a number that was chosen because it hashes to just that task.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry.engines.cluster import SideOutput
from basketry.model.arrays import Array, Block, Blocks, Int32s, narrowed, to_arrow
from basketry.model.errors import EngineError

SCHEMA = "key int, place long, data binary"
TO_DRIVER = -1
"""The key of what is meant for the driver."""

_CELL_BYTES = 1 << 12
_CELLS_IN_A_BATCH = 1 << 11
_WORD = np.dtype("<i8")
_TYPES = tuple(map(np.dtype, "? u1 <u2 <u4 <u8 i1 <i2 <i4 <i8 <f4 <f8".split()))  # noqa: SIM905


class CellWriter:
    """Gives one sender's blocks as batches of cells."""

    def __init__(self, sender: int, reducers: int | None = None) -> None:
        self.sent_bytes, self._reducers = 0, reducers
        self._place = sender << 32

    def batches(self, blocks: Iterable[tuple[int, Block]]) -> Iterator[pa.RecordBatch]:
        waiting: list[tuple[int, bytes]] = []
        size = 0
        for key, block in blocks:
            waiting.append((key, frame(block)))
            size += len(waiting[-1][1])
            self.sent_bytes += len(waiting[-1][1])
            if size >= _CELL_BYTES * _CELLS_IN_A_BATCH:
                yield from self._cut(waiting)
                waiting, size = [], 0
        yield from self._cut(waiting)

    def _cut(self, frames: list[tuple[int, bytes]]) -> Iterator[pa.RecordBatch]:
        if not frames:
            return
        data = pa.py_buffer(b"".join(framed for _, framed in frames))
        ends = np.cumsum([len(framed) for _, framed in frames])
        cuts = np.union1d(np.arange(0, len(data), _CELL_BYTES), ends)
        keys = np.array([key for key, _ in frames], np.int32)[np.searchsorted(ends, cuts[1:])]
        keys = salts(self._reducers)[keys] if self._reducers else keys
        for first in range(0, len(keys), _CELLS_IN_A_BATCH):
            own = cuts[first : first + _CELLS_IN_A_BATCH + 1]
            size, start = len(own) - 1, int(own[0])
            buffers = [None, pa.py_buffer((own - start).astype(np.int32)), data[start : own[-1]]]
            columns = [
                to_arrow(keys[first : first + size]),
                to_arrow(np.arange(self._place, self._place + size, dtype=np.int64)),
                pa.Array.from_buffers(pa.binary(), size, buffers),
            ]
            self._place += size
            yield pa.RecordBatch.from_arrays(columns, ["key", "place", "data"])


@lru_cache(maxsize=16)
def salts(reducers: int) -> Int32s:
    """For each reducer, the least number that Spark's `repartition` sends to it."""
    trials = 16 * reducers
    while len((found := np.unique(_murmur3(trials) % reducers, return_index=True))[0]) < reducers:
        trials *= 2
    return found[1].astype(np.int32)


def _murmur3(count: int) -> Int32s:
    """Spark's hash of the 32-bit integers below `count`, which is Murmur3 with the seed 42."""
    word = np.uint32

    def rotated(words: Array, bits: int) -> Array:
        turned: Array = words << word(bits) | words >> word(32 - bits)
        return turned

    mixed = rotated(np.arange(count, dtype=word) * word(0xCC9E2D51), 15) * word(0x1B873593)
    hashes = (rotated(mixed ^ word(42), 13) * word(5) + word(0xE6546B64)) ^ word(4)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        hashes = (hashes ^ hashes >> word(shift)) * word(factor)
    return hashes.view(np.int32)


def frame(block: Block) -> bytes:
    """A header, then the arrays, with integers in as few bytes as hold them."""
    sent = [_narrowed(array) for array in block]
    header = [isinstance(block, SideOutput), len(block)]
    for array, narrow in zip(block, sent, strict=True):
        header += [len(array), _TYPES.index(array.dtype), _TYPES.index(narrow.dtype)]
    return b"".join([np.array(header, _WORD).data, *(array.data for array in sent)])


def blocks_in(batches: Iterable[pa.RecordBatch]) -> Blocks:
    return blocks_of(bytes_of(batch.column("data")) for batch in batches)


def blocks_of(pieces: Iterator[NDArray[np.uint8]]) -> Blocks:
    stream = _Stream(pieces)
    while stream.has_more():
        try:
            is_side_output, arrays = stream.read(2, _WORD).tolist()
            block = tuple(
                stream.read(size, _TYPES[narrow]).astype(_TYPES[wide], copy=False)
                for size, wide, narrow in stream.read(3 * arrays, _WORD).reshape(-1, 3).tolist()
            )
        except (ValueError, IndexError) as error:
            raise EngineError(f"A block of an earlier task is damaged: {error}.") from None
        yield SideOutput(block) if is_side_output else block


def bytes_of(cells: pa.Array) -> NDArray[np.uint8]:
    """A column of binary cells with no nulls, end to end."""
    if len(cells) == 0:
        return np.empty(0, np.uint8)
    _, offsets, data = cells.buffers()
    width = np.int64 if pa.types.is_large_binary(cells.type) else np.int32
    ends = np.frombuffer(offsets, width, cells.offset + len(cells) + 1)
    return np.frombuffer(data or b"", np.uint8)[ends[cells.offset] : ends[-1]]


def _narrowed(array: Array) -> Array:
    if array.dtype.kind in "iu" and array.itemsize > 1 and array.min(initial=0) >= 0:
        return narrowed(array)
    return np.ascontiguousarray(array)


class _Stream:
    def __init__(self, pieces: Iterator[NDArray[np.uint8]]) -> None:
        self._pieces = (piece for piece in pieces if len(piece))
        self._left: NDArray[np.uint8] = np.empty(0, np.uint8)

    def has_more(self) -> bool:
        if not len(self._left):
            self._left = next(self._pieces, self._left)
        return len(self._left) > 0

    def read(self, size: int, dtype: np.dtype[Any]) -> Array:
        """Takes no memory until the bytes have come, since a damaged size can be anything."""
        wanted, parts = size * dtype.itemsize, [np.empty(0, np.uint8)]
        while wanted:
            if wanted < 0 or not self.has_more():
                raise ValueError("it is cut short")
            parts.append(self._left[:wanted])
            self._left, wanted = self._left[len(parts[-1]) :], wanted - len(parts[-1])
        return np.concatenate(parts).view(dtype)
