"""Keeps blocks by key: in memory while they fit, and beyond that in a temporary file.

The file has no name, so the system removes it however the process ends.
"""

import os
import tempfile
import weakref
from collections import defaultdict, deque
from contextlib import AbstractContextManager
from typing import IO, Any, NamedTuple

import numpy as np

from basketry.model.arrays import Array, Block, Blocks, block_bytes
from basketry.model.errors import OutputError, cannot


class _Spilled(NamedTuple):
    position: int
    size: int
    dtype: np.dtype[Any]


def temporary_space() -> AbstractContextManager[None]:
    """Explains a failure to write a temporary file."""
    advice = "Free some space there, set TMPDIR to another folder, or raise `memory`."
    folder = tempfile.tempdir or "the temporary folder"
    return cannot(f"write temporary files in {folder}", OutputError, advice)


class BlockStore:
    def __init__(self, memory: int) -> None:
        self._room = memory
        self._blocks: dict[int, list[Block | list[_Spilled]]] = defaultdict(list)
        self._file: IO[bytes] | None = None
        self.total_bytes = 0
        self.spilled_bytes = 0

    def __getstate__(self) -> dict[int, list[Block]]:
        """Another process cannot open the file, so a pickle holds the blocks themselves."""
        return {key: list(self.read(key)) for key in self.keys()}

    def __setstate__(self, blocks: dict[int, list[Any]]) -> None:
        BlockStore.__init__(self, 0)
        self._blocks.update(blocks)

    def put(self, key: int, block: Block) -> None:
        size = block_bytes(block)
        self.total_bytes += size
        if size <= self._room:
            self._room -= size
            self._blocks[key].append(block)
        else:
            with temporary_space():
                self._blocks[key].append([self._write(array) for array in block])

    def spill_all(self) -> None:
        """Moves the blocks that are in memory to the file, where later ones go too."""
        self._room = 0
        with temporary_space():
            for blocks in self._blocks.values():
                for at, block in enumerate(blocks):
                    if not isinstance(block, list):
                        blocks[at] = [self._write(array) for array in block]

    def keys(self) -> list[int]:
        return sorted(self._blocks)

    def read(self, key: int) -> Blocks:
        for block in self._blocks.get(key, ()):
            yield tuple(map(self._read, block)) if isinstance(block, list) else block

    def drain(self, key: int) -> Blocks:
        """Reads the blocks once, and frees each as it goes."""
        left = deque(self._blocks.pop(key, ()))
        while left:
            block = left.popleft()
            yield tuple(map(self._read, block)) if isinstance(block, list) else block

    def drop(self, key: int) -> None:
        self._blocks.pop(key, None)

    def close(self) -> None:
        self._blocks.clear()
        if self._file:
            self._file.close()

    def _write(self, array: Array) -> _Spilled:
        if self._file is None:
            self._file = tempfile.TemporaryFile(prefix="basketry-", buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        spilled = _Spilled(self.spilled_bytes, len(array), array.dtype)
        left = np.ascontiguousarray(array).view(np.uint8)
        while len(left):
            written = self._file.write(left.data)
            left = left[written:]
            self.spilled_bytes += written
        return spilled

    def _read(self, spilled: _Spilled) -> Array:
        assert self._file
        array = np.empty(spilled.size, spilled.dtype)
        left, position = array.view(np.uint8), spilled.position
        while len(left):
            read = os.preadv(self._file.fileno(), [left.data], position)
            if not read:
                raise OutputError("A temporary file was cut short while it was in use.")
            left, position = left[read:], position + read
        return array
