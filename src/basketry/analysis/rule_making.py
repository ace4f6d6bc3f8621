"""Makes rules from itemsets and the counts of their subsets."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.analysis.rule_options import SIDES, RuleOptions, side_met_by
from basketry.mining.job import LazyRows
from basketry.model.arrays import Flags, Int64s, Lists
from basketry.model.errors import LimitError
from basketry.model.rows import LengthCounts, Rows
from basketry.system.resources import Resources, interruptibly

_RULES_IN_A_PIECE = 1 << 17
_MOST_RULES_TO_RECOUNT = 50_000_000


class _Parts(NamedTuple):
    """A number for each rule's whole itemset, and for each of its sides."""

    whole: Int64s
    antecedents: Int64s
    consequents: Int64s

    def where(self, kept: Flags) -> _Parts:
        return _Parts(*(numbers[kept] for numbers in self))


class RuleMaker(LazyRows):
    """The rules of the first `sources` known itemsets. The others only lend their counts."""

    def __init__(
        self,
        known: Rows,
        sources: int,
        total: int | None,
        wanted: RuleOptions,
        min_length: int,
        resources: Resources,
        named: Mapping[str, list[int]],
    ) -> None:
        """`named` has the labels that `containing` and each of the `SideOptions` name."""
        self._known = known
        self._lengths = known.itemsets.lengths[:sources]
        self._total = total
        self._wanted = wanted
        self._min_length = min_length
        self._resources = resources
        self._holders: list[Flags] = []
        """Which itemsets may be a whole rule, its antecedent and its consequent."""
        if any(named.values()):
            sides = (side_met_by(known.itemsets, side, named) for side in SIDES)
            self._holders = [known.itemsets.hold_all(named["containing"]), *sides]
        self._index = interruptibly(lambda: _kernel.ItemsetIndex(known.itemsets))

    def chunks(self) -> Generator[Rows, None, None]:
        self._resources.progress.stage("Make rules")
        with closing(self._resources.map(self._make, self._spans())) as chunks:
            for chunk in chunks:
                self._resources.progress.advance(chunk.size)
                yield chunk

    def count_by_length(self, stop_above: int | None = None) -> LengthCounts:
        self._resources.progress.stage("Count rules")
        by_length = np.zeros(self._lengths.max(initial=0) + 1, np.int64)
        with closing(self._resources.map(self._rows, self._spans())) as pieces:
            for rows, _ in pieces:
                by_length += np.bincount(self._lengths[rows.whole], minlength=len(by_length))
                self._resources.progress.advance(len(rows.whole))
                if stop_above is not None and by_length.sum() > stop_above:
                    break
        return dict(enumerate(by_length.tolist()))

    def upper_bound(self) -> LengthCounts:
        """The number of rules if none missed a threshold."""
        lengths = np.bincount(self._lengths).tolist()
        return {
            length: itemsets * count_splits(length, self._wanted.max_consequent, 2**64)
            for length, itemsets in enumerate(lengths)
            if itemsets
        }

    def best(self) -> tuple[float, float] | None:
        """The highest confidence and lift among the rules, with no threshold on either."""
        unbounded = RuleOptions(max_consequent=self._wanted.max_consequent)
        found = []
        for _, counts in self._resources.map(partial(self._rows, wanted=unbounded), self._spans()):
            if len(counts.whole):
                confidences = counts.whole / counts.antecedents
                lifts = confidences * (self._total or 0) / counts.consequents
                found.append((confidences.max(), lifts.max()))
        return (max(c for c, _ in found), max(lift for _, lift in found)) if found else None

    def _spans(self) -> Iterator[tuple[int, int]]:
        ends = np.cumsum(_most_rules(self._lengths, self._wanted.max_consequent, _RULES_IN_A_PIECE))
        marks = np.arange(0, ends[-1] if len(ends) else 0, _RULES_IN_A_PIECE)
        return pairwise(sorted({0, len(ends), *np.searchsorted(ends, marks).tolist()}))

    def _rows(
        self, span: tuple[int, int], wanted: RuleOptions | None = None
    ) -> tuple[_Parts, _Parts]:
        """The rows of the rules, and their counts."""
        wanted, all_counts = wanted or self._wanted, self._known.counts
        rows = _Parts(
            *self._index.rules(
                all_counts, *span, wanted.min_confidence.surely_below, wanted.max_consequent
            )
        )
        counts = _Parts(*map(all_counts.take, rows))
        kept = wanted.met_by(*counts, self._total)
        if self._min_length > 2:
            kept &= self._lengths[rows.whole] >= self._min_length
        for holders, part in zip(self._holders, rows, strict=False):
            kept &= holders[part]
        return (rows, counts) if kept.all() else (rows.where(kept), counts.where(kept))

    def _make(self, span: tuple[int, int]) -> Rows:
        rows, counts = self._rows(span)
        lists = self._known.itemsets
        return Rows.of_rules(
            Rows.of_itemsets(lists.take(rows.antecedents), counts.antecedents),
            Rows.of_itemsets(lists.take(rows.consequents), counts.consequents),
            counts.whole,
        )


def rule_sides(itemsets: Lists, max_consequent: int) -> Lists:
    """Every subset whose count the rules of these itemsets can need, each once."""
    most = _MOST_RULES_TO_RECOUNT
    if _most_rules(itemsets.lengths, max_consequent, most + 1).sum() > most:
        raise LimitError(
            f"These itemsets split into over {most:,} possible rules, too many to recount. "
            "Lower `max_consequent`, or select fewer or shorter itemsets."
        )
    sides = Lists(*interruptibly(lambda: _kernel.rule_sides(itemsets, max_consequent)))
    return sides.take(interruptibly(sides.distinct_rows)[0])


def _most_rules(lengths: Int64s, max_consequent: int, cap: int) -> Int64s:
    of_length = np.zeros(lengths.max(initial=0) + 1, np.int64)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        of_length[length] = count_splits(length, max_consequent, cap)
    return of_length[lengths]


def count_splits(length: int, max_consequent: int, cap: int) -> int:
    sizes = range(1, min(length - 1, max_consequent, cap.bit_length()) + 1)
    return min(cap, sum(comb(length, size) for size in sizes))
