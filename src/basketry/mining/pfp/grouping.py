"""Dividing the F-list into groups, each of which one reducer searches.

An item stands for the itemsets in which it is the least frequent, and its *load* is an estimate of
the work of finding them.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.mining.encoded import EncodedBaskets
from basketry.mining.job import Job
from basketry.model.arrays import Floats, Int64s, Lists
from basketry.system.resources import Resources

_LARGEST_PIECE = 0.5
"""As a share of a group's fair load. Greedy grouping cannot even out anything much larger."""


class ItemPart(NamedTuple):
    """An item's rank, and which part of its itemsets a group searches."""

    item: int
    part: int = 0
    parts: int = 1


@dataclass
class Group:
    parts: list[ItemPart] = field(default_factory=list)
    load: float = 0.0


Grouper = Callable[[int], list[Group]]
"""Divides the F-list into that many groups, which is at most one for each item."""


@dataclass(frozen=True)
class GroupList:
    """The paper's G-list, which tells the mappers what each group needs of a basket."""

    items_of_groups: Lists
    item_count: int
    target: str
    """It decides what a group needs of a basket beyond the prefix."""
    partners: Lists | None = None
    """For each item, those that make a frequent pair with it. Others need not be sent."""

    @classmethod
    def of(cls, groups: list[Group], job: Job, partners: Lists | None = None) -> GroupList:
        items = Lists.of([part.item for part in group.parts] for group in groups)
        return cls(items, len(job.items), job.selection.target, partners)

    def shards(self, baskets: Lists, resources: Resources) -> Iterator[EncodedBaskets]:
        """What each group needs of the baskets, in turn; see kernel/grouping/prefixes.hpp."""
        prefixes = _kernel.Prefixes(
            baskets, self.item_count, self.items_of_groups, self.target, self.partners
        )

        def shard(group: int) -> EncodedBaskets:
            lists, weights = prefixes.of(group)
            return EncodedBaskets.packed(Lists(*lists), weights)

        return resources.map(shard, range(self.items_of_groups.size))


def n_list_loads(counts: Int64s) -> Floats:
    """HP-FIMBN's bound on an N-list's length: an item has at most a node for each basket, and one
    for each set of the items before it."""
    sets_before = np.exp2(np.minimum(np.arange(len(counts)), 63))
    loads: Floats = np.minimum(counts, sets_before)
    return loads


def sampled_loads(sample: Lists, counts: Int64s, min_count: int) -> Floats:
    """Estimates each item's load from the pairs in a sample; see kernel/grouping/loads.hpp."""
    return _kernel.estimate_loads(sample, counts, min_count)


def round_robin(item_count: int, count: int) -> list[Group]:
    """Gives the items to the groups in turn, as if all had the same load."""
    members = (range(first, item_count, count) for first in range(count))
    return [Group([ItemPart(item) for item in own], len(own)) for own in members]


def greedy(loads: Floats, count: int, *, split: bool = False) -> list[Group]:
    """Takes the items by falling load, and gives each to the lightest group so far.

    With `split`, a heavy item is cut into parts, which go to different groups.
    """
    largest = _LARGEST_PIECE * loads.sum() / count
    groups = [Group() for _ in range(count)]
    lightest = [(0.0, number) for number in range(count)]
    order = np.argsort(-loads, kind="stable")
    for item, load in zip(order.tolist(), loads[order].tolist(), strict=True):
        if not split or load <= largest:  # nearly all, so this way is kept short
            group = groups[number := lightest[0][1]]
            group.parts.append(ItemPart(item))
            group.load += load
            heapq.heapreplace(lightest, (group.load, number))
            continue
        parts = min(ceil(load / largest), count, max(item, 1))
        for part, (_, number) in enumerate([heapq.heappop(lightest) for _ in range(parts)]):
            groups[number].parts.append(ItemPart(item, part, parts))
            groups[number].load += load / parts
            heapq.heappush(lightest, (groups[number].load, number))
    return groups
