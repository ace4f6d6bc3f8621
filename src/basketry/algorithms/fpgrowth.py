"""`fpgrowth`: FP-trees and conditional trees, on the groups of PFP. See kernel/fpgrowth/."""

from __future__ import annotations

from basketry import _kernel
from basketry.algorithms.grouping import Group, round_robin
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.pfp import search_in_groups

TREE_BYTES_PER_ENTRY = 36
"""While a tree is built from baskets that share no prefix."""


def fpgrowth(job: Job) -> Finds:
    return search_in_groups(job, _kernel.search_fpgrowth, dealt_groups, TREE_BYTES_PER_ENTRY)


def dealt_groups(job: Job, count: int) -> list[Group]:
    return round_robin(len(job.items), count)
