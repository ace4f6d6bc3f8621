import random

import numpy as np
import pytest

import basketry as bk
from basketry import _kernel
from basketry.engines.rounds import Task
from basketry.mining import job
from basketry.mining.item_counts import item_round
from basketry.mining.pfp.grouping import greedy, n_list_loads, sampled_loads
from basketry.mining.sampling import SAMPLE_BASKETS, also_sampling, sample_in
from basketry.model.arrays import Lists, Texts
from basketry.model.baskets import Batch
from basketry.model.figures import RoundFigures
from basketry.system.resources import Resources
from tests import oracle
from tests.helpers import counts_of
from tests.mining.cases import SEARCHES, random_baskets, round_named, table_of


def test_a_heavy_item_is_split_among_different_groups():
    groups = greedy(np.array([1.0] * 9 + [91.0]), 4, split=True)
    parts = [[share for share in group.parts if share.item == 9] for group in groups]
    assert sorted(share for own in parts for share in own) == [(9, part, 4) for part in range(4)]
    assert all(len(own) == 1 for own in parts)
    assert max(group.load for group in groups) < 26


@pytest.mark.parametrize("target", ["all", "closed", "maximal"])
def test_auto_splits_heavy_items_and_finds_each_itemset_once(target):
    draw = random.Random(0)
    baskets = [[item for item in range(12) if draw.random() < 0.8] for _ in range(100)]
    result = bk.mine(baskets, min_count=12, target=target, partitions=6)
    assert sum(group.items for group in round_named(result, "search groups").groups) > 12
    assert counts_of(result) == oracle.itemsets(baskets, 12, target)


def test_the_paper_load_does_not_overflow_at_high_ranks():
    assert n_list_loads(np.full(5000, 7))[[0, 1, 2, 3, 4999]].tolist() == [1, 2, 4, 7, 7]


def test_sampled_loads_tell_apart_items_of_equal_count():
    """Item 20 lies in long, dense baskets, and item 21 alone."""
    draw = random.Random(0)
    dense = [[*(item for item in range(20) if draw.random() < 0.9), 20] for _ in range(100)]
    sample = Lists.of(dense + [[21]] * 100)
    loads = sampled_loads(sample, np.bincount(sample.items), 10)
    assert loads[20] > 1000 * loads[21] > 0


def test_partners_sift_a_prefix_by_the_own_items_in_it():
    partners = Lists.of([[], [], [], [0], [1]])
    baskets = Lists.of([[0, 1, 2, 3], [0, 1, 2, 4], [0, 1, 2, 3, 4], [0, 2, 3], [0, 1]])
    rows, weights = _kernel.Prefixes(baskets, 5, Lists.of([[3, 4]]), "all", partners).of(0)
    assert Lists(*rows).to_lists() == [[0, 3], [1, 4], [0, 1, 3, 4]]
    assert weights.tolist() == [2, 1, 1]


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", SEARCHES)
@pytest.mark.parametrize("target", ["all", "maximal"])
def test_long_baskets_beyond_memory_are_sifted_before_the_shuffle(algorithm, target):
    baskets = bk.generate(baskets=12_000, items=1500, mean_size=40, patterns=400, noise=0.6)
    options = {"min_count": 150, "algorithm": algorithm, "target": target}
    bounded = bk.mine(baskets, memory="8MB", **options)
    unsifted = bk.mine(baskets, partitions=bounded.figures.partitions, **options)
    assert bounded.figures.partitions > 1
    shuffled = [round_named(r, "search groups").shuffled_bytes for r in (bounded, unsifted)]
    assert shuffled[0] < shuffled[1]
    assert table_of(bounded) == table_of(unsifted) == table_of(bk.mine(baskets, **options))


def test_an_item_too_heavy_for_the_memory_gets_a_note(monkeypatch):
    monkeypatch.setattr(job, "_LEAST_TASK_ROOM", 0)
    baskets = [[item for item in range(8) if number >> item & 1] for number in range(256)]
    result = bk.mine(baskets, min_count=8, memory=2048)
    assert counts_of(result) == oracle.itemsets(baskets, 8)
    assert any("One item's baskets" in note for note in result.notes)


@pytest.mark.slow
@pytest.mark.parametrize("early_abandon", [[], ["early_abandon"]])
@pytest.mark.parametrize("others", [[], ["superset_equivalence", "balanced_groups"]])
def test_the_optimisations_of_nlist_change_no_answer(early_abandon, others):
    options = {"algorithm": "nlist", "nlist_without": early_abandon + others, "partitions": 2}
    for seed in range(8):
        baskets, min_count = random_baskets(seed)
        for target in ("all", "closed"):
            found = bk.mine(baskets, min_count=min_count, target=target, **options)
            assert counts_of(found) == oracle.itemsets(baskets, min_count, target)


def test_partitions_of_any_size_give_one_fair_sample():
    def batches(name, size):
        return [Batch(Lists.of([[0]] * 1000), Texts.of([name]), False)] * (size // 1000)

    round_ = also_sampling(item_round(lambda _: 1, 1, RoundFigures("")))
    tasks = [Task(number, Resources.of()) for number in range(2)]
    sent = [
        block
        for task, own in zip(tasks, [("small", 10_000), ("large", 90_000)], strict=True)
        for _, block in round_.mapper(task, iter(batches(*own)))
    ]
    (sample,) = filter(None, map(sample_in, round_.reducer(tasks[0], iter(sent))))
    names = sample.names.take(sample.lists.flat).to_strings()
    assert len(names) == SAMPLE_BASKETS
    assert names.count("small") / len(names) == pytest.approx(0.1, abs=0.015)
