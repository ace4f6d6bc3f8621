"""Making rules from itemsets and the counts of their subsets."""

from __future__ import annotations

import copy
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.core.arrays import Counted, Flags, Int64s, Lists, RuleCounts
from basketry.core.errors import LimitError
from basketry.core.resources import Resources, interruptibly
from basketry.core.settings import RuleSelection

_RULES_IN_A_PIECE = 1 << 17
_MOST_RULES_TO_RECOUNT = 50_000_000


class _Parts(NamedTuple):
    """A number for each rule's whole itemset, and for each of its sides."""

    whole: Int64s
    antecedents: Int64s
    consequents: Int64s

    def where(self, kept: Flags) -> _Parts:
        return _Parts(*(numbers[kept] for numbers in self))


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
            for rows, _ in pieces:
                census += np.bincount(self._lengths[rows.whole], minlength=len(census))
                self._resources.progress.advance(len(rows.whole))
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
        other._wanted = wanted
        found = []
        for _, counts in self._resources.map(other._rows, other._spans()):
            if len(counts.whole):
                confidences = counts.whole / counts.antecedents
                lifts = confidences * (self._total or 0) / counts.consequents
                found.append((confidences.max(), lifts.max()))
        return (max(c for c, _ in found), max(lift for _, lift in found)) if found else None

    def _spans(self) -> Iterator[tuple[int, int]]:
        ends = np.cumsum(_most_rules(self._lengths, self._wanted.max_consequent, _RULES_IN_A_PIECE))
        marks = np.arange(0, ends[-1] if len(ends) else 0, _RULES_IN_A_PIECE)
        return pairwise(sorted({0, len(ends), *np.searchsorted(ends, marks).tolist()}))

    def _rows(self, span: tuple[int, int]) -> tuple[_Parts, _Parts]:
        """The rows of the rules, and their counts."""
        wanted, all_counts = self._wanted, self._itemsets.counts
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

    def _make(self, span: tuple[int, int]) -> RuleCounts:
        rows, counts = self._rows(span)
        lists = self._itemsets.lists
        return RuleCounts(
            Counted(*lists.take(rows.antecedents), counts.antecedents),
            Counted(*lists.take(rows.consequents), counts.consequents),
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
