"""`per` is held against a run with `where` for each value."""

import json
import random

import pandas as pd
import pyarrow.parquet as pq
import pytest

import basketry as bk
from tests.helpers import SHOP, run

JOBS = {
    "mine": {"min_support": "5%"},
    "mine closed": {"target": "closed", "top": 7},
    "rules": {"min_support": "4%", "prune": True, "significant": True, "measures": "p_value"},
    "rules held out": {"min_count": 5, "holdout": "25%"},
    "best": {"top": 4, "by": "value"},
    "best held out": {"top": 4, "holdout": "30%"},
    "related": {"top": 3, "antecedent_in": ["Gin", "Caviar", "Butter"]},
}


@pytest.fixture(scope="module")
def lines():
    """The example shop in three stores, of which only one sells caviar."""
    frame = pd.read_csv(SHOP)
    dice = random.Random(0)
    store_of = {order: dice.choice([2, 2, 10, 10, 7]) for order in frame.Order.unique()}
    frame["Store"] = frame.Order.map(store_of)
    frame.loc[(frame.Store == 7) & (frame.Product == "Limes"), "Product"] = "Caviar"
    return frame


def rows_of(result):
    return sorted(json.dumps(row) for row in result.to_arrow().to_pylist())


def by_where(job, lines, column, values, **options):
    found = []
    for value in values:
        own = dict(options)
        if "antecedent_in" in own:
            sold = set(lines.Product[lines[column] == value])
            own["antecedent_in"] = [name for name in own["antecedent_in"] if name in sold]
        rows = job(lines, where=f"{column}={value}", **own).to_arrow().to_pylist()
        found += [json.dumps({"group": value} | row) for row in rows]
    return sorted(found)


@pytest.mark.parametrize("memory", [None, "300KB"])
@pytest.mark.parametrize("name", JOBS)
def test_each_group_is_a_run_with_where(lines, name, memory):
    job = getattr(bk, name.split()[0])
    found = job(lines, per="Store", memory=memory, **JOBS[name])
    assert rows_of(found) == by_where(job, lines, "Store", [2, 7, 10], **JOBS[name])
    assert list(dict.fromkeys(row.group for row in found.sort())) == [2, 7, 10]


def test_a_column_of_the_lines_divides_baskets(lines):
    lines = lines.assign(Aisle=lines.Product.str.len() % 2)
    found = bk.mine(lines, per="Aisle", min_count=20)
    assert rows_of(found) == by_where(bk.mine, lines, "Aisle", [0, 1], min_count=20)


def test_a_part_of_the_date(lines):
    found = bk.mine(lines, per="weekday", min_count=10)
    days = sorted({row.group for row in found})
    assert len(days) == 7
    assert rows_of(found) == by_where(bk.mine, lines, "weekday", days, min_count=10)


@pytest.mark.parametrize(
    "step",
    [
        lambda rules, _: rules.prune(),
        lambda rules, _: rules.significant(),
        lambda rules, _: rules.filter(min_support="6%", min_lift=1.5),
        lambda rules, _: rules.top(3, by="confidence"),
        lambda rules, _: bk.rules(rules, min_confidence=0.7),
        lambda rules, others: rules.validate(others),
    ],
)
def test_later_steps_go_by_group(lines, step, tmp_path):
    bk.rules(lines, per="Store", min_count=8).write(tmp_path / "rules.parquet")
    others = lines[lines.Order.isin(lines.Order.unique()[::2])]
    found = step(bk.load(tmp_path / "rules.parquet"), others)
    for store in (2, 7, 10):
        expected = step(bk.rules(lines, where=f"Store={store}", min_count=8), others)
        assert len(expected)
        assert found.filter(group=store) == expected


def test_rules_from_itemsets_of_groups(lines):
    found = bk.rules(bk.mine(lines, per="Store", min_count=8))
    assert found == bk.rules(lines, per="Store", min_count=8)


def test_a_group_that_the_other_baskets_lack(lines):
    found = bk.best(lines, per="Store", top=2, validate=lines[lines.Store != 7])
    assert {(row.group, row.verdict) for row in found} == {
        (2, "holds"),
        (7, "unclear"),
        (10, "holds"),
    }


def test_only_a_file_with_groups_has_the_newer_format(lines, tmp_path):
    def version(result):
        result.write(tmp_path / "r.parquet")
        assert bk.load(tmp_path / "r.parquet") == result
        metadata = pq.read_metadata(tmp_path / "r.parquet").metadata[b"basketry"]
        return json.loads(metadata)["format_version"]

    assert (version(bk.related(lines)), version(bk.related(lines, per="Store"))) == (1, 2)


@pytest.mark.slow
def test_offers_are_those_of_the_carts_group(lines, tmp_path):
    bk.related(lines, per="Store").write(tmp_path / "m.parquet")
    model = bk.load(tmp_path / "m.parquet")
    own = {store: bk.related(lines, where=f"Store={store}") for store in (2, 7)}
    for store, expected in own.items():
        assert model.recommend("Gin", group=store, exclude="Bananas") == expected.recommend(
            "Gin", exclude="Bananas"
        )
    assert all(offer.best_seller for offer in model.recommend("Gin", group="new store"))
    with pytest.raises(bk.OptionError, match="Give the cart's `group`"):
        model.recommend("Gin")

    carts = pd.DataFrame({"Order": [1, 2, 3, 4], "Product": "Gin", "Store": [7, 2, 99, 7]})
    offers = [(offer.basket, offer.item) for offer in model.recommend_all(carts, top=9)]
    each = (model.recommend("Gin", 9, group=store) for store in carts.Store)
    assert offers == [(key, offer.item) for key, own in enumerate(each, 1) for offer in own]
    for store, item in ((7, "Caviar"), (2, "Limes")):
        options = "--cart", "Gin", "--top", "9", "--group", store
        assert item in run("recommend", tmp_path / "m.parquet", *options).stdout


def test_flat_ranks_start_anew_in_each_group(lines):
    flat = bk.related(lines, per="Store", top=2).to_pandas(flat=True)
    assert flat[flat.antecedent == "Gin"]["rank"].tolist() == [1, 2] * 3


def test_the_page_has_each_group(lines, tmp_path):
    bk.report(bk.best(lines, per="Store"), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert page.count("with Tomato sauce hold Spaghetti") == 3
    assert "Store 7: " in page


def test_per_is_one_column(lines):
    with pytest.raises(bk.OptionError, match="`per` must be one string, not list"):
        bk.best(lines, per=["Store", "month"])


def test_what_goes_wrong_names_its_group(lines):
    with pytest.raises(bk.OptionError, match="Did you mean 'Gin'"):
        bk.related(lines, per="Store", antecedent="Gim")
    with pytest.raises(bk.LimitError, match="In the group '2', of"):
        bk.mine(lines, per="Store", min_count=1, max_results=100)
    lines = lines.assign(Store=lines.Store.where(lines.Order != lines.Order[0], 1))
    notes = bk.rules(lines, per="Store", min_count=5, holdout="25%").notes
    assert [note[:18] for note in notes if note.code == "group_not_searched"] == [
        "In the group '1': "
    ]
