"""The first round of every algorithm: count the items and the baskets.

Names are sent to reducers by hash, so millions of rare items never have to be in one place. The
least count depends on N, so every mapper tells every reducer how many baskets it saw.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np

from basketry import _kernel
from basketry.engines.rounds import Dataset, Engine, Round, Task
from basketry.mining.sampling import NamedLists, also_sampling, sample_in
from basketry.model.arrays import Block, Blocks, Int64s, KeyedBlocks, Texts
from basketry.model.baskets import Batch
from basketry.model.errors import listed
from basketry.model.figures import RoundFigures
from basketry.model.items import Items
from basketry.model.notes import Note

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
    notes: tuple[Note, ...]
    sample: NamedLists | None = None


def count_items(
    engine: Engine,
    source: Dataset,
    source_bytes: int,
    least_count: Callable[[int], int],
    figures: RoundFigures,
    also_samples: bool = False,
) -> ItemCounts:
    round_ = item_round(least_count, keys_for(engine, source_bytes), figures, also_samples)
    return item_counts_of(list(engine.stream(round_, source)), figures)


def keys_for(engine: Engine, source_bytes: int) -> int:
    memory = max(engine.task_memory, _LEAST_MEMORY)
    needed = -(-source_bytes * _DICTIONARY_BYTES_PER_INPUT_BYTE // memory)
    return min(max(needed, engine.parallelism), _MOST_KEYS)


def item_counts_of(parts: list[Block], figures: RoundFigures) -> ItemCounts:
    """Takes the blocks of all the reducers, among which may be a sample."""
    sample = next(filter(None, map(sample_in, parts)), None)
    parts = [block for block in parts if not sample_in(block)]
    names, twins, rare = (
        Texts.join([Texts(*part[at : at + 2]) for part in parts]) for at in (0, 4, 6)
    )
    counts = np.concatenate([part[2] for part in parts])
    totals, text_batches, distincts, best_counts = np.stack([part[3] for part in parts]).T.tolist()
    known_rare = rare if names.size + rare.size == sum(distincts) else None
    frequent = Items.in_natural_order(
        names, counts, text_batches[0] == 0 and any(distincts), known_rare
    )
    frequent = replace(frequent, rare_count=sum(distincts) - names.size)
    figures.candidates, figures.finds = sum(distincts), len(frequent)
    notes = []
    if twins.size:
        shown = listed(sorted(twins.to_strings(), key=lambda name: (name.casefold(), name)), 4)
        notes.append(
            Note(
                "names_differ_by_case",
                f"Some names differ only by case: {shown}. `ignore_case=True` merges them.",
            )
        )
    if spaced := _space_twins(Texts.join([names, rare])):
        notes.append(
            Note(
                "names_differ_by_space",
                f"Some names differ from others only by a no-break space: {listed(spaced, 4)}.",
            )
        )
    return ItemCounts(totals[0], sum(distincts), max(best_counts), frequent, tuple(notes), sample)


def item_round(
    least_count: Callable[[int], int], keys: int, figures: RoundFigures, also_samples: bool = False
) -> Round:
    """`least_count` takes N, and gives the count below which an item is of no interest."""
    round_ = Round(figures, partial(_tally, keys), partial(_keep_frequent, least_count, keys), keys)
    return also_sampling(round_) if also_samples else round_


def _tally(keys: int, task: Task, batches: Iterator[Batch | Block]) -> KeyedBlocks:
    """The mapper. Sends names, their counts, and the numbers of baskets and of batches of text."""

    def count(batch: Batch) -> tuple[int, bool]:
        counter.add(batch.names, _kernel.count_items(batch.baskets, batch.names.size))
        return batch.baskets.size, not batch.integers and batch.names.size > 0

    def flushed(totals: Int64s) -> KeyedBlocks:
        texts, counts = counter.take()
        names = Texts(*texts)
        if keys == 1:
            yield 0, (*names, counts, totals)
        for key, positions in enumerate(names.hash_partitions(keys) if keys > 1 else ()):
            if len(positions) or totals.any() or key == 0:
                yield key, (*names.take(positions), counts[positions], totals)

    counter, totals = _kernel.NameCounter(), np.zeros(2, np.int64)
    for own_totals in task.resources.map(count, map(Batch.of, batches)):
        totals += own_totals
        if counter.nbytes > max(task.resources.memory, _LEAST_MEMORY) // 4:
            yield from flushed(np.zeros(2, np.int64))
    yield from flushed(totals)


def _keep_frequent(
    least_count: Callable[[int], int], keys: int, task: Task, blocks: Blocks
) -> Blocks:
    """The reducer. Gives the frequent names and their counts; the mappers' totals, with the number
    of names and the best count; the names that differ only by case; and some rare names."""
    names, counts, totals = _added_up(blocks, task)
    is_frequent = counts >= least_count(int(totals[0]))
    rare = names.take(np.flatnonzero(~is_frequent)[: _MOST_RARE_NAMES // keys])
    totals = np.append(totals, [names.size, counts.max(initial=0)])
    frequent = names.take(np.flatnonzero(is_frequent))
    yield *frequent, counts[is_frequent], totals, *_case_twins(names), *rare


def _added_up(blocks: Blocks, task: Task) -> tuple[Texts, Int64s, Int64s]:
    first = list(islice(blocks, 2))
    if len(first) == 1:  # its names are distinct already
        offsets, data, counts, totals = first[0]
        return Texts(offsets, data), counts, totals

    def add(block: Block) -> Int64s:
        counter.add(Texts(*block[:2]), block[2])
        return block[3]

    counter = _kernel.NameCounter()
    totals = sum(task.resources.map(add, chain(first, blocks)), np.zeros(2, np.int64))
    texts, counts = counter.take()
    return Texts(*texts), counts, totals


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
