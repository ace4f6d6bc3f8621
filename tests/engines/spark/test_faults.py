"""Tasks fail and lose their executor, and the answer stays the same."""

import os
import signal
from pathlib import Path

import pytest

import basketry as bk
from tests import oracle
from tests.engines.spark.faults import fail_once
from tests.engines.spark.support import ON_SPARK, frame_of
from tests.helpers import counts_of
from tests.mining.cases import random_baskets

pytestmark = ON_SPARK

BASKETS, MIN_COUNT = random_baskets(7)
EXPECTED = oracle.itemsets(BASKETS, MIN_COUNT)


def _always_fail(folder, context):
    raise OSError("the disk is on fire")


def _executor_of_this_worker():
    process = os.getpid()
    while Path(f"/proc/{process}/comm").read_text().strip() != "java":
        process = int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])
    assert b"ExecutorBackend" in Path(f"/proc/{process}/cmdline").read_bytes()
    return process


def _kill_the_executor_once(folder, context):
    try:
        (folder / "killed").touch(exist_ok=False)
    except FileExistsError:
        return
    os.kill(_executor_of_this_worker(), signal.SIGKILL)


def kill_an_executor(spark):
    (process,) = (
        spark.sparkContext.parallelize([0], 1).map(lambda _: _executor_of_this_worker()).collect()
    )
    os.kill(process, signal.SIGKILL)


@pytest.mark.parametrize("algorithm", ["auto", "son"])
def test_tasks_that_fail_once(spark, executors, disturb, algorithm):
    folder = disturb(fail_once)
    frame = frame_of(spark, BASKETS)
    with bk.mine(frame, min_count=MIN_COUNT, algorithm=algorithm, engine=executors) as found:
        assert counts_of(found) == EXPECTED
    assert len(list(folder.glob("failed-*"))) >= 4  # each mapper and reducer of two rounds


def test_a_task_that_always_fails_gives_its_cause(spark, executors, disturb):
    disturb(_always_fail)
    with pytest.raises(bk.BasketryError, match=r"Spark failed: OSError: the disk is on fire$"):
        bk.mine(frame_of(spark, BASKETS), min_count=MIN_COUNT, engine=executors)


@pytest.mark.skipif(not Path("/proc/self/comm").exists(), reason="finds the executor in /proc")
def test_an_executor_killed_in_the_search_and_another_that_held_the_result(
    spark, executors, disturb
):
    folder = disturb(_kill_the_executor_once, only="search groups")
    with bk.mine(frame_of(spark, BASKETS), min_count=MIN_COUNT, engine=executors) as found:
        assert (folder / "killed").exists()
        kill_an_executor(spark)
        assert counts_of(found) == EXPECTED


def test_a_source_that_changes_when_computed_again_is_refused(spark, executors, tmp_path):
    from pyspark.sql import functions

    marker = tmp_path / "changed"
    items = functions.udf(lambda n: [n % 3, 9 if marker.exists() else 8], "array<long>")
    frame = spark.range(0, 100, 1, 2).select(items("id").alias("items"))
    with bk.mine(frame, min_count=1, engine=executors) as found:
        marker.touch()
        found._inner.store.persisted.data.frame.unpersist(blocking=True)
        with pytest.raises(bk.BasketryError, match="gave other rows"):
            found.to_arrow()
