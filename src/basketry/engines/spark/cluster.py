"""The engine. A round is `mapInArrow`, a shuffle by key, and `mapInArrow` again.

Scheduling a round takes longer than running it on a few megabytes, so a dataset below
`gather_below` is brought to the driver, and its rounds run there. Only a search can be long on so
little input: it has a trial on the driver, and goes to the executors if it outgrows that.
"""

from __future__ import annotations

import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from basketry.core.arrays import Block, block_bytes
from basketry.core.baskets import Baskets
from basketry.core.errors import InputError, LimitError
from basketry.core.figures import RoundFigures
from basketry.core.resources import Resources, format_size
from basketry.core.scan_report import ScanReport
from basketry.engines.local import LocalEngine
from basketry.engines.rounds import Round
from basketry.engines.spark import tasks
from basketry.engines.spark.datasets import OnDriver, OnExecutors, collect, shuffled
from basketry.engines.spark.options import SparkEngine
from basketry.engines.spark.session import count_cores, explained, find_session
from basketry.engines.spark.shipping import shipped
from basketry.engines.spark.sources import Scan, scan_of
from basketry.engines.spark.tasks import Report, Work
from basketry.engines.spark.wire import SCHEMA, Aside

Dataset = OnExecutors | OnDriver

_TASK_MEMORY = 1 << 30
_TRIAL_SECONDS = 5
_TRIAL_BYTES = 64 << 20
_SOURCE_BYTES_PER_KEY = 128 << 20


class Cluster:
    def __init__(self, options: SparkEngine, resources: Resources) -> None:
        self.session = find_session(options.session)
        self.options = replace(options, session=self.session)
        self.task_memory = options._bytes("task_memory") or min(_TASK_MEMORY, resources.memory // 2)
        self._resources = resources
        self._driver = LocalEngine(resources)
        self._kept: list[OnExecutors] = []
        self._reading = RoundFigures("")

    @cached_property
    def parallelism(self) -> int:
        """At least 2, since 1 tells an algorithm that all the baskets are in one partition."""
        return max(count_cores(self.session), 2)

    def source(self, baskets: Baskets) -> Dataset:
        """Parses the source once, and keeps it."""
        self._resources.progress.stage("Read")
        started = time.perf_counter()
        scan = scan_of(baskets, self.session)
        if scan is None:
            return self._read_on_driver(baskets)
        data, reports = self.materialise(self._parsed(scan, baskets._reading.size))
        learned = ScanReport()
        for report in reports:
            learned.add(report.scan)
        baskets._learn(learned)
        size = sum(report.sent_bytes for report in reports)
        baskets._reading = replace(baskets._reading, size=baskets._reading.size or size)
        self._reading.seconds += time.perf_counter() - started
        self._reading.shuffled_bytes += sum(report.shuffled_bytes for report in reports)
        if not reports:  # an empty DataFrame may have no partitions, and a round needs one
            return OnDriver.of([[]], is_source=True)
        stamps = tuple(report.stamp for report in reports)
        return self._gathered_if_small(replace(data, stamps=stamps, is_source=True), reports)

    def keep(self, round_: Round, data: Dataset) -> Dataset:
        self._add_reading(round_)
        if isinstance(data, OnDriver):
            return OnDriver(self._driver.keep(round_, data.partitions))
        is_stamped = bool(data.stamps)
        with self._timed(round_):
            kept, reports = self.materialise(self._planned(round_, data, is_stamped))
            _record(round_.figures, reports)
            stamps = tuple(report.stamp for report in reports) if is_stamped else ()
            if round_.reducer and len(set(stamps)) > 1:
                raise InputError(tasks.UNSTEADY_SOURCE)
            return self._gathered_if_small(replace(kept, stamps=stamps), reports)

    def stream(self, round_: Round, data: Dataset) -> Generator[Block, None, None]:
        self._add_reading(round_)
        if isinstance(data, OnDriver):
            if not round_.figures.groups:
                yield from self._driver.stream(round_, data.partitions)
                return
            if (blocks := self._trial(round_, data)) is not None:
                yield from blocks
                return
        with self._timed(round_):
            partitions = collect(self._planned(round_, self.on_executors(data)))
        _record(round_.figures, [report for report, _ in partitions])
        yield from (block for _, blocks in partitions for block in blocks)

    def hold(self, round_: Round, data: Dataset) -> tuple[Dataset, list[Block]]:
        """Runs a round whose output is the caller's to free. Also gives its tasks' asides."""
        if isinstance(data, OnDriver) and (blocks := self._trial(round_, data)) is not None:
            asides: list[Block] = [block for block in blocks if isinstance(block, Aside)]
            return OnDriver.of([[b for b in blocks if not isinstance(b, Aside)]]), asides
        with self._timed(round_):
            held, reports = self.materialise(self._planned(round_, self.on_executors(data)))
        self._kept.remove(held)
        _record(round_.figures, reports)
        return held, [aside for report in reports for aside in report.asides]

    def materialise(self, cells: Any) -> tuple[OnExecutors, list[Report]]:
        """Spark keeps the lineage too, and so can compute again what a lost executor held."""
        from pyspark import StorageLevel

        with explained():
            self._kept.append(OnExecutors(cells.persist(StorageLevel.MEMORY_AND_DISK)))
        return self._kept[-1], [report for report, _ in collect(cells, only_reports=True)]

    def placed(self, blocks: list[Block], is_source: bool = False) -> Dataset:
        """Blocks of the driver's, as a dataset."""
        data = OnDriver.of([blocks], is_source)
        is_small = sum(map(block_bytes, blocks)) < self.options._bytes("gather_below")
        return data if is_small else self.on_executors(data)

    def on_executors(self, data: Dataset) -> OnExecutors:
        return data.uploaded(self.session, self.parallelism) if isinstance(data, OnDriver) else data

    def step(self, frame: Any, work: Work, keys: int | None = None) -> Any:
        function = partial(tasks.run, work, keys, self.task_memory)
        with explained():
            cells = frame.mapInArrow(shipped(function, self.session), SCHEMA)
            return shuffled(cells, keys) if keys else cells

    def close(self) -> None:
        self._driver.close()
        while self._kept:
            self._kept.pop().free()

    def _parsed(self, scan: Scan, size: int) -> Any:
        if not scan.needs_grouping:
            return self.step(scan.frame, partial(tasks.read_baskets, scan.parser))
        keys = max(self.parallelism, size // _SOURCE_BYTES_PER_KEY)
        lines = self.step(scan.frame, partial(tasks.read_lines, scan.parser, keys), keys)
        return self.step(lines, tasks.group_lines)

    def _read_on_driver(self, baskets: Baskets) -> Dataset:
        limit, blocks, size = self.options._bytes("fetch_limit"), [], 0
        for batch in baskets._scan(self._resources):
            blocks.append(batch.to_block())
            size += block_bytes(blocks[-1])
            if size > limit:
                raise LimitError(
                    f"Only the driver can read {baskets._reading.name}, and it is over the "
                    f"`fetch_limit` of {format_size(limit)}. Give a Spark DataFrame, or files of "
                    "Parquet or of UTF-8 text (plain, gz or bz2) that the executors can reach."
                )
        return self.placed(blocks, is_source=True)

    def _planned(self, round_: Round, data: OnExecutors, is_stamped: bool = False) -> Any:
        mapper: Work = partial(tasks.map_kept, round_.mapper, data.stamps, data.is_source)
        if round_.reducer is None:
            return self.step(data.frame, mapper)
        if is_stamped:
            mapper = partial(tasks.stamped_by_output, mapper)
        dealt = self.step(data.frame, mapper, round_.keys)
        return self.step(dealt, partial(tasks.reduce, round_.reducer))

    def _gathered_if_small(self, data: OnExecutors, reports: list[Report]) -> Dataset:
        if sum(report.sent_bytes for report in reports) >= self.options._bytes("gather_below"):
            return data
        partitions = collect(data.frame)
        if data.stamps and data.stamps != tuple(report.stamp for report, _ in partitions):
            raise InputError(tasks.UNSTEADY_SOURCE)
        return OnDriver.of([blocks for _, blocks in partitions], data.is_source)

    def _trial(self, round_: Round, data: OnDriver) -> list[Block] | None:
        """The round's whole output, if the driver can find it soon and it is small."""
        blocks, size, deadline = [], 0, time.monotonic() + _TRIAL_SECONDS
        with closing(self._driver.stream(round_, data.partitions)) as outputs:
            for block in outputs:
                blocks.append(block)
                size += block_bytes(block)
                if size > _TRIAL_BYTES or time.monotonic() > deadline:
                    return None
        return blocks

    def _add_reading(self, round_: Round) -> None:
        """Reading counts as part of the first round, as on one machine."""
        round_.figures.seconds += self._reading.seconds
        round_.figures.shuffled_bytes += self._reading.shuffled_bytes
        self._reading = RoundFigures("")

    @contextmanager
    def _timed(self, round_: Round) -> Iterator[None]:
        self._resources.progress.stage(round_.figures.name.capitalize())
        started = time.perf_counter()
        yield
        round_.figures.seconds += time.perf_counter() - started


def _record(figures: RoundFigures, reports: list[Report]) -> None:
    figures.shuffled_bytes += sum(report.shuffled_bytes for report in reports)
    for group, report in zip(figures.groups, reports, strict=False):
        group.seconds = report.seconds
