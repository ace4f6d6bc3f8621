"""The six baskets of the HP-FIMBN paper at a count of 2, as docs/algorithms.md tells them."""

import json

import numpy as np
import pytest

import basketry as bk
from basketry import _kernel
from basketry.engines.rounds import Task
from basketry.mining.encoded import EncodedBaskets
from basketry.mining.pfp import variants
from basketry.mining.pfp.grouping import (
    Group,
    GroupList,
    ItemPart,
    greedy,
    n_list_loads,
    round_robin,
)
from basketry.mining.pfp.pfp import shard
from basketry.model.arrays import Lists
from basketry.system.resources import Resources
from tests.helpers import spelled
from tests.mining.cases import ALGORITHMS, SIX_BASKETS

F_LIST = "bceaf"
COUNTS = np.array([5, 5, 4, 3, 3])
PAPER_GROUPS = ("fcb", "ea")
CLOSED = {"b": 5, "c": 5, "bc": 4, "be": 4, "bce": 3, "acf": 3, "abcf": 2}
MAXIMAL = {"bce": 3, "abcf": 2}


def ranks(baskets):
    return Lists.of(sorted(F_LIST.index(i) for i in basket if i in F_LIST) for basket in baskets)


def letters(items):
    return "".join(F_LIST[item] for item in items)


def kept(folder, name):
    (path,) = folder.glob(f"round-*-{name}.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()]


def group_inputs(target):
    group_list = GroupList(ranks(PAPER_GROUPS), len(F_LIST), target)
    sent = shard(
        group_list, Task(0, Resources.of()), iter([EncodedBaskets.packed(ranks(SIX_BASKETS))])
    )
    return [
        list(zip(map(letters, rows.lists.to_lists()), rows.weights.tolist(), strict=True))
        for _, rows in sent
    ]


def test_f_list(tmp_path):
    bk.mine(SIX_BASKETS, min_count=2, algorithm="nlist", keep_rounds=tmp_path)
    rows = [(*row["itemset"], row["count"]) for row in kept(tmp_path, "items")]
    assert rows == list(zip(F_LIST, COUNTS, strict=True))


def test_loads():
    assert n_list_loads(COUNTS).tolist() == [1, 2, 4, 3, 3]


def test_greedy_groups_are_more_even_than_round_robin():
    loads = n_list_loads(COUNTS)
    groups = greedy(loads, 2)
    assert [letters(share.item for share in group.parts) for group in groups] == ["ecb", "af"]
    assert [group.load for group in groups] == [7, 6]
    dealt = round_robin(len(F_LIST), 2)
    assert [sum(loads[share.item] for share in group.parts) for group in dealt] == [8, 5]


def test_nlist_runs_on_the_greedy_groups(tmp_path):
    result = bk.mine(
        SIX_BASKETS, min_count=2, algorithm="nlist", partitions=2, keep_rounds=tmp_path
    )
    assert [row["items"] for row in kept(tmp_path, "groups")] == [["e", "c", "b"], ["a", "f"]]
    groups = result.figures.rounds[-1].groups
    assert [group.estimated_load for group in groups] == pytest.approx([7 / 13, 6 / 13])
    assert all(group.seconds > 0 for group in groups)


def test_each_group_gets_its_prefixes_with_equal_ones_merged():
    assert group_inputs("all") == [
        [("caf", 1), ("b", 1), ("bc", 2), ("bceaf", 1), ("bcaf", 1)],
        [("ca", 1), ("be", 1), ("bce", 2), ("bcea", 1), ("bca", 1)],
    ]


def test_closed_needs_the_later_items_that_all_baskets_of_a_prefix_have():
    baskets = ranks(["bce", "bcea", "bef", "ba", "cf"])
    (shard,) = GroupList(ranks(["bc"]), len(F_LIST), "closed").shards(baskets, Resources.of())
    rows = zip(map(letters, shard.lists.to_lists()), shard.weights.tolist(), strict=True)
    assert list(rows) == [("bce", 2), ("b", 2), ("cf", 1)]


def test_maximal_needs_whole_baskets():
    whole = [("caf", 1), ("be", 1), ("bce", 2), ("bceaf", 1), ("bcaf", 1)]
    assert group_inputs("maximal") == [whole, whole]


def test_n_lists_of_the_second_group():
    baskets = ranks(["ca", "be", "bce", "bce", "bcea", "bca"])
    assert dict(zip(F_LIST, _kernel.n_lists([(baskets, None)], 5), strict=True)) == {
        "b": [(3, 7, 5)],
        "c": [(1, 1, 1), (5, 6, 4)],
        "e": [(4, 2, 1), (6, 4, 3)],
        "a": [(2, 0, 1), (7, 3, 1), (8, 5, 1)],
        "f": [],
    }


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_answers_across_two_partitions(algorithm):
    options = {"min_count": 2, "algorithm": algorithm, "partitions": 2}
    everything = bk.mine(SIX_BASKETS, **options)
    assert everything.figures.partitions == 2
    assert spelled(everything) == CLOSED | {
        **{"e": 4, "a": 3, "f": 3, "ab": 2, "bf": 2, "ce": 3, "ac": 3, "cf": 3, "af": 3},
        **{"abc": 2, "bcf": 2, "abf": 2},
    }
    assert spelled(bk.mine(SIX_BASKETS, target="closed", **options)) == CLOSED
    assert spelled(bk.mine(SIX_BASKETS, target="maximal", **options)) == MAXIMAL


@pytest.mark.parametrize(("target", "expected"), [("closed", CLOSED), ("maximal", MAXIMAL)])
def test_the_group_that_never_owns_f_still_sees_it(monkeypatch, target, expected):
    """From prefixes alone, group {e, a} would call ca closed and bca maximal."""
    groups = [
        Group([ItemPart(item) for item in items], 1) for items in ranks(PAPER_GROUPS).to_lists()
    ]
    monkeypatch.setattr(variants, "round_robin", lambda *_: groups)
    found = bk.mine(SIX_BASKETS, min_count=2, target=target, algorithm="fpgrowth", partitions=2)
    assert [group.items for group in found.figures.rounds[-1].groups] == [3, 2]
    assert spelled(found) == expected


def test_apriori_has_a_round_for_each_length(tmp_path):
    result = bk.mine(SIX_BASKETS, min_count=2, algorithm="apriori", keep_rounds=tmp_path)
    counted = [(r.name, r.candidates, r.finds) for r in result.figures.rounds if r.candidates]

    assert counted == [
        ("count items", 8, 5),
        ("length 2", 10, 8),
        ("length 3", 5, 5),
        ("length 4", 1, 1),
    ]
    assert kept(tmp_path, "length-4") == [{"itemset": ["a", "b", "c", "f"], "count": 2}]


def test_son_keeps_its_candidates(tmp_path):
    """Chunks of three baskets have a threshold of 1, so every subset of a basket is a candidate."""
    bk.mine(SIX_BASKETS, min_count=2, algorithm="son", partitions=2, keep_rounds=tmp_path)
    assert len(kept(tmp_path, "candidates")) == 2**5 - 1
    assert len(kept(tmp_path, "frequent")) == 19
