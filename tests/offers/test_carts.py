"""`recommend_all` and `basketry recommend`: sources of carts, and formats of offers."""

import csv
import json

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

import basketry as bk
from basketry.analysis.recommending import OfferOptions
from basketry.pipeline.offers import recommend_saved
from basketry.pipeline.run import Run
from basketry.results import saved
from tests.helpers import SHOP, run
from tests.shortlist.cases import patterned_baskets

COLUMNS = [
    "basket",
    "rank",
    "item",
    "confidence",
    "lift",
    "count",
    "antecedent",
    "best_seller",
    "score",
]
PRODUCTS = SHOP.with_name("products.csv")


@pytest.fixture(scope="module")
def rules():
    return bk.related(SHOP)


def first_offers(rules, carts):
    frame = rules.recommend_all(carts, top=1).to_pandas()
    return list(zip(frame.basket, frame.item, strict=True))


@pytest.mark.parametrize("keys", [[7, 3], ["007", "3"], ["=1+1", "b"], [2**62 + 1, -5]])
def test_a_key_keeps_its_type_and_spelling(rules, keys):
    carts = pd.DataFrame({"cart_id": [*keys, keys[0]], "item": ["Gin", "Salsa", "Bananas"]})
    expected = list(zip(keys, ["Tonic water", "Tortilla chips"], strict=True))
    named = bk.read(carts, basket="cart_id", item="item")
    assert first_offers(rules, carts) == first_offers(rules, named) == expected


def test_keys_of_several_columns_and_of_rows(rules):
    lines = pd.DataFrame({"store": [1, 2], "till": [5, 5], "item": ["Gin", "Salsa"]})
    found = rules.recommend_all(lines, basket=["store", "till"], item="item", top=1)
    assert found.to_arrow().select(["store", "till"]).to_pydict() == {
        "store": [1, 2],
        "till": [5, 5],
    }
    assert [offer.basket for offer in found] == [(1, 5), (2, 5)]
    rows = pd.DataFrame({"order_id": ["x", "y"], "items": [["Gin"], []]})
    assert first_offers(rules, rows) == [("x", "Tonic water"), ("y", "Whole milk")]


@pytest.mark.parametrize(
    "text",
    [
        "order,date,item\nA7,2024-01-02,Gin\nA7,2024-01-02,Bananas\nA9,2024-01-03,Salsa\n",
        "order,count,item1,item2\nA7,2,Gin,Bananas\nA9,1,Salsa\n",
        'customer_id,order_id,items\n1,A7,"Gin,Bananas"\n1,A9,Salsa\n',
        "order_id,Gin,Bananas,Salsa\nA7,1,1,0\nA9,0,0,1\n",
    ],
)
def test_the_key_is_found_in_every_layout(rules, tmp_path, text):
    (tmp_path / "carts.csv").write_text(text)
    expected = [("A7", "Tonic water"), ("A9", "Tortilla chips")]
    assert first_offers(rules, tmp_path / "carts.csv") == expected


def test_a_file_with_no_header_has_keys_if_its_rows_start_with_ids(rules, tmp_path):
    rows = [f"{1001 + at},{'Gin,Bananas' if at % 2 else 'Salsa'}\n" for at in range(30)]
    (tmp_path / "carts.csv").write_text("".join(rows))
    expected = [("1001", "Tortilla chips"), ("1002", "Tonic water")]
    assert first_offers(rules, tmp_path / "carts.csv")[:2] == expected


def test_carts_are_read_as_the_baskets_were_but_for_conditions(tmp_path):
    options = {"basket": "Order", "item": "Product", "products": PRODUCTS, "level": "Category"}
    rules = bk.related(bk.read(SHOP, **options, where="Country=France", date="Date"))
    category = pd.read_csv(PRODUCTS, index_col=0).Category["Gin"]
    expected = [("9", rules.recommend(category)[0].item)]
    for header in ("Order,Product", "cart_id,sku"):
        (tmp_path / "carts.csv").write_text(f"{header}\n9,Gin\n9,Gin\n")
        assert first_offers(rules, tmp_path / "carts.csv") == expected


def test_carts_need_not_hold_what_was_excluded():
    rules = bk.related(bk.read(SHOP, exclude="Carrier bag"))
    assert rules.recommend_all(pd.DataFrame({"cart": [1, 1], "item": ["Gin", "Eggs"]})).notes == ()


def test_carts_of_codes_meet_rules_of_names():
    lines = pd.DataFrame({"order": [1, 1, 2, 2, 3], "sku": list("ababc")})
    lines["title"] = lines.sku.map({"a": "Gin", "b": "Tonic", "c": "Tea"})
    rules = bk.related(bk.read(lines, basket="order", item="sku", name="title"))
    assert first_offers(rules, lines[["order", "sku"]].head(1)) == [(1, "Tonic")]
    assert first_offers(rules, [["a"], ["Tonic"]]) == [(1, "Tonic"), (2, "Gin")]
    assert rules.recommend("a") == rules.recommend("Gin")


@pytest.mark.slow
def test_beyond_memory_and_with_no_carts(rules):
    tight = bk.related(SHOP, memory="16KB")
    frames = [own.recommend_all(SHOP).to_pandas() for own in (rules, tight)]
    one, other = (frame.sort_values(["basket", "rank"], ignore_index=True) for frame in frames)
    assert one.equals(other)
    assert len(one) == 5 * 1500
    assert rules.recommend_all([]).to_arrow().column_names == COLUMNS


def test_every_format_has_the_same_rows(rules, tmp_path):
    offers = rules.recommend_all([["Gin", "Salsa"], []], top=3)
    rows = offers.to_arrow().to_pylist()
    assert (list(rows[0]), len(offers)) == (COLUMNS, 6)
    assert offers.to_polars().to_dicts() == rows
    assert offers.to_pandas().antecedent.map(list).tolist() == [r["antecedent"] for r in rows]
    for name in ("o.csv", "o.jsonl", "o.parquet", "o.xlsx", "o.txt"):
        offers.write(tmp_path / name)
    assert pq.read_table(tmp_path / "o.parquet").to_pylist() == rows
    assert list(map(json.loads, (tmp_path / "o.jsonl").read_text().splitlines())) == rows
    expected = [(row["item"], row["count"], row["best_seller"]) for row in rows]
    frame = pd.read_csv(tmp_path / "o.csv")
    assert list(zip(frame.item, frame["count"], frame.best_seller, strict=True)) == expected
    cells = list(openpyxl.load_workbook(tmp_path / "o.xlsx").active.values)
    assert [(row[2], row[5], row[7]) for row in cells[1:]] == expected
    assert (tmp_path / "o.txt").read_text().splitlines() == repr(offers).splitlines()[1:]
    with pytest.raises(bk.BasketryError, match="not html"):
        offers.write(tmp_path / "o.html")
    for name in ("o.csv", "o.parquet"):
        with pytest.raises(bk.BasketryError, match="result"):
            bk.mine(tmp_path / name)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("ignore:The rules do not know")
def test_one_cart_from_a_file_gets_the_offers_of_the_loaded_rules(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "_ROWS_IN_A_CHUNK", 23)
    rules = bk.rules(patterned_baskets(seed), min_count=2, max_length=3, max_consequent=2)
    rules.write(path := str(tmp_path / "rules.parquet"))
    for cart in ([], ["0"], ["1", "2", "3"]):
        found = recommend_saved(Run({}), path, cart, OfferOptions(top=4))
        rows = [row for batch in found.document().batches for row in batch.to_pylist()]
        expected = [(o.item, o.count, list(o.antecedent)) for o in rules.recommend(cart, 4)]
        assert [(row["item"], row["count"], row["antecedent"]) for row in rows] == expected


@pytest.mark.slow
def test_the_command(rules, tmp_path):
    rules.write(path := tmp_path / "related.parquet")
    carts = "k;p\nA;Gin\nB;Salsa\nB;Tae\n"
    flags = ("--basket", "k", "--item", "p", "--top", 1, "--by", "evidence")
    done = run("recommend", path, "--carts", "-", *flags, input=carts)
    rows = [(row["basket"], row["item"]) for row in csv.DictReader(done.stdout.splitlines())]
    assert rows == [("A", "Tonic water"), ("B", "Tortilla chips")]
    assert "such as 'Tae'" in done.stderr
    assert "not both" in run("recommend", path, "--carts", SHOP, "--cart", "x", status=2).stderr
    for cart in (("--carts", SHOP), ("--cart", "Gin")):
        run("recommend", path, *cart, "-o", path, status=1)
    assert bk.load(path) == rules


def test_a_column_of_sizes_is_not_the_key_of_a_cart(file):
    carts = file("Item(s),Item 1,Item 2\n2,Gin,Limes\n1,Salsa,\n2,Gin,Eggs\n1,Eggs,\n")
    offers = bk.related(SHOP).recommend_all(carts, top=1).to_arrow()
    assert offers["basket"].to_pylist() == [1, 2, 3, 4]
