"""Small inputs on which miners often go wrong."""

import math
from decimal import Decimal
from fractions import Fraction

import pytest

import basketry as bk
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.options import checked
from tests.helpers import spelled


def letters(*baskets):
    return [list(basket) for basket in baskets]


def arrows(rules):
    return {"".join(r.antecedent) + ">" + "".join(r.consequent): r.confidence for r in rules}


def twice(size):
    return [range(size)] * 2


@pytest.mark.parametrize("support", [0.07, "0.07", "7%", Decimal("0.07"), Fraction(7, 100)])
def test_support_on_the_boundary(support):
    found = bk.mine(letters(*["ab"] * 7, *["c"] * 93), min_support=support)
    assert spelled(found) == {"a": 7, "b": 7, "ab": 7, "c": 93}


def test_exact_support_just_over_the_boundary():
    found = bk.mine(letters(*["ab"] * 7, *["c"] * 93), min_support="0.07000000000000000001")
    assert spelled(found) == {"c": 93}


def test_a_computed_support():
    for k in range(1, 9465):
        assert checked(ItemsetOptions, {"min_support": k / 9464}).least_count(9464) == k
    assert spelled(bk.mine(letters(*["a"] * 5, *[""] * 9459), min_support=5 / 9464)) == {"a": 5}


def test_confidence_and_lift_on_the_boundary():
    baskets = letters(*["ab"] * 4, "a", "c")
    assert arrows(bk.rules(baskets, min_count=1, min_confidence=0.8)) == {"a>b": 0.8, "b>a": 1}
    assert len(bk.rules(baskets, min_count=1, min_lift=(4 / 5) / (4 / 6))) == 2
    assert len(bk.rules(baskets, min_count=1, min_lift="1.2000000000000000001")) == 0


def test_an_item_in_every_basket():
    assert spelled(bk.mine(letters("ab", "a"), min_count=1)) == {"a": 2, "b": 1, "ab": 1}


@pytest.mark.slow
def test_explosion():
    assert sum(bk.count(twice(40), min_count=2).values()) == 2**40 - 1
    assert len(bk.mine(twice(40), min_count=2, target="closed")) == 1
    for function in (bk.mine, bk.rules):
        with pytest.raises(
            bk.BasketryError, match=r"over 100,000,000 itemsets.*max_length.*closed"
        ):
            function(twice(40), min_count=2)


def test_max_results_is_inclusive_and_can_be_lifted():
    assert len(bk.mine(twice(9), min_count=2, max_results=511)) == 511
    assert len(bk.mine(twice(9), min_count=2, max_results=None)) == 511
    with pytest.raises(bk.BasketryError, match="over 510 itemsets"):
        bk.mine(twice(9), min_count=2, max_results=510)
    with pytest.raises(bk.BasketryError, match="over 5 rules"):
        bk.rules(twice(9), min_count=2, max_results=5)


def test_a_result_beyond_memory_is_refused():
    with pytest.raises(bk.BasketryError, match="memory at hand"):
        bk.mine(twice(40), min_count=2, max_results=None)
    with pytest.raises(bk.BasketryError, match="memory at hand"):
        bk.mine(twice(25), min_count=2, memory="300MB")


def test_beyond_64_bits():
    assert bk.count(twice(100), min_count=2) == {k: math.comb(100, k) for k in range(1, 101)}


@pytest.mark.parametrize("target", ["closed", "maximal", "largest"])
def test_a_very_long_basket(target):
    (row,) = bk.mine(twice(5000), min_count=2, target=target)
    assert row.itemset == tuple(range(5000))


def test_maximal_sets():
    assert spelled(bk.mine(letters("ab", "ac", "c"), min_count=1, target="maximal")) == {
        "ab": 1,
        "ac": 1,
    }


def test_rules_from_maximal_sets():
    baskets = letters("ab", "ab", "a")
    maximal = bk.mine(baskets, min_count=2, target="maximal")
    assert arrows(bk.rules(maximal, baskets=baskets)) == {"b>a": 1, "a>b": 2 / 3}
    with pytest.raises(bk.BasketryError, match="baskets="):
        bk.rules(maximal)


def test_conviction_at_confidence_one():
    (rule,) = bk.rules(letters("ab", "ab", "b", "c"), min_count=1, min_confidence=1)
    assert rule.conviction == math.inf


def test_nothing_is_frequent():
    found = bk.mine(letters("a", "b"), min_support=0.9)
    assert len(found) == len(bk.rules(found)) == 0
    assert "best support is 0.5" in found.notes[-1]


@pytest.mark.parametrize(
    "options",
    [
        {"min_support": 0},
        {"min_support": 5},
        {"min_support": -0.1},
        {"min_support": math.nan},
        {"min_support": "often"},
        {"min_support": 0.1, "min_count": 2},
        {"min_count": 0},
        {"min_count": 0.5},
        {"min_confidence": 80},
        {"min_lift": -1},
        {"min_length": 3, "max_length": 2},
        {"target": "minimal"},
        {"algorithm": "eclat"},
        {"threads": 0},
        {"memory": "lots"},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises(bk.BasketryError, match=next(iter(options))):
        bk.rules(letters("ab"), **options)
