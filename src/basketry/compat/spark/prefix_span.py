"""`pyspark.ml.fpm.PrefixSpan`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pyspark import keyword_only
from pyspark.ml import fpm
from pyspark.ml.param import Params
from pyspark.sql import functions, types

from basketry.compat.spark.items import ItemsColumn, batch_of
from basketry.engines.spark.frames import SparkBaskets
from basketry.engines.spark.sources import SparkScan
from basketry.model.arrays import Lists, offsets_of, to_numpy
from basketry.model.baskets import Batch, Reading
from basketry.model.errors import OptionError
from basketry.model.scan_report import ScanReport
from basketry.pipeline.run import Run
from basketry.pipeline.sequence_steps import sequences
from basketry.results.frames import as_spark
from basketry.sources.formats.typed import columns_in_pieces
from basketry.system.resources import Resources


class PrefixSpan(Params):
    """Finds the frequent sequential patterns of a column of arrays of arrays."""

    minSupport = fpm.PrefixSpan.minSupport
    maxPatternLength = fpm.PrefixSpan.maxPatternLength
    maxLocalProjDBSize = fpm.PrefixSpan.maxLocalProjDBSize
    """It has no effect, since tasks are sized by their memory."""
    sequenceCol = fpm.PrefixSpan.sequenceCol

    @keyword_only
    def __init__(
        self,
        *,
        minSupport: float = 0.1,
        maxPatternLength: int = 10,
        maxLocalProjDBSize: int = 32_000_000,
        sequenceCol: str = "sequence",
    ) -> None:
        super().__init__()
        self._setDefault(
            minSupport=0.1,
            maxPatternLength=10,
            maxLocalProjDBSize=32_000_000,
            sequenceCol="sequence",
        )
        self._set(**self._input_kwargs)

    @keyword_only
    def setParams(
        self,
        *,
        minSupport: float = 0.1,
        maxPatternLength: int = 10,
        maxLocalProjDBSize: int = 32_000_000,
        sequenceCol: str = "sequence",
    ) -> Self:
        return self._with(**self._input_kwargs)

    def setMinSupport(self, value: float) -> Self:
        return self._with(minSupport=value)

    def setMaxPatternLength(self, value: int) -> Self:
        return self._with(maxPatternLength=value)

    def setMaxLocalProjDBSize(self, value: int) -> Self:
        return self._with(maxLocalProjDBSize=value)

    def setSequenceCol(self, value: str) -> Self:
        return self._with(sequenceCol=value)

    def getMinSupport(self) -> float:
        return float(self.getOrDefault("minSupport"))

    def getMaxPatternLength(self) -> int:
        return int(self.getOrDefault("maxPatternLength"))

    def getMaxLocalProjDBSize(self) -> int:
        return int(self.getOrDefault("maxLocalProjDBSize"))

    def getSequenceCol(self) -> str:
        return str(self.getOrDefault("sequenceCol"))

    def findFrequentSequentialPatterns(self, dataset: Any) -> Any:
        """Gives a DataFrame of `sequence` and `freq`. Rows with no sequence do not count."""
        name, support = self.getSequenceCol(), self.getMinSupport()
        type_ = dataset.select(name).schema[0].dataType
        if not isinstance(getattr(type_, "elementType", None), types.ArrayType):
            raise OptionError(
                f"`sequenceCol` is a column of arrays of arrays, but {name} is "
                f"{type_.simpleString()}."
            )
        if not 0 <= support <= 1:
            raise OptionError(f"`minSupport` is from 0 to 1, not {support}.")
        event = ItemsColumn(name, type_.elementType)
        frame = dataset.select(functions.transform(dataset[name], event.plain))
        reading = Reading("the Spark DataFrame", "baskets")
        source = SparkBaskets.of(reading, SparkScan(frame, _read_sequences))
        given = {"min_support": support} if support else {"min_count": 1}
        given["max_length"] = self.getMaxPatternLength()
        with Run({"max_results": None}) as run:
            found = as_spark(run.call(sequences, source, given), dataset.sparkSession)
        patterns = functions.transform(found["sequence"], event.restored)
        return found.select(patterns.alias("sequence"), found["count"].alias("freq"))

    def _with(self, **values: Any) -> Self:
        self._set(**values)
        return self


def _read_sequences(
    batches: Iterator[pa.RecordBatch], resources: Resources, report: ScanReport
) -> Iterator[Batch]:
    for (column,) in columns_in_pieces(batches):
        rows = column.drop_null()
        events = batch_of(rows.flatten())
        ends, items = events.baskets
        whole = replace(
            events, baskets=Lists(ends[offsets_of(to_numpy(rows.value_lengths()))], items)
        )
        yield whole.in_events(np.repeat(np.arange(len(ends) - 1), np.diff(ends)))
