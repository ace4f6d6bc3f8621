"""What PFP's mappers send where, and how many groups it takes for each to fit in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from basketry import _kernel
from basketry.algorithms.grouping import Group, Share
from basketry.algorithms.job import Job
from basketry.algorithms.pairs import Triangle, pair_round
from basketry.algorithms.rows import Rows, fitting_runs, size_of
from basketry.core.arrays import Block, Lists
from basketry.core.resources import format_size
from basketry.engines.rounds import Task

Divider = Callable[[int], list[Group]]
"""Makes that many groups, which is at most one for each item."""

_MAPPER_BYTES_PER_ENTRY = 48  # the baskets and their copy, the cuts, and the groups in flight
_BYTES_PER_PARTNER = 64  # while their lists are made
_ITEMS_TO_WEIGH = 32
_GROWTH = 1.25


@dataclass(frozen=True)
class Routes:
    """See kernel/grouping/prefixes.hpp."""

    items_of_groups: Lists
    item_count: int
    whole: bool
    partners: Lists | None = None

    @classmethod
    def to(cls, groups: list[Group], job: Job, partners: Lists | None = None) -> Routes:
        items = Lists.of([share.item for share in group.shares] for group in groups)
        return cls(items, len(job.items), job.selection.target != "all", partners)

    def send(self, task: Task, blocks: Iterator[Block]) -> Iterator[tuple[int, Block]]:
        """The mapper: for each group, its prefixes of a partition's baskets, equal ones merged."""
        for run in fitting_runs(blocks, task.resources.memory, _MAPPER_BYTES_PER_ENTRY):
            rows_of = partial(_rows_of_group, self._prefixes(Lists.join(run)))
            for group, rows in enumerate(task.resources.map(rows_of, self._groups)):
                if rows.size:
                    yield group, rows
            del rows_of  # so that two runs are never held at once

    def largest_input(self, job: Job) -> int:
        """The size of the largest group's input, as the sample foretells it."""
        prefixes = self._prefixes(job.sample)
        inputs = (_rows_of_group(prefixes, group) for group in self._groups)
        largest = max(size_of(rows.size, len(rows.items)) for rows in inputs)
        return largest * job.total // max(job.sample.size, 1)

    @property
    def _groups(self) -> range:
        return range(self.items_of_groups.size)

    def _prefixes(self, baskets: Lists) -> _kernel.Prefixes:
        return _kernel.Prefixes(
            baskets, self.item_count, self.items_of_groups, self.whole, self.partners
        )


def _rows_of_group(prefixes: _kernel.Prefixes, group: int) -> Rows:
    lists, weights = prefixes.of(group)
    return Rows.packed(Lists(*lists), weights)


def fitting_groups(job: Job, divide: Divider, least: int, room: int) -> tuple[list[Group], Routes]:
    """At least that many groups, and as many more as keep the size of each input within `room`."""
    partners = frequent_partners(job)
    # One item's baskets cannot be divided, so more groups would only repeat them.
    heaviest = Routes.to(_heavy_items_alone(job), job, partners).largest_input(job)
    if heaviest > room:
        job.notes += (
            f"One item's baskets may take {format_size(job.task_room * heaviest / room)} to "
            "search, which is over half of `memory`. To stay within it, raise the threshold.",
        )
    room = max(room, ceil(heaviest * _GROWTH))
    count = least
    while True:
        groups = divide(count)
        routes = Routes.to(groups, job, partners)
        largest = routes.largest_input(job)
        if largest <= room or count == len(job.items):
            return groups, routes
        count = min(ceil(count * max(largest / room, _GROWTH)), len(job.items))


def frequent_partners(job: Job) -> Lists | None:
    """For each item, those that make a frequent pair with it; None if that is too much work.

    Long baskets send each group nearly everything. In sparse data little of that can extend the
    group's items, and a round that counts the pairs costs much less than shuffling the rest.
    """
    triangle = Triangle(len(job.items))
    lengths = job.sample.lengths
    pairs_in_sample = int((lengths * (lengths - 1) // 2).sum())
    if triangle.cells * job.sample.size >= pairs_in_sample * job.total:
        return None
    slabs, room = [], job.task_room // _BYTES_PER_PARTNER
    for pairs in pair_round(job, "count pairs", job.ranked, triangle):
        slabs.append(pairs.itemsets)
        room -= len(pairs.counts)
        if room < 0:
            return None
    partners, items = np.concatenate([np.empty((0, 2), np.int32), *slabs]).T.copy()
    if job.selection.target != "all":
        partners, items = np.append(partners, items), np.append(items, partners)
    return Lists(*_kernel.group_lines(items, partners, len(job.items)))


def _heavy_items_alone(job: Job) -> list[Group]:
    """A group each for the items with the most in their prefixes, or in their whole baskets."""
    offsets, items = sample = job.sample.trimmed()
    if job.selection.target == "all":
        sent = np.arange(len(items)) + 1 - np.repeat(offsets[:-1], sample.lengths)
    else:
        sent = np.repeat(sample.lengths, sample.lengths)
    sizes = np.bincount(items, sent, len(job.items))
    return [Group([Share(item)]) for item in np.argsort(-sizes)[:_ITEMS_TO_WEIGH].tolist()]
