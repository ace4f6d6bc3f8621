"""The default search against the oracle, on shapes that take it through each representation."""

import random
from functools import cache
from itertools import product

import pytest

import basketry as bk
from basketry import _kernel
from tests import oracle
from tests.helpers import counts_of

TARGETS = ["all", "closed", "maximal", "largest"]

# Baskets, items, the chance of the commonest item and how fast that falls, and the least count.
SHAPES = {
    "a table at once": (400, 9, 0.6, 0.0, 3),
    "masks, then tables": (1500, 30, 0.5, 0.4, 12),
    "63 items": (300, 63, 0.1, 0.0, 2),
    "64 items": (300, 64, 0.1, 0.0, 2),
    "65 items": (300, 65, 0.1, 0.0, 2),
    "63 baskets": (63, 120, 0.1, 0.0, 3),
    "64 baskets": (64, 120, 0.1, 0.0, 3),
    "65 baskets": (65, 120, 0.1, 0.0, 3),
    "dense columns": (600, 110, 0.2, 0.0, 12),
    "too many baskets for columns": (1100, 90, 0.2, 0.0, 17),
    "columns, then masks": (2400, 68, 0.45, 0.0, 480),
    "sparse rows": (3000, 900, 0.5, 0.85, 3),
    "sparse rows, then wide projections": (2500, 400, 0.9, 0.7, 7),
    "a matrix at once": (3000, 600, 0.6, 0.75, 4),
    "a matrix of many digits": (4096, 500, 0.6, 0.7, 17),
    "too many baskets for a matrix": (6000, 1200, 0.9, 0.95, 5),
    "a count of 1": (90, 300, 0.012, 0.0, 1),
    "nearly full": (200, 13, 0.93, 0.0, 90),
}
SLOW = dict.fromkeys(
    ("columns, then masks", "a matrix of many digits", "too many baskets for a matrix"),
    pytest.mark.slow,
)
SHAPE_NAMES = [pytest.param(name, marks=SLOW.get(name, ())) for name in SHAPES]


@cache
def case(shape, seed):
    total, items, chance, fall, min_count = SHAPES[shape]
    dice = random.Random(f"{shape} {seed}")
    chances = [chance / (rank + 1) ** fall for rank in range(items)]
    baskets = [{item for item, p in enumerate(chances) if dice.random() < p} for _ in range(total)]
    if seed:  # repeated baskets, and items that come only together
        for _ in range(total // 10):
            baskets[dice.randrange(total)] = set(dice.choice(baskets))
        for basket in baskets:
            basket -= {1, items - 1}
            basket |= {twin for twin, item in ((1, 0), (items - 1, items // 2)) if item in basket}
    return bk.read(baskets), min_count, oracle.frequent(baskets, min_count)


@cache
def expected(shape, seed, target):
    return oracle.select(case(shape, seed)[2], target)


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("shape", SHAPE_NAMES)
def test_every_target_is_the_oracles(shape, seed, monkeypatch):
    baskets, min_count, _ = case(shape, seed)
    for target, simd, threads in product(TARGETS, _kernel.instruction_sets(), (1, 4)):
        monkeypatch.setenv("BASKETRY_SIMD", simd)
        right = expected(shape, seed, target)
        options = {"min_count": min_count, "target": target, "threads": threads}
        assert right
        assert counts_of(bk.mine(baskets, **options)) == right
        assert bk.count(baskets, **options) == oracle.census(right)


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPE_NAMES)
def test_lengths_select_from_the_answer(shape):
    baskets, min_count, _ = case(shape, 1)
    for target in TARGETS:
        for shortest, longest in [(1, 1), (1, 2), (2, 3), (3, None), (4, 4), (30, None)]:
            right = oracle.select(expected(shape, 1, target), "all", shortest, longest)
            options = {
                "min_count": min_count,
                "target": target,
                "min_length": shortest,
                "max_length": longest,
            }
            assert counts_of(bk.mine(baskets, **options)) == right
            assert bk.count(baskets, **options) == oracle.census(right)


@pytest.mark.slow
@pytest.mark.parametrize("simd", _kernel.instruction_sets())
def test_tiny_inputs(simd, monkeypatch):
    monkeypatch.setenv("BASKETRY_SIMD", simd)
    dice = random.Random(0)
    for _ in range(60):
        baskets = [dice.choices("abcdefg", k=dice.randrange(7)) for _ in range(dice.randrange(9))]
        min_count = dice.randint(1, 3)
        for target in TARGETS:
            found = bk.mine(baskets, min_count=min_count, target=target)
            assert counts_of(found) == oracle.itemsets(baskets, min_count, target), baskets


def test_an_unknown_instruction_set_is_refused(monkeypatch):
    monkeypatch.setenv("BASKETRY_SIMD", "mmx")
    with pytest.raises(bk.BasketryError, match="portable"):
        bk.mine([["a"]], min_count=1)


@pytest.mark.parametrize("target", ["closed", "maximal"])
@pytest.mark.parametrize("partitions", [None, 3])
@pytest.mark.parametrize(
    ("total", "items", "chance"), [(20, 9, 0.5), (150, 9, 0.4), (150, 90, 0.02)]
)
def test_many_items_that_come_only_together(total, items, chance, target, partitions):
    """As words, columns and rows. Each item of small baskets stands for 50 scattered ones."""
    dice = random.Random(total)
    small = [{item for item in range(items) if dice.random() < chance} for _ in range(total)]

    def widened(itemset):
        return frozenset(item + items * copy for item in itemset for copy in range(50))

    right = oracle.select(oracle.frequent(small, 2), target)
    found = bk.mine(map(widened, small), min_count=2, target=target, partitions=partitions)
    assert counts_of(found) == {widened(itemset): count for itemset, count in right.items()}


def test_every_set_of_one_huge_basket_is_refused_by_its_cause():
    with pytest.raises(bk.BasketryError, match="5000 items are in the same baskets"):
        bk.mine([range(5000)], min_count=1)
    with pytest.raises(bk.BasketryError, match="200,000 items are in the same baskets"):
        bk.count([range(200_000)], min_count=1)
