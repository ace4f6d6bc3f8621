"""The two forms in which a job keeps partitions of blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from basketry.core.arrays import Block
from basketry.core.baskets import Batch
from basketry.core.errors import EngineError
from basketry.engines.spark.session import explained
from basketry.engines.spark.tasks import Report, is_report
from basketry.engines.spark.wire import SCHEMA, TO_DRIVER, Aside, Cutter, blocks_in


@dataclass(eq=False)
class OnExecutors:
    frame: Any
    """Of cells, as in wire.py."""
    stamps: tuple[int, ...] = ()
    """Of each partition, as in tasks.py. Only what comes from a source needs them."""
    is_source: bool = False
    """Then each block is a `Batch`."""

    def free(self) -> None:
        with suppress(EngineError), explained():  # a session that has ended holds nothing
            self.frame.unpersist()


@dataclass
class OnDriver:
    partitions: list[Callable[[], Iterator[Any]]]
    """As the local engine takes them."""
    is_source: bool = False

    @classmethod
    def of(cls, partitions: Iterable[Sequence[Block]], is_source: bool = False) -> OnDriver:
        read: Any = partial(map, Batch.from_block) if is_source else iter
        return cls([partial(read, blocks) for blocks in partitions], is_source)

    def free(self) -> None:
        """Nothing outlives the object."""

    def uploaded(self, session: Any, spread: int) -> OnExecutors:
        """Partitions stay as they are, but for a single one, whose blocks go to `spread`."""
        count = len(self.partitions) if len(self.partitions) > 1 else spread
        blocks = (
            ((number if len(self.partitions) > 1 else place % count), self._block(value))
            for number, partition in enumerate(self.partitions)
            for place, value in enumerate(partition())
        )
        ends = [(number, Report(number).to_block()) for number in range(count)]
        cutter = Cutter(0)
        cells = pa.Table.from_batches([*cutter.batches(blocks), *cutter.batches(ends)])
        with explained():
            frame = shuffled(session.createDataFrame(cells, SCHEMA), count)
        return OnExecutors(frame, is_source=self.is_source)

    def _block(self, value: Any) -> Block:
        block: Block = value.to_block() if self.is_source else value
        return block


def shuffled(cells: Any, keys: int) -> Any:
    """Each key gets a task of its own, which Spark's adaptive execution leaves alone."""
    return cells.repartitionById(keys, cells["key"]).sortWithinPartitions("place")


def collect(cells: Any, *, only_reports: bool = False) -> list[tuple[Report, list[Block]]]:
    """Runs a job. Gives each partition's report and blocks, or raises the first error."""
    with explained():
        table = (cells.where(cells["key"] == TO_DRIVER) if only_reports else cells).toArrow()
    partitions = []
    blocks: list[Block] = []
    asides: list[Block] = []
    for block in blocks_in(table.to_batches()):
        if is_report(block):
            report = Report.checked(block)
            report.asides = asides
            partitions.append((report, blocks))
            blocks, asides = [], []
        else:
            (asides if isinstance(block, Aside) else blocks).append(block)
    return partitions
