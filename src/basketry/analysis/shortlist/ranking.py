"""`ShortList`: the first rules among those offered so far, and what a rule needs to join them."""

import math
from bisect import bisect_left
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.analysis.shortlist.counts import SubsetCounts
from basketry.analysis.shortlist.options import ShortListOptions
from basketry.analysis.shortlist.scoring import LOG_SLACK, Gains, Scorer, log_critical_value
from basketry.mining.counting import to_labels
from basketry.model.arrays import Floats, Int32s, Int64s, Lists
from basketry.model.errors import LimitError
from basketry.model.rows import NO_RULES, Rows
from basketry.system.resources import interruptibly

_FIRST_SCORED = 1 << 11
_SCORED_GROWTH = 8
_GAIN_SLACK = 1e-9  # more than the rounding of a gain within strata
_COPIES_TO_SORT = 4
_LEAST_ROOM = 64 << 20
_FRACTION = ("numerator", "denominator")


class ShortList:
    def __init__(self, scorer: Scorer, wanted: ShortListOptions, item_count: int) -> None:
        """`item_count` is that of all distinct items, which sets the size of the search."""
        self.scorer, self.wanted = scorer, wanted
        self.max_length = min(wanted.longest, item_count)
        self.log_limit = cache(self._log_limit)
        self._item_count = item_count
        self._min_count = wanted.least_count(scorer.counter.job.total)
        floats, whole = np.empty(0), NO_RULES.counts
        self._rows = _with_scores(NO_RULES, Gains(whole, whole, floats), floats)

    @property
    def rows(self) -> Rows:
        """The rules in order. Those of `apart` get their negative gain here."""
        rows = Rows({name: column for name, column in self._rows.items() if name not in _FRACTION})
        return Rows(rows | {"gain": -rows["gain"]}) if self.wanted.apart else rows

    @property
    def least_gain(self) -> float:
        """A rule of less gain cannot enter the list. It only ever rises."""
        is_full = self._rows.size == self.wanted.top
        return max(float(self._rows["gain"][-1]) * (1 - 1e-12) - _GAIN_SLACK, 0) if is_full else 0

    def least_count(self, length: int) -> int:
        """A rule of at least that length, but with a lower count, cannot enter the list."""
        total, log_p = self.scorer.counter.job.total, self.most_lenient(length)

        def can_pass(count: int) -> bool:  # the least p-value of that count is 1 / C(N, count)
            return math.log(math.comb(total, count)) + LOG_SLACK >= -log_p

        # C(N, k) is at least 2^k, so no more counts than these need to be tried.
        tested = bisect_left(range(min(total // 2, 2 * math.ceil(-log_p))), True, key=can_pass)
        return max(self._min_count, math.ceil(self.least_gain), tested, 1)

    def most_lenient(self, length: int) -> float:
        """The greatest of the limits from that length on. They fall, and at last rise again."""
        return max(self.log_limit(min(length, self.max_length)), self.log_limit(self.max_length))

    def offer(
        self, rules: Int32s, bounds: Floats, memory: int, counts: Int64s | None = None
    ) -> None:
        """Scores rules of one length, each with a bound on its gain, and keeps the first.

        The most promising go first, so that the rest may no longer need to be scored. `counts`
        are the rules' own, if they are known.
        """
        waiting = np.argsort(-bounds, kind="stable")
        size = max(_FIRST_SCORED, 4 * self.wanted.top)
        while len(waiting := waiting[bounds[waiting] >= self.least_gain]):
            size = min(size, self.scorer.most_at_once(rules.shape[1], memory))
            first = waiting[:size]
            subsets = self.scorer.count(rules[first], None if counts is None else counts[first])
            self._add(self._qualified(rules[first], subsets))
            waiting, size = waiting[size:], size * _SCORED_GROWTH

    def _log_limit(self, length: int) -> float:
        if self.wanted.alpha is None or self._item_count < 2:
            return 0
        return log_critical_value(float(self.wanted.alpha.given), self._item_count, length)

    def _qualified(self, rules: Int32s, subsets: SubsetCounts) -> Rows:
        counts, rows = subsets
        gains, totals = self.scorer.gains(subsets), counts.sum(axis=1)
        is_frequent = totals[rows[:, -1]] >= self._min_count
        kept = np.flatnonzero(
            is_frequent & (gains.numerators > 0) & (gains.values >= self.least_gain)
        )
        limit = self.log_limit(rules.shape[1]) + LOG_SLACK
        log_p = self.scorer.log_p_values(SubsetCounts(counts, rows[kept]), limit)
        kept, log_p = kept[log_p <= limit], log_p[log_p <= limit]

        def side(columns: slice, mask: int) -> Rows:
            codes = Lists.of_equal_length(rules[kept, columns])
            labels = to_labels(self.scorer.counter.job.items, codes)
            return Rows.of_itemsets(labels, totals[rows[kept, mask]])

        found = Rows.of_rules(side(slice(1, None), -2), side(slice(1), 1), totals[rows[kept, -1]])
        return _with_scores(found, Gains._make(column[kept] for column in gains), np.exp(log_p))

    def _add(self, found: Rows) -> None:
        if found.size:
            rows = Rows.join([self._rows, found])
            room = max(self.scorer.counter.job.resources.memory // 2, _LEAST_ROOM)
            if _COPIES_TO_SORT * rows.nbytes > room:
                raise LimitError(
                    f"The first {self.wanted.top:,} rules need more memory than there is. Lower "
                    "`top`, or allow more `memory`."
                )
            rows = rows.take(interruptibly(lambda: _order(rows)))
            first_of_each_itemset, _ = rows.itemsets.distinct_rows()
            self._rows = rows.take(first_of_each_itemset[: self.wanted.top])


def _with_scores(rules: Rows, gains: Gains, p_values: Floats) -> Rows:
    scores = {"baseline": gains.baselines, "gain": gains.values, "gain_p_value": p_values}
    return Rows(rules | scores | dict(zip(_FRACTION, gains, strict=False)))


def _order(rules: Rows) -> NDArray[np.intp]:
    """By falling gain, then the shorter, then the more confident, and then by items."""
    keys = [
        *_falling(*(rules[name] for name in _FRACTION)),
        rules.lengths,
        *_falling(rules.counts, rules["antecedent_count"]),
        *(side.ranks() for side in rules.sides),
    ]
    return np.lexsort(keys[::-1])


def _falling(numerators: Int64s, denominators: Int64s) -> list[NDArray[Any]]:
    """Keys that order fractions exactly: the whole part, and 64 binary digits of the rest.

    Denominators are below 2^32, so unequal fractions differ within those digits.
    """
    divisors = denominators.astype(np.uint64)
    whole, rest = np.divmod(numerators.astype(np.uint64), divisors)
    high, rest = np.divmod(rest << 32, divisors)
    return [~whole, ~(high << 32 | (rest << 32) // divisors)]
