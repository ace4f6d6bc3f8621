"""The driver's program for test_spark.py."""

import sys
import time
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet
from pyspark.sql import SparkSession

import basketry as bk
from basketry.engines.spark.engine import SparkCluster

spark, shop = SparkSession.builder.getOrCreate(), sys.argv[1]
engine = bk.SparkEngine(spark, gather_below=0)
lines = pyarrow.csv.read_csv(shop)
sales = spark.createDataFrame(lines.to_pandas()).repartition(4)


def hosts_in_use():
    def name(_):
        import socket

        time.sleep(0.3)
        return socket.gethostname()

    return set(spark.sparkContext.range(4, numSlices=4).map(name).collect())


while hosts_in_use() != {"worker1", "worker2"}:
    pass

assert bk.related(sales, engine=engine) == bk.related(shop)

# The tasks cannot reach this file, so the driver reads it.
times = lines["Date"].cast("timestamp[ns]")
pyarrow.parquet.write_table(lines.append_column("Time", times), "/tmp/own.parquet")
own = bk.read("/tmp/own.parquet", date="Time")
assert bk.count(own, min_count=20, engine=engine) == bk.count(shop, min_count=20)

plan = SparkCluster._planned


def cut_before_the_search(cluster, round_, *rest):
    if round_.figures.name == "search groups":
        SparkCluster._planned = plan
        print("cut", flush=True)
        while not Path("/tmp/cut").exists():
            time.sleep(0.1)
    return plan(cluster, round_, *rest)


SparkCluster._planned = cut_before_the_search
with bk.rules(sales, min_count=5, engine=engine) as rules:
    assert rules.prune() == bk.rules(shop, min_count=5).prune()
print(*hosts_in_use())
