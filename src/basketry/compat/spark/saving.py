"""Saves and loads in Spark ML's own layout: `metadata`, and for a model its itemsets in `data`."""

import json
import time
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from pyspark.ml.util import DefaultParamsReader, MLReader, MLWriter

from basketry.compat.spark.items import ItemsColumn, batch_of
from basketry.engines.spark.counts import read_counts
from basketry.engines.spark.session import is_classic
from basketry.model.baskets import Batch
from basketry.model.errors import InputError
from basketry.pipeline.counted import itemsets_on_spark
from basketry.results.table import ResultTable

_SPARK_ML_MODEL = "org.apache.spark.ml.fpm.FPGrowthModel"


class Writer(MLWriter):
    def __init__(self, stage: Any, total: int | None = None, for_spark_ml: bool = False) -> None:
        """`total` is the number of baskets behind a model. An estimator has none."""
        super().__init__()
        self._stage, self._total, self._for_spark_ml = stage, total, for_spark_ml

    def _handleOverwrite(self, path: str) -> None:
        """Spark's own reaches for the JVM, which a client of Connect has not."""
        if is_classic(self.sparkSession):
            super()._handleOverwrite(path)
        else:
            from pyspark.ml.connect.readwrite import RemoteMLWriter

            RemoteMLWriter.handleOverwrite(path, shouldOverwrite=True)

    def saveImpl(self, path: str) -> None:
        """Writes the metadata itself, since Spark 3.5's own way needs the JVM."""
        stage, session, kind = self._stage, self.sparkSession, type(self._stage)
        metadata = {
            "class": _SPARK_ML_MODEL
            if self._for_spark_ml
            else f"{kind.__module__}.{kind.__name__}",
            "timestamp": round(time.time() * 1000),
            "sparkVersion": session.version,
            "uid": stage.uid,
            "paramMap": {p.name: stage.getOrDefault(p) for p in stage.params if stage.isSet(p)},
            "defaultParamMap": {p.name: v for p, v in kind().extractParamMap().items()},
            **({} if self._total is None else {"numTrainingRecords": self._total}),
        }
        line = session.createDataFrame([(json.dumps(metadata),)], "value string").coalesce(1)
        line.write.text(f"{path}/metadata")
        if self._total is not None:
            stage.freqItemsets.write.parquet(f"{path}/data")


class ModelReader(MLReader):
    """Also opens a model that `pyspark.ml.fpm` saved."""

    def __init__(self, make_model: Callable[[ResultTable, ItemsColumn], Any]) -> None:
        super().__init__()
        self._make_model = make_model

    def load(self, path: str) -> Any:
        metadata = json.loads(self.sparkSession.read.text(f"{path}/metadata").first()[0])
        if not metadata["class"].endswith(".FPGrowthModel") or "numTrainingRecords" not in metadata:
            raise InputError(f"{path} holds no FPGrowthModel of Spark 3 or later. Fit it again.")
        frame = self.sparkSession.read.parquet(f"{path}/data")
        column = ItemsColumn.of(frame, "items")
        plain = frame.select(column.plain(frame["items"]).alias("items"), "freq")
        itemsets = itemsets_on_spark(
            read_counts(plain, _exact_batch), metadata["numTrainingRecords"]
        )
        model = self._make_model(itemsets, column)
        model._resetUid(metadata["uid"])  # noqa: SLF001 (as Spark ML's own readers do)
        DefaultParamsReader.getAndSetParams(model, metadata)
        return model


def _exact_batch(itemsets: pa.Array) -> Batch:
    if itemsets.flatten().null_count:
        raise InputError("This model has null for an item, which basketry has not. Fit it again.")
    return batch_of(itemsets)
