"""Lists of items for each side, saved rules in the command, and the chosen threshold."""

import random

import pytest

import basketry as bk
from tests import oracle
from tests.helpers import SHOP, rule_counts_of, run
from tests.mining.cases import ALGORITHMS, TARGETS, ScatteredEngine, random_baskets


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_each_side_keeps_to_its_list(target):
    rows = 0
    for seed in range(30):
        (baskets, min_count), dice = random_baskets(seed), random.Random(seed)
        while len(oracle.frequent(baskets, min_count)) > 300:
            min_count += 1
        items = sorted({item for basket in baskets for item in basket})
        lists = {
            side: dice.sample(items, dice.randint(1, len(items)))
            for side in dice.sample(["antecedent_in", "consequent_in"], dice.randint(1, 2))
        }
        options = {"max_consequent": dice.choice([1, 2]), "target": target}
        held = dice.sample(items, seed % 3 == 0)
        expected = {
            (left, right): counts
            for (left, right), counts in oracle.rules(baskets, min_count, **options).items()
            if left <= set(lists.get("antecedent_in", items))
            and right <= set(lists.get("consequent_in", items))
            and set(held) <= left | right
        }
        options["min_count"], lists["containing"] = min_count, held
        running = {
            "algorithm": ALGORITHMS[seed % 5],
            "engine": dice.choice([None, ScatteredEngine()]),
        }
        assert rule_counts_of(bk.rules(baskets, **options, **lists, **running)) == expected
        assert rule_counts_of(bk.rules(baskets, **options).filter(**lists)) == expected
        if target == "all":
            itemsets = bk.mine(baskets, min_count=options.pop("min_count"))
            assert rule_counts_of(bk.rules(itemsets, **options, **lists)) == expected
        rows += len(expected)
    assert rows > 20


def test_the_lists_narrow_the_search():
    """Mining these baskets whole would give 2^60 itemsets."""
    baskets = [range(60), range(60), [70, 71], [70, 72], [70, 71, 5]]
    assert len(bk.rules(baskets, min_count=2, consequent_in=[71, 72])) == 1
    assert len(bk.rules(baskets, min_count=2, antecedent_in=[1, 2], consequent_in=[3, 4])) == 6


@pytest.mark.parametrize("column", ["leverage", "jaccard", "antecedent_count"])
def test_a_table_shows_the_column_that_ranks_it(column):
    heading = run("rules", SHOP, "--by", column, "--top=3", "--format=table").stdout.split("\n")[0]
    assert column in heading.split()
    rules = bk.rules(SHOP)
    assert column in repr(rules.sort(column)).split()
    assert column not in repr(rules).split()
    assert rules.sort(column).to_arrow().schema == rules.to_arrow().schema


@pytest.mark.slow
def test_the_command_selects_and_checks_saved_rules(tmp_path):
    saved, output = tmp_path / "saved.parquet", tmp_path / "out.parquet"
    rules = bk.rules(SHOP, min_count=20, max_consequent=2)
    rules.write(saved)
    run("rules", saved, "-o", output)
    assert bk.load(output) == rules

    options = ["--min-lift=3", "--consequent-in=Gin", "--consequent-in=Limes", "--prune"]
    run("rules", saved, *options, "--significant", "--validate", SHOP, "--top=7", "-o", output)
    kept = rules.filter(min_lift=3, consequent_in=["Gin", "Limes"]).prune().significant()
    assert list(bk.load(output)) == list(kept.validate(SHOP).top(7)) != []

    assert "jaccard" in run("rules", saved, "--measures=jaccard", "--top=1").stdout
    assert "holds rules already" in run("rules", saved, "--target=closed", status=2).stderr
    assert "no effect" in run("rules", saved, "--exclude=Gin", status=2).stderr
    assert "is the input" in run("rules", saved, "-o", saved, status=1).stderr


@pytest.mark.slow
def test_the_command_gives_a_saved_short_list_its_verdicts(tmp_path):
    saved, output = tmp_path / "saved.parquet", tmp_path / "out.parquet"
    run("best", SHOP, "--within=size", "-o", saved)
    run("rules", saved, "--validate", SHOP, "-o", output)
    assert list(bk.load(output)) == list(bk.best(SHOP, within="size").validate(SHOP))


def test_a_chosen_threshold_that_gives_no_rule_goes_lower():
    baskets = [[n % 40] for n in range(1000)] + [["tea", "milk"]] * 6 + [["jam", "bread"]] * 2
    rules = bk.rules([list(map(str, basket)) for basket in baskets])
    assert {rule.antecedent for rule in rules} == {("tea",), ("milk",)}
    assert rules.settings["min_count"] == 6
    assert [note for note in rules.notes if "chosen" in note] == [
        "No threshold was given, so `min_count=6` was chosen (0.595% of the baskets)."
    ]
    assert len(bk.rules([list(map(str, basket)) for basket in baskets], min_count=10)) == 0


def test_it_stays_where_going_lower_gives_nothing_or_too_much():
    for baskets in ([[n % 40] for n in range(1000)], [[n % 40] for n in range(1000)] + [range(99)]):
        rules = bk.rules(baskets)
        assert (len(rules), rules.settings["min_count"]) == (0, 10)
