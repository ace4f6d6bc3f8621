"""Flat arrays as the kernel takes them, and their views as Arrow arrays.

pyarrow imports pandas, which takes longer than most jobs, as soon as it is handed a Python or NumPy
value or asked for `to_numpy`. Its `take` and `cast` import pyarrow.compute, which takes 0.1 s and
15 MB. These conversions go through buffers instead, and copy nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry import _kernel

Array = NDArray[Any]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Block = tuple[Array, ...]
"""What is shuffled and spilled: a few flat arrays, usually as a named tuple."""
Blocks = Iterator[Block]
KeyedBlocks = Iterator[tuple[int, Block]]
"""What a mapper gives: each block after the key of its reducer."""

NO_ITEM = -1


def offsets_of(lengths: Array | Sequence[int]) -> Int64s:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def _joined_offsets(parts: Sequence[Int64s]) -> Int64s:
    joined, at = np.zeros(1 + sum(len(part) - 1 for part in parts), np.int64), 0
    for part in parts:
        np.add(part[1:], joined[at] - part[0], out=joined[at + 1 : at + len(part)])
        at += len(part) - 1
    return joined


def to_arrow(values: Array) -> pa.Array:
    """NaN becomes null."""
    if values.dtype == np.bool_:
        bits = pa.py_buffer(np.packbits(values, bitorder="little"))
        return pa.Array.from_buffers(pa.bool_(), len(values), [None, bits])
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    if values.dtype.kind == "f" and (is_nan := np.isnan(values)).any():
        buffers[0] = to_arrow(~is_nan).buffers()[1]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numpy(array: pa.Array) -> Array:
    """The values of an array of numbers or flags that has no nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(np.bool_)
    return np.from_dlpack(array)


def positions_by_key(keys: Array, key_count: int) -> list[NDArray[np.intp]]:
    ends = np.cumsum(np.bincount(keys, minlength=key_count))
    return np.split(np.argsort(keys, kind="stable"), ends[:-1])


def block_bytes(block: Block) -> int:
    return sum(array.nbytes for array in block)


def narrowed(values: Array) -> Array:
    """The same numbers, none of which is negative, in as few bytes as hold them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""2**64 over the golden ratio, which spreads nearby numbers far apart."""


class Lists(NamedTuple):
    """Lists of item numbers, laid end to end. The offsets need not start at 0."""

    offsets: Int64s
    items: Int32s

    @classmethod
    def of(cls, lists: Iterable[Sequence[int]]) -> Lists:
        rows = list(lists)
        items = np.array([item for row in rows for item in row], np.int32)
        return cls(offsets_of([len(row) for row in rows]), items)

    @classmethod
    def of_equal_length(cls, rows: Int32s) -> Lists:
        size, length = rows.shape
        return cls(np.arange(size + 1, dtype=np.int64) * length, rows.ravel())

    @classmethod
    def of_flags(cls, matrix: Flags) -> Lists:
        """For each row, the positions of its flags. The matrix is read in the order of memory."""
        if matrix.strides[0] < matrix.strides[1]:
            return cls.of_flags(matrix.T).transposed(len(matrix))
        return cls(*_kernel.flagged_positions(np.ascontiguousarray(matrix)))

    @classmethod
    def join(cls, parts: Sequence[Lists]) -> Lists:
        if len(parts) <= 1:
            return parts[0] if parts else cls.of([])
        offsets = _joined_offsets([part.offsets for part in parts])
        return cls(offsets, np.concatenate([part.flat for part in parts]))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Int64s:
        return np.diff(self.offsets)

    @property
    def flat(self) -> Int32s:
        return self.items[self.offsets[0] : self.offsets[-1]]

    def trimmed(self) -> Lists:
        """The same lists, starting at 0 and holding nothing else."""
        start = self.offsets[0]
        return Lists(self.offsets - start if start else self.offsets, self.flat)

    def slice(self, start: int, stop: int) -> Lists:
        return Lists(self.offsets[start : stop + 1], self.items)

    def spans(self, most_items: int) -> Iterator[tuple[int, int]]:
        """Cuts the lists into runs of about that many items."""
        marks = np.arange(self.offsets[0] + most_items, self.offsets[-1], most_items)
        cuts = sorted({0, self.size, *np.searchsorted(self.offsets, marks).tolist()})
        return pairwise(cuts)

    def take(self, positions: Array) -> Lists:
        return Lists(*_kernel.take_lists(self, np.ascontiguousarray(positions, np.int64)))

    def transposed(self, item_count: int) -> Lists:
        """For each item, the lists that hold it."""
        owners = np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)
        return Lists(*_kernel.group_lines(self.flat, owners, item_count))

    def ranks(self) -> Int64s:
        """Numbers that order the lists by length, then by items. Equal lists get the same one."""
        return _kernel.rank_lists(self)

    def recode(self, codes: Int32s) -> Lists:
        return Lists(*_kernel.recode(self, codes))

    def recode_as_sets(self, codes: Int32s, code_count: int) -> Lists:
        return Lists(*_kernel.recode_as_sets(self, codes, code_count))

    def hold_all(self, wanted: Iterable[int]) -> Flags:
        """Which of these sets hold every one of the items."""
        distinct = set(wanted)
        held: Flags = self.hits(distinct) == len(distinct)
        return held

    def hits(self, wanted: Iterable[int]) -> Int64s:
        """How many of the items each of these sets holds."""
        ends = offsets_of(np.isin(self.flat, list(wanted)))[self.offsets - self.offsets[0]]
        hits: Int64s = np.diff(ends)
        return hits

    def distinct_rows(self) -> tuple[Int64s, Int64s]:
        """The position of each distinct set, and for each set the position of its first copy."""
        first_copies = _kernel.ItemsetIndex(self).find(self)
        return np.flatnonzero(first_copies == np.arange(self.size)), first_copies

    def hash_partitions(self, count: int) -> list[NDArray[np.intp]]:
        """The positions in each of up to 65,536 partitions. Equal sets share a partition."""
        offsets, items = self.trimmed()
        hashes = np.add.reduceat(scrambled(items), offsets[:-1]) >> np.uint64(32)
        return positions_by_key((hashes % np.uint64(count)).astype(np.uint16), count)

    def to_lists(self) -> list[list[int]]:
        offsets, items = (array.tolist() for array in self.trimmed())
        return [items[start:stop] for start, stop in pairwise(offsets)]


class Texts(NamedTuple):
    """Strings in UTF-8, laid end to end."""

    offsets: Int64s
    data: NDArray[np.uint8]

    @classmethod
    def of(cls, strings: Iterable[str]) -> Texts:
        encoded = [string.encode() for string in strings]
        data = np.frombuffer(b"".join(encoded), np.uint8)
        return cls(offsets_of([len(string) for string in encoded]), data)

    @classmethod
    def join(cls, parts: Sequence[Texts]) -> Texts:
        offsets = _joined_offsets([part.offsets for part in parts])
        return cls(offsets, np.concatenate([part.flat for part in parts]))

    @classmethod
    def from_arrow(cls, array: pa.Array) -> Texts:
        """From an array of strings that has no nulls."""
        if len(array) == 0:
            return cls.of([])
        if array.type != pa.large_string():
            array = array.cast(pa.large_string())
        _, offsets, data = array.buffers()
        return cls(
            np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset),
            np.frombuffer(data or b"", np.uint8),
        )

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def flat(self) -> NDArray[np.uint8]:
        return self.data[self.offsets[0] : self.offsets[-1]]

    def to_arrow(self) -> pa.Array:
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), self.size, buffers)

    def to_strings(self) -> list[str]:
        strings: list[str] = self.to_arrow().to_pylist()
        return strings

    def take(self, positions: Array) -> Texts:
        return Texts(*_kernel.take_texts(self, np.ascontiguousarray(positions, np.int64)))

    def hash_partitions(self, count: int) -> list[NDArray[np.intp]]:
        """The positions in each of up to 256 partitions. Equal strings share a partition."""
        partitions = _kernel.hash_names(self) % np.uint64(count)
        return positions_by_key(partitions.astype(np.uint8), count)

    def places_in(self, known: Texts) -> Int32s:
        """The position of each string among some distinct ones, or NO_ITEM."""
        dictionary = _kernel.Dictionary()
        dictionary.add(known)
        return dictionary.find(self)

    def is_among(self, strings: Iterable[str]) -> Flags:
        flags: Flags = self.places_in(Texts.of(strings)) != NO_ITEM
        return flags

    def numbered(self) -> tuple[Int32s, Texts]:
        """A code for each string, and the distinct strings that the codes stand for."""
        dictionary = _kernel.Dictionary()
        codes = dictionary.add(self)
        return codes, Texts(*dictionary.take_names())


def text_scalar(text: str) -> pa.Scalar:
    return Texts.of([text]).to_arrow()[0]


def scrambled(numbers: Array) -> Array:
    """A 64-bit hash of each whole number, the same on every machine."""
    hashes = (numbers.astype(np.uint64) + np.uint64(1)) * HASH_MULTIPLIER
    mixed: Array = (hashes ^ (hashes >> np.uint64(32))) * HASH_MULTIPLIER
    return mixed


def sum_by_cell(blocks: Iterable[Block]) -> tuple[Int64s, Int64s]:
    """Adds up blocks of distinct, rising cells and their counts, which may be rows of several."""
    cells = counts = np.empty(0, np.int64)
    for more_cells, more_counts in blocks:
        if len(cells) == 0:
            cells, counts = more_cells.astype(np.int64), more_counts.astype(np.int64)
        else:
            cells = np.concatenate([cells, more_cells], dtype=np.int64)
            counts = np.concatenate([counts, more_counts], dtype=np.int64)
            order = np.argsort(cells, kind="stable")  # which only merges the two runs
            starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
            cells, counts = cells[order[starts]], np.add.reduceat(counts[order], starts)
    return cells, counts


def sum_columns_by_cell(blocks: Iterable[Block]) -> tuple[Int64s, Int64s]:
    """The same for blocks with several arrays of counts, each of which gives a column."""
    return sum_by_cell(
        (cells, np.column_stack([part.astype(np.int64) for part in own])) for cells, *own in blocks
    )
