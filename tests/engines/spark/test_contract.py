"""The contract of tests/mining/, on executors."""

import pytest

import basketry as bk
from tests import oracle
from tests.engines.matrix import ALGORITHMS_AND_TARGETS
from tests.engines.spark.support import ON_SPARK, frame_of, last_job
from tests.helpers import SHOP, counts_of, rule_counts_of
from tests.mining.cases import ALGORITHMS, TARGETS, random_baskets
from tests.shortlist.cases import check, check_export, patterned_baskets

pytestmark = ON_SPARK

SHORT_SEEDS = (14, 19, 6, 13)
"""Their itemsets are short, which saves `apriori` many rounds."""


@pytest.mark.parametrize(("algorithm", "target"), ALGORITHMS_AND_TARGETS)
def test_every_target(spark, executors, algorithm, target):
    case = TARGETS.index(target)
    seed = SHORT_SEEDS[case] if algorithm == "apriori" else 4 * ALGORITHMS.index(algorithm) + case
    baskets, min_count = random_baskets(seed)
    options = {"target": target, "algorithm": algorithm, "partitions": [None, 3][case % 2]}
    with bk.mine(
        frame_of(spark, baskets), min_count=min_count, engine=executors, **options
    ) as found:
        assert counts_of(found) == oracle.itemsets(baskets, min_count, target) != {}
        assert any(round_.shuffled_bytes for round_ in found.figures.rounds[1:])


@pytest.mark.parametrize(("algorithm", "target"), ALGORITHMS_AND_TARGETS)
def test_every_target_with_the_shortcut(spark, algorithm, target):
    baskets, min_count = random_baskets(40 + TARGETS.index(target))
    options = {"min_count": min_count, "target": target, "algorithm": algorithm}
    found = bk.mine(frame_of(spark, baskets), **options)
    assert counts_of(found) == oracle.itemsets(baskets, min_count, target)


@pytest.mark.parametrize("target", ["all", "closed"])
def test_rules(spark, executors, target):
    baskets, _ = random_baskets(15)
    options = {"min_confidence": "0.6", "max_consequent": 2, "target": target}
    with bk.rules(frame_of(spark, baskets), min_count=4, engine=executors, **options) as rules:
        assert rule_counts_of(rules) == oracle.rules(baskets, 4, **options) != {}


def test_lengths_and_count(spark, executors):
    baskets, min_count = random_baskets(52)
    options = {"target": "closed", "min_length": 2, "max_length": 3}
    census = bk.count(frame_of(spark, baskets), min_count=min_count, engine=executors, **options)
    assert census == oracle.census(oracle.itemsets(baskets, min_count, **options)) != {}


def test_a_threshold_is_chosen_as_on_one_machine(spark):
    baskets, _ = random_baskets(3)
    found, expected = bk.mine(frame_of(spark, baskets)), bk.mine(baskets)
    assert (found, found.notes) == (expected, expected.notes)


def test_an_explosion_is_counted_or_refused(spark, executors):
    frame, options = frame_of(spark, [list(range(100))] * 2), {"min_count": 2, "engine": executors}
    assert sum(bk.count(frame, **options).values()) == 2**100 - 1
    with pytest.raises(bk.BasketryError, match="target='closed'"):
        bk.mine(frame, **options)
    with pytest.raises(bk.BasketryError, match=r"son.*`algorithm='auto'`"):
        bk.mine(frame, algorithm="son", **options)


def test_retail_gives_the_local_rows(data, executors):
    path = data / "benchmark" / "retail.dat"
    with bk.mine(path, min_count=9, engine=executors) as found:
        assert len(found) == 240_852
        assert found == bk.mine(path, min_count=9)


def test_the_reduced_baskets_are_gathered_only_below_the_size(spark, monkeypatch):
    """Unique items make the source large, and none of them is frequent."""
    frame = spark.range(0, 20_000, 1, 2).selectExpr("array(id % 2, id % 3 + 2, id + 10) as items")

    def jobs_of(size):
        before = last_job(spark)
        census = bk.count(frame, min_count=9, engine=bk.SparkEngine(spark, gather_below=size))
        assert census == {1: 5, 2: 6}
        return last_job(spark) - before

    within_the_search = jobs_of("1KB")  # baskets far over the size get no job to reduce them
    monkeypatch.setattr("basketry.engines.spark.engine._MOST_SHRINKING", 10**6)
    in_a_job_of_their_own = jobs_of("1KB")
    assert jobs_of("1MB") < jobs_of("150KB") < in_a_job_of_their_own
    assert within_the_search < in_a_job_of_their_own


def test_the_short_list_and_its_verdicts(spark, executors):
    baskets = patterned_baskets(1)
    frame, running = frame_of(spark, baskets), {"engine": executors}
    found = check(baskets, running, frame, top=8, max_length=3, within="size", alpha=None)
    assert max(len(rule.antecedent) for rule in found) == 2
    assert all(round_.shuffled_bytes for round_ in found.figures.rounds if "rules" in round_.name)
    assert list(found.validate(frame)) == list(found.validate(baskets))


def test_an_export_with_its_other_columns(spark, executors):
    check_export(spark.read.csv(str(SHOP), header=True, inferSchema=True), {"engine": executors})


@pytest.mark.parametrize("rare_items", [10, 100_000])
def test_items_are_counted_while_they_are_read_unless_a_task_has_too_many(
    spark, executors, rare_items
):
    baskets = [["tea", "jam"]] * 10 + [
        ["tea", f"a rare item, number {n}"] for n in range(rare_items)
    ]
    one, other = (
        spark.createDataFrame([(basket,) for basket in own], "items array<string>").coalesce(1)
        for own in (baskets[:10], baskets[10:])
    )
    with bk.mine(one.union(other), min_count=10, engine=executors) as found:
        assert counts_of(found) == counts_of(bk.mine(baskets, min_count=10))
        assert (found.figures.rounds[0].shuffled_bytes > 0) == (rare_items > 10)
