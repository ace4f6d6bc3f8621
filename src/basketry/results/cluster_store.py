"""Rows that stay on a cluster, and the folders of parts that its tasks write of them.

Each task that keeps rows also sums them up for the driver, which is all that `len` and `repr` need.
"""

from __future__ import annotations

import io
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from basketry.engines import open_engine
from basketry.engines.cluster import Cluster, PartsFolder, SideOutput
from basketry.engines.rounds import Dataset, Round, Task
from basketry.mining.job import LazyRows
from basketry.model.arrays import Block, Blocks, KeyedBlocks, block_bytes
from basketry.model.errors import BasketryError
from basketry.model.figures import RoundFigures
from basketry.model.rows import Rows
from basketry.results.limits import Limits
from basketry.results.origin import Origin
from basketry.results.ranking import first_rows, ranking_column
from basketry.results.store import LocalStore, RowStore
from basketry.writers import Format

_PREVIEW_ROWS = 25
_TRIAL_BYTES = 64 << 20


class ClusterStore(RowStore):
    size: int

    def __init__(
        self, cluster: Cluster, origin: Origin, data: Dataset, summaries: list[Block]
    ) -> None:
        self.engine, self._origin, self._data = cluster.options, origin, data
        self._free = cluster.free
        self.by_length: Counter[int] = Counter()
        self._preview: list[Rows] = []
        self._nbytes, self._is_closed = 0, False
        self._fetched: LocalStore | None = None
        self.is_whole = True
        for (nbytes, is_whole), by_length, *first in summaries:
            self._nbytes += int(nbytes)
            self.is_whole &= bool(is_whole)
            self.by_length += Counter(dict(enumerate(by_length.tolist())))
            self._preview.append(Rows.from_block(first))
        self.size = self.by_length.total()

    @classmethod
    def of_rows(cls, cluster: Cluster, origin: Origin, chunks: Iterable[Rows]) -> ClusterStore:
        """Takes rows that the driver has."""
        *blocks, summary = _with_summary(origin, None, map(Rows.to_block, chunks))
        return cls(cluster, origin, cluster.dataset_of(blocks), [summary])

    @classmethod
    def of_round(
        cls,
        cluster: Cluster,
        origin: Origin,
        round_: Round,
        data: Dataset,
        trial: int | None = None,
    ) -> ClusterStore:
        """Keeps a round's output. With a `trial`, each task stops after so many bytes."""
        summed_up = partial(_with_summary, origin, trial)
        if round_.reducer is None:
            round_ = replace(round_, mapper=partial(_map, summed_up, round_.mapper))
        else:
            round_ = replace(round_, reducer=partial(_reduce, summed_up, round_.reducer))
        store = cls(cluster, origin, *cluster.persist(round_, data))
        round_.figures.finds = store.size
        return store

    @classmethod
    def of_search(
        cls, cluster: Cluster, origin: Origin, found: LazyRows, limits: Limits
    ) -> ClusterStore:
        """As in `Limits.checked`, a result that outgrows a trial is counted before it is listed."""
        limits = replace(limits, in_memory=False)
        if (last := found.last_round()) is None:
            return cls.of_rows(cluster, origin, limits.checked(origin.kind, found))
        store = cls.of_round(cluster, origin, *last, limits.max_results and _TRIAL_BYTES)
        if not store.is_whole:
            store.close()
            limits.check_counted(origin.kind, found)
            store = cls.of_round(cluster, origin, *found.last_round() or last)
        with ExitStack() as on_error:
            on_error.callback(store.close)
            limits.check_rows(origin.kind, store.size)
            on_error.pop_all()
        return store

    def __reduce__(self) -> tuple[Any, ...]:
        return LocalStore, (list(self.chunks()),)

    @property
    def data(self) -> Dataset:
        if self._is_closed:
            raise BasketryError(
                f"These {self._origin.kind} were closed, so the cluster has freed them."
            )
        return self._data

    def chunks(self) -> Iterator[Rows]:
        if self._fetched is None:
            with self._cluster() as cluster:
                subject = f"These {self.size:,} {self._origin.kind}"
                blocks = cluster.fetch(self.data, self._nbytes, subject)
            self._fetched = LocalStore(map(Rows.from_block, blocks))
        return self._fetched.chunks()

    def map(self, function: Callable[[Rows], Rows]) -> RowStore:
        with self._cluster() as cluster:
            round_ = Round(RoundFigures("select"), partial(_map_each, function))
            return self.of_round(cluster, self._origin, round_, self.data)

    def contenders(self, k: int, by: str) -> Iterable[Rows]:
        if k >= self.size or self._fetched:
            return self.chunks()
        if k <= _PREVIEW_ROWS and by == ranking_column(self._origin, None):
            return self._preview
        with self._cluster() as cluster:
            round_ = Round(RoundFigures("top"), partial(_first_of_partition, self._origin, k, by))
            return list(map(Rows.from_block, cluster.stream(round_, self.data)))

    def close(self) -> None:
        self._is_closed = True
        self._free(self._data)

    def to_frame(self, origin: Origin) -> Any:
        with self._cluster() as cluster:
            return cluster.to_frame(
                self.data, partial(_to_batches, origin), origin.document([]).schema
            )

    def write_parts(self, origin: Origin, format_: Format, folder: PartsFolder) -> None:
        with self._cluster() as cluster:
            cluster.check_folder(folder)
            if format_.name == "parquet":
                from basketry.writers.parquet import describe

                description = json.dumps(describe(origin.document([]), self.size))
                cluster.write_parquet(self.to_frame(origin), folder, description)
            else:
                cluster.write_text(self.data, partial(_to_text, origin, format_), folder)

    def _cluster(self) -> closing[Cluster]:
        cluster = open_engine(self.engine, self._origin.resources())
        assert isinstance(cluster, Cluster)
        return closing(cluster)


def _map(summed_up: Callable[..., Blocks], mapper: Any, task: Task, blocks: Blocks) -> KeyedBlocks:
    return ((0, block) for block in summed_up(block for _, block in mapper(task, blocks)))


def _reduce(summed_up: Callable[..., Blocks], reducer: Any, task: Task, blocks: Blocks) -> Blocks:
    return summed_up(reducer(task, blocks))


def _with_summary(origin: Origin, trial: int | None, blocks: Iterable[Block]) -> Blocks:
    by_length, nbytes, first = np.zeros(0, np.int64), 0, origin.no_rows
    for block in blocks:
        if not (rows := Rows.from_block(block)).size:
            continue
        yield block
        lengths = np.bincount(rows.lengths, minlength=len(by_length))
        lengths[: len(by_length)] += by_length
        by_length, nbytes = lengths, nbytes + block_bytes(block)
        if trial and nbytes > trial:
            break
        first = first_rows(origin, _PREVIEW_ROWS, ranking_column(origin, None), [first, rows])
    is_whole = not (trial and nbytes > trial)
    yield SideOutput([np.array([nbytes, is_whole]), by_length, *first.to_block()])


def _map_each(function: Callable[[Rows], Rows], task: Task, blocks: Blocks) -> KeyedBlocks:
    return ((0, function(Rows.from_block(block)).to_block()) for block in blocks)


def _first_of_partition(origin: Origin, k: int, by: str, task: Task, blocks: Blocks) -> KeyedBlocks:
    yield 0, first_rows(origin, k, by, map(Rows.from_block, blocks)).to_block()


def _to_batches(origin: Origin, blocks: Blocks) -> Iterator[pa.RecordBatch]:
    return iter(origin.document(map(Rows.from_block, blocks)).batches)


def _to_text(origin: Origin, format_: Format, blocks: Blocks) -> Iterator[bytes]:
    def text_of(chunks: list[Rows]) -> bytes:
        stream = io.BytesIO()
        format_.write(origin.document(chunks), stream)
        return stream.getvalue()

    yield (header := text_of([]))
    yield from (text_of([Rows.from_block(block)])[len(header) :] for block in blocks)
