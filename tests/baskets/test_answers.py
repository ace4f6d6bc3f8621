"""The answers of a separate program, on public exports read with their other columns."""

import pandas as pd
import pytest

import basketry as bk
from basketry.api.front import inner_of
from basketry.model.attributes import values_of

RETAIL = {"basket": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"}


def retail(data, **options):
    return bk.read(data / "files/online-retail-2010-12", **RETAIL, **options)


def journey(data, **options):
    folder = data / "files/complete-journey"
    columns = {"basket": "basket_id", "item": "product_id", "products": folder / "products.parquet"}
    return bk.read(folder / "transactions.parquet", **columns, keep_returns=True, **options)


def bread(data, **options):
    return bk.read(data / "files/BreadBasket_DMS.csv", exclude="NONE", **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("read", "options", "min_count", "answer"),
    [
        (retail, {"where": "Country!=United Kingdom"}, 5, (112, 970, 200, 1349)),
        (retail, {"where": ["Country=France", "Country=Germany"]}, 4, (51, 530, 140, 735)),
        (
            retail,
            {"where": ["InvoiceDate>=2010-12-13", "UnitPrice>=2"]},
            20,
            (551, 1658, 107, 3198),
        ),
        (bread, {"date": "Date", "context": "weekday"}, 10, (9531, 101, 1077, 72_785)),
        (journey, {"level": "product_category"}, 1559, (155_848, 302, 2774, 7_347_695)),
        (journey, {"level": "department"}, 1559, (155_848, 30, 188, 1_418_836)),
    ],
)
def test_itemsets(data, read, options, min_count, answer):
    baskets = read(data, **options)
    items, found = (
        bk.mine(baskets, min_count=1, max_length=1),
        bk.mine(baskets, min_count=min_count),
    )
    assert (len(baskets), len(items), len(found), sum(row.count for row in found)) == answer


def test_a_split_at_a_date(data):
    assert [len(half) for half in retail(data).split("2010-12-15")] == [1175, 454]


def worth_by_pandas(data, pair):
    days = (data / "files/online-retail-2010-12").iterdir()
    lines = pd.concat(pd.read_csv(day, dtype={"InvoiceNo": str, "StockCode": str}) for day in days)
    lines = lines[lines.StockCode.isin(pair.antecedent + pair.consequent) & (lines.Quantity > 0)]
    sold = lines.eval("Sum = Quantity * UnitPrice").pivot_table(
        "Sum", "InvoiceNo", "StockCode", "sum"
    )
    cheaper = sold.dropna().min(axis=1)
    return pair.gain * min(cheaper.mean(), cheaper.median())


def test_values_and_customers(data):
    first, *_ = bk.best(retail(data, price="UnitPrice", customer="CustomerID"), within=None)
    assert (first.antecedent, first.consequent, first.customers) == (("22910",), ("22086",), 58)
    assert first.gain_value == pytest.approx(worth_by_pandas(data, first))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"price": "UnitPrice"}, {}], ids=["named", "plain"])
def test_by_value(data, options):
    found = bk.best(retail(data, **options), by="value", max_length=2)
    first, *_, last = found
    assert (*first.antecedent, *first.consequent, first.count) == ("22086", "22910", 87)
    for rule in (first, last):
        assert rule.gain_value == pytest.approx(worth_by_pandas(data, rule))


@pytest.mark.slow
def test_the_short_list_of_categories(data):
    source = journey(data, level="product_category")
    assert bk.best(source).settings["within"] == "size"
    found = bk.best(source, within=None)
    first, *_, last = found
    assert (len(found), sum(rule.count for rule in found)) == (20, 209_486)
    assert (*first.antecedent, *first.consequent) == (
        "BAKED BREAD/BUNS/ROLLS",
        "FLUID MILK PRODUCTS",
    )
    assert (first.count, round(first.gain, 3), round(last.gain, 3)) == (17_554, 9002.588, 4470.383)
    assert "Lines with no 'product_category', which were left out: 7,045." in found.notes


def test_categories_that_lie_in_several_departments(data):
    baskets = journey(data, level="product_category")
    items = inner_of(bk.best(baskets, across="department", alpha=None, top=1)).origin.items
    departments, _ = values_of(items.columns["department"])
    assert (departments.lengths > 1).sum() == 26
