"""What runs on an executor.

Every task ends its output with a `Report`. A `BasketryError` travels in the report and is not
raised, since Spark would try the task three more times and bury the message in Java's traces.

Spark computes a lost partition again, from a source that may since give other rows, or the same
rows in another order. A *stamp* is a checksum of what a partition was made from. The driver notes
it the first time, and each task that reads the partition checks it.
"""

from __future__ import annotations

import json
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from basketry import _kernel
from basketry.core import errors
from basketry.core.arrays import Block
from basketry.core.baskets import Batch
from basketry.core.errors import BasketryError, InputError
from basketry.core.resources import Resources
from basketry.core.scan_report import ScanReport
from basketry.engines.rounds import Mapper, Reducer, Task
from basketry.engines.spark.wire import TO_DRIVER, Aside, Cutter, blocks_in
from basketry.readers.layouts.line_shuffle import deal_lines, gather_lines

UNSTEADY_SOURCE = (
    "Spark lost part of the baskets, and on computing them again the source gave other rows, or "
    "another order. Run the job again, or save the DataFrame as Parquet and mine that."
)

Batches = Iterator[pa.RecordBatch]
Outputs = Iterator[tuple[int, Block]]


@dataclass
class Report:
    number: int
    seconds: float = 0.0
    sent_bytes: int = 0
    shuffled_bytes: int = 0
    stamp: int = 0
    error: tuple[str, str] | None = None
    """The class and the message."""
    scan: ScanReport = field(default_factory=ScanReport)
    asides: list[Block] = field(default_factory=list)
    """Gathered by the driver."""

    def to_block(self) -> Aside:
        fields = vars(self) | {"scan": self.scan.to_json(), "asides": []}
        return Aside([np.frombuffer(json.dumps(fields).encode(), np.uint8)])

    @classmethod
    def checked(cls, block: Block) -> Report:
        """Raises the task's error, if it had one."""
        fields = json.loads(block[0].tobytes())
        if fields["error"]:
            kind, message = fields["error"]
            raise getattr(errors, kind, BasketryError)(message)
        return cls(**fields | {"scan": ScanReport.from_json(fields["scan"])})


Work = Callable[[Task, Batches, Report], Outputs]
Parser = Callable[[Batches, Resources, ScanReport], Iterator[Any]]
"""Gives each `Batch`, or each piece of `Lines`, in a partition of a source."""


def is_report(block: Block) -> bool:
    """Any other aside has several arrays."""
    return isinstance(block, Aside) and len(block) == 1


def run(work: Work, keys: int | None, memory: int, batches: Batches) -> Batches:
    """With `keys`, the output is for that many reducers. Without, it stays in its partition."""
    from pyspark import TaskContext

    context = TaskContext.get()
    assert context
    task = Task(context.partitionId(), Resources(context.cpus(), memory))
    report, cutter = Report(task.number), Cutter(task.number)
    started = time.perf_counter()
    try:
        outputs = work(task, batches, report)
        yield from cutter.batches(outputs if keys else _staying(outputs, task.number))
    except BasketryError as error:
        report.error = (type(error).__name__, str(error))
    for _ in batches:  # Spark ends a Python worker that leaves input unread
        pass
    report.seconds, report.sent_bytes = time.perf_counter() - started, cutter.sent_bytes
    told = report.to_block()
    yield from cutter.batches((key, told) for key in (range(keys) if keys else [TO_DRIVER]))


def kept_blocks(batches: Batches, report: Report, stamps: Sequence[int] = ()) -> Iterator[Block]:
    """The blocks of a partition that an earlier round left."""
    for block in blocks_in(batches):
        if is_report(block):
            report.stamp = Report.checked(block).stamp
            if stamps and stamps[report.number : report.number + 1] != (report.stamp,):
                raise InputError(UNSTEADY_SOURCE)
        elif not isinstance(block, Aside):
            yield block


def map_kept(
    mapper: Mapper,
    stamps: Sequence[int],
    is_source: bool,
    task: Task,
    batches: Batches,
    report: Report,
) -> Outputs:
    blocks = kept_blocks(batches, report, stamps)
    yield from mapper(task, map(Batch.from_block, blocks) if is_source else blocks)
    for _ in blocks:  # the stamp comes last
        pass


def stamped_by_output(work: Work, task: Task, batches: Batches, report: Report) -> Outputs:
    """For a mapper whose keys may follow the order of its input: each run of it must agree."""
    stamp = 0
    for key, block in work(task, batches, report):
        for array in (np.array([key]), *block):
            stamp = zlib.crc32(np.ascontiguousarray(array).data, stamp)
        yield key, block
    report.stamp = stamp


def reduce(reducer: Reducer, task: Task, batches: Batches, report: Report) -> Outputs:
    blocks = _shuffled_blocks(batches, report)
    first = next(blocks, None)
    if first is not None:
        yield from ((0, block) for block in reducer(task, _after(first, blocks)))
    for _ in blocks:
        pass


def read_baskets(parser: Parser, task: Task, batches: Batches, report: Report) -> Outputs:
    return _as_source(parser(batches, task.resources, report.scan), report)


def read_lines(parser: Parser, keys: int, task: Task, batches: Batches, report: Report) -> Outputs:
    return deal_lines(parser(batches, task.resources, report.scan), keys)


def group_lines(task: Task, batches: Batches, report: Report) -> Outputs:
    return _as_source(gather_lines(_shuffled_blocks(batches, report), task.resources), report)


def _as_source(batches: Iterable[Batch], report: Report) -> Outputs:
    """Its stamp is the same for any order of the baskets."""
    stamp = 0
    for batch in batches:
        counts = _kernel.count_items(batch.baskets, batch.names.size).astype(np.uint64)
        stamp += batch.baskets.size + int(counts @ _kernel.hash_names(batch.names))
        report.scan.baskets += batch.baskets.size
        yield 0, batch.to_block()
    report.stamp = stamp % 2**64


def _shuffled_blocks(batches: Batches, report: Report) -> Iterator[Block]:
    """Every reducer hears from every mapper. The first passes their figures on to the driver."""
    for block in blocks_in(batches):
        if not is_report(block):
            yield block
            continue
        theirs = Report.checked(block)
        report.stamp += theirs.stamp
        if report.number == 0:
            report.shuffled_bytes += theirs.sent_bytes
            report.scan.add(theirs.scan)


def _staying(outputs: Outputs, number: int) -> Outputs:
    return ((TO_DRIVER if isinstance(block, Aside) else number, block) for _, block in outputs)


def _after(first: Block, rest: Iterator[Block]) -> Iterator[Block]:
    yield first
    del first
    yield from rest
