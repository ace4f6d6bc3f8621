"""The limits of `apriori` and `son`, which hold all the frequent itemsets for any target."""

from dataclasses import dataclass
from math import comb

import numpy as np

from basketry.mining.pairs import Pairs
from basketry.model.arrays import Int64s
from basketry.model.errors import LimitError, format_size

MOST_ITEMSETS = 30_000_000
_CANDIDATES_PER_ITEMSET = 8
_MOST_PAIRS = 5_000_000_000
_LEAST_MEMORY = 256 << 20
_ITEMS_SURELY_TOO_MANY = 64


@dataclass
class Capacity:
    """What one level-wise search may still take on. Each method raises `LimitError` beyond that."""

    algorithm: str
    memory: int
    most_itemsets: int = MOST_ITEMSETS
    _candidates: int = 0
    _itemsets: int = 0
    _bytes: int = 0
    _foreseen: int = 0

    def __post_init__(self) -> None:
        self.memory = max(self.memory, _LEAST_MEMORY)

    @property
    def candidates_left(self) -> int:
        return self.most_itemsets * _CANDIDATES_PER_ITEMSET - self._candidates

    def candidates_at_once(self, length: int) -> int:
        """How many candidates fit. Each has two copies of its items and links, and some numbers."""
        return self.memory // 4 // (16 * length + 32)

    def check_pairs(self, pairs: int) -> None:
        if pairs > _MOST_PAIRS:
            self._refuse(f"count {pairs:,} pairs of frequent items")

    def add_candidates(self, candidates: int) -> None:
        self._candidates += candidates
        if self.candidates_left < 0:
            self._refuse(f"count over {self._candidates + self.candidates_left:,} candidates")

    def add_itemsets(self, itemsets: int, length: int) -> None:
        self._itemsets += itemsets
        self._bytes += itemsets * (4 * length + 8)
        self._check_itemsets(self._itemsets)
        if self._bytes > self.memory // 2:
            share = format_size(self.memory // 2)
            self._refuse(f"hold over {share} of itemsets, which is half of `memory`")

    def foresee(self, pairs: Pairs, item_counts: Int64s, min_count: int, longest: int) -> None:
        """Refuses at once where the pairs prove that too many longer itemsets are frequent."""
        joinable = np.minimum(
            surely_joinable(pairs, item_counts, min_count), _ITEMS_SURELY_TOO_MANY
        )
        for others, items in enumerate(np.bincount(joinable).tolist()):
            if items:
                subsets = (comb(others, size) for size in range(1, min(others, longest - 1) + 1))
                self._foreseen += items * sum(subsets)
        self._check_itemsets(self._foreseen)

    def _check_itemsets(self, itemsets: int) -> None:
        if itemsets > self.most_itemsets:
            self._refuse(f"hold over {self.most_itemsets:,} itemsets")

    def _refuse(self, task: str) -> None:
        raise LimitError(
            f"`algorithm='{self.algorithm}'` would have to {task}. Use `algorithm='auto'`, which "
            "needs no candidates, or raise `min_support` or `min_count`, or set `max_length`."
        )


def surely_joinable(pairs: Pairs, item_counts: Int64s, min_count: int) -> Int64s:
    """For each first item, a number of second items that are frequent with it all together.

    Each second item loses the first one's baskets that lack it. At worst no two lose the same ones.
    """
    first = pairs.itemsets[:, 0]
    losses = item_counts[first] - pairs.counts
    losses = losses[np.lexsort((losses, first))]
    lost = np.cumsum(losses)
    lost -= (lost - losses)[np.searchsorted(first, first)]
    return np.bincount(first[item_counts[first] - lost >= min_count]).astype(np.int64)
