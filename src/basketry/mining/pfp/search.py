"""Drives the kernel's depth-first searches, for `auto`, `fpgrowth` and `nlist` alike."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb

import numpy as np

from basketry import _kernel
from basketry.engines.rounds import Dataset, Round, Task
from basketry.mining.encoded import EncodedBaskets
from basketry.mining.job import Job, LazyRows
from basketry.model.arrays import Block, Blocks, Int32s, Lists
from basketry.model.errors import LimitError
from basketry.model.options import UNBOUNDED
from basketry.model.rows import LengthCounts, Rows
from basketry.system.progress import Progress
from basketry.system.resources import instruction_set

_POLL_MILLISECONDS = 50
_MOST_BITS_OF_COUNTS = 1 << 35


@dataclass(frozen=True)
class SearchQuery:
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
    without: tuple[str, ...] = ()
    """The shortcuts of the search that are turned off."""

    def for_kernel(self) -> _kernel.Query:
        asked = {key: v for key, v in vars(self).items() if key not in ("stop_above", "without")}
        return _kernel.Query(**asked)


def run_search(
    name: str, query: SearchQuery, parts: Int32s | None, task: Task, blocks: Blocks
) -> Blocks:
    """`parts` has the fields of each `ItemPart` in turn, or is None for all the items."""
    baskets = [EncodedBaskets(*block).for_kernel() for block in blocks]
    shortcuts = dict.fromkeys(query.without, False)
    search = getattr(_kernel, name)(
        baskets,
        query.for_kernel(),
        task.resources.threads,
        None if parts is None else parts.reshape(-1, 3).tolist(),
        instruction_set(),
        **shortcuts,
    )
    return results_of(search, query, "itemset")


def results_of(search: _kernel.Search, query: SearchQuery, column: str) -> Blocks:
    """Gives blocks of `Rows`, or when counting, of the families found since the last block.

    A *family* stands for the itemsets of some fixed items with any of some optional ones.
    """
    seen: Counter[tuple[int, int]] = Counter()
    try:
        done, counted = False, 0
        while not done:
            chunk = search.next(_POLL_MILLISECONDS)
            done = search.drained()
            if chunk:
                yield Rows({column: Lists(*chunk[0]), "count": chunk[1]}).to_block()
            if not query.listing:
                now = Counter({(fixed, optional): n for fixed, optional, n in search.families()})
                new, seen = now - seen, now
                entries = [[*shape, n] for shape, n in new.items()]
                yield (np.array(entries, np.int64).ravel(),)
                if query.stop_above is not None:
                    for _, itemsets in _expand(entries, query):
                        if (counted := counted + itemsets) > query.stop_above:
                            return
    finally:
        search.cancel()


class SearchedItemsets(LazyRows):
    """Runs the round of a search on the ranked baskets, each time that it lists or counts."""

    def __init__(self, job: Job, round_for: Callable[[SearchQuery], Round]) -> None:
        self._job = job
        self._data = job.ranked
        self._round_for = round_for

    def chunks(self) -> Generator[Rows, None, None]:
        if self._query is None:
            return
        round_ = self._round_for(replace(self._query, listing=True))
        round_.figures.finds = 0
        with closing(self._job.engine.stream(round_, self._data)) as blocks:
            chunks = map(Rows.from_block, blocks)
            for chunk in self._job.kept_rounds.passing("search", chunks, self._job.items):
                round_.figures.finds += chunk.size
                self._job.resources.progress.advance(chunk.size)
                yield chunk

    def last_round(self) -> tuple[Round, Dataset] | None:
        if self._query is None or self._job.kept_rounds:
            return None
        return self._round_for(replace(self._query, listing=True)), self._data

    def count_by_length(self, stop_above: int | None = None) -> LengthCounts:
        return self._count(self._query, stop_above) if self._query else {}

    @cached_property
    def _query(self) -> SearchQuery | None:
        job, wanted = self._job, self._job.selection
        if not len(job.items):
            return None
        lengths = wanted.min_length, wanted.max_length
        query = SearchQuery(job.items.label_of_rank, job.min_count, wanted.target, *lengths)
        off = (name for name in job.method.nlist_without if name != "balanced_groups")
        query = replace(query, without=tuple(off))
        if wanted.target != "largest":
            return query
        # The largest itemsets are the longest of the maximal ones.
        query = replace(query, target="maximal")
        longest = max(
            self._count(replace(query, min_length=1, max_length=UNBOUNDED, longest_only=True))
        )
        if not wanted.min_length <= longest <= wanted.max_length:
            return None
        return replace(query, min_length=longest, max_length=longest)

    def _count(self, query: SearchQuery, stop_above: int | None = None) -> LengthCounts:
        round_ = self._round_for(replace(query, stop_above=stop_above))
        blocks = self._job.engine.stream(round_, self._data)
        by_length = counts_in(blocks, query, stop_above, self._job.resources.progress)
        if stop_above is None or sum(by_length.values()) <= stop_above:
            round_.figures.finds = sum(by_length.values())
        return by_length


def counts_in(
    blocks: Generator[Block, None, None],
    query: SearchQuery,
    stop_above: int | None,
    progress: Progress,
) -> LengthCounts:
    """Adds up the blocks of a search that counts."""
    by_length: defaultdict[int, int] = defaultdict(int)
    total = 0
    with closing(blocks):
        for (entries,) in blocks:
            before = total
            for length, itemsets in _expand(entries.reshape(-1, 3).tolist(), query):
                by_length[length] += itemsets
                total += itemsets
                if stop_above is not None and total > stop_above:
                    return dict(by_length)
            progress.advance(total - before)
    return dict(sorted(by_length.items()))


def _expand(entries: list[list[int]], query: SearchQuery) -> Iterator[tuple[int, int]]:
    """Families as (length, number of itemsets): p optional items give C(p, k) ways to add k."""
    for fixed, optional, families in entries:
        fewest = max(0, query.min_length - fixed)
        most = min(optional, query.max_length - fixed)
        if query.stop_above is None and (most - fewest) * optional > _MOST_BITS_OF_COUNTS:
            raise LimitError(
                f"{optional:,} items are in the same baskets, and so is every set of them. The "
                "numbers of those sets are too long to hold. Raise `min_count`, set `max_length`, "
                "or ask for `target='closed'`."
            )
        ways = comb(optional, fewest)
        for added in range(fewest, most + 1):
            yield fixed + added, families * ways
            ways = ways * (optional - added) // (added + 1)
