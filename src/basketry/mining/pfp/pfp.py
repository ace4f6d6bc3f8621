"""Parallel FP-growth (Li, Wang, Zhang, Zhang and Chang), in the order of the paper's steps.

1. Count the items. That round has run, and its F-list is `job.items`.
2. Divide the F-list into groups, the G-list.
3. Shard: mappers send each group the prefixes of the baskets that end in one of its items.
4. Search: a group's reducer finds the itemsets whose least frequent item is in the group.

The items after a prefix decide what is closed or maximal. For `closed`, a prefix takes along those
that all of its baskets have, and for `maximal` whole baskets are sent.
No itemset is found twice, so nothing is left to aggregate.
"""

from functools import partial
from itertools import chain, starmap

import numpy as np

from basketry.engines.rounds import Round, Task
from basketry.mining.encoded import runs_that_fit, size_of
from basketry.mining.job import Job, LazyRows
from basketry.mining.pfp.grouping import Group, Grouper, GroupList
from basketry.mining.pfp.search import SearchedItemsets, SearchQuery, run_search
from basketry.mining.pfp.sizing import groups_that_fit
from basketry.model.arrays import Blocks, Int32s, KeyedBlocks, Lists
from basketry.model.figures import GroupFigures

_MAPPER_BYTES_PER_ENTRY = 48  # the baskets and their copy, the cuts, and the groups in flight


def pfp(job: Job, search: str, grouper: Grouper, bytes_per_entry: int) -> LazyRows:
    """`search` names a function of the kernel, which needs `bytes_per_entry` of memory for each
    item of each basket."""
    room = job.task_room // bytes_per_entry
    fits = size_of(job.total, job.entries) <= room
    is_one_task = job.method.partitions is None and job.engine.parallelism == 1
    if (fits and is_one_task) or not len(job.items):
        return SearchedItemsets(job, lambda q: job.round("search", partial(_search_all, search, q)))

    count = min(job.method.partitions or job.engine.parallelism, len(job.items))
    if fits:
        group_list = GroupList.of(groups := grouper(count), job)
    else:
        groups, group_list = groups_that_fit(job, grouper, count, room)
    _record(job, groups)
    # As arrays, which are far quicker to send than so many tuples.
    parts = [np.fromiter(chain.from_iterable(group.parts), np.int32) for group in groups]

    def round_for(query: SearchQuery) -> Round:
        reducer = partial(_search_group, search, query, parts)
        round_ = job.round("search groups", partial(shard, group_list), reducer, len(groups))
        total = sum(group.load for group in groups)
        round_.figures.groups = [GroupFigures(len(g.parts), g.load / total) for g in groups]
        return round_

    return SearchedItemsets(job, round_for)


def shard(group_list: GroupList, task: Task, blocks: Blocks) -> KeyedBlocks:
    """The mapper: sends each group its prefixes of the baskets, with equal ones merged."""
    for run in runs_that_fit(blocks, task.resources.memory, _MAPPER_BYTES_PER_ENTRY):
        for group, baskets in enumerate(group_list.shards(Lists.join(run), task.resources)):
            if baskets.size:
                yield group, baskets


def _search_group(
    search: str, query: SearchQuery, parts: list[Int32s], task: Task, blocks: Blocks
) -> Blocks:
    """The reducer."""
    return run_search(search, query, parts[task.number], task, blocks)


def _search_all(search: str, query: SearchQuery, task: Task, blocks: Blocks) -> KeyedBlocks:
    """Where one task can hold all the baskets, it searches them with no shuffle."""
    assert task.number == 0, "an engine that runs one task at a time has one partition"
    return ((0, block) for block in run_search(search, query, None, task, blocks))


def _record(job: Job, groups: list[Group]) -> None:
    job.use_partitions(len(groups), if_fewer="one for each frequent item")
    job.kept_rounds.restart("groups")

    def record(number: int, group: Group) -> dict[str, object]:
        names = [job.items.python_values[job.items.label_of_rank[p.item]] for p in group.parts]
        return {"group": number, "load": group.load, "items": names}

    job.kept_rounds.add("groups", starmap(record, enumerate(groups)))
