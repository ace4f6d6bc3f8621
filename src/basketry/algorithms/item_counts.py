"""The first round of every algorithm: count the items and the baskets.

Names are dealt to reducers by hash, so millions of rare items never have to be in one place. The
least count depends on N, so every mapper tells every reducer how many baskets it saw.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry import _kernel
from basketry.core.arrays import Block, Int64s, Texts
from basketry.core.baskets import Batch
from basketry.core.errors import listed
from basketry.core.figures import RoundFigures
from basketry.core.items import Items
from basketry.engines.rounds import Dataset, Engine, Round, Task

_MOST_KEYS = 256
_LEAST_MEMORY = 1 << 20  # with less, even an empty dictionary would count as full
_DICTIONARY_BYTES_PER_INPUT_BYTE = 6  # when every name is short and new
_MOST_NAMES_TO_COMPARE = 1_000_000
_MOST_RARE_NAMES = 100_000  # kept to tell a misspelt name from a rare item


@dataclass(frozen=True)
class ItemCounts:
    total: int
    """N, the number of baskets."""
    distinct: int
    best_count: int
    frequent: Items
    notes: tuple[str, ...]


class _Tally(NamedTuple):
    name_offsets: Int64s
    name_data: NDArray[np.uint8]
    counts: Int64s
    baskets_and_text_batches: Int64s


class _Frequent(NamedTuple):
    name_offsets: Int64s
    name_data: NDArray[np.uint8]
    counts: Int64s
    facts: Int64s  # baskets, batches with text items, distinct items, the best count
    twin_offsets: Int64s
    twin_data: NDArray[np.uint8]
    rare_offsets: Int64s
    rare_data: NDArray[np.uint8]


class NameCounter:
    def __init__(self) -> None:
        self._dictionary = _kernel.Dictionary()
        self._counts = np.zeros(0, np.int64)

    @property
    def nbytes(self) -> int:
        return self._dictionary.nbytes + self._counts.nbytes

    def add(self, names: Texts, counts: Int64s) -> None:
        """The names must be distinct."""
        codes = self._dictionary.add(names)
        if len(self._dictionary) > len(self._counts):
            more = np.zeros(max(len(self._dictionary), len(self._counts) // 2), np.int64)
            self._counts = np.concatenate([self._counts, more])
        self._counts[codes] += counts

    def take(self) -> tuple[Texts, Int64s]:
        """Gives the names that occur and their counts, and starts again."""
        names = Texts(*self._dictionary.take_names())
        counts, self._counts = self._counts[: names.size], np.zeros(0, np.int64)
        return (names, counts) if counts.all() else _where(names, counts, counts > 0)


def count_items(
    engine: Engine,
    source: Dataset,
    source_bytes: int,
    least_count: Callable[[int], int],
    figures: RoundFigures,
) -> ItemCounts:
    """`least_count` takes N, and gives the count below which an item is of no interest."""
    memory = max(engine.task_memory, _LEAST_MEMORY)
    needed = -(-source_bytes * _DICTIONARY_BYTES_PER_INPUT_BYTE // memory)
    keys = min(max(needed, engine.parallelism), _MOST_KEYS)
    round_ = Round(figures, partial(_tally, keys), partial(_keep_frequent, least_count, keys), keys)
    parts = [_Frequent(*block) for block in engine.stream(round_, source)]

    counter = NameCounter()
    for part in parts:
        counter.add(Texts(part.name_offsets, part.name_data), part.counts)
    total, text_batches, _, _ = parts[0].facts.tolist()
    distinct = sum(int(part.facts[2]) for part in parts)
    names, counts = counter.take()
    rare = Texts.join([Texts(part.rare_offsets, part.rare_data) for part in parts])
    is_whole = names.size + rare.size == distinct
    frequent = Items.in_natural_order(names, counts, text_batches == 0, rare if is_whole else None)
    figures.candidates, figures.finds = distinct, len(frequent)
    twins = [name for part in parts for name in Texts(*part[4:6]).to_strings()]
    twins.sort(key=lambda name: (name.casefold(), name))
    notes = []
    if twins:
        notes.append(
            f"Some names differ only by case: {listed(twins, 4)}. `ignore_case=True` merges them."
        )
    if spaced := _space_twins(Texts.join([names, rare])):
        notes.append(
            f"Some names differ from others only by a no-break space: {listed(spaced, 4)}."
        )
    best = max(int(part.facts[3]) for part in parts)
    return ItemCounts(total, distinct, best, frequent, tuple(notes))


def _tally(keys: int, task: Task, batches: Iterator[Batch | Block]) -> Iterator[tuple[int, Block]]:
    counter = NameCounter()
    facts = np.zeros(2, np.int64)
    for batch, counts in task.resources.map(_counted, map(Batch.of, batches)):
        counter.add(batch.names, counts)
        facts += (batch.baskets.size, not batch.integers and batch.names.size > 0)
        if counter.nbytes > max(task.resources.memory, _LEAST_MEMORY) // 4:
            yield from _deal(*counter.take(), np.zeros(2, np.int64), keys)
    yield from _deal(*counter.take(), facts, keys)


def _counted(batch: Batch) -> tuple[Batch, Int64s]:
    return batch, _kernel.count_items(batch.baskets, batch.names.size)


def _deal(names: Texts, counts: Int64s, facts: Int64s, keys: int) -> Iterator[tuple[int, Block]]:
    if keys == 1:
        yield 0, _Tally(*names, counts, facts)
        return
    for key, positions in enumerate(names.deal(keys)):
        if len(positions) or facts.any() or key == 0:
            yield key, _Tally(*names.take(positions), counts[positions], facts)


def _keep_frequent(
    least_count: Callable[[int], int], keys: int, task: Task, blocks: Iterator[Block]
) -> Iterator[Block]:
    counter = NameCounter()
    facts = np.zeros(2, np.int64)
    for block in blocks:
        tally = _Tally(*block)
        counter.add(Texts(tally.name_offsets, tally.name_data), tally.counts)
        facts += tally.baskets_and_text_batches
    names, counts = counter.take()
    is_frequent = counts >= least_count(int(facts[0]))
    frequent, their_counts = _where(names, counts, is_frequent)
    rare = names.take(np.flatnonzero(~is_frequent)[: _MOST_RARE_NAMES // keys])
    facts = np.append(facts, [names.size, counts.max(initial=0)])
    yield _Frequent(*frequent, their_counts, facts, *_case_twins(names), *rare)


def _where(names: Texts, counts: Int64s, wanted: NDArray[np.bool_]) -> tuple[Texts, Int64s]:
    positions = np.flatnonzero(wanted)
    return names.take(positions), counts[positions]


def _case_twins(names: Texts) -> Texts:
    has_letters = names.flat.max(initial=0) >= ord("A")
    if not has_letters or names.size > _MOST_NAMES_TO_COMPARE:
        return Texts.of([])
    import pyarrow.compute as pc

    codes, _ = Texts.from_arrow(pc.utf8_lower(names.to_arrow())).numbered()
    return names.take(np.flatnonzero(np.bincount(codes)[codes] > 1))


def _space_twins(names: Texts) -> list[str]:
    if "\xa0".encode() not in names.flat.tobytes():
        return []
    known = set(names.to_strings())
    return sorted(name for name in known if "\xa0" in name and name.replace("\xa0", " ") in known)
