"""Finds the greatest differences that pass the test, with the customer as the unit."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from basketry.analysis.differences import testing
from basketry.analysis.differences.candidates import candidates, pages
from basketry.analysis.differences.counts import CustomerPairs, SideCounter
from basketry.mining.job import Job
from basketry.model.arrays import Flags, Floats, Int32s, Int64s, Lists, offsets_of
from basketry.model.columns import Columns, TextColumn
from basketry.model.rows import Rows

ALPHA = 0.05
_FIRST_TESTED, _GROWTH, _MOST_TESTED = 256, 4, 1 << 14
_NEAREST, _NEAR_P_VALUE = 3, 0.01


class Scope(NamedTuple):
    """What the items are, by rarity code."""

    is_compared: Flags
    """False for an item that only names a side."""
    columns: Int32s | None
    """In a table, the column of each item."""


class Comparison:
    def __init__(self, job: Job, scope: Scope, has_customers: bool) -> None:
        self._job, self._scope, self._counter = job, scope, SideCounter(job)
        self._counts, self.sides = self._counter.by_side()
        self._sides = self.sides if scope.columns is None else self.sides.as_if_of_one_size()
        self._has_customers = has_customers
        self._customers: CustomerPairs | None = None
        self._first_tested = Columns()
        items = max(len(job.items), 2)
        # Items and pairs each get half of alpha, and each test has two tails.
        self._least_z = [-NormalDist().inv_cdf(ALPHA / 4 / math.comb(items, k)) for k in (1, 2)]

    def first(self, top: int) -> tuple[Rows, Int32s]:
        """The rows, and the two items of each. The greatest are tested first."""
        batches = self._batches()
        self._first_tested = self._tested(next(batches))
        kept = self._without_mirrors(self._passing(self._first_tested))
        while len(kept["left"]) < top and (more := next(batches, None)):
            kept = self._without_mirrors(Columns.join([kept, self._passing(self._tested(more))]))
        kept = kept.slice(0, top)
        return self._rows(kept), np.column_stack([kept["left"], kept["right"]])

    def nearest(self) -> Rows:
        """Of the greatest differences that `first` has tested, those with the least p-values."""
        tested = self._first_tested
        tested = tested.where(tested["p_value"] < _NEAR_P_VALUE)
        return self._rows(tested.take(np.argsort(tested["p_value"], kind="stable")[:_NEAREST]))

    def _batches(self) -> Iterator[Columns]:
        """The candidates in order, in batches that grow. There is always a first."""
        counts, sides, is_compared = self._counts, self._sides, self._scope.is_compared
        z = np.maximum(
            testing.of_items(counts, sides).z(), testing.of_items_beyond_sizes(counts, sides).z()
        )
        items = np.flatnonzero((z >= self._least_z[0]) & is_compared)
        differences = counts[1, items] - counts[0, items] * (sides.baskets[1] / sides.baskets[0])
        pairs = self._counter.pairs_that_may_differ(counts, sides, is_compared, self._least_z[1])
        size = _FIRST_TESTED
        for page in pages(
            self._job, candidates(items, items, counts[:, items], differences), pairs
        ):
            start = 0
            while start < max(len(page["left"]), 1):
                yield page.slice(start, start + size)
                start, size = start + size, min(size * _GROWTH, _MOST_TESTED)

    def _tested(self, some: Columns) -> Columns:
        left, right, sides = some["left"], some["right"], self._sides
        counts, is_item = np.array([some["against_count"], some["count"]]), left == right
        effects = self._design_effects(np.column_stack([left, right]), counts)
        z = testing.of_pairs(counts, self._counts[:, left], self._counts[:, right], sides).z(
            effects
        )
        if is_item.any():
            z[is_item] = self._z_of_items(left[is_item], effects[is_item])
        return Columns(some | {"z": z, "p_value": testing.p_values(z)})

    def _passing(self, tested: Columns) -> Columns:
        return tested.where(
            tested["z"] >= np.where(tested["left"] == tested["right"], *self._least_z)
        )

    def _z_of_items(self, items: Int32s, effects: Floats) -> Floats:
        """Among baskets of one size it must differ too, unless sizes cannot be the cause."""
        test = testing.of_items(counts := self._counts[:, items], self._sides)
        if self._scope.columns is not None:
            return test.z(effects)
        within = (
            test.signs * testing.z_within_sizes(*self._counter.by_size(items)) / np.sqrt(effects)
        )
        beyond = testing.of_items_beyond_sizes(counts, self._sides).z(effects)
        z: Floats = np.maximum(np.minimum(test.z(effects), within), beyond)
        return z

    def _design_effects(self, itemsets: Int32s, counts: Int64s) -> Floats:
        if not (self._has_customers and len(itemsets)):
            return np.ones(len(itemsets))
        self._customers = self._customers or CustomerPairs(self._job, self._counter.item_counts)
        return testing.design_effects(self._customers.of(itemsets), counts, self.sides)

    def _without_mirrors(self, found: Columns) -> Columns:
        """In a table one value's gain is another's loss. So a column of two values has one row,
        and so has the link between two columns."""
        if (columns := self._scope.columns) is None:
            return found
        left, right = np.sort([columns[found["left"]], columns[found["right"]]], axis=0)
        is_own_row = (found["left"] == found["right"]) & (np.bincount(columns)[left] > 2)
        keys = np.where(
            is_own_row, -1 - found["left"], left.astype(np.int64) * len(columns) + right
        )
        return found.take(np.sort(np.unique(keys, return_index=True)[1]))

    def _rows(self, found: Columns) -> Rows:
        left, right = found["left"], found["right"]
        is_rule, labels = left != right, self._job.items.label_of_rank[::-1]
        trials = np.where(is_rule, self._counts[:, left], self.sides.baskets[:, None])
        return Rows(
            kind=TextColumn.of("rule" if own else "item" for own in is_rule.tolist()),
            antecedent=Lists(offsets_of(is_rule), labels[left[is_rule]]),
            consequent=Lists.of_equal_length(labels[right][:, None]),
            count=found["count"],
            rate=found["count"] / trials[1],
            against_count=found["against_count"],
            against_rate=found["against_count"] / trials[0],
            difference=found["difference"],
            p_value=found["p_value"],
        )


def columns_of(names: Sequence[str], columns: Sequence[str]) -> Int32s:
    """For each item of a table, such as Plan=Basic, the position of its column among `columns`."""
    longest_first = sorted(range(len(columns)), key=lambda at: -len(columns[at]))
    places = {f"{columns[at]}=": at for at in longest_first}

    def place_of(name: str) -> int:
        return next((at for start, at in places.items() if name.startswith(start)), len(columns))

    return np.array(list(map(place_of, names)), np.int32)
