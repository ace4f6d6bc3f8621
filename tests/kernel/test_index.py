"""The index of itemsets, where their hashes do not tell them apart."""

import numpy as np

from basketry import _kernel
from basketry.model.arrays import Lists

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def lookalikes():
    """Two items with the same first slot among eight, and the same check. See base/hash.hpp."""
    hashes = np.arange(1, 1 << 20, dtype=np.uint64)
    for shift in (32, 29):
        hashes = (hashes ^ hashes >> shift) * GOLDEN_RATIO
    hashes ^= hashes >> 32
    seen = hashes >> 61 << 32 | hashes & 0xFFFFFFFF
    order = np.argsort(seen, kind="stable")
    first = np.flatnonzero(np.diff(seen[order]) == 0)[0]
    return order[first : first + 2].tolist()


def test_rules_tell_lookalikes_apart():
    a, b = lookalikes()
    index = _kernel.ItemsetIndex(Lists.of([[a], [b], [a, b]]))
    rules = index.rules(np.array([4, 3, 2]), 0, np.ones(3, bool), 0, 1)
    assert np.transpose(rules).tolist() == [[2, 1, 0], [2, 0, 1]]


def test_the_first_of_a_million_repeats_is_found():
    """With a slot for each repeat, this would take many minutes."""
    itemsets = Lists.of_equal_length(np.tile(np.int32([[1], [2]]), (500_000, 1)))
    assert np.array_equal(_kernel.ItemsetIndex(itemsets).find(itemsets), np.arange(10**6) % 2)
