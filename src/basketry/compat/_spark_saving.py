"""Saves and loads in Spark ML's own layout: `metadata`, and for a model its itemsets in `data`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
from pyspark.ml.util import DefaultParamsReader, DefaultParamsWriter, MLReader, MLWriter
from pyspark.sql import functions

from basketry.compat._spark_items import ItemsColumn, batch_of
from basketry.core.arrays import Block, Counted, to_numpy
from basketry.core.errors import InputError
from basketry.core.figures import RoundFigures
from basketry.core.items import Items
from basketry.core.resources import Resources
from basketry.engines.rounds import Round, Task
from basketry.engines.spark import SparkEngine
from basketry.engines.spark.datasets import OnExecutors
from basketry.engines.spark.session import is_classic
from basketry.engines.spark.tasks import Batches, Outputs, Report
from basketry.readers.column_recipe import joined_columns
from basketry.results.base import Origin
from basketry.results.held import held_result
from basketry.results.holding import hold_round
from basketry.results.itemsets import Itemsets


class Writer(MLWriter):
    def __init__(self, stage: Any) -> None:
        super().__init__()
        self._stage = stage

    def _handleOverwrite(self, path: str) -> None:
        """Spark's own reaches for the JVM, which a client of Connect has not."""
        if is_classic(self.sparkSession):
            super()._handleOverwrite(path)
        else:
            from pyspark.ml.connect.readwrite import RemoteMLWriter

            RemoteMLWriter.handleOverwrite(path, shouldOverwrite=True)

    def saveImpl(self, path: str) -> None:
        itemsets = getattr(self._stage, "_itemsets", None)
        extra = None if itemsets is None else {"numTrainingRecords": itemsets.total}
        DefaultParamsWriter.saveMetadata(self._stage, path, self.sparkSession, extra)
        if itemsets is not None:
            self._stage.freqItemsets.write.parquet(f"{path}/data")


class ModelReader(MLReader):
    """Also opens a model that `pyspark.ml.fpm` saved."""

    def __init__(self, model_class: Any) -> None:
        super().__init__()
        self._model_class = model_class

    def load(self, path: str) -> Any:
        metadata = DefaultParamsReader.loadMetadata(path, self.sparkSession)
        if not metadata["class"].endswith(".FPGrowthModel") or "numTrainingRecords" not in metadata:
            raise InputError(f"{path} holds no FPGrowthModel of Spark 3 or later. Fit it again.")
        frame = self.sparkSession.read.parquet(f"{path}/data")
        column = ItemsColumn.of(frame, "items")
        plain = frame.select(column.plain(frame["items"]).alias("items"), "freq")
        model = self._model_class()._holding(_held(plain, metadata["numTrainingRecords"]), column)
        model._resetUid(metadata["uid"])
        DefaultParamsReader.getAndSetParams(model, metadata)
        return model


def _held(frame: Any, total: int) -> Any:
    singles = frame.where(functions.size("items") == 1).toArrow()
    batch = batch_of(singles["items"].combine_chunks())
    if len(batch.baskets.flat) < singles.num_rows:
        raise InputError("This model has null for an item, which basketry has not. Fit it again.")
    counts = to_numpy(singles["freq"].combine_chunks())
    items = Items.in_natural_order(batch.names, counts, batch.integers)
    empty = Itemsets(Origin(items, total, {}, holds_subsets=True), [])
    with closing(SparkEngine(frame.sparkSession)._start(Resources.of())) as cluster:
        data = OnExecutors(cluster.step(frame, partial(_to_labels, items)))
        round_ = Round(RoundFigures("load"), _unchanged)
        return held_result(empty, hold_round(cluster, empty, round_, data))


def _to_labels(items: Items, task: Task, batches: Batches, report: Report) -> Outputs:
    for itemsets, counts in joined_columns(batches):
        lists = items.encode(batch_of(itemsets), np.arange(len(items), dtype=np.int32))
        yield 0, Counted(*lists, to_numpy(counts))


def _unchanged(task: Task, blocks: Iterator[Block]) -> Outputs:
    return ((0, block) for block in blocks)
