"""Dividing the F-list into groups, each of which one reducer searches.

An item stands for the itemsets in which it is the least frequent, and its *load* is an estimate of
the work of finding them.
"""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.core.arrays import Floats, Int64s, Lists

_LARGEST_PIECE = 0.5
"""Of a group's fair load. Greedy grouping cannot even out anything much larger."""


class Share(NamedTuple):
    """An item's rank, and which part of its itemsets is meant."""

    item: int
    part: int = 0
    parts: int = 1


@dataclass
class Group:
    shares: list[Share] = field(default_factory=list)
    load: float = 0.0


def n_list_loads(counts: Int64s) -> Floats:
    """HP-FIMBN's bound on an N-list's length: an item has at most a node for each basket, and one
    for each set of the items before it."""
    sets_before = np.exp2(np.minimum(np.arange(len(counts)), 63))
    loads: Floats = np.minimum(counts, sets_before)
    return loads


def sampled_loads(sample: Lists, counts: Int64s, min_count: int) -> Floats:
    """From the pairs in a sample; see kernel/grouping/loads.hpp."""
    return _kernel.estimate_loads(sample, counts, min_count)


def round_robin(item_count: int, count: int) -> list[Group]:
    """Deals the items out in turn, as if all had the same load."""
    hands = (range(first, item_count, count) for first in range(count))
    return [Group([Share(item) for item in hand], len(hand)) for hand in hands]


def greedy(loads: Floats, count: int, *, split: bool = False) -> list[Group]:
    """Takes the items by falling load, and gives each to the lightest group so far.

    With `split`, a heavy item is cut into parts, which go to different groups.
    """
    largest = _LARGEST_PIECE * loads.sum() / count
    groups = [Group() for _ in range(count)]
    lightest = [(0.0, number) for number in range(count)]
    for item in np.argsort(-loads, kind="stable").tolist():
        load = float(loads[item])
        parts = min(ceil(load / largest), count, max(item, 1)) if split else 1
        for part, (_, number) in enumerate([heapq.heappop(lightest) for _ in range(parts)]):
            groups[number].shares.append(Share(item, part, parts))
            groups[number].load += load / parts
            heapq.heappush(lightest, (groups[number].load, number))
    return groups
