"""The exact gain and p-value of given rules, from the counts of all their subsets."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from basketry import _kernel
from basketry.analysis.shortlist.counts import BasketCounter, SubsetCounts
from basketry.mining.counting import rarity_of_label
from basketry.model.arrays import Floats, Int32s, Int64s
from basketry.model.columns import Columns
from basketry.model.errors import LimitError
from basketry.model.rows import Rows

Result = TypeVar("Result")

MOST_BASKETS = 2**32 - 1
"""So that the product of two counts fits 64 bits."""
DRIVER_SHARE_ONE_IN = 8
"""Candidates and their counts get this share of the memory. The rest is the engine's."""
LOG_SLACK = 1e-9
"""A p-value that equals its limit on paper passes, however it was rounded."""

_BYTES_PER_SUBSET = 100
_BYTES_PER_COUNT = 32  # it is in a task's sums, in a shuffle and in the driver's table
_MOST_COUNTS = 1 << 22
_CELLS_IN_A_PIECE = 1 << 15


class Gains(NamedTuple):
    """Gains as fractions. With `apart`, a shortfall is a positive gain."""

    numerators: Int64s
    denominators: Int64s
    baselines: Floats

    @property
    def values(self) -> Floats:
        return self.numerators / self.denominators


@dataclass(frozen=True)
class Scorer:
    counter: BasketCounter
    within: str | None
    apart: bool

    def scores(self, rules: Rows, tests: bool = True) -> Columns:
        """The figures of any rules with one consequent, in these baskets."""
        job = self.counter.job
        names = ("antecedent_count", "baseline", "gain", "gain_p_value")
        found = Columns({name: np.full(rules.size, np.nan) for name in names})
        codes, lengths = rarity_of_label(job.items), rules.lengths
        for length in np.unique(lengths).tolist():
            positions = np.flatnonzero(lengths == length)
            step = self.most_at_once(length, job.resources.memory // DRIVER_SHARE_ONE_IN)
            for own in np.split(positions, range(step, len(positions), step)):
                sides = (side.take(own).flat.reshape(len(own), -1) for side in rules.sides[::-1])
                counts, rows = subsets = self.count(codes[np.hstack(list(sides))])
                gains = self.gains(subsets)
                found["antecedent_count"][own] = counts[rows[:, -2]].sum(axis=1)
                found["baseline"][own] = gains.baselines
                found["gain"][own] = 0 - gains.values if self.apart else gains.values
                if tests:
                    found["gain_p_value"][own] = np.exp(self.log_p_values(subsets))
        return found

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
        return Gains(*map(np.concatenate, zip(*self._map(_kernel.gains, subsets), strict=True)))

    def log_p_values(self, subsets: SubsetCounts, limit: float = 0) -> Floats:
        """Of a value above the limit, only that it is above is certain."""
        pieces = self._map(lambda piece: _kernel.gain_log_p_values(piece, limit), subsets)
        return np.concatenate(list(pieces))

    def _map(
        self,
        function: Callable[[tuple[Int64s, Int64s, Int64s, bool]], Result],
        subsets: SubsetCounts,
    ) -> Iterator[Result]:
        counts, rows = subsets
        sizes = self.counter.strata.values if self.within == "size" else np.empty(0, np.int64)
        step = max(_CELLS_IN_A_PIECE // (rows.shape[1] * counts.shape[1]), 1)
        return self.counter.job.resources.map(
            lambda start: function((counts, rows[start : start + step], sizes, self.apart)),
            range(0, max(len(rows), 1), step),
        )


def check_total(total: int) -> None:
    if total > MOST_BASKETS:
        raise LimitError("Gains can be worked out for at most 4 billion baskets. Use a sample.")


def log_critical_value(alpha: float, item_count: int, length: int) -> float:
    """The logarithm of the greatest p-value with which a rule of that length qualifies.

    Each length gets half as much of alpha as the one before, and shares it among all its rules.
    """
    return math.log(alpha) - math.log(math.comb(item_count, length) * length << length - 1)
