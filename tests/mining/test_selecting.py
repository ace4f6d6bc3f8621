"""`top` and named items give what mining everything and then selecting gives."""

import random
from itertools import combinations, islice

import pytest

import basketry as bk
from basketry.mining.planning import top
from basketry.mining.planning.planner import ALGORITHMS
from tests import oracle
from tests.helpers import counts_of, rule_counts_of

TARGETS = ["all", "closed", "maximal", "largest"]


def random_case(seed):
    dice = random.Random(seed)
    baskets = [dice.sample(range(9), dice.randrange(7)) for _ in range(dice.choice([3, 12, 50]))]
    return dice, [*baskets, *([item] for item in range(9))]


def in_order(found):
    return sorted(
        ((tuple(sorted(s)), n) for s, n in found.items()),
        key=lambda row: (-row[1], len(row[0]), row[0]),
    )


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_containing(algorithm):
    for seed in range(60):
        dice, baskets = random_case(seed)
        named = dice.sample(range(9), dice.randint(1, 3))
        options = {
            "min_count": dice.randint(1, 4),
            "target": dice.choice(TARGETS),
            "min_length": dice.choice([None, 2, 3]),
            "max_length": dice.choice([None, 3, 4]),
        }
        right = {s: n for s, n in oracle.itemsets(baskets, **options).items() if s >= set(named)}
        options |= {"containing": named, "algorithm": algorithm}
        assert counts_of(bk.mine(baskets, **options)) == right, options
        assert bk.count(baskets, **options) == oracle.census(right)


@pytest.mark.slow
@pytest.mark.parametrize("few", [0, 200_000])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_top(algorithm, few, monkeypatch):
    monkeypatch.setattr(top, "_FEW_TO_LIST", few)
    for seed in range(40):
        dice, baskets = random_case(seed)
        k, named, target = (
            dice.choice([1, 2, 7, 30, 1000]),
            dice.choice([[], [], [3]]),
            dice.choice(TARGETS),
        )
        min_count = dice.choice([None, 2]) if target in ("all", "closed") else 2
        options = {
            "target": target,
            "min_length": dice.choice([None, 2, 4]),
            "max_length": dice.choice([None, 4]),
        }
        everything = oracle.itemsets(baskets, min_count or 1, **options)
        right = in_order({s: n for s, n in everything.items() if s >= set(named)})[:k]
        options |= {"min_count": min_count, "top": k, "containing": named, "algorithm": algorithm}
        assert [(row.itemset, row.count) for row in bk.mine(baskets, **options)] == right, options
        assert bk.count(baskets, **options) == oracle.census(dict(right))


def test_top_among_a_flood_of_ties():
    found = bk.mine([range(60)] * 2 + [[7]], top=100)
    singles = [(item,) for item in range(60) if item != 7]
    assert [row.itemset for row in found] == [
        (7,),
        *singles,
        *islice(combinations(range(60), 2), 40),
    ]


@pytest.mark.slow
def test_sides_of_rules():
    for seed in range(60):
        dice, baskets = random_case(seed)
        a, b, c = dice.sample(range(9), 3)
        left, right, anywhere = dice.choice(
            [([a], [], []), ([], [a], []), ([a, b], [c], []), ([], [a], [b])]
        )
        options = {"min_confidence": "1/4", "max_consequent": dice.choice([1, None])}
        everything = oracle.rules(baskets, 2, **options)
        wanted = {
            (x, y): n
            for (x, y), n in everything.items()
            if x >= set(left) and y >= set(right) and x | y >= set(anywhere)
        }
        options |= {"antecedent": left, "consequent": right, "containing": anywhere}
        assert rule_counts_of(bk.rules(baskets, min_count=2, **options)) == wanted
        assert rule_counts_of(bk.rules(bk.mine(baskets, min_count=2), **options)) == wanted
        assert list(bk.rules(baskets, min_count=2, top=3, **options)) == list(
            bk.rules(baskets, min_count=2, **options).top(3)
        )


def test_a_named_item_spares_the_search_elsewhere():
    baskets = [range(100)] * 2 + [[200, 201]] * 2
    assert len(bk.mine(baskets, min_count=2, containing=200)) == 2
    assert len(bk.rules(baskets, min_count=2, consequent=200)) == 1


def test_unknown_and_rare_names():
    baskets = [["Coffee", "Cake"]] * 3 + [["Toffee"]]
    with pytest.raises(
        bk.BasketryError, match=r"`consequent` names 'cofee'.*Did you mean 'Coffee'"
    ):
        bk.rules(baskets, min_count=2, consequent="cofee")
    with pytest.raises(bk.BasketryError, match="Did you mean 'Cake'"):
        bk.mine(baskets, min_count=2).filter(containing="Cakes")
    assert len(bk.mine(baskets, min_count=2).filter(containing="Toffee")) == 0
    assert (
        "`min_count=1` gives something"
        in bk.mine(baskets, min_count=2, containing="Toffee").notes[-1]
    )
    assert len(bk.mine(bk.read(baskets, ignore_case=True), min_count=2, containing="CAKE")) == 2


def test_an_empty_result_says_what_would_fill_it():
    baskets = [["a", "b"]] * 2 + [["a"], ["b"]] * 4
    assert "`min_count=2` gives" in bk.rules(baskets, min_count=3).notes[-1]
    assert "`min_confidence=0.333`" in bk.rules(baskets, min_count=2, min_confidence=0.5).notes[-1]
    assert "no threshold gives one" in bk.mine(baskets, min_count=2, min_length=3).notes[-1]


def test_a_chosen_threshold_is_reported_and_bounds_the_result():
    baskets = bk.generate(baskets=5000)
    found = bk.mine(baskets)
    min_count = found.settings["min_count"]
    assert f"`min_count={min_count}` was chosen" in found.notes[-1]
    assert 100 < len(found) <= 5000
    assert found == bk.mine(baskets, min_count=min_count)
