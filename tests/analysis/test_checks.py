"""Measures, pruning, significance and validation."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import basketry as bk
from basketry import _kernel


def letters(*baskets):
    return [list(basket) for basket in baskets]


def sides(rules):
    return {(rule.antecedent, rule.consequent) for rule in rules}


@pytest.fixture
def rules():
    baskets = bk.generate(baskets=300, items=25, mean_size=4, patterns=6)
    return bk.rules(baskets, min_count=8, min_confidence=0.3, max_consequent=2, measures="all")


def test_groceries_as_arules_has_them(data):
    rules = bk.rules(
        data / "files" / "groceries.csv", min_count=10, min_confidence=0.5, measures="all"
    )
    assert len(rules.prune()) == 5_096
    assert len(rules.significant(alpha=0.01, correction="bonferroni", tests=len(rules))) == 1_815
    (rule,) = rules.filter(antecedent=["curd", "yogurt"], consequent="whole milk", max_length=3)
    right = {
        **{"jaccard": 0.03831269350, "cosine": 0.1514657674, "kulczynski": 0.3108740432},
        **{"odds_ratio": 4.188297140, "chi_squared": 97.14270209, "p_value": 8.994346263e-20},
        **{"certainty": 0.4390113598, "imbalance": 0.9067337461},
    }
    assert {name: getattr(rule, name) for name in right} == pytest.approx(right, rel=1e-8, abs=0)


def test_measures_as_scipy_has_them(rules):
    for rule in list(rules)[::7]:
        a, b, c = rule.count, rule.antecedent_count - rule.count, rule.consequent_count - rule.count
        table = [[a, b], [c, rules.total - a - b - c]]
        interval = stats.binomtest(a, a + b).proportion_ci(method="wilson")
        without = c / (rules.total - a - b)
        assert (rule.confidence_low, rule.confidence_high) == pytest.approx(interval)
        assert (rule.odds_ratio, rule.p_value) == pytest.approx(
            stats.fisher_exact(table, "greater"), abs=0, rel=1e-9
        )
        assert rule.chi_squared == pytest.approx(stats.chi2_contingency(table, correction=False)[0])
        assert rule.zhang == pytest.approx(
            (rule.confidence - without) / max(rule.confidence, without)
        )


@pytest.mark.parametrize("total", [5, 40, 3000, 2_000_000])
def test_fishers_p_on_either_side_of_the_mean(total):
    dice = np.random.default_rng(total)
    left, right = dice.integers(1, total + 1, (2, 60))
    near = dice.hypergeometric(left, total - left, right) + dice.integers(-3, 30, 60)
    both = np.clip(near, np.maximum(0, left + right - total), np.minimum(left, right))
    expected = stats.hypergeom.sf(both - 1, total, left, right)
    assert _kernel.fisher_p(both, left, right, total) == pytest.approx(expected, rel=1e-7, abs=0)


def test_measures_at_the_edges():
    (rule,) = bk.rules(letters("ab", "ab", "b"), min_count=1, consequent="b", measures="all")
    assert (rule.certainty, rule.chi_squared, rule.odds_ratio, rule.zhang) == (None, None, None, 0)
    assert (rule.p_value, rule.confidence_high, rule.conviction) == (1, 1, math.inf)
    (rule,) = bk.rules(letters("ab", "c"), min_count=1, consequent="b", measures=["odds_ratio"])
    assert (rule.odds_ratio, rule.jaccard) == (math.inf, None)


def test_prune(rules):
    def is_redundant(rule):
        return any(
            other.consequent == rule.consequent
            and set(other.antecedent) < set(rule.antecedent)
            and Fraction(other.count, other.antecedent_count)
            >= Fraction(rule.count, rule.antecedent_count)
            for other in rows
        )

    for at_hand in (rules, rules.top(300), rules.filter(min_length=3)):
        rows = list(at_hand)
        right = sides(rule for rule in rows if not is_redundant(rule))
        assert 0 < len(right) < len(rows)
        assert sides(at_hand.prune()) == right


def test_redundancy_with_a_tie():
    pruned = sides(bk.rules(letters("abc", "abc", "ac", "d"), min_count=1).prune())
    assert (("a",), ("c",)) in pruned
    assert (("a", "b"), ("c",)) not in pruned


def test_corrections(rules):
    rows = sorted(rules, key=lambda rule: rule.p_value)
    p_values = np.array([rule.p_value for rule in rows])
    adjusted = {
        None: p_values,
        "bonferroni": p_values * len(rows),
        "holm": np.maximum.accumulate(p_values * np.arange(len(rows), 0, -1)),
        "bh": stats.false_discovery_control(p_values),
    }
    kept = {name: sides(rules.significant(0.2, name, tests=len(rules))) for name in adjusted}
    assert kept == {
        name: sides(r for r, p in zip(rows, ps, strict=True) if p <= 0.2)
        for name, ps in adjusted.items()
    }
    assert len({len(found) for found in kept.values()}) == 4
    assert next(iter(rules.sort(by="p_value"))).p_value == p_values[0]


def test_validate(rules, tmp_path):
    dice = random.Random(0)
    others = [set(dice.sample(range(1, 30), 5)) for _ in range(80)]
    checked = rules.validate([map(str, basket) for basket in others]).sort()
    assert sides(checked) == sides(rules)
    for rule in checked:
        both, left, right = (
            sum(set(items) <= basket for basket in others)
            for items in (rule.antecedent + rule.consequent, rule.antecedent, rule.consequent)
        )
        assert rule.validation_count == both
        assert rule.validation_confidence == (both / left if left else None)
        assert rule.validation_lift == (both * 80 / (left * right) if left and right else None)
    checked.write(tmp_path / "a.parquet")
    assert list(bk.load(tmp_path / "a.parquet")) == list(checked)
    assert checked.filter(min_count=999).to_arrow().column_names[-1] == "validation_lift"
    with pytest.raises(bk.BasketryError, match="same columns"):
        rules.validate([["other"]])


def test_explain():
    found = bk.explain(
        letters("abx", "ab", "a", "b", "c"), antecedent="a", consequent="b", examples=1
    )
    assert (found.baskets, found.count, found.antecedent_count, found.consequent_count) == (
        5,
        2,
        3,
        3,
    )
    assert (found.examples, found.counterexamples) == ((("a", "b", "x"),), (("a",),))
    assert found.measures["lift"] == 10 / 9
    never = bk.explain(letters("a", "b", "c"), antecedent=["a", "b"], consequent="c")
    assert never.measures["confidence"] is None
    assert "undefined" in repr(never)


def test_no_baskets_validate_nothing():
    with pytest.raises(bk.BasketryError, match="No basket"):
        bk.rules([["a", "b"]], min_count=1).validate([])


@pytest.mark.slow
def test_independent_items_give_no_significant_rule_whatever_came_first():
    found, at_hand = 0, 0
    for seed in range(20):
        cells = np.random.default_rng(seed).random((5000, 300)) < 0.02
        rules = bk.rules([np.flatnonzero(row).tolist() for row in cells], min_count=3, min_lift=3)
        for own in (rules, rules.filter(min_lift=5).top(3), rules.filter(max_length=2)):
            found += len(own.significant()) > 0
        at_hand += len(rules.significant(tests=len(rules))) > len(rules) / 2
    assert (found <= 3, at_hand) == (True, 20)


def test_the_tests_are_every_rule_of_those_lengths_also_of_rare_items(tmp_path):
    baskets = [["a", "b", "c"]] * 9 + [[f"rare {n}"] for n in range(7)]
    bk.rules(baskets, min_count=5, max_consequent=2).write(tmp_path / "rules.parquet")
    rules = bk.load(tmp_path / "rules.parquet")

    def tests_of(own):
        return own.significant().settings["filters"][-1]["tests"]

    assert tests_of(rules) == 45 * 2 + 120 * 6
    assert tests_of(rules.filter(max_consequent=1)) == 45 * 2 + 120 * 3
    assert tests_of(rules.filter(max_length=2)) == 45 * 2
    with pytest.raises(bk.BasketryError, match="at least the number of rules"):
        rules.significant(tests=3)
