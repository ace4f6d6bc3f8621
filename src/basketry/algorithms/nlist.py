"""`nlist`: a PPC-tree and N-lists, on groups balanced as in HP-FIMBN. See kernel/nlist/."""

from __future__ import annotations

from functools import partial

from basketry import _kernel
from basketry.algorithms.fpgrowth import TREE_BYTES_PER_ENTRY
from basketry.algorithms.grouping import greedy, n_list_loads
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.pfp import Order, search_in_groups


def nlist(job: Job) -> Finds:
    divide = partial(greedy, n_list_loads(job.items.counts_by_rank))
    return search_in_groups(job, _search, divide, TREE_BYTES_PER_ENTRY)


def _search(order: Order) -> _kernel.Search:
    return _kernel.search_nlist(*order)
