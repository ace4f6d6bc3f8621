"""Runs the last round of a job so that its rows stay on Spark.

Each task also gives a summary of its rows, which is all that `len` and `repr` need.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from basketry.core.arrays import Block, Counted, RuleCounts, block_bytes
from basketry.engines.rounds import Round, Task
from basketry.engines.spark.cluster import Cluster, Dataset
from basketry.engines.spark.datasets import OnDriver
from basketry.engines.spark.options import SparkEngine
from basketry.engines.spark.wire import Aside
from basketry.results.base import Result
from basketry.results.limits import Limits

BEST_ROWS = 25
_TRIAL_BYTES = 64 << 20


@dataclass
class Held:
    engine: SparkEngine
    data: Dataset
    census: Counter[int]
    """The number of rows of each length."""
    nbytes: int
    best: list[Any]
    """Chunks among which are the first `BEST_ROWS` in sorted order."""
    is_whole: bool = True
    is_closed: bool = False


def to_block(chunk: Counted | RuleCounts) -> Block:
    return chunk.to_block() if isinstance(chunk, RuleCounts) else chunk


def to_chunk(empty: Result[Any], block: Block) -> Any:
    return RuleCounts.from_block(block) if empty._KIND == "rules" else Counted(*block)


def holding(empty: Result[Any], chunks: Iterable[Any]) -> Any:
    """A plain result like `empty`, with these rows."""
    return type(empty)(empty._origin, list(chunks))


def hold_finds(cluster: Cluster, empty: Result[Any], found: Any, limits: Limits) -> Held:
    """As `Limits.checked` does: a result that outgrows a trial is counted before it is listed."""
    limits = replace(limits, in_memory=False)
    listing = found.listing() if hasattr(found, "listing") else None
    if listing is None:
        return hold_chunks(cluster, empty, limits.checked(empty._KIND, found))
    held = hold_round(cluster, empty, listing[0], listing[1], limits.max_results and _TRIAL_BYTES)
    if not held.is_whole:
        held.data.free()
        limits.check_census(empty._KIND, found)
        held = hold_round(cluster, empty, *found.listing())
    try:
        limits.check_rows(empty._KIND, held.census.total())
    except BaseException:
        held.data.free()
        raise
    return held


def hold_round(
    cluster: Cluster, empty: Result[Any], round_: Round, data: Dataset, trial: int | None = None
) -> Held:
    """With a `trial`, each task stops once it has given that many bytes."""
    summed_up = partial(_with_summary, empty, trial)
    if round_.reducer is None:
        round_ = replace(round_, mapper=partial(_map, summed_up, round_.mapper))
    else:
        round_ = replace(round_, reducer=partial(_reduce, summed_up, round_.reducer))
    held = _held(cluster, empty, *cluster.hold(round_, data))
    round_.figures.finds = held.census.total()
    return held


def hold_chunks(cluster: Cluster, empty: Result[Any], chunks: Iterable[Any]) -> Held:
    """Rows that the driver found. They go to the executors when those need them."""
    *blocks, summary = _with_summary(empty, None, map(to_block, chunks))
    return _held(cluster, empty, OnDriver.of([blocks]), [summary])


def _held(cluster: Cluster, empty: Result[Any], data: Dataset, summaries: list[Block]) -> Held:
    held = Held(cluster.options, data, Counter(), 0, [])
    for (nbytes, is_whole), census, *best in summaries:
        held.nbytes += int(nbytes)
        held.is_whole &= bool(is_whole)
        held.census += Counter(dict(enumerate(census.tolist())))
        held.best.append(to_chunk(empty, tuple(best)))
    return held


def _map(
    summed_up: Callable[..., Iterator[Block]], mapper: Any, task: Task, blocks: Iterator[Any]
) -> Iterator[tuple[int, Block]]:
    return ((0, block) for block in summed_up(block for _, block in mapper(task, blocks)))


def _reduce(
    summed_up: Callable[..., Iterator[Block]], reducer: Any, task: Task, blocks: Iterator[Block]
) -> Iterator[Block]:
    return summed_up(reducer(task, blocks))


def _with_summary(
    empty: Result[Any], trial: int | None, blocks: Iterable[Block]
) -> Iterator[Block]:
    census, nbytes, best = np.zeros(0, np.int64), 0, empty._whole()
    for block in blocks:
        chunk = to_chunk(empty, block)
        if not chunk.size:
            continue
        yield block
        lengths = np.bincount(sum(side.lengths for side in empty._lists(chunk)), None, len(census))
        lengths[: len(census)] += census
        census, nbytes = lengths, nbytes + block_bytes(block)
        if trial and nbytes > trial:
            break
        best = holding(empty, [best, chunk]).top(BEST_ROWS)._whole()
    is_whole = not (trial and nbytes > trial)
    yield Aside([np.array([nbytes, is_whole]), census, *to_block(best)])
