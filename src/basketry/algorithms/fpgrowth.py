"""`fpgrowth`: FP-trees and conditional trees, on the groups of PFP. See kernel/fpgrowth/."""

from __future__ import annotations

from functools import partial

from basketry import _kernel
from basketry.algorithms.grouping import round_robin
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.pfp import Order, search_in_groups

TREE_BYTES_PER_ENTRY = 36
"""While a tree is built from baskets that share no prefix."""


def fpgrowth(job: Job) -> Finds:
    divide = partial(round_robin, len(job.items))
    return search_in_groups(job, _search, divide, TREE_BYTES_PER_ENTRY)


def _search(order: Order) -> _kernel.Search:
    return _kernel.search_fpgrowth(*order)
