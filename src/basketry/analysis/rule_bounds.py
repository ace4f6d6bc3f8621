"""What is known of the rules of some itemsets before they are made: their number and their lift."""

from collections import Counter
from collections.abc import Iterable
from math import comb

import numpy as np

from basketry.analysis.measures import MEASURES, Counts
from basketry.analysis.rule_options import RuleOptions
from basketry.model.arrays import Flags, Floats, Int64s, Lists
from basketry.model.rows import LengthCounts, Rows

_ANY_NUMBER = 2**64


def count_splits(length: int, max_consequent: int, cap: int = _ANY_NUMBER) -> int:
    """In how many ways an itemset can be split into a rule, or `cap` if that is less."""
    sizes = range(1, min(length - 1, max_consequent, cap.bit_length()) + 1)
    return min(cap, sum(comb(length, size) for size in sizes))


def splits_of_each(lengths: Int64s, max_consequent: int, cap: int) -> Int64s:
    of_length = np.zeros(lengths.max(initial=0) + 1, np.int64)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        of_length[length] = count_splits(length, max_consequent, cap)
    return of_length[lengths]


def splits_by_length(lengths: Iterable[Int64s], max_consequent: int) -> LengthCounts:
    """Takes the lengths of itemsets, a chunk at a time."""
    itemsets: Counter[int] = Counter()
    for own in lengths:
        numbers = np.bincount(own)
        itemsets.update({length: int(numbers[length]) for length in numbers.nonzero()[0].tolist()})
    return {length: n * count_splits(length, max_consequent) for length, n in itemsets.items()}


def give_only_wanted_rules(
    itemsets: Rows, item_counts: Int64s, wanted: RuleOptions, total: int | None
) -> Flags:
    """Which itemsets meet the thresholds however they are split.

    No side is in more baskets than the itemset's most frequent item.
    """
    greatest = _of_each(np.maximum, item_counts, itemsets.itemsets)
    return wanted.met_by(itemsets.counts, greatest, greatest, total)


class TopRules:
    """The lift and length of the first k rules so far, which a further rule must match or beat.

    Where N is not known, rules rank by confidence instead.
    """

    def __init__(self, k: int, known: Rows, total: int | None, max_consequent: int) -> None:
        self._k, self._total, self._max_consequent = k, total, max_consequent
        self._first = np.empty(0), np.empty(0, np.int64)
        self._last = -np.inf, 0
        singles = known.where(known.lengths == 1)
        self._item_counts = np.zeros(known.itemsets.flat.max(initial=0) + 1, np.int64)
        self._item_counts[singles.itemsets.flat] = singles.counts

    def scores(self, both: Int64s, left: Int64s, right: Int64s) -> Floats:
        counts = Counts(
            both.astype(float), left.astype(float), right.astype(float), self._total or 0
        )
        return MEASURES["confidence" if self._total is None else "lift"].formula(counts)

    def may_enter(self, scores: Floats, lengths: Int64s) -> Flags:
        score, length = self._last
        flags: Flags = (scores > score) | (scores == score) & (lengths <= length)
        return flags

    def may_give_one(self, itemsets: Rows) -> Flags:
        """At best a rule always holds, and its consequent is the rarest that it can be."""
        least = itemsets.counts
        if self._max_consequent == 1:
            least = np.maximum(least, _of_each(np.minimum, self._item_counts, itemsets.itemsets))
        best = self.scores(itemsets.counts, itemsets.counts, least)
        return self.may_enter(best, itemsets.lengths)

    def add(self, rules: Rows) -> Rows:
        """Gives those of the rules that may still be among the first."""
        new = self.scores(rules.counts, rules["antecedent_count"], rules["consequent_count"])
        scores, lengths = np.append(self._first[0], new), np.append(self._first[1], rules.lengths)
        if len(scores) >= 2 * self._k:  # so that a large k is not sorted again and again
            order = np.lexsort([lengths, -scores])[: self._k]
            scores, lengths = scores[order], lengths[order]
            self._last = scores[-1], lengths[-1]
        self._first = scores, lengths
        return rules.where(self.may_enter(new, rules.lengths))


def _of_each(reduce: np.ufunc, item_counts: Int64s, itemsets: Lists) -> Int64s:
    offsets, items = itemsets.trimmed()
    reduced: Int64s = reduce.reduceat(item_counts[items], offsets[:-1])
    return reduced
