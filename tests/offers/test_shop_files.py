import csv
import io

import pandas as pd
import pytest

import basketry as bk
from tests.helpers import SHOP, run

BASKETS = [["T-R", "T-B", "C-1"]] * 20 + [["T-B", "C-1", "X-9"]] * 20 + [["M-1"]] * 200
BASKETS += [["M-1", "S-1"]] * 3
EXPORT = """Handle,Title,Option1 Value,Variant SKU
tee,"Tee, ""classic\"\"",Green,T-G
tee,,Red,T-R
tee,,Blue,T-B
cap,Cap,Default Title,C-1
mug,Mug,Default Title,M-1
"""


def orders(column):
    lines = [(f"#{1000 + n}", sku) for n, own in enumerate(BASKETS) for sku in own]
    return pd.DataFrame(lines, columns=["Order", column])


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def test_shopify_gets_handles_with_their_own_titles(tmp_path):
    orders("Lineitem sku").to_csv(tmp_path / "orders.csv", index=False)
    (tmp_path / "products.csv").write_text(EXPORT)
    words = "related", tmp_path / "orders.csv", "--format", "shopify"
    assert "as --products" in run(*words, status=2).stderr
    done = run(*words, "--products", tmp_path / "products.csv")
    header, *rows = rows_of(done.stdout)
    assert header[:2] == ["Handle", "Title"]
    assert header[2].endswith("product_recommendation.complementary_products)")
    assert rows == [["cap", "Cap", "tee"], ["tee", 'Tee, "classic"', "cap"]]
    assert "Note: Left out 1 product whose key in the shop is unknown: 'X-9'" in done.stderr


def test_woocommerce_gets_skus_or_ids(tmp_path):
    def written(lines, **options):
        bk.related(lines, **options).write(tmp_path / "w.csv", format="woocommerce")
        return rows_of((tmp_path / "w.csv").read_text())

    assert written(orders("SKU"), top=1)[:2] == [["SKU", "Cross-sells"], ["C-1", "T-B"]]
    products = {"SKU": ["T-R", "T-B", "C-1", "X-9"], "Parent": ["T", "T", "", ""]}
    assert ["C-1", "T, X-9"] in written(orders("SKU"), products=pd.DataFrame(products))
    by_id = orders("Product ID")
    by_id["Product ID"] = by_id["Product ID"].factorize()[0] + 11
    assert written(by_id, top=1)[:2] == [["ID", "Cross-sells"], ["11", "id:12"]]
    with pytest.raises(bk.OptionError, match="SKU or its ID"):
        written(orders("Product"))
    with pytest.warns(UserWarning, match="would run"):
        assert "=1" not in [row[0] for row in written(orders("SKU").replace("X-9", "=1"))]


@pytest.mark.slow
def test_one_customers_habit_does_not_go_in(tmp_path):
    lines = pd.read_csv(SHOP).rename(columns={"Product": "SKU"})
    lines.to_csv(tmp_path / "shop.csv", index=False)
    found = dict(rows_of(run("related", tmp_path / "shop.csv", "--format", "woocommerce").stdout))
    assert found["Gin"].startswith("Tonic water")
    assert "Nappies" not in found
    assert "as related" in run("best", SHOP, "--format", "woocommerce", status=2).stderr
