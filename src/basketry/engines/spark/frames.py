"""`read` for a Spark DataFrame or an RDD."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

import pyarrow as pa

from basketry.core.baskets import Baskets, Batch, Reading, Skipped
from basketry.core.errors import InputError, LimitError, OptionError
from basketry.core.resources import Resources, format_size
from basketry.engines.spark.datasets import OnDriver, collect
from basketry.engines.spark.options import SparkEngine
from basketry.engines.spark.session import explained, find_session
from basketry.engines.spark.sources import Scan
from basketry.readers import describe_reading
from basketry.readers.column_recipe import ColumnRecipe
from basketry.readers.detect.plan import Plan
from basketry.readers.formats.columns import plan_columns, sample_rows
from basketry.readers.formats.source import Source
from basketry.readers.options import ReadOptions

_BASKETS_IN_A_CELL = 200
_CELLS_IN_A_PIECE = 500


class SparkBaskets(Baskets):
    """Baskets that Spark holds. `len` counts them there, and iterating fetches them."""

    def __init__(self, reading: Reading, scan: Scan) -> None:
        super().__init__(reading, self._fetch, lambda: scan)
        self._session = scan.frame.sparkSession

    @property
    def _spark(self) -> SparkEngine:
        return SparkEngine(self._session)

    def __len__(self) -> int:
        if self._size is None:
            with closing(self._spark._start(Resources.of())) as cluster:
                cluster.source(self)
        return super().__len__()

    def _fetch(self, resources: Resources, skipped: Skipped) -> Iterator[Batch]:
        with closing(self._spark._start(resources)) as cluster:
            data = cluster.source(self)
            skipped.update(self._skipped)
            if not isinstance(data, OnDriver):
                if self._reading.size > (limit := self._spark._bytes("fetch_limit")):
                    raise LimitError(
                        f"The baskets of {self._reading.name} take over {format_size(limit)}, too "
                        "much to bring to the driver. Use `engine='spark'`, or take a sample."
                    )
                data = OnDriver.of([blocks for _, blocks in collect(data.frame)], is_source=True)
        for partition in data.partitions:
            yield from partition()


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
    recipe = ColumnRecipe(name, plan, options)
    scan = Scan(frame.select(*map(str, recipe.wanted)), recipe.read, recipe.needs_grouping)
    return SparkBaskets(describe_reading(name, (), Source(plan, 0), options), scan)


def _first_cells(frame: Any) -> list[pa.Array]:
    from pyspark.sql.types import ArrayType

    fields = frame.schema.fields
    if len(fields) == 1 and isinstance(fields[0].dataType, ArrayType):  # plain without a job
        return [pa.nulls(0, pa.list_(pa.null()))]
    first = frame.limit(sample_rows(len(fields))).toArrow()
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
    recipe = _PickledRecipe(name, plan, options)
    return SparkBaskets(
        describe_reading(name, (), Source(Plan("baskets", []), 0), options),
        Scan(frame, recipe.read),
    )


class _PickledRecipe(ColumnRecipe):
    def pieces(self, batches: Iterator[pa.RecordBatch]) -> Iterator[list[Any]]:
        cells = (cell for batch in batches for cell in batch.column(0).to_pylist())
        while some := list(islice(cells, _CELLS_IN_A_PIECE)):
            if None in some:
                raise InputError("This RDD holds Rows, not baskets. Give rdd.toDF().")
            yield [[basket for cell in some for basket in pickle.loads(cell)]]
