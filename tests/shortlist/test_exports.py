"""`best` with values, customers, categories and context gives what brute force gives."""

import random
from fractions import Fraction
from itertools import chain, combinations

import pandas as pd
import pytest

import basketry as bk
from tests.helpers import SHOP
from tests.mining.cases import ScatteredEngine
from tests.shortlist import oracle
from tests.shortlist.cases import compare, patterned_baskets

SEEDS = [seed for seed in range(40) if len(set(chain(*patterned_baskets(seed)))) < 12][:15]
LINES = {"basket": "order", "item": "product"}


def export(seed):
    """Lines in no order. A category may lie in two departments, and a product may lose money."""
    dice, rows = random.Random(seed), []
    for order, basket in enumerate(patterned_baskets(seed)):
        customer = dice.choice(["", *"aaaabcdefgh"])
        store = dice.choice(["north", "south", "west"][: 1 + len(basket) % 3])
        for item in basket + basket[: dice.randint(0, 1)]:
            total = (item * 7 + seed) % 11 - 1 + dice.randrange(4) / 4
            rows.append(
                (
                    order,
                    f"p{item:02}",
                    total,
                    customer,
                    store,
                    f"c{item // 2:02}",
                    f"d{item % 5 // 2}",
                )
            )
    dice.shuffle(rows)
    names = ["order", "product", "total", "who", "store", "category", "department"]
    return pd.DataFrame(rows, columns=names)


def baskets_of(lines, column="product"):
    return list(lines.groupby("order")[column].agg(set))


def limits(seed):
    dice = random.Random(seed)
    return {
        "top": dice.choice([2, 6, 1000]),
        "alpha": dice.choice([1, None, None]),
        "max_length": 3,
    }


def each_way(seed):
    return [{}, {"engine": ScatteredEngine()}, {"memory": "32KB"}][seed % 3]


def check(lines, seed, read, asked, baskets=None, **told):
    source = bk.read(lines, **LINES, **read)
    found = bk.best(source, **asked, **limits(seed), **each_way(seed))
    return compare(found, oracle.best(baskets or baskets_of(lines), **told, **limits(seed)), seed)


def values_of(lines):
    sums = lines.groupby(["order", "product"])["total"].sum().map(Fraction)
    return [own.droplevel(0).to_dict() for _, own in sums.groupby("order")]


def customers_of(lines):
    return list(lines.groupby("order")["who"].first())


@pytest.mark.slow
@pytest.mark.parametrize("by", ["value", "baskets"])
def test_values(by):
    rows = 0
    for seed in [*SEEDS, 41, 42]:
        lines = export(seed)
        values = values_of(lines)
        told = {"values": values} if by == "value" else {}
        for rule in check(lines, seed, {"value": "total", "customer": False}, {"by": by}, **told):
            worth = oracle.worth(values, rule.antecedent, *rule.consequent)
            assert rule.gain_value == pytest.approx(rule.gain * worth)
            rows += 1
    assert rows > 50


def test_a_shortfall_is_worth_what_the_cheaper_item_usually_sells_for():
    rows = 0
    for seed in SEEDS:
        source = bk.read(lines := export(seed), **LINES, value="total")
        sold = lines.groupby(["product", "order"])["total"].sum().groupby("product")
        usual = sold.agg(["mean", "median"]).min(axis=1)
        every = list(bk.best(source, apart=True, within=None, alpha=None, top=1000))
        for rule in every:
            assert rule.gain_value == pytest.approx(
                rule.gain * usual[[*rule.antecedent, *rule.consequent]].min()
            )
        first = bk.best(
            source, apart=True, within=None, alpha=None, top=3, by="value", **each_way(seed)
        )
        assert [rule.gain_value for rule in first] == sorted(r.gain_value for r in every)[:3]
        rows += len(first)
    assert rows > 20


@pytest.mark.slow
@pytest.mark.parametrize(
    "asked", [{}, {"within": "size"}, {"apart": True}, {"consequent": "the commonest"}], ids=str
)
def test_the_design_effect(asked):
    rows = 0
    for seed in SEEDS[:9]:
        lines = export(seed)
        # Most baskets go to a customer by their first items, so that each has habits.
        habits = lines.groupby("order")["product"].transform(
            lambda own: "".join(sorted({*own})[:2])
        )
        lines["who"] = (habits + (lines["order"] % 4).astype(str)).where(lines["order"] % 7 > 0, "")
        if "consequent" in asked:
            asked = {"consequent": [lines["product"].mode()[0]]}
        told = asked | {"customers": customers_of(lines)}
        found = check(lines, seed, {"customer": "who"}, asked, **told)
        later = lines[lines["order"] % 3 > 0]
        how = found.settings["within"], "apart" in asked, customers_of(later)
        verdicts = [oracle.verdict(rule, baskets_of(later), *how)[1] for rule in found]
        assert [rule.verdict for rule in found.validate(later)] == verdicts
        rows += len(found)
    assert rows > 8


@pytest.mark.slow
def test_customers():
    rows = 0
    for seed in SEEDS:
        lines = export(seed)
        orders = list(zip(baskets_of(lines), lines.groupby("order")["who"].first(), strict=True))

        def customers(left, y, orders=orders):
            return len({who for basket, who in orders if who and {*left, y} <= basket})

        least = random.Random(seed).choice([2, 5, 8])
        asked = {"min_customers": least}

        def allows(left, y, least=least):
            return customers(left, y) >= least

        told = {"is_followed": allows, "customers": [who for _, who in orders]}
        for rule in check(lines, seed, {"customer": "who"}, asked, **told):
            assert rule.customers == customers(rule.antecedent, *rule.consequent)
            rows += 1
    assert rows > 30


@pytest.mark.slow
@pytest.mark.parametrize("level", ["product", "category"])
def test_across(level):
    rows = 0
    for seed in SEEDS:
        lines = export(seed)
        departments = lines.groupby(level)["department"].agg(set).to_dict()

        def allows(left, y, departments=departments):
            return not any(departments[x] & departments[y] for x in left)

        read = {} if level == "product" else {"level": level}
        asked = {"across": "department"}
        rows += len(check(lines, seed, read, asked, baskets_of(lines, level), allows=allows))
    assert rows > 10


@pytest.mark.slow
def test_several_levels_give_no_rule_with_two_of_one_product():
    rows, levels = 0, ["category", "department"]
    for seed in SEEDS:
        lines = export(seed)
        items = pd.DataFrame({level: f"{level}=" + lines[level] for level in levels})
        nested = set(map(frozenset, items.to_numpy()))
        baskets = baskets_of(items.assign(order=lines["order"]).melt("order"), "value")

        def allows(left, y, nested=nested):
            return nested.isdisjoint(map(frozenset, combinations([*left, y], 2)))

        rows += len(check(lines, seed, {"level": levels}, {}, baskets, allows=allows))
    assert rows > 20


@pytest.mark.slow
@pytest.mark.parametrize("apart", [False, True])
def test_within_a_column(apart):
    rows = 0
    for seed in SEEDS:
        lines = export(seed)
        stores = map(oracle.Stratum, lines.groupby("order")["store"].first())
        baskets = [{*own, store} for own, store in zip(baskets_of(lines), stores, strict=True)]
        asked = {"within": "store", "apart": apart}
        rows += len(check(lines, seed, {}, asked, baskets, **asked))
    assert rows > 30


@pytest.mark.slow
@pytest.mark.parametrize("consequents", [None, "store"])
def test_context_is_a_consequent_only_when_asked_for(consequents):
    rows = 0
    for seed in SEEDS:
        lines = export(seed)
        lines["shift"] = lines["who"].where(lines["who"] == "a", "")
        context = lines.groupby("order")[["store", "shift"]].first().to_numpy()
        baskets = [
            {*own, f"store={store}", *([f"shift={shift}"] if shift else [])}
            for own, (store, shift) in zip(baskets_of(lines), context, strict=True)
        ]

        def allows(left, y):
            if consequents:
                return y.startswith("store=") and any("=" not in x for x in left)
            return "=" not in y

        asked = {"consequent_in": consequents} if consequents else {}
        rows += len(
            check(lines, seed, {"context": ["store", "shift"]}, asked, baskets, allows=allows)
        )
    assert rows > 10


@pytest.mark.slow
def test_the_products_under_a_level_as_an_entry():
    rows = 0
    for seed in SEEDS:
        lines = export(seed)
        under = sorted(set(lines["product"][lines["department"] == "d0"]))
        side = ["antecedent_in", "consequent_in"][seed % 2]
        rows += len(check(lines, seed, {}, {side: "department=d0"}, **{side: under}))
    assert rows > 20


def test_pairs_that_are_apart_are_no_offers():
    with pytest.raises(bk.BasketryError, match="no offers"):
        bk.best([["a"], ["b"]] * 50, apart=True).recommend("a")


def test_a_condition_on_the_weekday():
    days = pd.read_csv(SHOP, parse_dates=["Date"]).groupby("Order").Date.min().dt.day_name()
    assert len(bk.read(SHOP, where="weekday=Saturday")) == (days == "Saturday").sum() > 0
