import random
from itertools import combinations

import numpy as np
import pytest

import basketry as bk
from basketry.engines.rounds import Task
from basketry.mining import job
from basketry.mining.encoded import EncodedBaskets
from basketry.mining.levelwise import capacity
from basketry.mining.levelwise.capacity import Capacity, surely_joinable
from basketry.mining.levelwise.chunks import spread_baskets
from basketry.mining.levelwise.son import local_threshold
from basketry.mining.pairs import Pairs, Triangle
from basketry.model.arrays import Lists
from basketry.system.resources import Resources
from tests import oracle
from tests.helpers import counts_of
from tests.mining.cases import random_baskets, round_named


def sparse_baskets(total=4000):
    draw = random.Random(1)
    return [draw.sample(range(50), 4) for _ in range(total)]


def test_apriori_counts_exactly_the_candidates_whose_subsets_are_all_frequent():
    baskets = sparse_baskets(600)
    frequent = oracle.frequent(baskets, 4)
    triples = map(frozenset, combinations(range(50), 3))
    candidates = [t for t in triples if all(t - {item} in frequent for item in t)]
    result = bk.mine(baskets, min_count=4, algorithm="apriori")
    assert round_named(result, "length 3").candidates == len(candidates) > 0


@pytest.mark.parametrize(("target", "last"), [("all", "length 2"), ("closed", "length 3")])
def test_apriori_stops_at_max_length_or_one_later(target, last):
    result = bk.mine([range(6)] * 2, min_count=2, target=target, max_length=2, algorithm="apriori")
    assert result.figures.rounds[-1].name == last


@pytest.mark.parametrize("algorithm", ["apriori", "son"])
def test_candidates_beyond_memory_are_counted_in_batches(monkeypatch, algorithm):
    monkeypatch.setattr(Capacity, "candidates_at_once", lambda *_: 1)
    monkeypatch.setattr("basketry.mining.levelwise.levels._ROWS_IN_A_JOIN", 7)
    baskets = [[item for item in range(8) if number >> item & 1] for number in range(256)]
    result = bk.mine(baskets, min_count=8, algorithm=algorithm)
    assert counts_of(result) == oracle.itemsets(baskets, 8)
    if algorithm == "apriori":
        assert sum(round_.name == "length 3" for round_ in result.figures.rounds) > 1


def test_apriori_refuses_what_outgrows_the_memory(monkeypatch):
    monkeypatch.setattr(capacity, "_LEAST_MEMORY", 0)
    with pytest.raises(bk.BasketryError, match=r"half of `memory`.*`algorithm='auto'`"):
        bk.mine([range(14)] * 2, min_count=2, algorithm="apriori", memory="100KB")


def test_the_forecast_from_pairs_never_exceeds_the_truth():
    foreseen = 0
    for seed in range(30):
        baskets, min_count = random_baskets(seed)
        frequent = oracle.frequent(baskets, min_count)
        pairs = sorted((*sorted(pair), n) for pair, n in frequent.items() if len(pair) == 2)
        pairs = np.array(pairs, np.int64).reshape(-1, 3)
        counts = np.array([frequent.get(frozenset([item]), 0) for item in range(100)])
        joinable = surely_joinable(Pairs(pairs[:, :2], pairs[:, 2]), counts, min_count)
        for first, others in enumerate(joinable.tolist()):
            assert 2**others - 1 <= sum(min(s) == first and len(s) > 1 for s in frequent)
            foreseen = max(foreseen, others)
    assert foreseen > 5


@pytest.mark.parametrize("item_count", [2, 3, 17, 200])
def test_slabs_cover_the_triangle_in_order(item_count):
    triangle = Triangle(item_count)
    cells = np.concatenate([triangle.cells_of(stripe) for stripe in range(len(triangle.stripes))])
    pairs = triangle.pairs(cells.astype(np.int64), cells).itemsets
    assert list(map(tuple, pairs.tolist())) == list(combinations(range(item_count), 2))


def test_local_thresholds_miss_nothing():
    draw = random.Random(0)
    for _ in range(2000):
        sizes = [draw.randint(1, 10 ** draw.randint(1, 18)) for _ in range(draw.randint(1, 9))]
        min_count = draw.randint(1, sum(sizes))
        thresholds = [local_threshold(min_count, size, sum(sizes)) for size in sizes]
        assert sum(threshold - 1 for threshold in thresholds) < min_count <= sum(thresholds)


def test_dealing_is_even_and_repeatable_over_uneven_blocks():
    numbers = iter(range(1000))
    blocks = [
        EncodedBaskets.packed(Lists.of([next(numbers)] for _ in range(n)))
        for n in (1, 1, 1, 10, 0, 90)
    ]

    def chunks():
        hands = [[] for _ in range(7)]
        for chunk, rows in spread_baskets(7, Task(3, Resources.of()), iter(blocks)):
            hands[chunk] += rows.items.tolist()
        return hands

    assert chunks() == chunks()
    assert sorted(number for hand in chunks() for number in hand) == list(range(103))
    assert set(map(len, chunks())) == {14, 15}


def mined_without_flood(baskets, min_count, partitions):
    result = bk.mine(baskets, min_count=min_count, algorithm="son", partitions=partitions)
    assert counts_of(result) == oracle.itemsets(baskets, min_count)
    assert round_named(result, "count candidates").candidates < 2 * len(result)
    return result


@pytest.mark.parametrize("partitions", [None, 4])
@pytest.mark.parametrize("order", ["sorted", "periodic"])
def test_son_is_not_flooded_by_the_order_of_the_input(order, partitions):
    """Cut into runs, or dealt in turn, one chunk would hold all the long baskets: 2^30 itemsets."""
    long = [range(100, 130)] * 150
    singles = [[item] for item in range(100, 130)] * 100
    if order == "sorted":
        baskets = sorted(map(sorted, long + singles))
    else:
        rest = iter(singles)
        baskets = [b for one in long for b in (one, next(rest), next(rest), next(rest))] + [*rest]
    assert mined_without_flood(baskets, 240, partitions).figures.partitions == (partitions or 2)


@pytest.mark.parametrize("partitions", [None, 4, 7])
def test_son_is_not_flooded_by_a_long_basket_in_the_last_rows(partitions):
    baskets = [*sparse_baskets(), range(40), [1], [2]]
    assert mined_without_flood(baskets, 200, partitions).figures.partitions == (partitions or 2)


def test_son_uses_fewer_chunks_than_asked_if_those_flood():
    result = mined_without_flood([*sparse_baskets(), range(40)], 200, partitions=400)
    assert result.figures.partitions == 4
    assert any("4 partitions instead of 400" in note for note in result.notes)
    assert round_named(result, "mine chunks (flooded)")


def test_son_falls_back_to_one_chunk_for_a_long_basket_that_is_nearly_frequent():
    baskets = [*sparse_baskets(), *[range(100, 140)] * 199, *([item] for item in range(100, 140))]
    assert mined_without_flood(baskets, 200, partitions=None).figures.partitions == 1


def test_son_refuses_where_memory_forces_chunks_that_flood(monkeypatch):
    monkeypatch.setattr(job, "_LEAST_TASK_ROOM", 0)
    with pytest.raises(bk.BasketryError, match=r"chunks.*`algorithm='auto'`.*`memory`"):
        bk.mine([*sparse_baskets(), range(40)], min_count=5, algorithm="son", memory="64KB")
