"""The defaults of `best`: sizes, a named consequent, and how far the search goes."""

import numpy as np
import pandas as pd
import pytest

import basketry as bk
from basketry.analysis.shortlist import search
from tests.helpers import SHOP, run
from tests.mining.cases import ScatteredEngine


def sides(rules):
    return [(*rule.antecedent, *rule.consequent) for rule in rules]


def test_a_shop_of_mostly_single_items_gets_its_pair(data):
    path = data / "exports/mostly-single-item.csv"
    assert sides(found := bk.best(path)) == [("Phone", "Cable")]
    assert "size would hide 100%" in found.notes[0]
    assert len(bk.best(path, within=None)) == 0


@pytest.mark.slow
def test_a_supermarket_is_compared_within_sizes(data):
    path = data / "files/groceries.csv"
    assert (
        list(bk.best(path))
        == list(bk.best(path, within="size"))
        != list(bk.best(path, within=None))
    )
    assert "--within none" in run("best", path).stderr
    assert "size" not in run("best", path, "--within", "none", "--format", "table").stdout


def test_a_pair_reads_in_its_natural_direction(data):
    rules = bk.best(data / "files/BreadBasket_DMS.csv", within="size", max_length=2)
    assert ("Toast", "Coffee") in sides(rules)
    assert all(rule.antecedent_count <= rule.consequent_count for rule in rules)


def test_sizes_do_not_explain_a_bundle_that_has_no_baskets_to_compare_with():
    found = bk.best([list("abcdef")] * 100 + [["x", "y"]] * 200)
    assert (found.settings["within"], len(found)) == (None, 16)


def test_no_basket_has_two_items(data, tmp_path):
    path = data / "exports/all-orders-one-line.csv"
    for options in ({}, {"apart": True}):
        assert "No basket has two items" in bk.best(path, **options).notes[-1]
    assert "two items" in bk.rules(path).notes[-1]
    run("report", path, "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ("has two" in page, "from chance" in page) == (True, False)


def requests(seed):
    """Two causes of failure, of three conditions and of two. Some cells are blank."""
    dice = np.random.default_rng(seed)
    table = pd.DataFrame({name: dice.choice(list("abc"), 6000) for name in "pqrstuvw"})
    is_a = table == "a"
    is_hit = (is_a.p & is_a.q & is_a.r) | (is_a.s & is_a.t & (dice.random(6000) < 0.3))
    table["failed"] = np.where(is_hit | (dice.random(6000) < 0.02), "yes", "no")
    table["w"] = table["w"].where(dice.random(6000) < 0.5)
    return table


@pytest.mark.parametrize("seed", range(5))
def test_planted_causes_come_first_without_their_subsets(seed):
    found = bk.best(bk.read(requests(seed), layout="table"), consequent="failed=yes")
    causes, (first, second, *others) = {("p=a", "q=a", "r=a"), ("s=a", "t=a")}, found
    assert {first.antecedent, second.antecedent} == causes
    assert not any({*rule.antecedent} < {*cause} for rule in others for cause in causes)
    assert found.settings["within"] is None
    assert not any("size would" in note for note in found.notes)


def test_a_column_that_repeats_the_target_is_set_aside():
    table = requests(0)
    is_failed = table["failed"] == "yes"
    table["state"] = pd.Series(np.where(is_failed, "down", "up")).where(table.index % 50 > 0)
    table["host"] = np.where(is_failed, "old", table["u"])  # a cause, with more values
    source = bk.read(table, layout="table")
    found = bk.best(source, consequent="failed=yes")
    assert sides(found)[0] == ("host=old", "failed=yes")
    assert not any("state=" in item for rule in sides(found) for item in rule)
    assert "Set aside 'state'" in found.notes[0]
    assert (
        sides(bk.best(source, consequent="failed=yes", antecedent="state=down"))[0][0]
        == "state=down"
    )


@pytest.mark.slow
@pytest.mark.parametrize("within", [None, "size"])
def test_a_bounded_search_is_exact_and_the_same_however_it_is_run(within, monkeypatch):
    lengths, ways = set(), [{"threads": 1}, {"memory": "32KB"}, {"engine": ScatteredEngine()}]
    monkeypatch.setattr(search, "_SMALLEST_BATCH", 12)
    for seed in range(10):
        monkeypatch.setattr(search, "MOST_WORK", 3000 * 3**seed)
        cells = np.random.default_rng(seed).random((400, 14)) < 0.5
        cells[:, 0], cells[:, 1] = cells[:, 2] ^ cells[:, 3], cells[:, 4:7].sum(axis=1) % 2
        baskets, asked = [np.flatnonzero(row).tolist() for row in cells], {"within": within}
        found = bk.best(baskets, **asked)
        length = found.settings["max_length"]
        assert list(found) == list(bk.best(baskets, **asked, max_length=length))
        assert any(f"`max_length={length + 1}`" in note for note in found.notes) == (length < 4)
        for way in ways:
            again = bk.best(baskets, **asked, **way)
            assert (list(again), again.notes) == (list(found), found.notes)
        lengths.add(length)
    assert lengths == {2, 3, 4}


@pytest.mark.slow
def test_a_wide_survey_gives_its_links_and_says_how_far_it_went(data):
    done = run("best", data / "faults/survey100.csv", "--layout", "table", "--format", "jsonl")
    assert len(done.stdout.splitlines()) == 6  # two links, of three answers each
    assert "Only rules of up to 3 items were searched" in done.stderr
    assert "Found 38 rules of up to 4 items" in run("best", SHOP, "--top", 50).stderr


def test_a_long_basket_adds_no_work_and_a_huge_one_is_refused():
    baskets = [[1, 2], [3, 4]] * 150
    found = bk.best([*baskets, list(range(10, 3010))])
    assert sides(found) == [(1, 2), (3, 4)]
    assert sum(round_.candidates or 0 for round_ in found.figures.rounds[1:]) < 1000
    for find in (bk.best, bk.related):
        with pytest.raises(bk.BasketryError, match="100,001 items"):
            find([*baskets, list(range(100_001))])
