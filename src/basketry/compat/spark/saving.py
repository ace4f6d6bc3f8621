"""Saves and loads in Spark ML's own layout: `metadata`, and for a model its itemsets in `data`."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from pyspark.ml.util import DefaultParamsReader, DefaultParamsWriter, MLReader, MLWriter
from pyspark.sql import functions

from basketry.compat.spark.items import ItemsColumn, batch_of
from basketry.engines.rounds import Round, Task
from basketry.engines.spark.datasets import OnExecutors
from basketry.engines.spark.engine import SparkCluster
from basketry.engines.spark.options import SparkEngine
from basketry.engines.spark.session import is_classic
from basketry.engines.spark.tasks import Batches, Report
from basketry.model.arrays import KeyedBlocks, to_numpy
from basketry.model.errors import InputError
from basketry.model.figures import RoundFigures
from basketry.model.items import Items
from basketry.model.rows import NO_ITEMSETS, Rows
from basketry.readers.formats.column_tasks import joined_columns
from basketry.results.cluster_store import ClusterStore
from basketry.results.origin import Origin
from basketry.results.table import ResultTable
from basketry.system.resources import Resources


class Writer(MLWriter):
    def __init__(self, stage: Any, total: int | None = None) -> None:
        """`total` is the number of baskets behind a model. An estimator has none."""
        super().__init__()
        self._stage, self._total = stage, total

    def _handleOverwrite(self, path: str) -> None:
        """Spark's own reaches for the JVM, which a client of Connect has not."""
        if is_classic(self.sparkSession):
            super()._handleOverwrite(path)
        else:
            from pyspark.ml.connect.readwrite import RemoteMLWriter

            RemoteMLWriter.handleOverwrite(path, shouldOverwrite=True)

    def saveImpl(self, path: str) -> None:
        extra = None if self._total is None else {"numTrainingRecords": self._total}
        DefaultParamsWriter.saveMetadata(self._stage, path, self.sparkSession, extra)
        if extra:
            self._stage.freqItemsets.write.parquet(f"{path}/data")


class ModelReader(MLReader):
    """Also opens a model that `pyspark.ml.fpm` saved."""

    def __init__(self, make_model: Callable[[ResultTable, ItemsColumn], Any]) -> None:
        super().__init__()
        self._make_model = make_model

    def load(self, path: str) -> Any:
        metadata = DefaultParamsReader.loadMetadata(path, self.sparkSession)
        if not metadata["class"].endswith(".FPGrowthModel") or "numTrainingRecords" not in metadata:
            raise InputError(f"{path} holds no FPGrowthModel of Spark 3 or later. Fit it again.")
        frame = self.sparkSession.read.parquet(f"{path}/data")
        column = ItemsColumn.of(frame, "items")
        plain = frame.select(column.plain(frame["items"]).alias("items"), "freq")
        model = self._make_model(_itemsets_of(plain, metadata["numTrainingRecords"]), column)
        model._resetUid(metadata["uid"])  # noqa: SLF001 (as Spark ML's own readers do)
        DefaultParamsReader.getAndSetParams(model, metadata)
        return model


def _itemsets_of(frame: Any, total: int) -> ResultTable:
    singles = frame.where(functions.size("items") == 1).toArrow()
    batch = batch_of(singles["items"].combine_chunks())
    if len(batch.baskets.flat) < singles.num_rows:
        raise InputError("This model has null for an item, which basketry has not. Fit it again.")
    counts = to_numpy(singles["freq"].combine_chunks())
    items = Items.in_natural_order(batch.names, counts, batch.integers)
    origin = Origin(NO_ITEMSETS, items, total, {}, holds_subsets=True)
    with closing(SparkCluster(SparkEngine(frame.sparkSession), Resources.of())) as cluster:
        data = OnExecutors(cluster.step(frame, partial(_to_labels, items)))
        round_ = Round(RoundFigures("load"), lambda _, blocks: enumerate(blocks))
        return ResultTable(origin, ClusterStore.of_round(cluster, origin, round_, data))


def _to_labels(items: Items, task: Task, batches: Batches, report: Report) -> KeyedBlocks:
    for itemsets, counts in joined_columns(batches):
        lists = items.encode(batch_of(itemsets))
        yield 0, Rows.of_itemsets(lists, to_numpy(counts)).to_block()
