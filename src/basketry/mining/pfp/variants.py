"""The three algorithms that run as PFP. Each is a search of the kernel and a way to group items."""

from functools import cache, partial

from basketry.mining.job import Job, LazyRows
from basketry.mining.pfp.grouping import Grouper, greedy, n_list_loads, round_robin, sampled_loads
from basketry.mining.pfp.pfp import pfp

_AUTO_BYTES_PER_ENTRY = 14  # the input, its rows, their occurrences, and a first projection
_TREE_BYTES_PER_ENTRY = 36  # while a tree is built from baskets that share no prefix


def auto(job: Job) -> LazyRows:
    """The kernel's own search (kernel/auto/), on groups that a sample of the baskets balances."""
    return pfp(job, "search_auto", balanced_groups(job), _AUTO_BYTES_PER_ENTRY)


def fpgrowth(job: Job) -> LazyRows:
    """FP-trees and conditional trees (kernel/fpgrowth/), on groups that take items in turn."""
    grouper = partial(round_robin, len(job.items))
    return pfp(job, "search_fpgrowth", grouper, _TREE_BYTES_PER_ENTRY)


def nlist(job: Job) -> LazyRows:
    """A PPC-tree and N-lists (kernel/nlist/), on groups that are balanced as in HP-FIMBN."""
    grouper = partial(greedy, n_list_loads(job.items.counts_by_rank))
    if "balanced_groups" in job.method.nlist_without:
        grouper = partial(round_robin, len(job.items))
    return pfp(job, "search_nlist", grouper, _TREE_BYTES_PER_ENTRY)


def balanced_groups(job: Job, *, split: bool = True) -> Grouper:
    loads = cache(lambda: sampled_loads(job.sample, job.items.counts_by_rank, job.min_count))
    return lambda count: greedy(loads(), count, split=split)
