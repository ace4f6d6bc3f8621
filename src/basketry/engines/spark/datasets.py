"""The forms in which a job keeps partitions of blocks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from basketry.engines.cluster import SideOutput
from basketry.engines.rounds import Round
from basketry.engines.spark.session import explained
from basketry.engines.spark.tasks import Report, in_turn, is_report
from basketry.engines.spark.versions import frame_of
from basketry.engines.spark.wire import SCHEMA, TO_DRIVER, CellWriter, blocks_of
from basketry.model.arrays import Block, Blocks, block_bytes
from basketry.model.baskets import Batch
from basketry.model.errors import EngineError

_NO_CACHE = re.compile("NOT_SUPPORTED|not supported")


@dataclass(eq=False)
class OnExecutors:
    frame: Any
    """A DataFrame of cells, as in wire.py."""
    checksums: tuple[int, ...] = ()
    """The checksum of each partition, as in tasks.py. Only a source and its like have them."""
    is_source: bool = False
    """Whether each block is a `Batch`."""
    nbytes: int = 0


@dataclass(eq=False)
class Postponed:
    """The output of a round with no shuffle, which has not run.

    The first round to read it runs that mapper in its own tasks. Only a second makes Spark keep it.
    """

    round: Round
    input: OnExecutors
    was_read: bool = False
    kept: OnExecutors | None = None

    def before(self, later: Round) -> Round:
        self.was_read = True
        return replace(later, mapper=partial(in_turn, self.round.mapper, later.mapper))


@dataclass
class OnDriver:
    partitions: list[Callable[[], Iterator[Any]]]
    """The partitions, as the local engine takes them."""
    is_source: bool = False
    is_result: bool = False
    """Whether it holds the rows of a result, which may be too many for the driver's rounds."""

    @classmethod
    def of(
        cls, partitions: Iterable[Sequence[Block]], is_source: bool = False, is_result: bool = False
    ) -> OnDriver:
        read: Any = partial(map, Batch.of) if is_source else iter
        return cls([partial(read, blocks) for blocks in partitions], is_source, is_result)

    @property
    def nbytes(self) -> int:
        return sum(map(block_bytes, self.blocks()))

    def blocks(self) -> list[Block]:
        return [self._block(value) for partition in self.partitions for value in partition()]

    def uploaded(self, session: Any, spread: int) -> OnExecutors:
        """Partitions stay as they are, but for a single one, which is cut into `spread` runs."""
        if (count := len(self.partitions)) > 1:
            blocks = (
                (number, self._block(value))
                for number, partition in enumerate(self.partitions)
                for value in partition()
            )
        else:
            own, count = self.blocks(), spread
            blocks = ((place * spread // len(own), block) for place, block in enumerate(own))
        ends = [(number, Report(number).to_block()) for number in range(count)]
        writer = CellWriter(0, count)
        cells = pa.Table.from_batches([*writer.batches(blocks), *writer.batches(ends)])
        with explained():
            frame = shuffled(frame_of(session, cells, SCHEMA), count)
        return OnExecutors(frame, is_source=self.is_source, nbytes=writer.sent_bytes)

    def _block(self, value: Any) -> Block:
        block: Block = value.to_block() if self.is_source else value
        return block


def cached(cells: Any) -> Any:
    """Serverless Spark refuses to cache. Each round then computes its input again."""
    from pyspark import StorageLevel

    try:
        with explained():
            return cells.persist(StorageLevel.MEMORY_AND_DISK)
    except EngineError as error:
        if not _NO_CACHE.search(str(error.__cause__)):
            raise
    return cells


def shuffled(cells: Any, keys: int) -> Any:
    """Each key gets a task of its own, which Spark's adaptive execution leaves alone."""
    return cells.repartition(keys, "key").sortWithinPartitions("place")


def collect(cells: Any, *, only_reports: bool = False) -> list[tuple[Report, list[Block]]]:
    """Runs a job. Gives each partition's report and blocks, or raises the first error."""
    with explained():
        wanted = cells.where(f"key = {TO_DRIVER}") if only_reports else cells
        rows = wanted.collect()
    partitions = []
    blocks: list[Block] = []
    side_outputs: list[Block] = []
    for block in _blocks_in_rows(rows):
        if is_report(block):
            report = Report.checked(block)
            report.side_outputs = side_outputs
            partitions.append((report, blocks))
            blocks, side_outputs = [], []
        else:
            (side_outputs if isinstance(block, SideOutput) else blocks).append(block)
    return partitions


def fetched(cells: Any) -> Blocks:
    """The blocks of a kept dataset. The driver holds one partition of them at a time."""
    with explained():
        for block in _blocks_in_rows(cells.toLocalIterator()):
            if is_report(block):
                Report.checked(block)
            elif not isinstance(block, SideOutput):
                yield block


def _blocks_in_rows(rows: Iterable[Any]) -> Blocks:
    return blocks_of(np.frombuffer(data, np.uint8) for _, _, data in rows)
