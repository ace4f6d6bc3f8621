"""`ShortList`: the first rules among those offered so far, and what a rule needs to join them."""

import math
from bisect import bisect_left
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.analysis.shortlist.counts import SubsetCounts
from basketry.analysis.shortlist.options import ShortListOptions
from basketry.analysis.shortlist.scoring import LOG_SLACK, Gains, Scorer, log_critical_value
from basketry.analysis.shortlist.worth import CustomerCounter
from basketry.mining.counting import rarity_of_label, to_labels
from basketry.model.arrays import Floats, Int32s, Int64s, Lists
from basketry.model.errors import LimitError
from basketry.model.rows import NO_RULES, Rows
from basketry.system.resources import interruptibly

_FIRST_SCORED = 1 << 11
_SCORED_GROWTH = 8
_GAIN_SLACK = 1e-9  # more than the rounding of a gain within strata
_COPIES_TO_SORT = 4
_LEAST_ROOM = 64 << 20
_FEWEST_FOR_CUSTOMERS = 256
_FRACTION = ("numerator", "denominator")


class Worth(NamedTuple):
    """What is known of the baskets beyond their items."""

    mean_values: Floats | None
    customers: CustomerCounter | None


class ShortList:
    def __init__(
        self, scorer: Scorer, wanted: ShortListOptions, item_count: int, worth: Worth
    ) -> None:
        """`item_count` is that of all distinct items, which sets the size of the search."""
        self._worth = worth
        self.least_gains = np.zeros(len(scorer.counter.item_counts))
        """The least gain with which a rule can enter the list, for each consequent."""
        self.least_gain = 0.0
        """The least of those that any rule could reach."""
        self.scorer, self.wanted = scorer, wanted
        self.max_length = min(wanted.longest, item_count)
        self.log_limit = cache(self._log_limit)
        self._item_count = item_count
        self._min_count = wanted.least_count(scorer.counter.job.total)
        floats, whole = np.empty(0), NO_RULES.counts
        labels = scorer.counter.job.items.label_of_rank[::-1]
        self._values = worth.mean_values if wanted.by == "value" else None
        self._weights = np.ones(len(labels)) if self._values is None else self._values[labels]
        self._rows = _with_scores(NO_RULES, Gains(whole, whole, floats), floats)

    @property
    def rows(self) -> Rows:
        """The rules in order. Those of `apart` get their negative gain here."""
        rows = Rows({name: column for name, column in self._rows.items() if name not in _FRACTION})
        rows["gain"] = -rows["gain"] if self.wanted.apart else rows["gain"]
        if self._worth.mean_values is not None:
            rows["gain_value"] = rows["gain"] * self._worth.mean_values[rows["consequent"].flat] + 0
        if self._worth.customers:
            rows["customers"] = self._worth.customers.count(rows.itemsets)
        return rows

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
        waiting = np.argsort(-bounds * self._weights[rules[:, 0]], kind="stable")
        size = max(_FIRST_SCORED, 4 * self.wanted.top)
        while len(waiting := waiting[bounds[waiting] >= self.least_gains[rules[waiting, 0]]]):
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
            is_frequent & (gains.numerators > 0) & (gains.values >= self.least_gains[rules[:, 0]])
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
        customers, fewest = self._worth.customers, self.wanted.min_customers
        if not (customers and fewest):
            self._keep(found)
            return
        # Counting customers takes long, so the first rules go first and may shut out the rest.
        codes = rarity_of_label(self.scorer.counter.job.items)
        found = found.take(_order(found, self._values))
        size = max(_FEWEST_FOR_CUSTOMERS, 2 * self.wanted.top)
        while found.size:
            is_first = np.arange(found.size) < size
            first = found.where(is_first)
            self._keep(first.where(customers.count(first.itemsets) >= fewest))
            can_enter = found["gain"] >= self.least_gains[codes[found["consequent"].flat]]
            found, size = found.where(can_enter & ~is_first), 2 * size

    def _keep(self, found: Rows) -> None:
        if found.size:
            rows = Rows.join([self._rows, found])
            room = max(self.scorer.counter.job.resources.memory // 2, _LEAST_ROOM)
            if _COPIES_TO_SORT * rows.nbytes > room:
                raise LimitError(
                    f"The first {self.wanted.top:,} rules need more memory than there is. Lower "
                    "`top`, or allow more `memory`."
                )
            rows = rows.take(interruptibly(lambda: _order(rows, self._values)))
            first_of_each_itemset, _ = rows.itemsets.distinct_rows()
            self._rows = rows.take(first_of_each_itemset[: self.wanted.top])
            if self._rows.size == self.wanted.top:
                self._raise_least_gains()

    def _raise_least_gains(self) -> None:
        last = float(self._rows["gain"][-1])
        last *= 1 if self._values is None else self._values[self._rows["consequent"].flat[-1]]
        if last > 0:  # or else any rule of a positive value would enter
            with np.errstate(divide="ignore"):
                gains = np.where(self._weights > 0, last / self._weights, np.inf)
            self.least_gains = np.maximum(gains * (1 - 1e-12) - _GAIN_SLACK, 0)
            can_reach = self.least_gains <= self.scorer.counter.item_counts
            self.least_gain = float(self.least_gains[can_reach].min())


def _with_scores(rules: Rows, gains: Gains, p_values: Floats) -> Rows:
    scores = {"baseline": gains.baselines, "gain": gains.values, "gain_p_value": p_values}
    return Rows(rules | scores | dict(zip(_FRACTION, gains, strict=False)))


def _order(rules: Rows, values: Floats | None) -> NDArray[np.intp]:
    """By falling gain or its value, then the shorter, the more confident, and by items."""
    first = _falling(*(rules[name] for name in _FRACTION))
    keys = [
        *(first if values is None else [-rules["gain"] * values[rules["consequent"].flat]]),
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
