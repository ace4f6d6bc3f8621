"""Results that outgrow `memory` give the same rows, in the same order, by way of the disk."""

import random

import pytest

import basketry as bk
from basketry.analysis import rule_making, rules_in_runs
from basketry.api.front import inner_of
from basketry.results import origin
from tests.helpers import SHOP


@pytest.fixture
def little_room(monkeypatch):
    monkeypatch.setattr(origin, "_LEAST_ROOM", 1)
    monkeypatch.setattr(rules_in_runs, "_LEAST_ROOM", 1)
    monkeypatch.setattr(rule_making, "_FEWEST_RULES_IN_A_PIECE", 200)


def baskets_of(seed, items=9, size=40):
    dice = random.Random(seed)
    return [dice.sample(range(items), dice.randrange(1, items)) for _ in range(size)]


@pytest.mark.slow
@pytest.mark.usefixtures("little_room")
@pytest.mark.parametrize("by", [None, "count", "confidence", "p_value"])
def test_sorting(by):
    options = {"min_count": 4, "max_consequent": 2}
    spilled = bk.rules(SHOP, **options, memory="400KB")
    assert not inner_of(spilled).store.is_in_memory
    right = list(bk.rules(SHOP, **options).sort(by))
    assert list(spilled.sort(by)) == right
    for k in (0, 5, 700, len(right) + 1):
        assert list(spilled.top(k, by)) == right[:k]


@pytest.mark.slow
@pytest.mark.usefixtures("little_room")
def test_pruning_keeps_the_order_and_copes_with_one_large_group():
    options = {"min_count": 2, "consequent": "Spaghetti"}
    right = list(bk.rules(SHOP, **options).sort("count").prune())
    assert list(bk.rules(SHOP, **options, memory="40KB").sort("count").prune()) == right


@pytest.mark.usefixtures("little_room")
@pytest.mark.parametrize("selection", [{}, {"target": "closed"}, {"containing": 3}])
@pytest.mark.parametrize("max_consequent", [1, None])
def test_rules_from_itemsets_on_disk(selection, max_consequent):
    options = {"min_count": 5, "min_confidence": 0.6, "max_consequent": max_consequent} | selection
    right = bk.rules(baskets_of(1), **options)
    assert len(right) > 50
    assert bk.rules(baskets_of(1), **options, memory="60KB") == right


@pytest.mark.usefixtures("little_room")
@pytest.mark.parametrize("seed", range(6))
def test_top_gives_the_first_of_all_the_rules(seed):
    baskets = baskets_of(seed) * (1 + seed % 2)
    options = {"min_count": 3, "max_consequent": [1, 2, None][seed % 3]}
    every = list(bk.rules(baskets, **options).sort())
    for k in (1, 7, 150, len(every), len(every) + 1):
        found = bk.rules(baskets, **options, top=k, memory="800KB")
        assert list(found) == every[:k]
        assert ("top" in found.settings) == (k < len(every))


def test_top_from_counts_with_no_total():
    counts = {row.itemset: row.count for row in bk.mine(baskets_of(2), min_count=3)}
    itemsets = bk.Itemsets.from_counts(counts)
    assert list(bk.rules(itemsets, top=9)) == list(bk.rules(itemsets).sort())[:9]


def test_top_leaves_most_rules_unmade():
    """There are 43 million."""
    found = bk.rules([range(16)] * 3, min_count=2, max_consequent=None, top=2, max_results=200_000)
    assert [(rule.antecedent, rule.consequent) for rule in found] == [((0,), (1,)), ((0,), (2,))]


@pytest.mark.parametrize("thresholds", [{}, {"min_confidence": 1}, {"min_lift": 1}])
def test_too_many_rules_are_refused_before_any_is_made(thresholds, monkeypatch):
    monkeypatch.delattr(rule_making.RuleMaker, "__init__")
    with pytest.raises(bk.BasketryError, match=r"over 100,000,000 rules.*`max_consequent`"):
        bk.rules([range(18)] * 100, min_count=2, max_consequent=None, **thresholds)


@pytest.mark.parametrize("thresholds", [{}, {"min_confidence": 0.5}, {"min_lift": 1.1}])
def test_exactly_as_many_rules_as_allowed_are_not_refused(thresholds):
    options = {"min_count": 3, "max_consequent": None, **thresholds}
    right = bk.rules(baskets_of(3), **options)
    assert bk.rules(baskets_of(3), **options, max_results=len(right)) == right
