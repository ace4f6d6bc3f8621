"""Driving the kernel's depth-first searches, for `auto`, `fpgrowth` and `nlist` alike."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb

import numpy as np

from basketry import _kernel
from basketry.algorithms.job import Census, Job
from basketry.core.arrays import Block, Counted, Int32s
from basketry.core.settings import UNBOUNDED
from basketry.engines.rounds import Dataset, Round

_POLL_MILLISECONDS = 50


@dataclass(frozen=True)
class Goal:
    """The kernel's `Query`, in a form that can be sent to a task."""

    labels: Int32s
    min_count: int
    target: str
    min_length: int
    max_length: int
    longest_only: bool = False
    listing: bool = False
    stop_above: int | None = None
    """A task that has counted more stops by itself, since a cluster's driver cannot tell it to."""

    def query(self) -> _kernel.Query:
        return _kernel.Query(**{name: v for name, v in vars(self).items() if name != "stop_above"})


def drain(search: _kernel.Search, goal: Goal) -> Iterator[Block]:
    """Blocks of `Counted`, or of the families counted since the last block."""
    seen: Counter[tuple[int, int]] = Counter()
    try:
        done, counted = False, 0
        while not done:
            chunk = search.next(_POLL_MILLISECONDS)
            done = search.drained()
            if chunk:
                yield Counted(*chunk[0], chunk[1])
            if not goal.listing:
                now = Counter({(fixed, optional): n for fixed, optional, n in search.families()})
                new, seen = now - seen, now
                entries = [[*shape, n] for shape, n in new.items()]
                yield (np.array(entries, np.int64).ravel(),)
                if goal.stop_above is not None:
                    counted += sum(itemsets for _, itemsets in _expand(entries, goal))
                    done |= counted > goal.stop_above
    finally:
        search.cancel()


class SearchFinds:
    """Finds that come from running a round on the ranked baskets, once for each question."""

    def __init__(self, job: Job, round_for: Callable[[Goal], Round]) -> None:
        self._job = job
        self._data = job.ranked
        self._round_for = round_for

    def chunks(self) -> Generator[Counted, None, None]:
        if self._goal is None:
            return
        round_ = self._round_for(replace(self._goal, listing=True))
        round_.figures.finds = 0
        with closing(self._job.engine.stream(round_, self._data)) as blocks:
            chunks = (Counted(*block) for block in blocks)
            for chunk in self._job.kept_rounds.passing("search", chunks, self._job.items):
                round_.figures.finds += chunk.size
                self._job.resources.progress.advance(chunk.size)
                yield chunk

    def listing(self) -> tuple[Round, Dataset] | None:
        """The round behind `chunks`, for an engine that can leave its blocks where they are."""
        if self._goal is None or self._job.kept_rounds:
            return None
        return self._round_for(replace(self._goal, listing=True)), self._data

    def census(self, stop_above: int | None = None) -> Census:
        return self._count(self._goal, stop_above) if self._goal else {}

    @cached_property
    def _goal(self) -> Goal | None:
        job, wanted = self._job, self._job.selection
        if not len(job.items):
            return None
        goal = Goal(
            job.items.label_of_rank,
            job.min_count,
            wanted.target,
            wanted.min_length,
            wanted.max_length,
        )
        if wanted.target != "largest":
            return goal
        # The largest itemsets are the longest of the maximal ones.
        goal = replace(goal, target="maximal")
        longest = max(
            self._count(replace(goal, min_length=1, max_length=UNBOUNDED, longest_only=True))
        )
        if not wanted.min_length <= longest <= wanted.max_length:
            return None
        return replace(goal, min_length=longest, max_length=longest)

    def _count(self, goal: Goal, stop_above: int | None = None) -> Census:
        round_ = self._round_for(replace(goal, stop_above=stop_above))
        census: defaultdict[int, int] = defaultdict(int)
        total = 0
        with closing(self._job.engine.stream(round_, self._data)) as blocks:
            for (entries,) in blocks:
                before = total
                for length, itemsets in _expand(entries.reshape(-1, 3).tolist(), goal):
                    census[length] += itemsets
                    total += itemsets
                    if stop_above is not None and total > stop_above:
                        return dict(census)
                self._job.resources.progress.advance(total - before)
        round_.figures.finds = total
        return dict(sorted(census.items()))


def _expand(entries: list[list[int]], goal: Goal) -> Iterator[tuple[int, int]]:
    """Families as (length, number of itemsets): p optional items give C(p, k) ways to add k."""
    for fixed, optional, families in entries:
        fewest = max(0, goal.min_length - fixed)
        ways = comb(optional, fewest)
        for added in range(fewest, min(optional, goal.max_length - fixed) + 1):
            yield fixed + added, families * ways
            ways = ways * (optional - added) // (added + 1)
