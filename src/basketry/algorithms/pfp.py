"""The round of PFP, which `fpgrowth`, `nlist` and `auto` share.

The F-list is divided into groups. Mappers send each group the prefixes of the baskets that hold its
items, and its reducer searches those. For any target but `all` they send whole baskets, since the
items after a prefix decide what is closed or maximal.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from basketry import _kernel
from basketry.algorithms.grouping import Group, Share
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.routes import Divider, Routes, fitting_groups
from basketry.algorithms.rows import Rows, size_of
from basketry.algorithms.searching import Goal, SearchFinds, drain
from basketry.core.arrays import Block, Int32s, Lists
from basketry.core.figures import GroupFigures
from basketry.core.resources import instruction_set
from basketry.engines.rounds import Round, Task


class Order(NamedTuple):
    """The arguments that each of the kernel's searches takes."""

    baskets: list[tuple[Lists, Int32s | None]]
    query: _kernel.Query
    threads: int
    shares: list[Share] | None
    instruction_set: str


Searcher = Callable[[Order], _kernel.Search]
"""Starts a search. It is a Python function, since a native one cannot be sent to a task."""


def search_in_groups(job: Job, search: Searcher, divide: Divider, bytes_per_entry: int) -> Finds:
    """`bytes_per_entry` is the memory that the search needs for each item of each basket."""
    room = job.task_room // bytes_per_entry
    fits = size_of(job.total, job.entries) <= room
    is_one_task = job.method.partitions is None and job.engine.parallelism == 1
    if (fits and is_one_task) or not len(job.items):
        return SearchFinds(
            job, lambda goal: job.round("search", partial(_search_all, search, goal))
        )

    count = min(job.method.partitions or job.engine.parallelism, len(job.items))
    if fits:
        groups = divide(count)
        routes = Routes.to(groups, job)
    else:
        groups, routes = fitting_groups(job, divide, count, room)
    job.use_partitions(len(groups), if_fewer="one for each frequent item")
    job.kept_rounds.write_groups(groups, job.items)
    return SearchFinds(job, partial(_round, job, search, groups, routes))


def _round(job: Job, search: Searcher, groups: list[Group], routes: Routes, goal: Goal) -> Round:
    reducer = partial(_search_group, search, goal, [group.shares for group in groups])
    round_ = job.round("search groups", routes.send, reducer, len(groups))
    total = sum(group.load for group in groups)
    round_.figures.groups = [GroupFigures(len(g.shares), g.load / total) for g in groups]
    return round_


def _search_group(
    search: Searcher, goal: Goal, shares: list[list[Share]], task: Task, blocks: Iterator[Block]
) -> Iterator[Block]:
    return _run(search, goal, shares[task.number], task, blocks)


def _search_all(
    search: Searcher, goal: Goal, task: Task, blocks: Iterator[Block]
) -> Iterator[tuple[int, Block]]:
    assert task.number == 0, "an engine that runs one task at a time has one partition"
    return ((0, block) for block in _run(search, goal, None, task, blocks))


def _run(
    search: Searcher, goal: Goal, shares: list[Share] | None, task: Task, blocks: Iterator[Block]
) -> Iterator[Block]:
    rows = [Rows(*block).for_kernel() for block in blocks]
    order = Order(rows, goal.query(), task.resources.threads, shares, instruction_set())
    return drain(search(order), goal)
