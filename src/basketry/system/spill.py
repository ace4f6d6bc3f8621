"""Keeps blocks by key: in memory while they fit, and beyond that in a temporary file."""

from collections import defaultdict, deque
from typing import Any, NamedTuple

import numpy as np

from basketry.model.arrays import Array, Block, Blocks, block_bytes
from basketry.system.scratch import ScratchFile


class _Spilled(NamedTuple):
    position: int
    size: int
    dtype: np.dtype[Any]


class BlockStore:
    def __init__(self, memory: int) -> None:
        self._room = memory
        self._blocks: dict[int, list[Block | list[_Spilled]]] = defaultdict(list)
        self._file: ScratchFile | None = None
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
            self._blocks[key].append([self._write(array) for array in block])

    def spill_all(self) -> None:
        """Moves the blocks that are in memory to the file, where later ones go too."""
        self._room = 0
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
        self._file = self._file or ScratchFile()
        spilled = _Spilled(self._file.size, len(array), array.dtype)
        self._file.append(np.ascontiguousarray(array).view(np.uint8).data)
        self.spilled_bytes = self._file.size
        return spilled

    def _read(self, spilled: _Spilled) -> Array:
        assert self._file
        array = np.empty(spilled.size, spilled.dtype)
        self._file.fill(array.view(np.uint8).data, spilled.position)
        return array
