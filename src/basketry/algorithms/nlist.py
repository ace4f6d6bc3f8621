"""`nlist`: a PPC-tree and N-lists, on groups balanced as in HP-FIMBN. See kernel/nlist/."""

from __future__ import annotations

from basketry import _kernel
from basketry.algorithms.fpgrowth import TREE_BYTES_PER_ENTRY
from basketry.algorithms.grouping import Group, greedy, n_list_loads
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.pfp import search_in_groups


def nlist(job: Job) -> Finds:
    return search_in_groups(job, _kernel.search_nlist, greedy_groups, TREE_BYTES_PER_ENTRY)


def greedy_groups(job: Job, count: int) -> list[Group]:
    return greedy(n_list_loads(job.items.counts_by_rank), count)
