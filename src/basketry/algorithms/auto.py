"""`auto`: the kernel's own search, described in kernel/auto/auto.hpp."""

from __future__ import annotations

from basketry import _kernel
from basketry.algorithms.grouping import Group, greedy, sampled_loads
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.pfp import search_in_groups

_BYTES_PER_ENTRY = 14  # the input, its rows, their occurrences, and a first projection


def auto(job: Job) -> Finds:
    return search_in_groups(job, _kernel.search_auto, balanced_groups, _BYTES_PER_ENTRY)


def balanced_groups(job: Job, count: int) -> list[Group]:
    loads = sampled_loads(job.sample, job.items.counts_by_rank, job.min_count)
    return greedy(loads, count, split=True)
