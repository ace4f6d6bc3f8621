"""Results that Spark holds."""

import csv
import gzip
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import basketry as bk
from basketry.engines.spark.datasets import OnDriver, collect, fetched
from basketry.engines.spark.versions import table_of as fetched_table
from basketry.pipeline.run import Run
from basketry.writers.output import ResultOutput
from tests.engines.spark import support
from tests.engines.spark.support import ON_SPARK, cached_datasets, frame_of, last_job, table_of
from tests.helpers import SHOP

pytestmark = ON_SPARK

HOSTILE = ["=1+1", "<script>", "a,b", '"q"', "a\tb", "line\nend", "é"]


@cache
def mined():
    """The shop's itemsets, from this machine and from the executors."""
    engine = bk.SparkEngine(support.session(), gather_below=0, fetch_limit="1KB")
    return bk.mine(SHOP, min_count=5), bk.mine(SHOP, min_count=5, engine=engine)


def rows_of(frame):
    return sorted(map(str, fetched_table(frame).to_pylist()))


def test_len_and_repr_start_no_job(spark):
    local, held = mined()
    before = last_job(spark)
    assert (len(held), repr(held), held._repr_html_()) == (
        len(local),
        repr(local),
        local._repr_html_(),
    )
    assert last_job(spark) == before


def test_too_many_rows_are_not_fetched_but_can_be_narrowed():
    local, held = mined()
    with pytest.raises(bk.BasketryError, match="`fetch_limit`"):
        held.sort()
    assert held.top(40, by="support").to_arrow() == local.top(40, by="support").to_arrow()
    least = local.top(12).to_arrow()["count"][-1].as_py()
    with held.filter(min_count=least) as few:
        assert few == local.filter(min_count=least)
        assert few.settings == local.filter(min_count=least).settings


def test_to_spark(spark):
    local, held = mined()
    assert held.to_spark().dtypes == [
        ("itemset", "array<string>"),
        ("count", "bigint"),
        ("support", "double"),
    ]
    expected = sorted(map(str, local.to_arrow().to_pylist()))
    assert rows_of(held.to_spark()) == rows_of(local.to_spark()) == expected


def test_to_spark_of_many_local_rows(spark):
    local = bk.mine([list("abcdefghijklmno")], min_count=1)
    found = local.to_spark().collect()
    assert len(found) == 2**15 - 1
    assert {tuple(row.itemset) for row in found} == {row.itemset for row in local}


def test_rules_of_itemsets_that_the_driver_cannot_hold(tmp_path):
    local, held = mined()
    options = {"min_confidence": 0.3, "min_lift": 1.2, "max_consequent": None, "min_count": 6}
    expected = bk.rules(local, **options)
    with bk.rules(held, **options) as rules:
        assert repr(rules) == repr(expected)
        rules.write(f"{tmp_path}/rules.parquet/")
    loaded = bk.load(tmp_path / "rules.parquet")
    assert table_of(loaded) == table_of(expected) != []
    assert loaded.settings == expected.settings


def test_a_folder_of_parts_is_guarded(tmp_path):
    local, held = mined()
    folder = tmp_path / "sets [1].parquet"
    held.write(f"{folder}/")
    assert bk.rules(bk.load(folder)) == bk.rules(local)
    with pytest.raises(bk.BasketryError, match="Open it with load"):
        bk.read(folder)
    with pytest.raises(bk.BasketryError, match="overwrite=True"):
        held.write(f"{folder}/")
    held.write(f"{folder}/", overwrite=True)
    assert bk.load(folder) == local

    max(folder.glob("part-*"), key=lambda part: part.stat().st_size).unlink()
    with pytest.raises(bk.BasketryError, match="no part missing"):
        bk.load(folder)
    (folder / "thesis.txt").write_text("precious")
    with pytest.raises(bk.BasketryError, match="will not delete"):
        held.write(f"{folder}/", overwrite=True)
    assert (folder / "thesis.txt").exists()


def test_the_input_is_never_overwritten(spark, file):
    folder = file("1 2\n1\n", "in/part-1.dat").parent
    with pytest.raises(bk.BasketryError, match="holds the input"):
        bk.mine(folder, min_count=1, engine="spark").write(
            f"{folder}/", format="csv", overwrite=True
        )


def test_text_parts_keep_hostile_names(spark, tmp_path):
    found = bk.mine(frame_of(spark, [HOSTILE, HOSTILE[:3]], "string"), min_count=1)
    found.write(f"{tmp_path}/sets.csv.gz/")
    rows = []
    for part in (tmp_path / "sets.csv.gz").glob("part-*.gz"):
        with gzip.open(part, "rt", encoding="utf-8") as text:
            rows += [(json.loads(r["itemset"]), int(r["count"])) for r in csv.DictReader(text)]
    expected = bk.mine([HOSTILE, HOSTILE[:3]], min_count=1)
    assert sorted(rows) == sorted((list(row.itemset), row.count) for row in expected)


def test_spark_reads_the_csv_parts_with_quotes_as_the_escape(spark, tmp_path):
    bk.mine(frame_of(spark, [["a", "b"]], "string"), min_count=1).write(f"{tmp_path}/sets.csv/")
    rows = spark.read.csv(str(tmp_path / "sets.csv"), header=True, escape='"').collect()
    assert sorted(json.loads(row.itemset) for row in rows) == [["a"], ["a", "b"], ["b"]]


def test_nothing_is_held_but_the_result_and_no_setting_changes(spark, executors):
    frame = frame_of(spark, [[1, 2, 3], [1, 2], [2, 3]])
    before, settings = cached_datasets(spark), spark.sql("SET").collect()
    with bk.rules(frame, min_count=1, engine=executors) as rules:
        assert cached_datasets(spark) == before + 1
    assert cached_datasets(spark) == before
    with pytest.raises(bk.BasketryError, match="were closed"):
        rules.to_arrow()
    with pytest.raises(bk.BasketryError, match="over 3 itemsets"):
        bk.mine(frame, min_count=1, max_results=3, engine=executors)
    assert (cached_datasets(spark), spark.sql("SET").collect()) == (before, settings)


def test_a_small_input_with_a_large_answer_leaves_the_driver(spark):
    engine = bk.SparkEngine(spark, fetch_limit="1MB")
    with bk.mine([range(21)] * 2, min_count=2, engine=engine) as found:
        assert len(found) == 2**21 - 1
        with pytest.raises(bk.BasketryError, match="`fetch_limit`"):
            found.to_arrow()


@pytest.mark.parametrize("hidden", ["_delta_log/0.json", ".git/HEAD", ".env", "_S", "old/.keep"])
def test_overwrite_spares_hidden_files(spark, file, tmp_path, hidden):
    file("old", "out/part-0.csv")
    precious = file("precious", f"out/{hidden}")
    with pytest.raises(bk.BasketryError, match="will not delete"):
        bk.mine([[1]], min_count=1, engine="spark").write(f"{tmp_path}/out/", overwrite=True)
    assert precious.exists()


@pytest.mark.parametrize("fetch_limit", [0, "1GB"])
def test_the_path_decides_between_a_file_and_a_folder(spark, tmp_path, fetch_limit):
    engine = bk.SparkEngine(spark, gather_below=0, fetch_limit=fetch_limit)
    for job in (bk.mine, bk.related):
        with job(SHOP, min_count=20, engine=engine) as found:
            for name in ("file.parquet", "folder.parquet/"):
                found.write(path := f"{tmp_path}/{job.__name__}-{name}")
                assert Path(path).is_dir() == name.endswith("/")
                assert table_of(bk.load(path)) == table_of(job(SHOP, min_count=20))


@pytest.mark.parametrize("extension", ["zst", "xz"])
def test_parts_that_spark_cannot_compress_are_refused_before_the_work(spark, tmp_path, extension):
    output, before = tmp_path / f"sets.csv.{extension}", last_job(spark)
    with (
        Run({"engine": bk.SparkEngine(spark)}, ResultOutput(f"{output}/")) as job,
        pytest.raises(bk.OutputError, match="no writer"),
    ):
        job.check_output()
    assert last_job(spark) == before
    bk.mine([["a"]], min_count=1, engine="spark").write(output)
    assert output.is_file()


def test_tasks_and_their_plan_keep_to_the_cap_on_address_space(spark, data):
    """The session has `spark.executor.pyspark.memory`, at 1,536 MB."""
    retail = data / "benchmark" / "retail.dat"
    with Run({"engine": bk.SparkEngine(spark, gather_below=0, task_memory="8GB")}) as job:
        job.engine.source(job.read(retail))
        assert 256 << 20 < job.engine.task_memory < 512 << 20


def test_the_output_of_a_large_round_comes_one_partition_at_a_time(spark, executors, monkeypatch):
    def only_the_reports(cells, **options):
        assert options == {"only_reports": True}
        return collect(cells, **options)

    monkeypatch.setattr("basketry.engines.spark.engine._MOST_AT_ONCE", 1)
    monkeypatch.setattr("basketry.engines.spark.engine.collect", only_the_reports)
    before, options = cached_datasets(spark), {"per": "weekday", "min_count": 5}
    assert bk.mine(SHOP, engine=executors, **options) == bk.mine(SHOP, **options)
    assert cached_datasets(spark) == before


def test_blocks_that_the_driver_sends_keep_their_order(spark):
    sent = OnDriver.of([[(np.array([number]),) for number in range(7)]]).uploaded(spark, 3)
    assert [int(own[0]) for (own,) in fetched(sent.frame)] == list(range(7))
