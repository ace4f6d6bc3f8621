"""The engine for Spark. A round is `mapInArrow`, a shuffle by key, and `mapInArrow` again.

Scheduling a round takes longer than running it on a few megabytes, so a dataset below
`gather_below` is brought to the driver, and its rounds run there. Only a search can be long on so
little input: it has a trial on the driver, and goes to the executors if it outgrows that.
"""

import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from basketry.baskets.source import BasketSource
from basketry.engines.cluster import Cluster, DocumentOf, Parts, SideOutput
from basketry.engines.local import LocalEngine
from basketry.engines.rounds import Dataset, Mapper, Round, Task
from basketry.engines.spark import output, tasks
from basketry.engines.spark.datasets import (
    OnDriver,
    OnExecutors,
    Postponed,
    cached,
    collect,
    fetched,
    shuffled,
)
from basketry.engines.spark.options import SparkEngine, option_bytes
from basketry.engines.spark.reading import read_on_executors
from basketry.engines.spark.session import count_cores, explained, find_session
from basketry.engines.spark.shipping import shipped
from basketry.engines.spark.sources import scan_of
from basketry.engines.spark.tasks import Report, Work
from basketry.engines.spark.wire import SCHEMA
from basketry.model.arrays import Block, Blocks, block_bytes
from basketry.model.errors import EngineError, InputError, LimitError, OutOfReachError, format_size
from basketry.model.figures import RoundFigures
from basketry.system.resources import Resources
from basketry.writers.folder import PartsFolder

_TASK_MEMORY = 512 << 20  # serverless Spark allows a Python process 1 GB in all
_MOST_SHRINKING = 4  # a dataset this far over `gather_below` is not expected to fall below it
_MOST_AT_ONCE = 32 << 20  # for the driver, of a round's output
_MOST_AS_ROWS = 1 << 20  # Spark is slow to take many rows from the driver, and quick with cells
_TRIAL_SECONDS = 5
_TRIAL_BYTES = 64 << 20


class SparkCluster(Cluster):
    keeps_results = has_quick_rounds = True

    def __init__(self, options: SparkEngine, resources: Resources) -> None:
        self.session = find_session(options.session)
        self.options = replace(options, session=self.session)
        self.task_memory = option_bytes(options, "task_memory") or min(
            _TASK_MEMORY, resources.memory // 2
        )
        self._gather_below = option_bytes(options, "gather_below")
        self.fetch_limit = option_bytes(options, "fetch_limit")
        self._resources = resources
        self._driver = LocalEngine(resources)
        self._kept: list[OnExecutors] = []
        self._reading = RoundFigures("")

    @cached_property
    def parallelism(self) -> int:  # type: ignore[override]
        """At least 2, since 1 tells an algorithm that all the baskets are in one partition."""
        return max(count_cores(self.session), 2)

    def source(self, baskets: BasketSource) -> Dataset:
        return self._read(baskets, None)[0]

    def source_with(
        self, baskets: BasketSource, first: Round
    ) -> tuple[Dataset, list[Block] | None]:
        """Saves a query and a pass, where the mappers' output is small enough to reduce here."""
        data, reports = self._read(baskets, first.mapper)
        if not (first.reducer and reports and all(report.side_outputs for report in reports)):
            return data, None
        self._add_reading(first)
        blocks = (tuple(block) for report in reports for block in report.side_outputs)
        return data, list(first.reducer(Task(0, self._resources), blocks))

    def _read(self, baskets: BasketSource, mapper: Mapper | None) -> tuple[Dataset, list[Report]]:
        """Parses the source once, and keeps it."""
        self._resources.progress.stage("Read")
        started = time.perf_counter()
        scan = scan_of(baskets, self.session)
        if scan is None:
            return self._read_on_driver(baskets), []
        try:
            with baskets.placing_errors():
                data, reports = read_on_executors(self, scan, baskets, mapper)  # type: ignore[arg-type]
        except OutOfReachError:
            return self._read_on_driver(baskets), []
        baskets.reading = replace(baskets.reading, size=baskets.reading.size or data.nbytes)
        self._reading.seconds += time.perf_counter() - started
        self._reading.shuffled_bytes += sum(report.shuffled_bytes for report in reports)
        if not reports:  # an empty DataFrame may have no partitions, and a round needs one
            return OnDriver.of([[]], is_source=True), []
        return self._gathered_if_small(data), reports

    def keep(self, round_: Round, data: Dataset) -> Dataset:
        self._add_reading(round_)
        if isinstance(data, OnDriver) and data.is_result:
            data = self._placed(data)
        if isinstance(data, OnDriver):
            return OnDriver(self._driver.keep(round_, data.partitions))
        data = self._on_executors(data)
        if round_.reducer is None and data.nbytes >= _MOST_SHRINKING * self._gather_below:
            return Postponed(round_, data)
        is_checked = bool(data.checksums)
        with self._timed(round_):
            kept, reports = self.materialise(self._planned(round_, data, is_checked))
            _record(round_.figures, reports)
            checksums = tuple(report.checksum for report in reports) if is_checked else ()
            if round_.reducer and len(set(checksums)) > 1:
                raise InputError(tasks.UNSTEADY_SOURCE)
            return self._gathered_if_small(replace(kept, checksums=checksums))

    def stream(self, round_: Round, data: Dataset) -> Generator[Block, None, None]:
        self._add_reading(round_)
        if isinstance(data, OnDriver):
            if not round_.figures.groups:
                yield from self._driver.stream(round_, data.partitions)
                return
            if (blocks := self._trial(round_, data)) is not None:
                yield from blocks
                return
        round_, data = self._with_input(round_, data)
        if round_.figures.groups or data.nbytes >= _MOST_AT_ONCE:
            yield from self._kept_and_fetched(round_, data)
            return
        with self._timed(round_):
            partitions = collect(self._planned(round_, data))
        _record(round_.figures, [report for report, _ in partitions])
        yield from (block for _, blocks in partitions for block in blocks)

    def _kept_and_fetched(self, round_: Round, data: OnExecutors) -> Blocks:
        """A search, or a round of many tasks, may give more than the driver can hold at once."""
        with self._timed(round_):
            kept, reports = self.materialise(self._planned(round_, data))
        _record(round_.figures, reports)
        if kept.nbytes < _MOST_AT_ONCE:
            yield from (block for _, blocks in collect(kept.frame) for block in blocks)
        else:
            yield from fetched(kept.frame)
        self._kept.remove(kept)
        self.free(kept)

    def persist(self, round_: Round, data: Dataset) -> tuple[Dataset, list[Block]]:
        if isinstance(data, OnDriver) and (blocks := self._trial(round_, data)) is not None:
            own = self.dataset_of([block for block in blocks if not isinstance(block, SideOutput)])
            return own, [block for block in blocks if isinstance(block, SideOutput)]
        with self._timed(round_):
            kept, reports = self.materialise(self._planned(*self._with_input(round_, data)))
        self._kept.remove(kept)
        _record(round_.figures, reports)
        return kept, [block for report in reports for block in report.side_outputs]

    def materialise(self, cells: Any) -> tuple[OnExecutors, list[Report]]:
        """Spark keeps the lineage too, and so can compute again what a lost executor held."""
        self._kept.append(OnExecutors(cached(cells)))
        reports = [report for report, _ in collect(cells, only_reports=True)]
        self._kept[-1].nbytes = sum(report.sent_bytes for report in reports)
        self.task_memory = min([self.task_memory, *(report.memory for report in reports)])
        return self._kept[-1], reports

    def reopened(self, resources: Resources) -> Cluster:
        return SparkCluster(self.options, resources)

    def dataset_of(self, blocks: list[Block]) -> Dataset:
        return OnDriver.of([blocks], is_result=True)

    def can_read(self, other: Cluster) -> bool:
        return isinstance(other, SparkCluster) and other.session is self.session

    def union(self, one: Dataset, other: Dataset) -> Dataset:
        one, other = self._on_executors(one), self._on_executors(other)
        return OnExecutors(one.frame.union(other.frame), nbytes=one.nbytes + other.nbytes)

    def free(self, data: Dataset) -> None:
        if isinstance(data, OnExecutors):
            with suppress(EngineError), explained():  # a session that has ended holds nothing
                data.frame.unpersist()

    def fetch(self, data: Dataset, size: int, subject: str) -> Blocks:
        if isinstance(data, OnDriver):
            return iter(data.blocks())
        if size > self.fetch_limit:
            raise LimitError(
                f"{subject} take {format_size(size)}, and the `fetch_limit` for the driver is "
                f"{format_size(self.fetch_limit)}. Narrow them first, work on them in Spark, "
                "or raise that limit in SparkEngine."
            )
        return fetched(data.frame)

    def to_frame(self, data: Dataset, document_of: DocumentOf, session: Any) -> Any:
        if session not in (None, self.session):
            return None
        if isinstance(data, OnDriver) and data.nbytes < _MOST_AS_ROWS:
            return output.frame_of_document(document_of(data.blocks()), self.session)
        return output.frame_of_cells(self._on_executors(data).frame, document_of)

    def check_folder(self, folder: PartsFolder) -> None:
        output.check_folder(self.session, folder)

    def write_parts(self, data: Dataset, parts: Parts, folder: PartsFolder) -> None:
        if parts.format.name == "parquet":
            frame = self.to_frame(data, parts.document_of, None)
            output.write_parquet(frame, folder, parts.description)
        else:
            output.write_text(self._on_executors(data).frame, parts, folder)

    def _placed(self, data: OnDriver) -> Dataset:
        return data if data.nbytes < self._gather_below else self._on_executors(data)

    def _on_executors(self, data: Dataset) -> OnExecutors:
        if isinstance(data, Postponed):
            if data.kept is None:
                frame = cached(self._planned(data.round, data.input))
                data.kept = replace(data.input, frame=frame, is_source=False)
                self._kept.append(data.kept)
            return data.kept
        return data.uploaded(self.session, self.parallelism) if isinstance(data, OnDriver) else data

    def _with_input(self, round_: Round, data: Dataset) -> tuple[Round, OnExecutors]:
        if isinstance(data, Postponed) and not (data.was_read or data.kept):
            return data.before(round_), data.input
        return round_, self._on_executors(data)

    def step(self, frame: Any, work: Work, keys: int | None = None) -> Any:
        function = partial(tasks.run, work, keys, self.task_memory)
        with explained():
            cells = frame.mapInArrow(shipped(function, self.session), SCHEMA)
            return shuffled(cells, keys) if keys else cells

    def close(self) -> None:
        self._driver.close()
        while self._kept:
            self.free(self._kept.pop())

    def _read_on_driver(self, baskets: BasketSource) -> Dataset:
        limit, blocks, size = self.fetch_limit, [], 0
        for batch in baskets.scan(self._resources):
            blocks.append(batch.to_block())
            size += block_bytes(blocks[-1])
            if size > limit:
                raise LimitError(
                    f"Only the driver can read {baskets.reading.name}, and it is over the "
                    f"`fetch_limit` of {format_size(limit)}. Give a Spark DataFrame, or files of "
                    "Parquet or of UTF-8 text (plain, gz or bz2) that the executors can reach."
                )
        return self._placed(OnDriver.of([blocks], is_source=True))

    def _planned(self, round_: Round, data: OnExecutors, is_checked: bool = False) -> Any:
        mapper: Work = partial(tasks.map_kept, round_.mapper, data.checksums, data.is_source)
        if round_.reducer is None:
            return self.step(data.frame, mapper)
        if is_checked:
            mapper = partial(tasks.with_output_checksum, mapper)
        shuffle = self.step(data.frame, mapper, round_.keys)
        return self.step(shuffle, partial(tasks.reduce, round_.reducer, round_.keys))

    def _gathered_if_small(self, data: OnExecutors) -> Dataset:
        if data.nbytes >= self._gather_below:
            return data
        partitions = collect(data.frame)
        if data.checksums and data.checksums != tuple(report.checksum for report, _ in partitions):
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
