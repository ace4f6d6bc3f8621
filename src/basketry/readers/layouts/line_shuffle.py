"""Groups order lines into baskets on a cluster: the two halves of one shuffle, on any engine."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from basketry import _kernel
from basketry.core.arrays import Block, positions_by_key
from basketry.core.baskets import Batch
from basketry.core.resources import Resources
from basketry.readers.layouts.grouping import Lines, group

# A reducer that runs out of memory deals by the hash's own bits, which must still vary within it.
_REMIX = np.uint64(0x9E3779B97F4A7C15)


def deal_lines(pieces: Iterable[Lines], keys: int) -> Iterator[tuple[int, Block]]:
    """The map. All lines of a basket get the same key, whichever task sees them."""
    for piece in pieces:
        hashes = (_kernel.hash_names(piece.keys) * _REMIX) >> np.uint64(32)
        key_of_basket = (hashes % np.uint64(keys)).astype(np.min_scalar_type(keys))
        for key, positions in enumerate(positions_by_key(key_of_basket[piece.baskets], keys)):
            if len(positions):
                yield key, piece.take(positions).to_block()


def gather_lines(blocks: Iterable[Block], resources: Resources) -> Iterator[Batch]:
    """The reduce, which spills what does not fit. The baskets' order follows that of the blocks."""
    return group(map(Lines.from_block, blocks), resources)
