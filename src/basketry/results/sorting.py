"""Sorts a result of any size. One that is too large for memory gets a sample sort."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, pairwise

import numpy as np

from basketry.model.arrays import KeyedBlocks
from basketry.model.rows import Rows
from basketry.results.origin import Origin
from basketry.results.ranking import first_rows, order_of
from basketry.results.store import LocalStore, RowStore, regrouped

_BYTES_PER_ROW = 256  # more than all but very long rules take
_SAMPLED_ROWS_PER_PART = 64


def first_in_order(origin: Origin, k: int, by: str, store: RowStore) -> LocalStore:
    room, chunks = origin.room, store.contenders(k, by)
    if k * _BYTES_PER_ROW <= room:
        return LocalStore([first_rows(origin, k, by, chunks)], room)
    whole = store if isinstance(store, LocalStore) else LocalStore(chunks, room)
    if whole.nbytes <= room:
        return LocalStore([first_rows(origin, k, by, whole.chunks())], room)
    return LocalStore(_sample_sort(origin, k, by, whole), room)


def _sample_sort(origin: Origin, k: int, by: str, store: LocalStore) -> Iterator[Rows]:
    """Some rows of a sample cut the order into parts that can each be sorted in memory."""
    parts = 2 * store.nbytes // origin.room + 1
    random, share = np.random.default_rng(0), parts * _SAMPLED_ROWS_PER_PART / store.size
    drawn = (rows.where(random.random(rows.size) < share) for rows in store.chunks())
    sample = first_rows(origin, store.size, by, drawn)
    cuts = sample.take(np.arange(_SAMPLED_ROWS_PER_PART, sample.size, _SAMPLED_ROWS_PER_PART))
    pieces = chain.from_iterable(rows.pieces() for rows in store.chunks())
    resources = origin.resources()
    divided = resources.map(partial(_divided, origin, by, cuts), pieces)
    for part in resources.releasing(regrouped(_keyed(divided), origin.room)):
        rows = first_rows(origin, k, by, part)
        yield rows
        if (k := k - rows.size) == 0:
            return


def _divided(origin: Origin, by: str, cuts: Rows, rows: Rows) -> list[Rows]:
    """The rows before the first cut, between each two, and after the last."""
    order = order_of(origin, Rows.join([rows, cuts]), by)
    places = [-1, *np.flatnonzero(order >= rows.size).tolist(), len(order)]
    return [rows.take(order[before + 1 : after]) for before, after in pairwise(places)]


def _keyed(divided: Iterable[list[Rows]]) -> KeyedBlocks:
    for parts in divided:
        yield from ((key, rows.to_block()) for key, rows in enumerate(parts) if rows.size)
