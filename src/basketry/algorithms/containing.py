"""Itemsets that contain some given items, from a search of only the baskets that hold them.

Those baskets, less the given items, are the *projection*. An itemset of the projection is frequent,
closed or maximal there just when, with the given items added, it is so in all the baskets.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from basketry.algorithms import ALGORITHMS
from basketry.algorithms.item_counts import count_items
from basketry.algorithms.job import Census, Finds, Job
from basketry.core.arrays import NO_ITEM, Block, Counted, Lists, offsets_of
from basketry.core.baskets import Batch
from basketry.core.figures import RoundFigures
from basketry.core.items import Items
from basketry.core.settings import UNBOUNDED, Selection
from basketry.engines.rounds import Task


class Projection:
    def __init__(self, job: Job, labels: list[int]) -> None:
        """`labels` are of frequent items."""
        self._labels = sorted(set(labels))
        self._items = job.items
        mapper = partial(_project, job.items, self._labels)
        source = job.engine.keep(job.round("project", mapper), job.source)
        job.figures.rounds.append(RoundFigures("count projected items"))
        counts = count_items(
            job.engine, source, 0, partial(_always, job.min_count), job.figures.rounds[-1]
        )
        self.job = replace(job, source=source, items=counts.frequent, total=counts.total)
        self._best_count = counts.best_count

    def finds(self, job: Job) -> Finds:
        """For the selection and the threshold of a job on all the baskets."""
        wanted, given = job.selection, len(self._labels)
        shortest, longest = wanted.min_length - given, wanted.max_length - given
        if wanted.target == "largest":  # of all itemsets, not only of those with the given items
            whole = replace(job, selection=Selection(target="largest"))
            length = max(ALGORITHMS[job.method.algorithm](whole).census(), default=0) - given
            shortest, longest = max(shortest, length), min(longest, length)
            wanted = replace(wanted, target="maximal")
        items = self.job.items.at_least(job.min_count)
        inner = None
        if longest >= max(shortest, 1) and len(items):
            longest = UNBOUNDED if longest + given == UNBOUNDED else longest
            selection = Selection(
                target=wanted.target, min_length=max(shortest, 1), max_length=longest
            )
            narrowed = replace(
                self.job,
                items=items,
                min_count=job.min_count,
                selection=selection,
                method=job.method,
                figures=job.figures,
                kept_rounds=job.kept_rounds,
            )
            inner = ALGORITHMS[job.method.algorithm](narrowed)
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
        return Widened(inner, job.items, items, labels.tolist(), self.job.total * is_wanted)


class Widened:
    """Finds among some of the items, in the labels of them all and with the given items added."""

    def __init__(
        self,
        inner: Finds | None,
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

    def chunks(self) -> Generator[Counted, None, None]:
        if self._own_count:
            yield Counted(*Lists.of([self._given]), np.array([self._own_count]))
        if self._inner:
            with closing(self._inner.chunks()) as chunks:
                yield from map(self._completed, chunks)

    def census(self, stop_above: int | None = None) -> Census:
        inner = self._inner.census(stop_above) if self._inner else {}
        own = {0: 1} if self._own_count else {}
        return {length + len(self._given): n for length, n in (own | inner).items()}

    def _completed(self, chunk: Counted) -> Counted:
        offsets, items = chunk.lists.trimmed()
        given = np.arange(len(self._codes) - len(self._given), len(self._codes), dtype=np.int32)
        items = np.insert(items, np.repeat(offsets[1:], len(given)), np.tile(given, chunk.size))
        longer = Lists(offsets_of(chunk.lists.lengths + len(given)), items)
        return Counted(*longer.recode_as_sets(self._codes, self._item_count), chunk.counts)


def _always(count: int, total: int) -> int:
    return count


def _project(
    items: Items, labels: list[int], task: Task, batches: Iterator[Batch]
) -> Iterator[tuple[int, Block]]:
    codes = np.arange(len(items), dtype=np.int32)
    others = codes.copy()
    others[labels] = NO_ITEM

    def project(batch: Batch) -> tuple[int, Block]:
        baskets = items.encode(batch, codes)
        offsets, kept = baskets.take(np.flatnonzero(baskets.hold_all(labels))).recode(others)
        used, places = np.unique(kept, return_inverse=True)
        return 0, Batch(
            Lists(offsets, places.astype(np.int32)), items.names.take(used), items.integers
        ).to_block()

    return task.resources.map(project, batches)
