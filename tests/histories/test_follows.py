"""`follows` is held against its definition, with every shuffle written out."""

import random
from collections import Counter, defaultdict
from itertools import pairwise, permutations, product
from statistics import median

import pandas as pd
import pytest

import basketry as bk
from tests.histories.shops import ROLES, habits, lines_of


def sequels(history, days):
    """For each basket that something follows: its items, and the days until each later item."""
    for at, (day, basket) in enumerate(history):
        later = history[at + 1 :]
        later = [own for own in later if own[0] <= day + days] if days else later[:1]
        if later:
            yield basket, {item: then - day for then, items in later[::-1] for item in items}


def expected_rows(histories, days):
    firsts, seconds, shuffled, total = Counter(), Counter(), Counter(), 0
    gaps, buyers = defaultdict(list), defaultdict(set)
    for who, history in enumerate(histories):
        for basket, later in sequels(history, days):
            total += 1
            firsts.update(basket), seconds.update(later.keys())
            for pair in product(basket, later):
                gaps[pair].append(later[pair[1]]), buyers[pair].add(who)
        times, baskets = zip(*history, strict=True)
        for order in (orders := list(permutations(baskets))):
            for basket, later in sequels(list(zip(times, order, strict=True)), days):
                shuffled.update(dict.fromkeys(product(basket, later), 1 / len(orders)))
    return {
        (x, y): (
            len(own),
            len(own) / firsts[x],
            len(buyers[x, y]),
            median(own),
            shuffled[x, y] / firsts[x],
            len(own) - firsts[x] * seconds[y] / total,
        )
        for (x, y), own in gaps.items()
        if len(own) >= 2 and len(own) * total > firsts[x] * seconds[y]
    }


@pytest.mark.parametrize("days", [None, 6])
@pytest.mark.parametrize(("seed", "memory"), [(0, None), (1, None), (2, "100KB")])
def test_the_rows_are_those_of_the_definition(seed, memory, days):
    histories = habits(seed, customers=40, items=9, days=20, visits=(1, 5))
    lines = lines_of(histories).sample(frac=1, random_state=seed)
    rows = bk.follows(lines, **ROLES, days=days, top=None, memory=memory)
    expected = expected_rows(histories, days)
    found = {
        (*r.antecedent, *r.consequent): (
            *(r.count, r.confidence, r.customers, r.days, r.baseline, r.gain),
        )
        for r in rows
    }
    assert found.keys() == expected.keys()
    assert any(x == y for x, y in found)
    for pair, figures in found.items():
        assert figures == pytest.approx(expected[pair], abs=1e-4)
    for row in bk.follows(lines, **ROLES, days=days, top=1):
        best = max(own[-1] for (x, _), own in expected.items() if (x,) == row.antecedent)
        assert row.gain == pytest.approx(best)


@pytest.mark.parametrize("days", [None, 20])
def test_habits_alone_are_not_taken_for_order(days):
    results = [bk.follows(lines_of(habits(seed, 80)), **ROLES, days=days) for seed in range(20)]
    assert all(map(len, results))
    assert sum(not all(row.habit for row in rows) for rows in results) <= 1


def test_a_planted_order_is_found():
    histories = habits(0)
    for history in histories[:90]:
        at = (len(history) - 1) // 2
        history[at][1].add("tent"), history[at + 1][1].add("pegs")
    found = [row for row in bk.follows(lines_of(histories), **ROLES) if not row.habit]
    assert [(row.antecedent, row.consequent, row.customers) for row in found] == [
        (("tent",), ("pegs",), 90)
    ]


@pytest.mark.parametrize("days", [None, 20])
@pytest.mark.parametrize("has_launch", [False, True])
def test_a_launch_or_a_withdrawal_is_not_taken_for_order(days, has_launch):
    histories = habits(5, 1500, visits=(2, 4))
    for day, basket in (own for history in histories for own in history):
        basket |= {"old"} if day < 100 else {"new"} if has_launch else set()
    rows = bk.follows(lines_of(histories), **ROLES, days=days, top=None)
    assert any(row.antecedent == ("old",) for row in rows)
    assert [row for row in rows if not row.habit] == []


def with_seasons(seed):
    """Two items sell all year, but one above all in a few weeks, and the other in the next."""
    histories, dice = habits(seed, 1000, items=10, visits=(4, 20)), random.Random(seed)
    for day, basket in (own for history in histories for own in history):
        for item, start in (("lantern", 90), ("tinsel", 110)):
            basket |= {item} if dice.random() < (0.5 if 0 <= day - start < 20 else 0.01) else set()
    return histories


@pytest.mark.parametrize("days", [None, 30])
@pytest.mark.parametrize("seed", range(3))
def test_a_season_is_not_taken_for_order(seed, days):
    rows = bk.follows(lines_of(with_seasons(seed)), **ROLES, days=days, top=None)
    (row,) = (r for r in rows if (*r.antecedent, *r.consequent) == ("lantern", "tinsel"))
    assert row.confidence > 1.5 * row.baseline
    assert [row for row in rows if not row.habit] == []


def test_an_order_is_found_within_a_season():
    histories = with_seasons(0)
    for history in histories[:600]:
        for (_, basket), (_, later) in pairwise(history):
            later |= {"candle"} if "lantern" in basket else set()
    rows = bk.follows(lines_of(histories), **ROLES)
    assert [(*r.antecedent, *r.consequent) for r in rows if not r.habit] == [("lantern", "candle")]


def test_the_options_that_name_items_and_levels():
    lines = lines_of(habits(3))
    whole = bk.follows(lines, **ROLES, top=None)
    for option, side in (("antecedent", 0), ("consequent", 1)):
        found = bk.follows(lines, **ROLES, top=None, **{option: "i07"})
        assert list(found) == [r for r in whole if (r.antecedent, r.consequent)[side] == ("i07",)]
    names = sorted(set(lines["product"]))
    products = pd.DataFrame({"product": names, "aisle": [name[:2] for name in names]})
    by_aisle = bk.follows(lines, **ROLES, products=products, level="aisle")
    assert list(by_aisle) == list(
        bk.follows(lines.assign(product=lines["product"].str[:2]), **ROLES)
    )


def test_baskets_without_a_customer_or_date_are_counted_and_left_out():
    lines = lines_of(habits(4, 50))
    strays = pd.DataFrame({"order": ["x", "y"], "customer": [None, "c1"], "product": "i00"})
    found = bk.follows(pd.concat([lines, strays.assign(date=[lines.date[0], pd.NaT])]), **ROLES)
    assert list(found) == list(bk.follows(lines, **ROLES))
    assert sum("left out" in note for note in found.notes) == 2


@pytest.mark.parametrize("job", [bk.follows, bk.next_basket])
def test_a_source_without_the_columns(job):
    with pytest.raises(bk.OptionError, match="Name `customer` and `date`"):
        job([["tea", "jam"], ["tea"]])
