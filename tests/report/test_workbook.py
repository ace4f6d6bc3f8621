"""The buyers' workbook, held against pandas."""

import csv
import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import basketry as bk
from tests.helpers import SHOP, run, skip_unless_required
from tests.histories.shops import habits, lines_of


def sheets_of(source, tmp_path, **options):
    bk.report(source, tmp_path / "b.xlsx", **options)
    return pd.read_excel(tmp_path / "b.xlsx", sheet_name=None)


def test_the_figures_of_each_product(tmp_path):
    sheets = sheets_of(SHOP, tmp_path, products=SHOP.with_name("products.csv"), holdout=None)
    assert list(sheets) == ["Findings", "Products", "What changed", "Glossary"]
    lines, found = pd.read_csv(SHOP), sheets["Products"].set_index("Product").sort_index()
    lines["Sales"] = lines.Price * lines.Quantity
    orders = lines.groupby("Order")
    lines["Bought alone"] = orders.Product.transform("nunique") == 1
    lines["Rest of its basket"] = orders.Sales.transform("sum") - lines.Sales
    products = lines.groupby("Product")
    assert found.Sales.tolist() == pytest.approx(products.Sales.sum().tolist())
    assert found.Baskets.tolist() == products.size().tolist()
    for name in ("Bought alone", "Rest of its basket"):
        assert found[name].tolist() == pytest.approx(products[name].mean().tolist(), abs=0.006)
    assert found.loc["Spaghetti", "Companion 1"] == "Tomato sauce"
    assert pd.isna(found.loc["Nappies", "Companion 1"])
    assert found.Department.notna().all()
    first, best = sheets["Findings"].iloc[0], bk.best(SHOP, by="value")[0]
    assert (first.List, first.Worth) == ("Try first", pytest.approx(best.gain_value))
    assert {first.With, first["Also bought"]} == {*best.antecedent, *best.consequent}
    words = " ".join(sheets["Glossary"].Meaning).lower()
    assert not [word for word in ("substitute", "halo") if word in words]


@pytest.mark.parametrize("way", ["file", "frame", "earlier half", "by department"])
def test_an_order_that_a_credit_note_cancels_adds_nothing_to_the_sales(way, tmp_path):
    lines, options = pd.read_csv(SHOP), {}
    slip = lines.iloc[[500]].assign(Order=900_000, Quantity=80_000)
    credit = slip.assign(Order=900_001, Quantity=-80_000)
    refund = lines.iloc[[-1]].assign(Order=900_002, Quantity=-1)
    source = lines = pd.concat([lines, slip, credit, refund])
    if way == "file":
        lines.to_csv(source := tmp_path / "lines.csv", index=False)
    elif way == "earlier half":
        day = lines.Date.iloc[1000][:10]
        source, lines = bk.read(lines).split(day)[0], lines[lines.Date < day]
    elif way == "by department":
        products = pd.read_csv(SHOP.with_name("products.csv"))
        options = {"products": products, "level": "Department"}
        lines = lines.merge(products).assign(Product=lambda own: own.Department)
    found = sheets_of(source, tmp_path, **options)
    found = next(own.set_index(own.columns[0]) for own in found.values() if "Sales" in own)
    values = lines.Price * lines.Quantity
    for column, own in (("Sales", values), ("Returned", (-values).clip(lower=0))):
        assert found[column].to_dict() == pytest.approx(own.groupby(lines.Product).sum().to_dict())
    assert found.Sales.is_monotonic_decreasing


def test_a_line_of_no_quantity_is_no_return(tmp_path):
    lines = pd.read_csv(SHOP)
    lines["Total"] = lines.pop("Price") * lines.Quantity
    lines.loc[:9, "Quantity"] = 0
    assert "Returned" not in sheets_of(lines, tmp_path, value="Total")["Products"]


@pytest.mark.parametrize("is_planted", [False, True])
def test_what_the_same_customers_choose(is_planted, tmp_path):
    """Customers differ only in how much they buy, unless some like both teas, on other days."""
    dice, names = np.random.default_rng(0), [f"i{n}" for n in range(60)]
    histories = [
        [(day, set(dice.choice(names, 1 + who % 5))) for day in range(dice.integers(2, 12))]
        for who in range(600)
    ]
    for history in histories[:80] * is_planted:
        history[0][1].add("Assam"), history[1][1].add("Ceylon")
    found = sheets_of(lines_of(histories), tmp_path)["Products"].set_index("Product")
    chosen = found["Same customers also choose 1"].dropna().to_dict()
    assert chosen == ({"Assam": "Ceylon", "Ceylon": "Assam"} if is_planted else {})


def test_a_result_has_no_workbook(tmp_path):
    with pytest.raises(bk.OptionError, match="needs the baskets"):
        bk.report(bk.best(lines_of(habits(0, 20))), tmp_path / "b.xlsx")


@pytest.mark.slow
def test_names_are_text_in_libreoffice(tmp_path):
    if not (office := shutil.which("soffice")):
        skip_unless_required("this needs LibreOffice")
    names = ["=1+1", "+cmd|' /c calc'!A0", "007", "1e5", "3/4", "<r>x</r> &", "Crème"]
    (tmp_path / "o.jsonl").write_text("\n".join(map(json.dumps, [names] * 30 + [["tea"]] * 60)))
    run("report", tmp_path / "o.jsonl", "-o", tmp_path / "b.xlsx")
    as_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    words = office, profile, "--headless", "--convert-to", as_csv, "b.xlsx"
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    with (tmp_path / "b-Items.csv").open(encoding="utf-8") as file:
        assert {row["Item"] for row in csv.DictReader(file)} == {*names, "tea"}
