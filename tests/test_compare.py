"""`compare`, on data with something planted in it and on data with nothing."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest

import basketry as bk
from basketry.analysis.differences import candidates
from basketry.analysis.differences.counts import CustomerPairs
from tests.helpers import SHOP, run

ITEMS = 40
CHANCES = 0.3 / np.arange(1, ITEMS + 1) ** 0.6


def lines_of(flags, is_in_group, **columns):
    baskets, items = np.nonzero(flags)
    own = {"side": np.where(is_in_group, "a", "b"), **columns}
    named = {"order": baskets, "product": [f"p{item}" for item in items]}
    return pd.DataFrame(named | {name: values[baskets] for name, values in own.items()})


def compared(lines, **options):
    return bk.compare(lines, basket="order", item="product", group="side=a", **options)


def named(found):
    return [(row.kind, *sorted(row.antecedent + row.consequent)) for row in found]


def shop(seed, size=12_000, chances_in_group=CHANCES):
    random = np.random.default_rng(seed)
    is_in_group = random.random(size) < 0.4
    chances = np.where(is_in_group[:, None], chances_in_group, CHANCES)
    return random, random.random((size, ITEMS)) < chances, is_in_group


@pytest.mark.parametrize("page", [1, 7])
def test_the_size_of_a_page_of_candidates_changes_nothing(page, monkeypatch):
    _, flags, is_in_group = shop(2, 6000, CHANCES[::-1])
    for one in range(0, 20, 2):
        flags[:, one] |= flags[:, one + 1] & is_in_group
    lines = lines_of(flags, is_in_group)
    expected = compared(lines, top=1000)
    assert {row.kind for row in expected} == {"item", "rule"}
    monkeypatch.setattr(candidates, "_PAGE", page)
    assert list(compared(lines, top=1000, memory="1MB")) == list(expected)


def test_random_groups_of_customers_with_habits_differ_in_nothing():
    random = np.random.default_rng(0)
    customers = np.repeat(np.arange(300), random.geometric(1 / 25, 300))
    tastes = np.minimum(CHANCES * random.gamma(0.5, 2, (300, ITEMS)), 0.9)
    flags = random.random((len(customers), ITEMS)) < tastes[customers]
    draws = [
        lines_of(flags, (random.random(300) < share)[customers], customer_id=customers)
        for share in (0.1, 0.5) * 10
    ]
    assert sum(bool(len(compared(lines))) for lines in draws) <= 1
    assert len(compared(draws[0], customer=False)) > 5


@pytest.mark.parametrize("way", ["more of everything", "chosen by size", "two baskets in one"])
def test_larger_baskets_alone_are_no_difference(way):
    random, flags, is_in_group = shop(1, 30_000, CHANCES * (1.6 if way[0] == "m" else 1))
    flags[:, 9] |= flags[:, 20] & (random.random(len(flags)) < 0.5)
    if way == "chosen by size":
        is_in_group = random.random(len(flags)) < flags.sum(axis=1) / 8
    elif way == "two baskets in one":
        flags |= np.roll(flags, 1, axis=0) & is_in_group[:, None]
    found = compared(lines_of(flags, is_in_group))
    assert named(found) == []
    sizes = flags.sum(axis=1)
    assert f"of {sizes[is_in_group & (sizes > 0)].mean():.1f} items" in found.notes[-2]
    assert found.notes[-1].code == "no_rows"


def test_a_planted_item_and_link_are_found_and_nothing_else():
    random, flags, is_in_group = shop(2)
    flags[:, 30] |= is_in_group & (random.random(len(flags)) < 0.06)
    flags[:, 12] = np.where(
        is_in_group & (random.random(len(flags)) < 0.6), flags[:, 13], flags[:, 12]
    )
    lines = lines_of(flags, is_in_group).assign(price=2.0)
    item, rule = sorted(found := compared(lines), key=lambda row: row.kind)
    assert sorted(named(found)) == [("item", "p30"), ("rule", "p12", "p13")]
    group, rest = (flags[side & flags.any(axis=1)] for side in (is_in_group, ~is_in_group))
    assert (item.count, item.against_count) == (group[:, 30].sum(), rest[:, 30].sum())
    assert (item.rate, item.against_rate) == (group[:, 30].mean(), rest[:, 30].mean())
    assert item.difference == pytest.approx(item.count - len(group) * item.against_rate)
    assert item.difference_value == pytest.approx(2 * item.difference)
    assert rule.count == (group[:, 12] & group[:, 13]).sum()
    assert rule.rate == rule.count / group[:, int(rule.antecedent[0][1:])].sum()
    gone = bk.compare(lines, basket="order", item="product", group="side=b", memory="300KB")
    assert sorted(named(gone)) == sorted(named(found))
    assert all(row.difference < 0 for row in gone)


def test_an_item_that_is_added_to_baskets_of_one_size():
    random = np.random.default_rng(3)
    flags, is_in_group = random.random((8000, ITEMS)).argsort() < 4, np.arange(8000) < 3000
    soup = random.random(8000) < np.where(is_in_group, 0.09, 0.04)
    assert named(compared(lines_of(np.column_stack([flags, soup]), is_in_group))) == [
        ("item", "p40")
    ]


@pytest.mark.parametrize("are_linked", [False, True])
def test_two_items_that_merely_sell_more_are_no_rule(are_linked):
    chances = CHANCES * np.where(np.isin(np.arange(ITEMS), [4, 5]), 2.5, 1)
    random, flags, is_in_group = shop(4, 30_000, chances)
    flags[:, 5] |= are_linked & flags[:, 4] & (random.random(len(flags)) < 0.5)
    assert sorted(named(compared(lines_of(flags, is_in_group)))) == [("item", "p4"), ("item", "p5")]


def test_a_column_that_varies_within_baskets_is_refused():
    random, flags, is_in_group = shop(5, 500)
    lines = lines_of(flags, is_in_group)
    lines["discount"] = random.choice([0, 0, 0.5], len(lines))
    with pytest.raises(bk.InputError, match="'discount' varies within them"):
        bk.compare(lines, basket="order", item="product", group="discount>0")


def test_a_table_has_one_row_for_each_cause():
    random = np.random.default_rng(6)
    table = pd.DataFrame({f"c{n}": random.choice(list("xyz"[: 2 + n % 2]), 6000) for n in range(8)})
    table["status"] = np.where(
        random.random(6000) < np.where(table.c0 == "x", 0.4, 0.1), "failed", "ok"
    )
    table.loc[table.status == "failed", "c2"] = table.c4
    found = bk.compare(table, layout="table", group="status=failed")
    assert [row.kind for row in found] == ["item", "rule"]
    assert found[0].consequent == ("c0=x",)
    assert {name[:2] for name in named(found)[1][1:]} == {"c2", "c4"}


def test_the_pairs_of_a_customers_baskets_by_brute_force(monkeypatch):
    random, flags, is_in_group = shop(7, 300, CHANCES * np.where(np.arange(ITEMS), 1, 3))
    flags[:, 1], customers = True, random.integers(0, 25, 300)
    seen, of = [], CustomerPairs.of
    monkeypatch.setattr(CustomerPairs, "of", lambda *own: seen.append(of(*own)) or seen[-1])
    compared(lines_of(flags, is_in_group, customer_id=customers))
    expected = np.zeros((2, 2, 2, 2), int)
    for customer in range(25):
        for pair in permutations(np.flatnonzero(customers == customer), 2):
            expected[*flags[pair, 0].astype(int), *is_in_group[list(pair)].astype(int)] += 1
    assert seen[0][0].tolist() == expected.tolist()


@pytest.mark.slow
def test_it_is_saved_and_read_out(tmp_path):
    _, flags, is_in_group = shop(8, chances_in_group=CHANCES * np.where(np.arange(ITEMS), 1, 2))
    lines = lines_of(flags, is_in_group)
    lines["date"] = np.where(lines.side == "a", "2025-06-01", "2025-01-01")
    lines.to_csv(path := tmp_path / "orders.csv", index=False)
    found = compared(lines)
    for name, flat in product(("csv", "xlsx", "jsonl", "parquet"), (True, False)):
        found.write(tmp_path / f"d.{name}", flat=flat)
    assert list(bk.load(tmp_path / "d.parquet")) == list(found)
    rates = (
        f"is in {found[0].rate:.1%} of the group's baskets, against {found[0].against_rate:.1%}."
    )
    assert f"p0 {rates}" in run("compare", path, "--group", "side=a", "--format", "table").stdout
    for source, options, words in (
        (found, {}, "of the group&#39;s baskets"),
        (path, {"group": "side=a"}, "of the group&#39;s baskets"),
        (path, {}, "of the latest baskets"),
    ):
        bk.report(source, tmp_path / "r.html", **options)
        assert f"p0 is in {found[0].rate:.1%} {words}" in (tmp_path / "r.html").read_text()


def test_sides_with_no_baskets():
    with pytest.raises(bk.InputError, match="No row meets `group="):
        bk.compare(SHOP, group="Date>2099-01-01")
    with pytest.raises(bk.InputError, match="is left to hold the `group` against"):
        bk.compare(SHOP, group="Date>1999-01-01")
