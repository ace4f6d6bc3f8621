"""What a rule is said to be worth."""

import numpy as np
import pandas as pd
import pytest

import basketry as bk
from tests.helpers import run


def bike_shop(*more):
    """Half of the bikes go with a mudguard, which is the rarer of the two."""
    orders = [[("Bike", 1, 500), ("Mudguard", 1, 20)]] * 50 + [[("Bike", 1, 500)]] * 50
    orders += [[(f"Part {n % 9}", 1, 5)] for n in range(400)] + list(more)
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(len(orders)) % 90, "D")
    rows = [(number, days[number], *line) for number, own in enumerate(orders) for line in own]
    return pd.DataFrame(rows, columns=["Order", "Date", "Product", "Quantity", "Price"])


def first_by_value(lines):
    return next(iter(bk.best(lines, by="value")))


def test_a_pair_runs_from_the_dearer_side_and_is_worth_its_add_on():
    rule = first_by_value(bike_shop())
    assert (rule.antecedent, rule.consequent, rule.gain_value) == (
        ("Bike",),
        ("Mudguard",),
        40 * 20,
    )
    (rule,) = bk.best(bk.read(bike_shop(), price="Price"))
    assert (rule.antecedent, rule.gain_value) == (("Mudguard",), 40 * 20)


@pytest.mark.parametrize("order", [["Mudguard"], ["Bike"], ["Bike", "Mudguard"]], ids=str)
def test_one_huge_order_does_not_double_it(order):
    rule = first_by_value(bike_shop([(item, 10_000, 20) for item in order]))
    assert (rule.antecedent, rule.gain_value) == (("Bike",), pytest.approx(800, rel=0.03))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "shown"),
    [
        (lambda own: own.assign(Price="£" + own["Price"].astype(str)), "£800"),
        (lambda own: own.assign(Currency="EUR"), "800.00 EUR"),
        (lambda own: own.rename(columns={"Price": "Price ($)"}), "$800"),
        (lambda own: own, "worth 800"),
    ],
)
def test_a_value_is_read_with_its_currency_and_period(change, shown, file, tmp_path):
    path = file(change(bike_shop()).to_csv(index=False))
    (found := bk.best(path, by="value")).write(tmp_path / "best.parquet")
    for text in (repr(found), repr(bk.load(tmp_path / "best.parquet"))):
        assert shown in " ".join(text.split())
        assert "from 2025-01-01 to 2025-03-31" in " ".join(text.split())
    run("report", path, "--holdout", "2025-03-30", "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "from 1 Jan 2025 to 29 Mar 2025" in page
    assert ("worth <b>£" in page) == ("£" in shown)


def test_equal_values_go_by_the_stated_order():
    """The gains are 45, 17 and 32 eighteenths, and the values are none that a float holds."""
    orders = [("ab", 5.44)] * 3 + [("cd", 14.4)] + [("ef", 7.65)] * 2 + [("z", 1)] * 12
    rows = [(number, item, value) for number, (own, value) in enumerate(orders) for item in own]
    lines = pd.DataFrame(rows, columns=["Order", "Product", "Total"])
    found = list(bk.best(bk.read(lines, value="Total"), by="value", alpha=None, within=None))
    assert [(rule.antecedent, rule.gain_value) for rule in found] == [((x,), 13.6) for x in "ace"]


@pytest.mark.slow
def test_postage_is_not_what_online_retail_is_worth(data):
    rules = list(bk.best(data / "files/online-retail-2010-12", by="value"))
    assert len(rules) == 20
    assert not any("DOTCOM" in item for rule in rules for item in rule.antecedent + rule.consequent)
