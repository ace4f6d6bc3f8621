"""Answers that were published, or on which independent miners agree."""

import csv

import pyarrow.compute as pc
import pytest

import basketry as bk
from tests.helpers import spelled

SIX = [list(basket) for basket in ("acgf", "ebh", "ecbi", "bce", "bface", "bcfa")]
MOST_TO_LIST = 10_000_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["chess", "mushroom", "connect", "retail", "T10I4D100K", "BMS-WebView-2"]
)
def test_benchmark_sets(data, name):
    table = (data / "benchmark" / "expected.tsv").read_text().splitlines()
    rows = [row for row in csv.DictReader(table, delimiter="\t") if row["dataset"] == name]
    baskets = bk.read(data / "benchmark" / f"{name}.dat")
    assert rows
    for row in rows:
        options = {"min_count": int(row["min_count"]), "target": row["target"]}
        assert sum(bk.count(baskets, **options).values()) == int(row["itemsets"])
        if int(row["itemsets"]) <= MOST_TO_LIST:
            counts = bk.mine(baskets, **options).to_arrow()["count"]
            assert (len(counts), pc.sum(counts).as_py()) == (
                int(row["itemsets"]),
                int(row["sum_of_counts"]),
            )


def test_six_baskets():
    assert spelled(bk.mine(SIX, min_count=2)) == {
        **{"b": 5, "c": 5, "e": 4, "a": 3, "f": 3, "bc": 4, "be": 4, "ab": 2, "bf": 2, "ce": 3},
        **{"ac": 3, "cf": 3, "af": 3, "bce": 3, "abc": 2, "bcf": 2, "abf": 2, "acf": 3, "abcf": 2},
    }
    closed = spelled(bk.mine(SIX, min_count=2, target="closed"))
    assert set(closed) == {"b", "c", "bc", "be", "bce", "acf", "abcf"}
    assert set(spelled(bk.mine(SIX, min_count=2, target="maximal"))) == {"bce", "abcf"}


@pytest.mark.parametrize("is_public", [False, True])
def test_divisors(request, is_public):
    if is_public:
        baskets = request.getfixturevalue("data") / "files" / "itemlist10000.txt"
    else:
        baskets = bk.generate(kind="divisors", baskets=10_000)
    assert len(bk.mine(baskets, min_count=1000)) == (35 if is_public else 45)
    sizes = [len(bk.mine(baskets, min_count=100, target=t)) for t in ("all", "closed", "maximal")]
    assert sizes == [23_161, 100, 50]
    largest = bk.mine(baskets, min_count=100, target="largest").sort()
    assert [(len(row.itemset), int(row.itemset[-1])) for row in largest] == [
        (12, n) for n in (60, 72, 84, 90, 96)
    ]
    right = [166, 137, 118, 110, 103] if is_public else [166, 138, 119, 111, 104]
    assert [row.count for row in largest] == right


def test_groceries(data):
    baskets = bk.read(data / "files" / "groceries.csv")
    sizes = [
        len(bk.mine(baskets, min_count=10, target=t))
        for t in ("all", "closed", "maximal", "largest")
    ]
    assert sizes == [13_492, 13_464, 7_794, 10]
    rules = bk.rules(baskets, min_count=10, min_confidence=0.5)
    assert len(rules) == 5_668
    assert len(bk.rules(baskets, min_count=10, min_confidence=0.5, max_consequent=None)) == 5_829
    assert len(bk.rules(baskets, min_count=10, min_confidence=0.8)) == 410
    (rule,) = rules.filter(antecedent=["curd", "yogurt"], consequent="whole milk", max_length=3)
    assert (
        rule.count,
        rule.support,
        rule.confidence,
        rule.lift,
        rule.leverage,
        rule.conviction,
    ) == pytest.approx((99, 0.01006609, 0.5823529, 2.279125, 0.005649443577, 1.782567290))


def test_bakery_and_spark_sample(data):
    baskets = bk.read(data / "files" / "BreadBasket_DMS.csv", exclude="NONE")
    rules = bk.rules(baskets, min_count=10, min_confidence=0.2)
    (toast,) = rules.filter(antecedent="Toast", consequent="Coffee", max_length=2)
    assert (len(rules), toast.count, toast.antecedent_count, toast.consequent_count) == (
        292,
        224,
        318,
        4528,
    )
    sample = bk.mine(data / "files" / "sample_fpgrowth.txt", min_support=0.2)
    assert (len(sample), len(bk.rules(sample, min_confidence=0.8))) == (54, 85)
