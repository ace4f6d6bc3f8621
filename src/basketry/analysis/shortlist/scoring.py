"""The exact gain, p-value and value of given rules, from the counts of all their subsets."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from basketry import _kernel
from basketry.analysis.shortlist.counts import BasketCounter, SubsetCounts
from basketry.analysis.shortlist.customers import CustomerCounter
from basketry.analysis.shortlist.worth import ValueCounter
from basketry.mining.counting import rarity_of_label
from basketry.model.arrays import Floats, Int32s, Int64s
from basketry.model.columns import Columns
from basketry.model.errors import LimitError
from basketry.model.rows import Rows

Result = TypeVar("Result")

MOST_BASKETS = 2**32 - 1
"""So that the product of two counts fits 64 bits."""
LOG_SLACK = 1e-9
"""A p-value that equals its limit on paper passes, however it was rounded."""

_BYTES_PER_SUBSET = 100
_BYTES_PER_COUNT = 32  # it is in a task's sums, in a shuffle and in the driver's table
_MOST_COUNTS = 1 << 22
_CELLS_IN_A_PIECE = 1 << 15


class Gains(NamedTuple):
    """With `apart`, a shortfall is a positive gain."""

    values: Floats
    remainders: Floats
    """What rounding took off each value."""
    baselines: Floats


@dataclass(frozen=True)
class Scorer:
    counter: BasketCounter
    within: str | None
    apart: bool
    customers: CustomerCounter | None = None
    values: ValueCounter | None = None

    def scores(self, rules: Rows, tests: bool = True) -> Columns:
        """The figures of any rules with one consequent, in these baskets."""
        names = ("antecedent_count", "baseline", "gain", "remainder", "gain_p_value", "customers")
        found = Columns({name: np.full(rules.size, np.nan) for name in names})
        for own, codes in self.in_batches(rules):
            subsets = self.count(codes)
            gains, effects = self.gains(subsets), None
            found["antecedent_count"][own] = subsets.totals(-2)
            found["gain"][own], found["remainder"][own], found["baseline"][own] = gains
            if tests and self.customers:
                found["customers"][own], effects = self.by_customer(codes, subsets)
            if tests:
                found["gain_p_value"][own] = np.exp(self.log_p_values(subsets, 0, effects))
        return found

    def gain_values(self, rules: Rows) -> Floats:
        """Takes rules with their `gain` and `remainder`."""
        found = np.empty(rules.size)
        for own, codes in self.in_batches(rules):
            found[own], _ = self.worth(codes, rules["gain"][own], rules["remainder"][own])
        return found

    def in_batches(self, rules: Rows) -> Iterator[tuple[Int64s, Int32s]]:
        """As many rules of one length as `count` can take: their rows, and their matrix."""
        job = self.counter.job
        codes, lengths = rarity_of_label(job.items), rules.lengths
        for length in np.unique(lengths).tolist():
            positions = np.flatnonzero(lengths == length)
            step = self.most_at_once(length, job.driver_room)
            for own in np.split(positions, range(step, len(positions), step)):
                sides = (side.take(own).flat.reshape(len(own), -1) for side in rules.sides[::-1])
                yield own, codes[np.hstack(list(sides))]

    def most_at_once(self, length: int, memory: int) -> int:
        """How many rules of that length one call of `count` can take in that memory."""
        strata = len(self.counter.strata.values) if self.within else 1
        size = (_BYTES_PER_SUBSET + _BYTES_PER_COUNT * strata) << length
        if size > self.counter.job.task_room:
            raise LimitError(
                f"A rule of {length} items has too many subsets to count in this memory. "
                "Lower `max_length`."
            )
        return max(min(memory // size, _MOST_COUNTS // strata >> length), 1)

    def count(self, rules: Int32s, own_counts: Int64s | None = None) -> SubsetCounts:
        """Counts every subset of some rules of one length. Counted pairs need no round."""
        check_total(total := self.counter.job.total)
        length = rules.shape[1]
        if length == 2 and own_counts is not None and not self.within:
            totals, singles = np.full(len(rules), total), self.counter.item_counts[rules]
            counts = np.column_stack([totals, singles, own_counts])
            return SubsetCounts(counts.reshape(-1, 1), np.arange(counts.size).reshape(-1, 4))
        name = f"score rules of {length} items"
        return self.counter.subsets(name, rules, np.arange(1 << length), bool(self.within))

    def gains(self, subsets: SubsetCounts) -> Gains:
        pieces = self._map(lambda piece, _: _kernel.gains(piece), subsets)
        return Gains(*map(np.concatenate, zip(*pieces, strict=True)))

    def log_p_values(
        self, subsets: SubsetCounts, limit: float, design_effects: Floats | None = None
    ) -> Floats:
        """Of a value above the limit, only that it is above is certain."""
        shape = len(subsets.rows), subsets.length - 1
        effects = np.ones(shape) if design_effects is None else design_effects
        pieces = self._map(
            lambda piece, own: _kernel.gain_log_p_values(piece, effects[own], limit), subsets
        )
        return np.concatenate(list(pieces))

    def by_customer(self, rules: Int32s, subsets: SubsetCounts) -> tuple[Int64s, Floats]:
        """Each rule's customers, and the design effect for each item of its antecedent."""
        assert self.customers
        counts = self.customers.count(rules)
        return counts.customers, counts.design_effects(subsets.tables())

    def worth(self, rules: Int32s, gains: Floats, remainders: Floats) -> tuple[Floats, Int64s]:
        """The value of each gain, rounded only once, and each rule's `dearer_antecedent`."""
        assert self.values
        if self.apart:  # such a pair may have no baskets of its own
            each = self.values.of_items(rules.ravel())
            units, dearer = list(map(min, each[::2], each[1::2])), [0] * len(rules)
        else:
            found = self.values.of_rules(rules)
            units, dearer = [own.per_basket for own in found], [own[1] for own in found]
        exact = (
            Fraction(gain) + Fraction(rest) for gain, rest in zip(gains, remainders, strict=True)
        )
        values = [float(gain * unit) for gain, unit in zip(exact, units, strict=True)]
        return np.array(values), np.array(dearer, np.int64)

    def _map(
        self,
        function: Callable[[tuple[Int64s, Int64s, Int64s, bool], slice], Result],
        subsets: SubsetCounts,
    ) -> Iterator[Result]:
        counts, rows = subsets
        sizes = self.counter.strata.values if self.within == "size" else np.empty(0, np.int64)
        step = max(_CELLS_IN_A_PIECE // (rows.shape[1] * counts.shape[1]), 1)
        return self.counter.job.resources.map(
            lambda own: function((counts, rows[own], sizes, self.apart), own),
            (slice(start, start + step) for start in range(0, max(len(rows), 1), step)),
        )


def check_total(total: int) -> None:
    if total > MOST_BASKETS:
        raise LimitError("Gains can be worked out for at most 4 billion baskets. Use a sample.")


def log_critical_value(alpha: float, item_count: int, length: int) -> float:
    """The logarithm of the greatest p-value with which a rule of that length qualifies.

    Each length gets half as much of alpha as the one before, and shares it among all its rules.
    """
    return math.log(alpha) - math.log(math.comb(item_count, length) * length << length - 1)
