import math
import random
from fractions import Fraction

import pytest

import basketry as bk
from basketry import _kernel
from tests import oracle
from tests.helpers import rule_counts_of


def random_baskets(seed):
    dice = random.Random(seed)
    items = dice.choice([6, 20, 90])
    return [dice.sample(range(items), dice.randrange(6)) for _ in range(dice.choice([12, 60, 200]))]


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("instruction_set", _kernel.instruction_sets())
def test_rules_are_the_oracles(instruction_set, threads, monkeypatch):
    monkeypatch.setenv("BASKETRY_SIMD", instruction_set)
    for seed in range(16):
        dice, baskets = random.Random(seed), random_baskets(seed)
        options = {
            "min_count": dice.randint(1, 3),
            "min_confidence": Fraction(dice.randrange(7), 6),
            "min_lift": dice.choice([0, 1, Fraction(3, 2)]),
            "max_consequent": dice.choice([1, 2, None]),
            "target": dice.choice(["all", "all", "closed", "maximal", "largest"]),
        }
        found = bk.rules(baskets, threads=threads, **options)
        assert rule_counts_of(found) == oracle.rules(baskets, **options), options


def test_measures_follow_their_definitions():
    baskets = random_baskets(3)
    rules = bk.rules(baskets, min_count=2, max_consequent=None)
    assert len(rules) > 20
    for rule in rules:
        both, left, right = (
            n / len(baskets) for n in (rule.count, rule.antecedent_count, rule.consequent_count)
        )
        conviction = math.inf if both == left else (1 - right) / (1 - both / left)
        assert (
            rule.support,
            rule.confidence,
            rule.lift,
            rule.leverage,
            rule.conviction,
        ) == pytest.approx(
            (both, both / left, both / left / right, both - left * right, conviction)
        )


def test_thresholds_select_among_given_itemsets():
    baskets = random_baskets(3)
    itemsets = bk.mine(baskets, min_count=2)
    options = {"min_count": 3, "min_length": 2, "max_length": 2}
    assert bk.rules(itemsets, **options) == bk.rules(baskets, **options)
    with pytest.raises(bk.BasketryError, match="mined at a count of 2"):
        bk.rules(itemsets, min_count=1)


def test_rules_from_given_counts():
    itemsets = bk.Itemsets.from_counts({("a",): 15, ("b",): 35, ("a", "b"): 12})
    (rule,) = bk.rules(itemsets, min_confidence=0.8)
    assert (rule.antecedent, rule.consequent, rule.confidence, rule.lift) == (
        ("a",),
        ("b",),
        0.8,
        None,
    )


@pytest.mark.parametrize(
    ("counts", "fault"),
    [
        ({("a",): 1, ("b",): 5, ("a", "b"): 2}, "higher count than a subset"),
        ({("a", "b"): 1, ("b", "a"): 1}, "given twice"),
        ({("a",): 11}, "more baskets than the total"),
    ],
)
def test_impossible_counts_are_refused(counts, fault):
    with pytest.raises(bk.BasketryError, match=fault):
        bk.Itemsets.from_counts(counts, total=10)


def test_recounting_on_other_baskets_is_refused():
    closed = bk.mine([["a", "b"], ["a", "b"], ["a"]], min_count=2, target="closed")
    with pytest.raises(bk.BasketryError, match="not the baskets"):
        bk.rules(closed, baskets=[["a", "b"], ["a"], ["b"]])
