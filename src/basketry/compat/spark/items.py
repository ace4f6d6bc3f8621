"""Items as Spark ML takes them: of any type, and exactly as they are written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import functions, types

from basketry.analysis.recommending import Request
from basketry.baskets.source import BasketSource
from basketry.engines.spark.frames import SparkBaskets
from basketry.engines.spark.shipping import shipped
from basketry.engines.spark.sources import SparkScan
from basketry.engines.spark.versions import lists_udf
from basketry.model.arrays import Lists, Texts, offsets_of, to_arrow, to_numpy
from basketry.model.baskets import Batch, Reading
from basketry.model.errors import OptionError
from basketry.model.scan_report import ScanReport
from basketry.results.table import ResultTable
from basketry.sources.formats.typed import columns_in_pieces
from basketry.system.resources import Resources

_TO_THE_MICROSECOND = {
    "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
}


@dataclass(frozen=True)
class ItemsColumn:
    """Integers and strings are items as they are. Anything else is one by its JSON."""

    name: str
    type: Any

    @classmethod
    def of(cls, frame: Any, name: str) -> ItemsColumn:
        type_ = frame.select(name).schema[0].dataType
        if not isinstance(type_, types.ArrayType):
            raise OptionError(
                f"`itemsCol` is a column of arrays, but {name} is {type_.simpleString()}."
            )
        return cls(name, type_)

    def baskets(self, frame: Any) -> BasketSource:
        scan = SparkScan(frame.select(self.plain(frame[self.name])), _read_baskets)
        return SparkBaskets.of(Reading("the Spark DataFrame", "baskets"), scan)

    def plain(self, column: Any) -> Any:
        if self._is_plain:
            return column

        def as_json(item: Any) -> Any:
            wrapped = functions.struct(item.alias("item"))
            return functions.when(item.isNotNull(), functions.to_json(wrapped, _TO_THE_MICROSECOND))

        return functions.transform(column, as_json)

    def restored(self, column: Any) -> Any:
        if not self._is_plain:
            wrapped = types.StructType().add("item", self.type.elementType)
            column = functions.transform(
                column, lambda text: functions.from_json(text, wrapped, _TO_THE_MICROSECOND)["item"]
            )
        column = column.cast(types.ArrayType(self.type.elementType))
        return column if self.type.containsNull else functions.array_compact(column)

    def predicted(self, frame: Any, rules: ResultTable) -> Any:
        """The rules go to every task, as in Spark's own."""
        predict = shipped(partial(_predict_batches, rules), frame.sparkSession)
        return self.restored(lists_udf(predict)(self.plain(frame[self.name])))

    @property
    def _is_plain(self) -> bool:
        return isinstance(self.type.elementType, types.IntegralType | types.StringType)


def batch_of(column: pa.Array) -> Batch:
    """A missing list is an empty one here, and a missing item is left out."""
    items = column.flatten()
    offsets = offsets_of(to_numpy(column.value_lengths().fill_null(0)))
    if items.null_count:
        offsets, items = offsets_of(to_numpy(items.is_valid()))[offsets], items.drop_null()
    encoded = items.dictionary_encode()
    baskets = Lists(offsets, to_numpy(encoded.indices))
    return Batch(baskets, Texts.from_arrow(encoded.dictionary), pa.types.is_integer(items.type))


def _read_baskets(
    batches: Iterator[pa.RecordBatch], resources: Resources, report: ScanReport
) -> Iterator[Batch]:
    return (batch_of(column.drop_null()) for (column,) in columns_in_pieces(batches))


def _predict_batches(rules: ResultTable, columns: Iterator[pa.Array]) -> Iterator[pa.Array]:
    items = rules.origin.items
    names = items.names.to_arrow().cast(pa.string())
    for column in columns:
        carts = items.encode(batch_of(column))
        offsets, labels = (
            rules.recommender("confidence")
            .offers(carts, Request(len(items), best_sellers=False))
            .labels
        )
        yield pa.ListArray.from_arrays(
            to_arrow(offsets.astype(np.int32)), names.take(to_arrow(labels))
        )
