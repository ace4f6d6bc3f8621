"""`read` for a Spark DataFrame or an RDD."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa

from basketry.engines.spark.engine import SparkCluster
from basketry.engines.spark.options import SparkEngine
from basketry.engines.spark.session import explained, find_session
from basketry.engines.spark.sources import SparkScan
from basketry.engines.spark.versions import table_of
from basketry.model.baskets import Batch, Reading
from basketry.model.errors import InputError, OptionError
from basketry.model.scan_report import ScanReport
from basketry.readers.basket_source import BasketSource
from basketry.readers.detect.plan import Plan
from basketry.readers.formats.column_tasks import ColumnTaskReader
from basketry.readers.formats.columns import plan_columns, sample_rows
from basketry.readers.options import ReadOptions
from basketry.readers.reading import describe_reading
from basketry.readers.table import OpenedSource
from basketry.system.resources import Resources

_BASKETS_IN_A_CELL = 200
_CELLS_IN_A_PIECE = 500


class SparkBaskets(BasketSource):
    """Baskets that Spark holds. `len` counts them there, and a scan fetches them."""

    @classmethod
    def of(cls, reading: Reading, scan: SparkScan) -> SparkBaskets:
        engine = SparkEngine(scan.frame.sparkSession)
        return cls(reading, partial(_fetch, reading, scan, engine), lambda: scan, (), engine)

    def __len__(self) -> int:
        if self.report is None:
            with closing(SparkCluster(self.engine, Resources.of())) as cluster:
                cluster.source(self)
        return super().__len__()


def _fetch(
    reading: Reading, scan: SparkScan, engine: SparkEngine, resources: Resources, report: ScanReport
) -> Iterator[Batch]:
    """Brings the baskets to the driver as they are read, before any transform."""
    source = BasketSource(reading, lambda *_: (), lambda: scan)
    with closing(SparkCluster(engine, resources)) as cluster:
        data = cluster.source(source)
        assert source.report
        report.add(replace(source.report, baskets=0))
        subject = f"The baskets of {reading.name}"
        yield from map(Batch.of, cluster.fetch(data, source.reading.size, subject))


def read_spark(source: Any, options: ReadOptions) -> SparkBaskets:
    with explained():
        if hasattr(type(source), "mapInArrow"):
            return _read_frame(source, options)
        if hasattr(type(source), "mapPartitions"):
            return _read_rdd(source, options)
    raise InputError(
        f"Baskets cannot be read from Spark's {type(source).__name__} of "
        f"{type(source).__module__}. Give a DataFrame of pyspark.sql, or an RDD."
    )


def _read_frame(frame: Any, options: ReadOptions) -> SparkBaskets:
    name, labels = "the Spark DataFrame", frame.columns
    if frame.isStreaming:
        raise InputError("A streaming DataFrame has no end. Mine a table, or each of its batches.")
    # By position, since names may repeat or hold dots.
    frame = frame.toDF(*map(str, range(len(labels))))
    plan = plan_columns(name, labels, _first_cells(frame), options)
    task_reader = ColumnTaskReader(name, plan, options)
    scan = SparkScan(
        frame.select(*map(str, task_reader.wanted)),
        task_reader.read,
        task_reader.plan.needs_grouping,
    )
    return SparkBaskets.of(describe_reading(name, (), OpenedSource(plan, 0), options), scan)


def _first_cells(frame: Any) -> list[pa.Array]:
    from pyspark.sql.types import ArrayType

    fields = frame.schema.fields
    if len(fields) == 1 and isinstance(fields[0].dataType, ArrayType):  # plain without a job
        return [pa.nulls(0, pa.list_(pa.null()))]
    first = table_of(frame.limit(sample_rows(len(fields))))
    return [column.combine_chunks() for column in first.columns]


def _read_rdd(rdd: Any, options: ReadOptions) -> SparkBaskets:
    if options.named_columns or options.layout not in (None, "baskets"):
        raise OptionError("Each element of an RDD is one basket. For columns, give rdd.toDF().")

    # Python's own values, of any types, can cross the JVM only as pickles.
    def pickled(partition: Any) -> Iterator[tuple[bytes | None]]:
        from pyspark.sql import Row

        baskets = iter(partition)
        while some := list(islice(baskets, _BASKETS_IN_A_CELL)):
            has_rows = any(isinstance(basket, Row) for basket in some)
            lists = [list(basket) if isinstance(basket, Iterator) else basket for basket in some]
            yield (None if has_rows else pickle.dumps(lists),)

    frame = find_session().createDataFrame(rdd.mapPartitions(pickled), "baskets binary")
    name, plan = "the RDD", Plan("baskets", ["baskets"], item=0)
    task_reader = _PickledReader(name, plan, options)
    return SparkBaskets.of(
        describe_reading(name, (), OpenedSource(Plan("baskets", []), 0), options),
        SparkScan(frame, task_reader.read),
    )


class _PickledReader(ColumnTaskReader):
    def pieces(self, batches: Iterator[pa.RecordBatch]) -> Iterator[list[Any]]:
        cells = (cell for batch in batches for cell in batch.column(0).to_pylist())
        while some := list(islice(cells, _CELLS_IN_A_PIECE)):
            if None in some:
                raise InputError("This RDD holds Rows, not baskets. Give rdd.toDF().")
            yield [[basket for cell in some for basket in pickle.loads(cell)]]
