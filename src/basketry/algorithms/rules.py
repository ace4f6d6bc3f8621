"""Making rules from itemsets and the counts of their subsets."""

from __future__ import annotations

import copy
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from math import comb

import numpy as np

from basketry import _kernel
from basketry.core.arrays import Counted, Int64s, Lists, RuleCounts
from basketry.core.errors import LimitError
from basketry.core.resources import Resources, interruptibly
from basketry.core.settings import RuleSelection

_RULES_IN_A_PIECE = 1 << 17
_MOST_RULES_TO_RECOUNT = 50_000_000


class RuleMaker:
    """The rules of the first `sources` itemsets; the others only lend their counts."""

    def __init__(
        self,
        itemsets: Counted,
        sources: int,
        total: int | None,
        wanted: RuleSelection,
        min_length: int,
        resources: Resources,
        named: Sequence[Sequence[int]] = (),
    ) -> None:
        """`named` has the labels that must be in the rule, its antecedent and its consequent."""
        self._itemsets = itemsets
        self._lengths = itemsets.lists.lengths[:sources]
        self._total = total
        self._wanted = wanted
        self._min_length = min_length
        self._resources = resources
        self._holders = [itemsets.lists.hold_all(labels) for labels in named] if any(named) else []
        self._index = interruptibly(lambda: _kernel.ItemsetIndex(itemsets.lists))

    def chunks(self) -> Generator[RuleCounts, None, None]:
        self._resources.progress.stage("Make rules")
        with closing(self._resources.map(self._make, self._spans())) as chunks:
            for chunk in chunks:
                self._resources.progress.advance(chunk.size)
                yield chunk

    def census(self, stop_above: int | None = None) -> dict[int, int]:
        """The number of rules of each length. May stop once there are more than `stop_above`."""
        self._resources.progress.stage("Count rules")
        census = np.zeros(self._lengths.max(initial=0) + 1, np.int64)
        with closing(self._resources.map(self._rows, self._spans())) as pieces:
            for rows, _, _ in pieces:
                census += np.bincount(self._lengths[rows], minlength=len(census))
                self._resources.progress.advance(len(rows))
                if stop_above is not None and census.sum() > stop_above:
                    break
        return dict(enumerate(census.tolist()))

    def ceiling(self) -> dict[int, int]:
        """The census if no rule missed a threshold. It costs next to nothing."""
        lengths = np.bincount(self._lengths).tolist()
        return {
            length: itemsets * _splits(length, self._wanted.max_consequent, 2**64)
            for length, itemsets in enumerate(lengths)
            if itemsets
        }

    def best(self, wanted: RuleSelection) -> tuple[float, float] | None:
        """The highest confidence and lift among the rules of another selection, if it has any."""
        other = copy.copy(self)
        other._wanted, counts = wanted, self._itemsets.counts
        found = []
        for rows, antecedents, consequents in self._resources.map(other._rows, other._spans()):
            if len(rows):
                confidences = counts[rows] / counts[antecedents]
                lifts = confidences * (self._total or 0) / counts[consequents]
                found.append((confidences.max(), lifts.max()))
        return (max(c for c, _ in found), max(lift for _, lift in found)) if found else None

    def _spans(self) -> Iterator[tuple[int, int]]:
        ends = np.cumsum(_most_rules(self._lengths, self._wanted.max_consequent, _RULES_IN_A_PIECE))
        marks = np.arange(0, ends[-1] if len(ends) else 0, _RULES_IN_A_PIECE)
        return pairwise(sorted({0, len(ends), *np.searchsorted(ends, marks).tolist()}))

    def _rows(self, span: tuple[int, int]) -> tuple[Int64s, Int64s, Int64s]:
        wanted, counts = self._wanted, self._itemsets.counts
        rows, antecedents, consequents = self._index.rules(
            counts, *span, wanted.min_confidence.surely_below, wanted.max_consequent
        )
        kept = wanted.met_by(counts[rows], counts[antecedents], counts[consequents], self._total)
        if self._min_length > 2:
            kept &= self._lengths[rows] >= self._min_length
        for holders, side in zip(self._holders, (rows, antecedents, consequents), strict=False):
            kept &= holders[side]
        if kept.all():
            return rows, antecedents, consequents
        return rows[kept], antecedents[kept], consequents[kept]

    def _make(self, span: tuple[int, int]) -> RuleCounts:
        rows, antecedents, consequents = self._rows(span)
        itemsets = self._itemsets
        return RuleCounts(
            itemsets.take(antecedents), itemsets.take(consequents), itemsets.counts[rows]
        )


def rule_sides(itemsets: Lists, max_consequent: int) -> Lists:
    """Every subset whose count the rules of these itemsets can need, each once."""
    most = _MOST_RULES_TO_RECOUNT
    if _most_rules(itemsets.lengths, max_consequent, most + 1).sum() > most:
        raise LimitError(
            f"These itemsets split into over {most:,} possible rules, too many to recount. "
            "Lower `max_consequent`, or select fewer or shorter itemsets."
        )
    return distinct(Lists(*interruptibly(lambda: _kernel.rule_sides(itemsets, max_consequent))))


def distinct(itemsets: Lists) -> Lists:
    first_rows = interruptibly(lambda: _kernel.ItemsetIndex(itemsets).find(itemsets))
    return itemsets.take(np.flatnonzero(first_rows == np.arange(itemsets.size)))


def _most_rules(lengths: Int64s, max_consequent: int, cap: int) -> Int64s:
    of_length = np.zeros(lengths.max(initial=0) + 1, np.int64)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        of_length[length] = _splits(length, max_consequent, cap)
    return of_length[lengths]


def _splits(length: int, max_consequent: int, cap: int) -> int:
    sizes = range(1, min(length - 1, max_consequent, cap.bit_length()) + 1)
    return min(cap, sum(comb(length, size) for size in sizes))
