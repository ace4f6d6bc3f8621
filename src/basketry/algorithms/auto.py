"""`auto`: the kernel's own search, described in kernel/auto/auto.hpp."""

from __future__ import annotations

from functools import cache

from basketry import _kernel
from basketry.algorithms.grouping import greedy, sampled_loads
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.pfp import Order, search_in_groups
from basketry.algorithms.routes import Divider

_BYTES_PER_ENTRY = 14  # the input, its rows, their occurrences, and a first projection


def auto(job: Job) -> Finds:
    return search_in_groups(job, _search, balanced_groups(job), _BYTES_PER_ENTRY)


def balanced_groups(job: Job, *, split: bool = True) -> Divider:
    loads = cache(lambda: sampled_loads(job.sample, job.items.counts_by_rank, job.min_count))
    return lambda count: greedy(loads(), count, split=split)


def _search(order: Order) -> _kernel.Search:
    return _kernel.search_auto(*order)
