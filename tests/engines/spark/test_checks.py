"""Pruning, testing, validating and recommending on the executors, with tasks that fail once."""

from decimal import Decimal
from functools import cache

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import basketry as bk
from basketry.analysis.recommending import OfferOptions
from basketry.analysis.shortlist import finder
from basketry.engines.spark.versions import table_of as fetched_table
from basketry.pipeline.offers import recommend_all
from basketry.pipeline.output import write_result
from basketry.pipeline.run import Run
from basketry.writers.output import ResultOutput
from tests.engines.matrix import check_groups, check_histories
from tests.engines.spark import support
from tests.engines.spark.faults import fail_once
from tests.engines.spark.support import ON_SPARK, assert_reads_alike, frame_of, table_of
from tests.helpers import SHOP
from tests.shortlist.cases import patterned_baskets

pytestmark = ON_SPARK

BASKETS = patterned_baskets(1)


def far(spark):
    """No result fits the driver, so whatever passes through it is an error."""
    return bk.SparkEngine(spark, gather_below=0, fetch_limit="1KB")


def test_the_rows_of_groups_need_not_pass_through_the_driver(spark, tmp_path):
    expected = bk.related(SHOP, per="weekday")
    with bk.related(SHOP, per="weekday", engine=far(spark)) as found:
        assert (len(found), found.notes) == (len(expected), expected.notes)
        assert found.to_spark().where("group = 'Monday'").count() == len(
            expected.filter(group="Monday")
        )
        found.write(f"{tmp_path}/days.parquet/")
        with pytest.raises(bk.BasketryError, match="`fetch_limit`"):
            list(found)
    assert sorted(map(repr, bk.load(tmp_path / "days.parquet"))) == sorted(map(repr, expected))


def test_the_batches_of_best_go_by_a_task_and_not_by_the_drivers_memory(spark, monkeypatch):
    rooms, search = [], finder.RuleSearch
    monkeypatch.setattr(finder, "RuleSearch", lambda *own: rooms.append(own[1]) or search(*own))
    found = bk.best(SHOP, engine=bk.SparkEngine(spark, task_memory="300MB"), memory="64GB")
    assert 0 < max(rooms) <= 300 << 20
    assert list(found) == list(bk.best(SHOP))


@cache
def rules():
    options = {"min_count": 6, "max_consequent": 2}
    return bk.rules(SHOP, **options), bk.rules(SHOP, engine=far(support.session()), **options)


def saved(result, path):
    with result:
        result.write(f"{path}/")
    assert path.is_dir()
    return table_of(bk.load(path))


def rows_of(table):
    return sorted(table.to_pylist(), key=lambda row: (row["basket"], row["rank"]))


def test_pruning_and_testing(disturb, tmp_path):
    local, held = rules()
    folder = disturb(fail_once)
    expected = local.prune().significant()
    with held.prune() as pruned:
        assert saved(pruned.significant(), tmp_path / "kept.parquet") == table_of(expected)
    assert 0 < len(expected) < len(local.prune()) < len(local)
    assert len(list(folder.glob("failed-*"))) >= 4


def test_validating(spark, disturb, tmp_path):
    local, held = rules()
    folder = disturb(fail_once, only="validate")
    later = list(map(list, bk.read(SHOP)))[-400:]
    found = held.validate(frame_of(spark, later, "string"))
    assert saved(found, tmp_path / "checked.parquet") == table_of(local.validate(later))
    assert list(folder.glob("failed-*"))


def test_checked_rules_that_fit_are_one_file_and_outlive_their_source(executors, tmp_path):
    with bk.rules(SHOP, min_count=20, engine=executors) as held:
        checked = held.prune().significant().validate(SHOP)
    checked.write(tmp_path / "few.parquet")
    assert (tmp_path / "few.parquet").is_file()
    assert checked == bk.rules(SHOP, min_count=20).prune().significant().validate(SHOP)


def test_companions_stay_on_the_executors(spark, disturb, tmp_path):
    disturb(fail_once, only="find companions")
    found = bk.related(SHOP, top=3, engine=far(spark))
    assert saved(found, tmp_path / "related.parquet") == table_of(bk.related(SHOP, top=3))


def test_a_split_with_no_key_and_the_hit_rate(spark, disturb):
    disturb(fail_once, only="split")
    frame = spark.createDataFrame([(basket,) for basket in BASKETS], "items array<long>")
    whole = bk.read(frame)
    whole._inner.scanner = None  # which is the driver's way to read them
    (earlier, later), expected = whole.split("30%"), bk.read(BASKETS).split("30%")
    found, local = (
        bk.related(earlier, engine=bk.SparkEngine(gather_below=0)),
        bk.related(expected[0]),
    )
    assert list(found) == list(local) != []
    assert found.evaluate(later) == local.evaluate(expected[1])


def test_offers_for_carts_with_keys_and_without(spark):
    related = bk.related(SHOP)
    lines = spark.read.csv(str(SHOP), header=True)
    carts = bk.read(lines, basket="Order", item="Product")
    with related.recommend_all(carts, top=2) as offers:
        expected = rows_of(related.recommend_all(SHOP, top=2).to_arrow())
        assert rows_of(fetched_table(offers.to_spark())) == expected

    lists = [["Gin"], [], ["Kale", "Salsa"], ["Butter"]]
    frame = spark.createDataFrame([(cart,) for cart in lists], "items array<string>")
    with related.recommend_all(frame) as offers:
        local = related.recommend_all(lists)
        assert (offers.to_arrow(), offers.notes) == (local.to_arrow(), local.notes)


def test_rules_that_the_driver_cannot_hold_give_offers(spark):
    local, held = rules()
    lines = spark.read.csv(str(SHOP), header=True).repartition(3)
    carts = bk.read(lines, basket="Order", item="Product")
    for options in ({"top": 3}, {"top": 40, "best_sellers": False, "exclude": ["Gin"]}):
        with held.recommend_all(carts, **options) as offers:
            expected = rows_of(local.recommend_all(SHOP, **options).to_arrow())
            assert rows_of(fetched_table(offers.to_spark())) == expected != []

    lists = [["Gin"], [], ["Kale", "Salsa"], ["Butter", "no such thing"]]
    frame = spark.createDataFrame([(cart,) for cart in lists], "items array<string>")
    with held.recommend_all(frame) as offers:
        expected = local.recommend_all(lists)
        assert fetched_table(offers.to_spark()).to_pylist() == expected.to_arrow().to_pylist()
        assert offers.notes == expected.notes != ()


def test_carts_that_were_collected_keep_their_keys(spark):
    from pyspark.sql import functions

    related = bk.related(SHOP)
    lines = spark.createDataFrame(
        [(70, "Gin"), (5, "Salsa"), (70, "Kale")], "household long, p string"
    )
    carts = lines.groupBy("household").agg(functions.collect_set("p").alias("items"))
    with related.recommend_all(carts, top=1) as offers:
        found = {row.basket: row.item for row in offers.to_spark().collect()}
    assert found == {70: "Tonic water", 5: "Tortilla chips"}


def test_offers_over_the_limit_as_a_folder_of_parts(spark, disturb, tmp_path):
    disturb(fail_once, only="recommend")

    related, output = bk.related(SHOP), ResultOutput(f"{tmp_path}/offers.parquet/")
    with Run({"engine": far(spark)}, output) as run:
        write_result(recommend_all(run, related._inner, SHOP, OfferOptions(top=1)), output)
    assert (tmp_path / "offers.parquet").is_dir()
    expected = related.recommend_all(SHOP, top=1).to_arrow()
    assert rows_of(pq.read_table(output.output)) == rows_of(expected)


def test_every_option_of_read_is_fitted_on_the_executors(spark, disturb, file):
    disturb(fail_once, only="read")
    days = ("01/02/2024", "13/02/2024", "02/03/2024")
    lines = (
        f"{n // 3};{days[n // 3 % 3]};p{n % 7};Name {n % 7 // 2};{n % 5},50;{n // 3 % 40};"
        + ("paid" if n % 3 == 0 and n % 7 else "")
        for n in range(600)
    )
    path = file("order;date;sku;title;price;age;status\n" + "\n".join(lines))
    options = {"basket": "order", "item": "sku", "name": "title", "price": "price", "bins": 3}
    options |= {"where": ["status=paid", "price>1"], "context": ["age", "month"]}
    assert_reads_alike(spark, path, min_count=5, **options)
    with pytest.raises(bk.BasketryError, match=r"line \d+: the column 'title' holds 'Name"):
        bk.mine(bk.read(path, basket="order", item="sku", price="title"), engine="spark")


def test_parquet_with_decimals_and_times(spark, tmp_path):
    sales = {
        "order": pa.array([Decimal(n // 3) for n in range(90)], pa.decimal128(9, 0)),
        "item": pa.array([Decimal(n % 4) / 4 for n in range(90)], pa.decimal128(30, 2)),
        "time": pa.array(
            [n // 3 * 10**14 + 1 for n in range(90)], pa.timestamp("ns", "Asia/Tokyo")
        ),
    }
    pq.write_table(pa.table(sales), tmp_path / "sales.parquet", row_group_size=40)
    options = {"basket": "order", "item": "item", "date": "time", "context": "weekday"}
    assert_reads_alike(spark, tmp_path / "sales.parquet", **options)


def test_rules_from_the_itemsets_of_spark_ml(spark):
    from pyspark.ml.fpm import FPGrowth

    model = FPGrowth(minSupport=29.5 / len(BASKETS)).fit(frame_of(spark, BASKETS))
    with bk.Itemsets.from_counts(model.freqItemsets, total=len(BASKETS)) as itemsets:
        assert table_of(bk.rules(itemsets)) == table_of(bk.rules(BASKETS, min_count=30)) != []


def test_counts_in_an_rdd_are_checked(spark):
    def from_rdd(*pairs):
        return bk.Itemsets.from_counts(spark.sparkContext.parallelize(pairs, 2), total=9)

    pairs = [((1,), 5), ((2,), 4), ((2, 1), 3)]
    assert bk.rules(from_rdd(*pairs)) == bk.rules(bk.Itemsets.from_counts(pairs, total=9))
    with pytest.raises(bk.BasketryError, match="counts of subsets"):
        bk.rules(from_rdd(*pairs[1:]))
    for last, fault in [(((1, 2), 3), "given twice"), (((1, 3), 6), "lower count")]:
        with pytest.raises(bk.BasketryError, match=fault):
            from_rdd(*pairs, last)


def test_a_spark_that_refuses_to_cache(spark, executors, monkeypatch):
    from pyspark.errors import AnalysisException

    def refuse(*_):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] PERSIST TABLE is not supported.")

    frame = frame_of(spark, BASKETS)
    monkeypatch.setattr(type(frame), "persist", refuse)
    monkeypatch.setattr(type(frame), "unpersist", refuse)
    with bk.mine(frame, min_count=30, engine=executors) as found:
        assert found == bk.mine(BASKETS, min_count=30)


def test_groups(spark, tmp_path):
    check_groups(bk.SparkEngine(spark, gather_below=0), tmp_path)


def test_histories(spark, tmp_path):
    check_histories(bk.SparkEngine(spark, gather_below=0), tmp_path)
