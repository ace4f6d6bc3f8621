"""Has the executors parse a source, group its lines, and fit and apply its steps."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, Protocol

from basketry.baskets.source import BasketSource
from basketry.baskets.steps.step import Step, fit_all, transformed
from basketry.engines.rounds import Engine, Mapper
from basketry.engines.spark import tasks
from basketry.engines.spark.datasets import OnExecutors
from basketry.engines.spark.sources import SparkScan
from basketry.engines.spark.tasks import Report, Work
from basketry.engines.surveys import survey_of
from basketry.model.scan_report import ScanReport

_TASK_BYTES_PER_SOURCE_BYTE = 8  # so that a task groups its lines in memory
_LEAST_SOURCE_BYTES_PER_KEY = 16 << 20


class _Steps(Engine, Protocol):
    def step(self, frame: Any, work: Work, keys: int | None = None) -> Any: ...
    def materialise(self, cells: Any) -> tuple[OnExecutors, list[Report]]: ...


def read_on_executors(
    engine: _Steps, scan: SparkScan, baskets: BasketSource, mapper: Mapper | None
) -> tuple[OnExecutors, list[Report]]:
    """Gives the baskets with each partition's report, and sets the source's own report.

    The reports have the output of `mapper` for the baskets, where that is small.
    """
    are_fitted = all(step.is_fitted for step in baskets.steps)
    frame, parse = _parsing(engine, scan, baskets, are_fitted)
    data, reports = _kept(engine, frame, parse, mapper if are_fitted else None)
    if reports and not are_fitted:
        raw, first = data, reports
        baskets.fitted_with(fit_all(baskets.steps, partial(_survey_after, engine, raw)))
        apply = partial(tasks.transform_kept, baskets.steps, raw.checksums)
        data, reports = _kept(engine, raw.frame, apply, mapper)
        for report, earlier in zip(reports, first, strict=True):
            report.scan.add(replace(earlier.scan, baskets=0))
            report.shuffled_bytes += earlier.shuffled_bytes
    baskets.check()
    baskets.report = reduce(ScanReport.add, (report.scan for report in reports), ScanReport())
    return data, reports


def _parsing(
    engine: _Steps, scan: SparkScan, baskets: BasketSource, is_transformed: bool
) -> tuple[Any, Work]:
    """A DataFrame, and the work that makes baskets of it."""
    steps = baskets.steps if is_transformed else ()
    if not scan.needs_grouping:
        return scan.frame, partial(tasks.parse_baskets, scan.parser, steps)
    share = max(engine.task_memory // _TASK_BYTES_PER_SOURCE_BYTE, _LEAST_SOURCE_BYTES_PER_KEY)
    keys = max(engine.parallelism, baskets.reading.size // share)
    lines = engine.step(scan.frame, partial(tasks.read_lines, scan.parser, keys), keys)
    return lines, partial(tasks.group_shuffled, steps)


def _kept(
    engine: _Steps, frame: Any, work: Work, mapper: Mapper | None
) -> tuple[OnExecutors, list[Report]]:
    work = partial(tasks.also_mapping, mapper, work) if mapper else work
    data, reports = engine.materialise(engine.step(frame, work))
    checksums = tuple(report.checksum for report in reports)
    return replace(data, checksums=checksums, is_source=True), reports


def _survey_after(engine: _Steps, raw: OnExecutors, earlier: Sequence[Step]) -> Any:
    return survey_of(engine, raw).through(lambda own: transformed(own, earlier, ScanReport()))
