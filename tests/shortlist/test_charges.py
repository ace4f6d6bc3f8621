"""Postage and its like are counted, but are no advice."""

import pandas as pd
import pytest

import basketry as bk
from basketry.model.arrays import Texts
from basketry.values.charges import are_charges
from tests.helpers import SHOP


@pytest.fixture(scope="module")
def lines():
    """Postage goes with all pasta, and with every third order."""
    lines = pd.read_csv(SHOP)
    sent = lines[(lines.Product == "Spaghetti") | (lines.Order % 3 == 0)].drop_duplicates("Order")
    return pd.concat([lines, sent.assign(Product="POSTAGE", Quantity=1, Price=4.5)])


def test_the_names():
    charges = ["POSTAGE", "DOTCOM POSTAGE", "Next Day Carriage", "Shipping & Handling", "Tip"]
    charges += ["Bank Charges", "Delivery fee (D1)", "Versandkosten", "ENVÍO", "送料"]
    products = ["Baby carriage", "Shipping box", "Postage stamps", "Felt tip", "Porto", "Coffee"]
    products += ["Kiki's Delivery Service", "Entrance fee", "USB charger", ""]
    names = charges + products
    assert are_charges(Texts.of(names)).tolist() == [name in charges for name in names]


def test_a_charge_is_counted_but_is_in_no_finding_unless_it_is_named(lines):
    assert ("POSTAGE",) in [row.itemset for row in bk.mine(lines, min_count=20)]
    found = bk.best(lines)
    assert len(found) > 5
    assert not [row for row in found if "POSTAGE" in row.antecedent + row.consequent]
    assert ["'POSTAGE'" in note for note in found.notes if note.code == "charges"] == [True]
    for option in ("antecedent", "consequent"):
        first = bk.best(lines, **{option: "POSTAGE"})[0]
        assert {*first.antecedent, *first.consequent} == {"POSTAGE", "Spaghetti"}


def test_a_charge_is_never_offered_or_expected(lines, tmp_path):
    bk.related(lines).write(tmp_path / "related.parquet")
    for rules in (bk.related(lines), bk.load(tmp_path / "related.parquet"), bk.follows(lines)):
        assert ("POSTAGE",) not in [row.consequent for row in rules]
        offers = [offer.item for offer in rules.recommend(["Spaghetti"], top=100)]
        assert len(offers) > 10
        assert "POSTAGE" not in offers
    assert "POSTAGE" not in {row.item for row in bk.next_basket(lines)}
    assert bk.evaluate(lines).baskets == bk.evaluate(SHOP).baskets
    with_it, without = (bk.evaluate(own, next_basket=True) for own in (lines, SHOP))
    assert with_it.best_seller_recall == without.best_seller_recall


def test_plain_rules_list_a_charge_but_do_not_offer_it(lines):
    for rules in (bk.rules(lines, min_count=20), bk.rules(bk.mine(lines, min_count=20))):
        assert (("Spaghetti",), ("POSTAGE",)) in [(r.antecedent, r.consequent) for r in rules]
        assert "POSTAGE" not in [offer.item for offer in rules.recommend(["Spaghetti"], top=100)]
    asked = bk.rules(lines, min_count=20, consequent="POSTAGE")
    assert asked.recommend(["Spaghetti"])[0].item == "POSTAGE"


def test_a_charge_of_one_group_is_no_best_seller_for_another(lines):
    lines = lines[(lines.Product != "POSTAGE") | (lines.Country == lines.Country.mode()[0])]
    offers = bk.related(lines, per="Country").recommend(["Gin"], group="Peru", top=100)
    assert len(offers) > 10
    assert "POSTAGE" not in [offer.item for offer in offers]


def test_without_money_it_is_an_item_like_any_other(lines):
    found = bk.best(lines.drop(columns="Price"))
    assert {"POSTAGE", "Spaghetti"} in [{*row.antecedent, *row.consequent} for row in found]
