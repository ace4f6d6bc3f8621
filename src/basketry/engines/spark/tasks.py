"""What runs on an executor.

Every task ends its output with a `Report`. A `BasketryError` travels in the report and is not
raised, since Spark would try the task three more times and bury the message in Java's traces.

Spark computes a lost partition again, from a source that may since give other rows, or the same
rows in another order. So each partition has a checksum of what it was made from. The driver notes
it the first time, and each task that reads the partition checks it.
"""

from __future__ import annotations

import gc
import json
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from basketry import _kernel
from basketry.baskets.layouts.grouping import group_partition, partition_lines
from basketry.baskets.steps.step import Step, transformed
from basketry.engines.cluster import SideOutput
from basketry.engines.rounds import Mapper, Reducer, Task
from basketry.engines.spark.session import MARKER
from basketry.engines.spark.wire import TO_DRIVER, CellWriter, blocks_in, salts
from basketry.model.arrays import Block, Blocks, KeyedBlocks, block_bytes, to_numpy
from basketry.model.baskets import Batch
from basketry.model.errors import BasketryError, EngineError, InputError, error_fields, error_named
from basketry.model.scan_report import ScanReport
from basketry.system.machine import address_space_cap
from basketry.system.resources import Resources

UNSTEADY_SOURCE = (
    "Spark lost part of the baskets, and on computing them again the source gave other rows, or "
    "another order. Run the job again, or save the DataFrame as Parquet and mine that."
)

_CAP_FOR_ANY_ALLOCATOR = 3 << 30
_MOST_TASKS_TO_REDUCE, _MOST_BYTES_TO_REDUCE = 32, 2 << 20  # so the driver gets 64 MB at most

Batches = Iterator[pa.RecordBatch]


@dataclass
class Report:
    number: int
    seconds: float = 0.0
    sent_bytes: int = 0
    shuffled_bytes: int = 0
    checksum: int = 0
    memory: int = 0
    """What the task found that it could use."""
    error: list[str] | None = None
    """As `error_fields` gives it."""
    scan: ScanReport = field(default_factory=ScanReport)
    side_outputs: list[Block] = field(default_factory=list)
    """The driver gathers these from the task's output."""

    def to_block(self) -> SideOutput:
        fields = vars(self) | {"scan": self.scan.to_json(), "side_outputs": []}
        return SideOutput([np.frombuffer(json.dumps(fields).encode(), np.uint8)])

    @classmethod
    def checked(cls, block: Block) -> Report:
        """Raises the task's error, if it had one."""
        fields = json.loads(block[0].tobytes())
        if fields["error"]:
            raise error_named(*fields["error"])
        return cls(**fields | {"scan": ScanReport.from_json(fields["scan"])})


Work = Callable[[Task, Batches, Report], KeyedBlocks]
Parser = Callable[[Batches, Resources, ScanReport], Iterator[Any]]
"""Gives each `Batch`, or each piece of `Lines`, in a partition of a source."""


def is_report(block: Block) -> bool:
    """Any other side output has several arrays."""
    return isinstance(block, SideOutput) and len(block) == 1


def run(work: Work, keys: int | None, memory: int, batches: Batches) -> Batches:
    """With `keys`, the output is for that many reducers. Without, it stays in its partition."""
    from pyspark import TaskContext

    context = TaskContext.get()
    assert context
    _freeze_imports(len(sys.modules))
    report, writer = Report(context.partitionId()), CellWriter(context.partitionId(), keys)
    started = time.perf_counter()
    try:
        task = Task(report.number, _resources(context.cpus(), memory))
        report.memory = task.resources.memory
        outputs = work(task, batches, report)
        yield from writer.batches(outputs if keys else _staying(outputs, task.number))
    except BasketryError as error:
        report.error = error_fields(error)
    for _ in batches:  # Spark ends a Python worker that leaves input unread
        pass
    report.seconds, report.sent_bytes = time.perf_counter() - started, writer.sent_bytes
    told = report.to_block()
    yield from writer.batches((key, told) for key in (range(keys) if keys else [TO_DRIVER]))


@cache
def _freeze_imports(modules: int) -> None:
    """Spark's worker collects garbage after every task. Going through the objects of pyspark,
    pandas and pyarrow each time would take longer than most tasks do. This runs again
    when the number of modules has changed."""
    gc.freeze()


def _resources(threads: int, memory: int) -> Resources:
    cap = address_space_cap()
    if cap and cap < _CAP_FOR_ANY_ALLOCATOR and pa.default_memory_pool().backend_name != "system":
        # Not a `BasketryError`, so that Spark ends this worker and tries again in a new one.
        raise RuntimeError(
            f"{MARKER}Other code has used Arrow in this Python worker, and Arrow's allocator takes "
            "most of spark.executor.pyspark.memory. Raise that, or set "
            "spark.executorEnv.ARROW_DEFAULT_MEMORY_POOL to system."
        )
    return Resources.of_task(threads, memory, cap)


def kept_blocks(batches: Batches, report: Report, checksums: Sequence[int] = ()) -> Blocks:
    """The blocks of a partition that an earlier round left."""
    for block in blocks_in(batches):
        if is_report(block):
            report.checksum = Report.checked(block).checksum
            if checksums and checksums[report.number : report.number + 1] != (report.checksum,):
                raise InputError(UNSTEADY_SOURCE)
        elif not isinstance(block, SideOutput):
            yield block


def map_kept(
    mapper: Mapper,
    checksums: Sequence[int],
    is_source: bool,
    task: Task,
    batches: Batches,
    report: Report,
) -> KeyedBlocks:
    blocks = kept_blocks(batches, report, checksums)
    yield from mapper(task, map(Batch.of, blocks) if is_source else blocks)
    for _ in blocks:  # the checksum comes last
        pass


def in_turn(first: Mapper, second: Mapper, task: Task, inputs: Iterator[Any]) -> KeyedBlocks:
    yield from second(task, (block for _, block in first(task, inputs)))


def with_output_checksum(work: Work, task: Task, batches: Batches, report: Report) -> KeyedBlocks:
    """For a mapper whose keys may follow the order of its input: each run of it must agree."""
    checksum = 0
    for key, block in work(task, batches, report):
        for array in (np.array([key]), *block):
            checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
        yield key, block
    report.checksum = checksum


def reduce(
    reducer: Reducer, keys: int, task: Task, batches: Batches, report: Report
) -> KeyedBlocks:
    blocks = _shuffled_blocks(_sent_to(salts(keys)[task.number], batches), report)
    first = next(blocks, None)
    if first is not None:
        yield from ((0, block) for block in reducer(task, _after(first, blocks)))
    for _ in blocks:
        pass


def parse_baskets(
    parser: Parser, steps: Sequence[Step], task: Task, batches: Batches, report: Report
) -> KeyedBlocks:
    return _as_source(parser(batches, task.resources, report.scan), steps, report)


def read_lines(
    parser: Parser, keys: int, task: Task, batches: Batches, report: Report
) -> KeyedBlocks:
    return partition_lines(parser(batches, task.resources, report.scan), keys)


def group_shuffled(
    steps: Sequence[Step], task: Task, batches: Batches, report: Report
) -> KeyedBlocks:
    baskets = group_partition(_shuffled_blocks(batches, report), task.resources)
    return _as_source(baskets, steps, report)


def transform_kept(
    steps: Sequence[Step],
    checksums: Sequence[int],
    task: Task,
    batches: Batches,
    report: Report,
) -> KeyedBlocks:
    return _as_source(map(Batch.of, kept_blocks(batches, report, checksums)), steps, report)


def also_mapping(
    mapper: Mapper, read: Work, task: Task, batches: Batches, report: Report
) -> KeyedBlocks:
    """Adds what the mapper gives for the baskets, as side outputs, if the driver can take them."""
    held, room = [], task.resources.memory // 4 if task.number < _MOST_TASKS_TO_REDUCE else -1
    for key, block in read(task, batches, report):
        held.append(block)
        if (room := room - block_bytes(block)) < 0:
            held.clear()
        yield key, block
    if room >= 0:
        outputs = [SideOutput(block) for _, block in mapper(task, map(Batch.of, held))]
        if sum(map(block_bytes, outputs)) <= _MOST_BYTES_TO_REDUCE:
            yield from ((0, block) for block in outputs)


def _as_source(batches: Iterable[Batch], steps: Sequence[Step], report: Report) -> KeyedBlocks:
    """The checksum of a source is the same for any order of the baskets."""
    checksum = 0
    for batch in transformed(batches, steps, report.scan):
        counts = _kernel.count_items(batch.baskets, batch.names.size).astype(np.uint64)
        checksum += batch.baskets.size + int(counts @ _kernel.hash_names(batch.names))
        yield 0, batch.to_block()
    report.checksum = checksum % 2**64


def _sent_to(salt: int, batches: Batches) -> Batches:
    """Another Spark might hash in another way, and a reducer would then search the wrong group."""
    for batch in batches:
        if (to_numpy(batch.column("key")) != salt).any():
            raise EngineError("This Spark shuffles by another hash than basketry expects.")
        yield batch


def _shuffled_blocks(batches: Batches, report: Report) -> Blocks:
    """Every reducer hears from every mapper. The first passes their figures on to the driver."""
    for block in blocks_in(batches):
        if not is_report(block):
            yield block
            continue
        theirs = Report.checked(block)
        report.checksum += theirs.checksum
        if report.number == 0:
            report.shuffled_bytes += theirs.sent_bytes
            report.scan.add(theirs.scan)


def _staying(outputs: KeyedBlocks, number: int) -> KeyedBlocks:
    return ((TO_DRIVER if isinstance(block, SideOutput) else number, block) for _, block in outputs)


def _after(first: Block, rest: Blocks) -> Blocks:
    yield first
    del first
    yield from rest
