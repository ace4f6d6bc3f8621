"""Gathers order lines into baskets, wherever in the source a basket's lines are.

Lines are grouped in memory while they fit. Beyond that they are dealt to hands by a hash of their
key, in a temporary file, and each hand is grouped by itself, or dealt again.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry import _kernel
from basketry.core.arrays import NO_ITEM, Block, Int32s, Lists, Texts, block_bytes, positions_by_key
from basketry.core.baskets import Batch
from basketry.core.resources import Resources
from basketry.core.shelf import Shelf

_HANDS = 32
_MOST_DEALS = 4  # a hash has bits for no more, and only a single huge basket needs that many
_WORKING_BYTES_PER_BYTE = 3
_LEAST_ROOM = 1 << 16
_ITEMS_IN_A_BATCH = 1 << 21


class Lines(NamedTuple):
    baskets: Int32s
    """Positions among the keys, each of which has a line."""
    items: Int32s
    """Positions among the names, or NO_ITEM."""
    keys: Texts
    names: Texts
    integers: bool

    def take(self, positions: NDArray[Any]) -> Lines:
        baskets, keys = _used(self.baskets[positions], self.keys)
        items, names = _used(self.items[positions], self.names)
        return Lines(baskets, items, keys, names, self.integers)

    def to_block(self) -> Block:
        return (self.baskets, self.items, *self.keys, *self.names, np.array([self.integers]))

    @classmethod
    def from_block(cls, block: Block) -> Lines:
        return cls(block[0], block[1], Texts(*block[2:4]), Texts(*block[4:6]), bool(block[6][0]))


def group(pieces: Iterable[Lines], resources: Resources, deals: int = 0) -> Iterator[Batch]:
    pieces = iter(pieces)
    room = max(resources.memory // 2, _LEAST_ROOM)
    gathered = _Gathered()
    for piece in pieces:
        gathered.add(piece)
        if gathered.nbytes * _WORKING_BYTES_PER_BYTE > room and deals < _MOST_DEALS:
            yield from _group_by_hands(chain(gathered.take_lines(), pieces), resources, deals)
            return
    yield from gathered.take_batches()


def _group_by_hands(pieces: Iterable[Lines], resources: Resources, deals: int) -> Iterator[Batch]:
    with closing(Shelf(0)) as shelf:
        for piece in pieces:
            hand_of_key = np.empty(piece.keys.size, np.uint8)
            for hand, keys in enumerate(piece.keys.deal(_HANDS, deals)):
                hand_of_key[keys] = hand
            for hand, positions in enumerate(positions_by_key(hand_of_key[piece.baskets], _HANDS)):
                if len(positions):
                    shelf.put(hand, piece.take(positions).to_block())
        hands = shelf.keys()
        for hand in hands:
            deals_done = deals + 1 if len(hands) > 1 else _MOST_DEALS
            yield from group(map(Lines.from_block, shelf.read(hand)), resources, deals_done)


class _Gathered:
    """Lines numbered by two dictionaries that they share."""

    def __init__(self) -> None:
        self._keys = _kernel.Dictionary()
        self._names = _kernel.Dictionary()
        self._lines: list[tuple[Int32s, Int32s]] = []
        self._line_bytes = 0
        self._integers = True

    @property
    def nbytes(self) -> int:
        return self._line_bytes + (self._keys.nbytes + self._names.nbytes) // 2

    def add(self, piece: Lines) -> None:
        baskets = self._keys.add(piece.keys)[piece.baskets]
        items = np.append(self._names.add(piece.names), np.int32(NO_ITEM))[piece.items]
        self._lines.append((baskets, items))
        self._line_bytes += block_bytes((baskets, items))
        self._integers &= piece.integers or piece.names.size == 0

    def take_lines(self) -> Iterator[Lines]:
        keys, names = Texts(*self._keys.take_names()), Texts(*self._names.take_names())
        while self._lines:
            yield Lines(*self._lines.pop(), keys, names, self._integers)

    def take_batches(self) -> Iterator[Batch]:
        if not self._lines:
            return
        basket_count = len(self._keys)
        self._keys.take_names()
        names = Texts(*self._names.take_names())
        baskets, items = (np.concatenate(arrays) for arrays in zip(*self._lines, strict=True))
        self._lines.clear()
        lists = Lists(*_kernel.group_lines(baskets, items, basket_count))
        del baskets, items
        for span in lists.spans(_ITEMS_IN_A_BATCH):
            offsets, items = lists.slice(*span).trimmed()
            items, used = _used(items, names)
            yield Batch(Lists(offsets, items), used, self._integers)


def _used(codes: Int32s, names: Texts) -> tuple[Int32s, Texts]:
    """The same, without the names that no code stands for."""
    is_used = np.zeros(names.size + 1, bool)
    is_used[codes] = True
    used = np.flatnonzero(is_used[:-1])
    if len(used) == names.size:
        return codes, names
    new_codes = np.full(names.size + 1, NO_ITEM, np.int32)
    new_codes[used] = np.arange(len(used), dtype=np.int32)
    return new_codes[codes], names.take(used)
