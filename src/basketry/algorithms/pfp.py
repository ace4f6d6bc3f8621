"""The round of PFP, which `fpgrowth`, `nlist` and `auto` share.

The F-list is divided into groups. Mappers send each group the prefixes of the baskets that hold its
items, and its reducer searches those. For any target but `all` they send whole baskets, since the
items after a prefix decide what is closed or maximal.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil

import numpy as np

from basketry import _kernel
from basketry.algorithms.grouping import Group, Share, groups_of_items
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.rows import Rows, fitting_runs
from basketry.algorithms.searching import Goal, SearchFinds, drain
from basketry.core.arrays import Block, Int32s, Lists
from basketry.core.figures import GroupFigures
from basketry.core.resources import format_size, instruction_set
from basketry.engines.rounds import Round, Task

Searcher = Callable[
    [Sequence[tuple[Lists, Int32s | None]], _kernel.Query, int, Sequence[Share] | None, str],
    _kernel.Search,
]
Divider = Callable[[Job, int], list[Group]]
"""Makes that many groups, which is at most one for each item."""

_BYTES_PER_CUT = 48  # a prefix's place and hash, in a growing buffer, and its copy


def search_in_groups(job: Job, search: Searcher, divide: Divider, bytes_per_entry: int) -> Finds:
    room = job.task_room // bytes_per_entry
    wanted = job.method.partitions or job.engine.parallelism
    needs_no_shuffle = job.method.partitions is None and wanted == 1 and job.entries <= room
    if needs_no_shuffle or not len(job.items):
        return SearchFinds(
            job, lambda goal: job.round("search", partial(_search_all, search, goal))
        )
    groups = _fitting_groups(job, divide, wanted, room)
    job.use_partitions(len(groups), if_fewer="one for each frequent item")
    job.kept_rounds.write_groups(groups, job.items)
    return SearchFinds(job, partial(_round, job, search, groups))


def _round(job: Job, search: Searcher, groups: list[Group], goal: Goal) -> Round:
    owners = groups_of_items(groups, len(job.items))
    mapper = partial(send_prefixes, owners, len(groups), goal.target != "all")
    reducer = partial(_search_group, search, goal, [group.shares for group in groups])
    round_ = job.round("search groups", mapper, reducer, len(groups))
    total = sum(group.load for group in groups)
    round_.figures.groups = [GroupFigures(len(g.shares), g.load / total) for g in groups]
    return round_


def send_prefixes(
    owners: Lists, group_count: int, whole: bool, task: Task, blocks: Iterator[Block]
) -> Iterator[tuple[int, Block]]:
    for run in fitting_runs(blocks, task.resources.memory, _BYTES_PER_CUT):
        prefixes = _kernel.Prefixes(Lists.join(run), owners, group_count, whole)
        of_groups = task.resources.map(partial(_rows_of_group, prefixes), range(group_count))
        yield from ((group, rows) for group, rows in enumerate(of_groups) if rows.size)


def _rows_of_group(prefixes: _kernel.Prefixes, group: int) -> Rows:
    lists, weights = prefixes.of(group)
    return Rows.packed(Lists(*lists), weights)


def _search_group(
    search: Searcher, goal: Goal, shares: list[list[Share]], task: Task, blocks: Iterator[Block]
) -> Iterator[Block]:
    return _run(search, goal, shares[task.number], task, blocks)


def _search_all(
    search: Searcher, goal: Goal, task: Task, blocks: Iterator[Block]
) -> Iterator[tuple[int, Block]]:
    return ((0, block) for block in _run(search, goal, None, task, blocks))


def _run(
    search: Searcher, goal: Goal, shares: list[Share] | None, task: Task, blocks: Iterator[Block]
) -> Iterator[Block]:
    rows = [Rows(*block).for_kernel() for block in blocks]
    return drain(
        search(rows, goal.query(), task.resources.threads, shares, instruction_set()), goal
    )


def _fitting_groups(job: Job, divide: Divider, wanted: int, room: int) -> list[Group]:
    """As many groups as wanted, or as many more as keep each one's entries within `room`."""
    count = min(wanted, len(job.items))
    if job.entries <= room:
        return divide(job, count)
    # One item's baskets cannot be divided, so more groups would only repeat them.
    heaviest = _entries_of_heaviest_item(job)
    if heaviest > room:
        job.notes += (
            f"The baskets of one item need about {format_size(job.task_room * heaviest / room)}, "
            "which is more than a search's share of `memory`. Raise that, or the threshold.",
        )
    room = max(room, heaviest * 5 // 4)
    count = max(count, min(ceil(job.entries / room), len(job.items)))
    while True:
        groups = divide(job, count)
        if count == len(job.items) or _entries_of_largest_group(job, groups) <= room:
            return groups
        count = min(ceil(count * 1.25), len(job.items))


def _entries_of_heaviest_item(job: Job) -> int:
    sample = job.sample.trimmed()
    if job.selection.target == "all":
        sent = np.arange(len(sample.items)) + 1 - np.repeat(sample.offsets[:-1], sample.lengths)
    else:
        sent = np.repeat(sample.lengths, sample.lengths)
    return _scaled(job, np.bincount(sample.items, sent).max(initial=0))


def _entries_of_largest_group(job: Job, groups: list[Group]) -> int:
    owners = groups_of_items(groups, len(job.items))
    prefixes = _kernel.Prefixes(job.sample, owners, len(groups), job.selection.target != "all")
    return _scaled(job, max(len(prefixes.of(group)[0][1]) for group in range(len(groups))))


def _scaled(job: Job, sample_entries: float) -> int:
    return int(sample_entries * job.entries / max(len(job.sample.flat), 1))
