"""`auto`: the kernel's own search, described in kernel/auto/auto.hpp."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from basketry import _kernel
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.searching import Goal, SearchFinds, drain, kernel_rows
from basketry.core.arrays import Block
from basketry.core.resources import instruction_set
from basketry.engines.rounds import Task


def auto(job: Job) -> Finds:
    return SearchFinds(job, job.ranked, lambda goal: job.round("search", partial(_search, goal)))


def _search(goal: Goal, task: Task, blocks: Iterator[Block]) -> Iterator[tuple[int, Block]]:
    search = _kernel.search_auto(
        kernel_rows(blocks), goal.query(), task.resources.threads, None, instruction_set()
    )
    return ((0, block) for block in drain(search, goal))
