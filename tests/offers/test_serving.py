"""What a web shop and a warehouse rely on."""

import warnings

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import basketry as bk
from tests.helpers import SHOP, run

PRODUCTS = SHOP.with_name("products.csv")
CARTS = {907: ["Gin"], 12: ["Salsa"]}


@pytest.fixture(scope="module")
def rules():
    return bk.related(SHOP)


def items(offers):
    return [offer.item for offer in offers]


@pytest.mark.parametrize(
    "carts",
    [
        CARTS,
        pd.Series(CARTS),
        pd.DataFrame({"household_id": CARTS.keys(), "items": CARTS.values()}),
        pl.DataFrame({"household_id": list(CARTS), "products": list(CARTS.values())}),
    ],
    ids=["dict", "Series", "pandas", "Polars"],
)
def test_carts_keep_their_keys(rules, carts):
    found = rules.recommend_all(carts, top=1)
    assert [(o.basket, o.item) for o in found] == [(907, "Tonic water"), (12, "Tortilla chips")]
    assert found.to_arrow().schema.field("basket").type == pa.int64()


@pytest.mark.parametrize("by", ["evidence", "confidence"])
def test_exclude_only_and_best_sellers(rules, by):
    every = rules.recommend("Gin", 99, by=by)
    banned, stocked = ["Tonic water", "Unknown"], ["Limes", "Bananas", "Gin", "Unknown"]
    for options, expected in [
        ({"exclude": banned}, [o for o in every if o.item not in banned]),
        ({"only": stocked}, [o for o in every if o.item in stocked]),
        ({"only": []}, []),
    ]:
        assert rules.recommend("Gin", 4, by=by, **options) == expected[:4]
        assert items(rules.recommend_all([["Gin"]], top=4, by=by, **options)) == items(expected[:4])
    by_rules = rules.recommend("Gin", 99, by=by, best_sellers=False)
    assert set(items(by_rules)) == {rule.consequent[0] for rule in rules.filter(antecedent="Gin")}
    assert [o.score for o in every] == sorted((o.score for o in every), reverse=True)


@pytest.mark.slow
def test_a_model_by_category_takes_products_by_every_route(tmp_path):
    bk.related(SHOP, products=PRODUCTS, level="Category").write(saved := tmp_path / "m.parquet")
    category = pd.read_csv(PRODUCTS).set_index("Product").Category["Gin"]
    model = bk.load(saved)
    expected = model.recommend(category, 3)
    assert not expected[0].best_seller
    assert model.recommend("Gin", 3) == expected
    assert items(model.recommend_all([["Gin"]], top=3)) == items(expected)
    assert (
        run("recommend", saved, "--cart", "Gin").stdout
        == run("recommend", saved, "--cart", category).stdout
    )


def test_unknown_items_get_one_warning_in_all():
    rules = bk.related(SHOP)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for number in range(50):
            rules.recommend(["Gin", f"new {number}"])
    assert len(caught) == 1


def test_ids_with_and_without_a_decimal_point_are_one_item(tmp_path):
    for name, kind in (("a", pa.int64()), ("b", pa.float64())):
        lines = {
            "order": [f"{name}{n // 2}" for n in range(8)],
            "item": pa.array([1082185, 7] * 4).cast(kind),
        }
        pq.write_table(pa.table(lines), tmp_path / f"{name}.parquet")
    found = bk.mine(tmp_path, basket="order", item="item", min_count=1)
    assert {row.itemset: row.count for row in found} == {(7,): 8, (1082185,): 8, (7, 1082185): 8}


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("form", ["to_arrow", "to_pandas", "to_polars"])
def test_rules_from_a_table_give_the_same_offers(form, flat):
    rules = bk.rules(SHOP, min_count=10, max_length=2)
    served = bk.load(getattr(rules, form)(flat=flat), total=rules.total)
    assert served == rules
    assert served.recommend(["Gin", "Salsa"], 3) == rules.recommend(["Gin", "Salsa"], 3)


def test_a_curated_table_of_companions(rules):
    frame = rules.to_pandas(flat=True)
    assert (
        frame.groupby("antecedent").gain.rank(method="first", ascending=False).tolist()
        == frame["rank"].tolist()
    )
    served = bk.load(frame[frame.consequent != "Tonic water"])
    assert (served.total, items(served.recommend("Gin", 1))) == (1500, ["Limes"])
    with pytest.raises(bk.InputError, match="lacks the columns 'count'"):
        bk.load(frame.drop(columns="count"))
    with pytest.raises(bk.InputError, match="No baskets could give"):
        bk.load(frame, total=5)
