"""basketry on Spark beside `pyspark.ml.fpm.FPGrowth`, in one warm session.

    python -m benchmarks.spark FOLDER [--case retail] [--master URL]

FOLDER holds retail.dat and T10I4D100K.dat. Both sides start from the same cached DataFrame, and
end with `count()` on a DataFrame of all the itemsets. The counts must agree. Where Spark ML is
given up, the local engine's count stands in for its own, and the ratios are lower bounds.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from py4j.protocol import Py4JJavaError
from pyspark import __version__ as spark_version
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import DataFrame, SparkSession, functions

import basketry as bk
from basketry.api.front import inner_of
from basketry.compat import spark as compat
from basketry.model.errors import format_size
from basketry.system.resources import Resources
from benchmarks.harness import machine, print_table

LEAST_COUNTS = {"retail": 9, "T10I4D100K": 10, "generated": 50_000}
GENERATED_BASKETS = 5_000_000
_WARM_UP_BASKETS = 10_000
_REPEATS = 3
_CARTS = 100_000
_HEADER = (
    *("data", "least count", "itemsets", "Spark ML", "basketry", "times as fast"),
    *("no shortcut", "times as fast", "shuffled", "slowest task / mean"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--case", action="append", choices=LEAST_COUNTS)
    parser.add_argument("--master", default="local-cluster[2,1,8192]")
    parser.add_argument("--patience", type=float, default=300, help="seconds for Spark ML")
    arguments = parser.parse_args()
    spark = start(arguments.master)
    print(f"{machine()}, Spark {spark_version}, {arguments.master}\n")
    # First, since a task that was given up may hold its core for a long time.
    print(transform(load(spark, "retail", arguments.folder, Path())), end="\n\n")
    ratios: list[tuple[float, float]] = []
    with tempfile.TemporaryDirectory() as scratch:
        cases = arguments.case or LEAST_COUNTS
        frames = ((name, load(spark, name, arguments.folder, Path(scratch))) for name in cases)
        rows = (compare(name, frame, arguments.patience, ratios) for name, frame in frames)
        print_table(_HEADER, rows)
    shortcut, without = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"\nGeometric mean: {shortcut:.1f} times as fast, and {without:.1f} with no shortcut.")
    spark.stop()


def start(master: str, driver: str = "2g", executor: str = "8g") -> SparkSession:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.executor.memory": executor,
        "spark.driver.memory": driver,
    }
    spark = SparkSession.builder.master(master).config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def load(spark: SparkSession, name: str, folder: Path, scratch: Path) -> DataFrame:
    """Arrays of distinct integers, as Spark ML needs them, in a partition for each core."""
    if name == "generated":
        save_generated(scratch / "generated.parquet")
        frame = spark.read.parquet(str(scratch / "generated.parquet"))
    else:
        lines = spark.read.text(str(folder / f"{name}.dat"))
        frame = lines.select(functions.split(functions.trim("value"), " +").alias("items"))
    items = functions.array_distinct(frame["items"].cast("array<int>")).alias("items")
    frame = frame.select(items).repartition(spark.sparkContext.defaultParallelism).cache()
    frame.count()
    return frame


def save_generated(path: Path) -> None:
    with pq.ParquetWriter(path, pa.schema({"items": pa.large_list(pa.int32())})) as writer:
        for batch in inner_of(bk.generate(baskets=GENERATED_BASKETS)).scan(Resources.of()):
            offsets, codes = batch.baskets.trimmed()
            items = batch.names.to_arrow().cast(pa.int32()).take(codes)
            writer.write_table(pa.table({"items": pa.LargeListArray.from_arrays(offsets, items)}))


def compare(
    name: str, frame: DataFrame, patience: float, ratios: list[tuple[float, float]]
) -> list[str]:
    least, total = LEAST_COUNTS[name], frame.count()
    engines = [bk.SparkEngine(), bk.SparkEngine(gather_below=0)]
    few = frame.limit(_WARM_UP_BASKETS).repartition(2)
    for _ in range(_REPEATS):
        with_spark_ml(few, 20, _WARM_UP_BASKETS, patience)
        with_basketry(few, 20, engines[1])

    ours = [[timed(with_basketry, frame, least, e) for _ in range(_REPEATS)] for e in engines]
    their_seconds, itemsets = timed(with_spark_ml, frame, least, total, patience)
    over = "over " if itemsets is None else ""
    if itemsets is None:
        assert name == "generated", "Spark ML needs more --patience"
        their_seconds = patience
        itemsets = sum(bk.count(bk.generate(baskets=total), min_count=least).values())
    frame.unpersist()

    cells, speeds = [name, f"{least:,}", f"{itemsets:,}", f"{over}{their_seconds:.1f} s"], []
    for runs in ours:
        assert all(found == itemsets for _, (found, _) in runs), "the answers differ"
        seconds, (_, figures) = sorted(runs, key=lambda run: run[0])[_REPEATS // 2]
        speeds.append(their_seconds / seconds)
        cells += [f"{seconds:.2f} s", f"{over}{speeds[-1]:.1f}"]
    ratios.append((speeds[0], speeds[1]))
    tasks = [group.seconds for group in chain(*(round_.groups for round_ in figures.rounds))]
    shuffled = sum(round_.shuffled_bytes for round_ in figures.rounds)
    return [*cells, format_size(shuffled), f"{max(tasks) / statistics.mean(tasks):.2f}"]


def with_spark_ml(frame: DataFrame, least: int, total: int, patience: float) -> int | None:
    alarm = threading.Timer(patience, frame.sparkSession.sparkContext.cancelAllJobs)
    alarm.start()
    try:
        # It rounds the product up, so half a basket less gives exactly that count.
        return FPGrowth(minSupport=(least - 0.5) / total).fit(frame).freqItemsets.count()
    except Py4JJavaError as error:
        if "cancelled" not in str(error):
            raise
        return None
    finally:
        alarm.cancel()


def with_basketry(frame: DataFrame, least: int, engine: bk.SparkEngine) -> tuple[int, Any]:
    with bk.mine(frame, min_count=least, engine=engine) as itemsets:
        return itemsets.to_spark().count(), itemsets.figures


def transform(frame: DataFrame) -> str:
    """Scores carts with the model of `basketry.compat.spark`."""
    model = compat.FPGrowth(minSupport=9 / frame.count(), minConfidence=0.15).fit(frame)
    rules, carts = model.associationRules.count(), frame.union(frame).limit(_CARTS).repartition(2)
    seconds, _ = timed(lambda: model.transform(carts).selectExpr("sum(size(prediction))").first())
    return f"transform scores {_CARTS:,} carts against {rules:,} rules in {seconds:.1f} s."


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


if __name__ == "__main__":
    main()
