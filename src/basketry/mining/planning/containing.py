"""Itemsets that contain some given items, from a search of only the baskets that hold them.

Those baskets, less the given items, are the *projection*. An itemset of the projection is frequent,
closed or maximal there just when, with the given items added, it is so in all the baskets.

Where an itemset must hold one item or another of a list, only the baskets that do are searched.
That gives such itemsets their true counts, and the others are dropped.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from basketry.engines.rounds import Task
from basketry.mining.item_counts import count_items
from basketry.mining.job import Job, LazyRows
from basketry.model.arrays import NO_ITEM, Block, Flags, KeyedBlocks, Lists, offsets_of
from basketry.model.baskets import Batch
from basketry.model.columns import without_unused
from basketry.model.figures import add_round
from basketry.model.items import Items
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.options import UNBOUNDED
from basketry.model.rows import LengthCounts, Rows


class Choices(NamedTuple):
    """Lists of names. An itemset must hold an item of each."""

    lists: Sequence[Sequence[str]] = ()
    are_all_items: bool = False
    """Whether it may hold no item that is in none of them."""

    def labels(self, items: Items) -> list[list[int]]:
        return [
            [label for name in names for label in items.labels_named(name, may_be_several=True)]
            for names in self.lists
        ]


class Projection:
    def __init__(self, job: Job, labels: list[int], choices: Choices) -> None:
        """`labels` are the given items, which must all be frequent."""
        self._choices = choices
        self._labels = sorted(set(labels))
        self._items = job.items
        mapper = partial(_project, job.items, self._labels, choices)
        source = job.engine.keep(job.round("project", mapper), job.source)
        least = ItemsetOptions(min_count=job.min_count).least_count
        counts = count_items(
            job.engine, source, 0, least, add_round(job.figures, "count projected items")
        )
        self.job = replace(
            job, source=source, items=counts.frequent, total=counts.total, drawn=counts.sample
        )
        self._best_count = counts.best_count

    def itemsets(self, job: Job, algorithm: Callable[[Job], LazyRows]) -> LazyRows:
        """The itemsets that a job on all the baskets asks for, with the given items in each."""
        wanted, given = job.selection, len(self._labels)
        shortest, longest = wanted.min_length - given, wanted.max_length - given
        if wanted.target == "largest":  # of all itemsets, not only of those with the given items
            whole = replace(job, selection=ItemsetOptions(target="largest"))
            length = max(algorithm(whole).count_by_length(), default=0) - given
            shortest, longest = max(shortest, length), min(longest, length)
            wanted = replace(wanted, target="maximal")
        items = self.job.items.at_least(job.min_count)
        inner = None
        if longest >= max(shortest, 1) and len(items):
            longest = UNBOUNDED if longest + given == UNBOUNDED else longest
            selection = ItemsetOptions(
                target=wanted.target, min_length=max(shortest, 1), max_length=longest
            )
            baskets = {"source": self.job.source, "total": self.job.total}
            narrowed = replace(job, items=items, selection=selection, notes=(), **baskets)
            inner = algorithm(narrowed)
            job.notes += narrowed.notes
        stands_alone = {
            "all": True,
            "closed": self._best_count < self.job.total,
            "maximal": not len(items),
        }
        is_wanted = (
            shortest <= 0 <= longest
            and self.job.total >= job.min_count
            and stands_alone[wanted.target]
        )
        labels = job.items.labels_of(self._items.names.take(np.array(self._labels)))
        found = ExtendedItemsets(
            inner, job.items, items, labels.tolist(), self.job.total * is_wanted
        )
        return _Chosen(found, self._choices.labels(job.items)) if self._choices.lists else found


class _Chosen(LazyRows):
    """The itemsets that hold an item of each list."""

    def __init__(self, inner: LazyRows, lists: list[list[int]]) -> None:
        self._inner, self._lists = inner, lists

    def chunks(self) -> Generator[Rows, None, None]:
        with closing(self._inner.chunks()) as chunks:
            yield from (chunk.where(_hold_any(chunk.itemsets, self._lists)) for chunk in chunks)

    def count_by_length(self, stop_above: int | None = None) -> LengthCounts:
        """Counts the dropped itemsets too, since they take as long to find."""
        return self._inner.count_by_length(stop_above)


class ExtendedItemsets(LazyRows):
    """Itemsets found among some items, in the labels of all items and with given ones added."""

    def __init__(
        self,
        inner: LazyRows | None,
        items: Items,
        inner_items: Items,
        given: Sequence[int] = (),
        own_count: int = 0,
    ) -> None:
        """`own_count` is that of the given items alone, or 0 if they are not in the answer."""
        self._inner = inner
        self._item_count = len(items)
        self._codes = np.append(items.labels_of(inner_items.names), given).astype(np.int32)
        self._given = given
        self._own_count = own_count

    def chunks(self) -> Generator[Rows, None, None]:
        if self._own_count:
            yield Rows.of_itemsets(Lists.of([self._given]), np.array([self._own_count]))
        if self._inner:
            with closing(self._inner.chunks()) as chunks:
                yield from map(self._completed, chunks)

    def count_by_length(self, stop_above: int | None = None) -> LengthCounts:
        inner = self._inner.count_by_length(stop_above) if self._inner else {}
        own = {0: 1} if self._own_count else {}
        return {length + len(self._given): n for length, n in (own | inner).items()}

    def _completed(self, chunk: Rows) -> Rows:
        offsets, items = chunk.itemsets.trimmed()
        given = np.arange(len(self._codes) - len(self._given), len(self._codes), dtype=np.int32)
        items = np.insert(items, np.repeat(offsets[1:], len(given)), np.tile(given, chunk.size))
        longer = Lists(offsets_of(chunk.itemsets.lengths + len(given)), items)
        return Rows.of_itemsets(longer.recode_as_sets(self._codes, self._item_count), chunk.counts)


def _hold_any(sets: Lists, lists: list[list[int]]) -> Flags:
    held: Flags = np.all([np.ones(sets.size), *map(sets.hits, lists)], axis=0)
    return held


def _project(
    items: Items, labels: list[int], choices: Choices, task: Task, batches: Iterator[Batch]
) -> KeyedBlocks:
    others, lists = np.arange(len(items), dtype=np.int32), choices.labels(items)
    if choices.are_all_items:
        others[~np.isin(others, np.concatenate(lists))] = NO_ITEM
    others[labels] = NO_ITEM

    def project(batch: Batch) -> tuple[int, Block]:
        baskets = items.encode(batch)
        is_held = baskets.hold_all(labels) & _hold_any(baskets, lists)
        offsets, kept = baskets.take(np.flatnonzero(is_held)).recode(others)
        codes, names = without_unused(kept, items.names)
        return 0, Batch(Lists(offsets, codes), names, items.integers).to_block()

    return task.resources.map(project, batches)
