"""Finds the rules of greatest gain, by branch and bound. kernel/best/search.hpp has the bounds.

Pairs come first, and longer rules by joining siblings, as in Eclat. A round counts a batch of
candidates. Those that may enter the list are offered to it, which raises its least gain, and those
that may grow into such a rule are the parents of the next length. A whole length is one batch if
it fits in memory. If not, each batch is followed to its end before the next is made.
"""

from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry import _kernel
from basketry.analysis.shortlist.counts import NO_PAIRS, Pairs, in_batches
from basketry.analysis.shortlist.ranking import ShortList
from basketry.analysis.shortlist.roles import Roles
from basketry.model.arrays import Blocks, Flags, Floats, Int32s, Int64s, Lists, offsets_of

_FIRST_ITEMS = 256
_ITEMS_GROWTH = 4
_BYTES_PER_CANDIDATE, _BYTES_PER_ITEM = 200, 32
_SMALLEST_BATCH = 1 << 10
_LARGE_BATCH = 1 << 19
_ENTRIES_PER_CANDIDATE = 16  # where a scan takes long, batches are larger still
_JOINS_IN_A_PIECE = 1 << 17
_BOUNDS_IN_A_PIECE = 1 << 15
_MOST_JOINS_UNCHECKED = 1 << 19

_KnownPairs = tuple[Lists, Int64s]
"""Each item's partners and their counts. An empty list says nothing."""


class _Rules(NamedTuple):
    """Counted rules of one length, with siblings together. kernel/best/search.hpp describes it."""

    items: Int32s
    counts: Int64s
    antecedent_counts: Int64s
    neither: Int64s
    confidences: Floats


class _Candidates(NamedTuple):
    """The rows of each one's two parents, its items and its counts."""

    left: Int64s
    right: Int64s
    items: Int32s
    counts: Int64s
    antecedent_counts: Int64s


class _Needs(NamedTuple):
    gains: Floats
    least_count: int
    log_p: float
    longer_log_p: float


class RuleSearch:
    def __init__(self, short_list: ShortList, roles: Roles) -> None:
        self._list, self._roles = short_list, roles
        self._counter = short_list.scorer.counter
        self._job = self._counter.job
        self._ceilings = self._counter.item_counts
        """No rule that holds an item has a greater count than this."""

    def run(self, memory: int) -> None:
        self._keep_to_required_items()
        # The pairs of the most frequent items are quick to count, and usually raise the least gain
        # so far that most other items need no counting at all.
        size = _FIRST_ITEMS
        while 2 * size < (is_usable := self._usable(self._roles.is_antecedent)).sum():
            is_first = np.zeros_like(is_usable)
            is_first[np.argsort(self._ceilings * is_usable, kind="stable")[-size:]] = True
            self._search_from_pairs(is_first, memory, grow=False)
            size *= _ITEMS_GROWTH
        self._search_from_pairs(np.ones(len(self._ceilings), bool), memory, grow=True)

    def _keep_to_required_items(self) -> None:
        counts = self._counter.item_counts
        for item in np.flatnonzero(self._roles.is_required):
            pairs = self._counter.pairs(np.array([item], np.int32), np.ones(len(counts), bool), 1)
            shared = np.zeros_like(counts)
            shared[item], shared[pairs.partners] = counts[item], pairs.counts
            self._ceilings = np.minimum(self._ceilings, shared)

    def _usable(self, is_allowed: Flags) -> Flags:
        return is_allowed & (self._ceilings >= self._list.least_count(2))

    def _search_from_pairs(self, is_used: Flags, memory: int, grow: bool) -> None:
        """Takes the consequents in batches, from the most frequent."""
        total, counts = self._job.total, self._counter.item_counts
        items = np.arange(len(counts), dtype=np.int32)
        totals = np.full(len(counts), total)
        empty_rules = _Rules(items[:, None], counts, totals, total - counts, counts / total)
        parents = _kernel.ParentRules(empty_rules, *self._as_known(NO_PAIRS))
        is_waiting = is_used & self._roles.is_consequent
        while len(consequents := items[self._usable(is_waiting)][::-1]):
            is_partner = self._usable(is_used & self._roles.is_antecedent)
            taken, pairs = self._pairs_that_fit(consequents, is_partner, memory)
            is_waiting[taken] = False
            rules, ends = self._offer(parents, self._as_candidates(pairs), memory)
            if not grow:
                continue
            # Most joins of sparse items add a pair that is too rare, so a round to learn that pays.
            if (ends - np.arange(len(ends))).sum() > _MOST_JOINS_UNCHECKED and len(
                others := np.setdiff1d(rules.items[:, 1], taken)
            ):
                _, more = self._pairs_that_fit(others, self._usable(is_partner), memory // 2)
                pairs = Pairs.join([pairs, more])
            known = self._as_known(pairs)
            self._lengthen(rules, ends, known, memory - 4 * pairs.counts.nbytes)

    def _pairs_that_fit(
        self, items: Int32s, is_partner: Flags, memory: int
    ) -> tuple[Int32s, Pairs]:
        """Counts the pairs of as many of the first items as surely fit, and gives both."""
        room, least = self._batch_size(2, memory), self._list.least_count(2)
        most = np.full(len(items), is_partner.sum())
        if most.sum() > room:
            most = np.minimum(most, self._counter.partner_totals[items] // least)
        taken = items[: max(int(np.searchsorted(np.cumsum(most), room, "right")), 1)]
        return taken, self._counter.pairs(taken, is_partner, least)

    def _as_candidates(self, pairs: Pairs) -> _Candidates:
        """The parent of a pair is the rule with no antecedent, whose row is its consequent."""
        if self._roles.is_required.any():  # they come first among their siblings
            order = np.lexsort([~self._roles.is_required[pairs.partners], pairs.items])
            pairs = Pairs._make(column[order] for column in pairs)
        rows, rules = pairs.items.astype(np.int64), np.column_stack([pairs.items, pairs.partners])
        antecedent_counts = self._counter.item_counts[pairs.partners]
        return _Candidates(rows, rows, rules, pairs.counts, antecedent_counts)

    def _lengthen(self, rules: _Rules, ends: Int64s, known: _KnownPairs, memory: int) -> None:
        """Searches all that adds to these rules. `ends` says where each one's siblings end."""
        if len(ends) == 0:
            return
        memory -= sum(column.nbytes for column in rules) + 3 * ends.nbytes
        large = max(_LARGE_BATCH, self._job.entries // _ENTRIES_PER_CANDIDATE)
        size = min(self._batch_size(rules.items.shape[1] + 1, memory), large)
        parents = _kernel.ParentRules(rules, *known)
        for left, right in self._joined(parents, rules, ends, size):
            grown = self._offer(parents, self._counted(rules, left, right), memory)
            self._lengthen(*grown, known, memory - 4 * left.nbytes)

    def _joined(
        self, parents: _kernel.ParentRules, rules: _Rules, ends: Int64s, size: int
    ) -> Blocks:
        """The parents of the candidates, in batches of up to about that size."""
        length, piece_size = rules.items.shape[1] + 1, min(size // 2, _JOINS_IN_A_PIECE)
        lefts = np.flatnonzero(self._roles.can_lead(rules.items, self._list.max_length))
        piece_of_left = np.cumsum(ends[lefts] - lefts - 1) // piece_size
        pieces = np.split(lefts, np.flatnonzero(np.diff(piece_of_left)) + 1)
        # Each piece is joined with the needs of its own time, which rise between batches.
        inputs = ((piece, ends[piece], self._needs(length)) for piece in pieces)
        joined = self._job.resources.map(lambda given: parents.join(*given), inputs)
        return in_batches(joined, repeat(size - piece_size))

    def _counted(self, rules: _Rules, left: Int64s, right: Int64s) -> _Candidates:
        items = np.column_stack([rules.items[left], rules.items[right, -1]])
        length = items.shape[1]
        masks = np.array([2**length - 1, 2**length - 2])  # the rule's itemset and its antecedent
        counts, rows = self._counter.subsets(f"count rules of {length} items", items, masks, False)
        return _Candidates(left, right, items, counts[rows[:, 0], 0], counts[rows[:, 1], 0])

    def _offer(
        self, parents: _kernel.ParentRules, candidates: _Candidates, memory: int
    ) -> tuple[_Rules, Int64s]:
        """Offers the promising candidates to the list, and gives those that may grow."""
        left, right, items, counts, antecedent_counts = candidates
        needs, within_strata = self._needs(items.shape[1]), bool(self._list.wanted.within)

        def bound(start: int) -> tuple[Floats, NDArray[np.uint8], Int64s, Floats]:
            own = slice(start, start + _BOUNDS_IN_A_PIECE)
            columns = left[own], right[own], counts[own], antecedent_counts[own]
            return parents.bound(*columns, needs, within_strata)

        pieces = self._job.resources.map(bound, range(0, len(left) + 1, _BOUNDS_IN_A_PIECE))
        gains, can_grow, neither, confidences = map(np.concatenate, zip(*pieces, strict=True))
        if self._roles.separations:
            promising = np.flatnonzero((gains > 0) | (can_grow > 0))
            unwanted = promising[~self._roles.are_separate(items[promising])]
            gains[unwanted] = can_grow[unwanted] = 0
        offered = np.flatnonzero((gains > 0) & self._roles.are_whole(items))
        self._list.offer(items[offered], gains[offered], memory // 2, counts[offered])

        kept = np.flatnonzero(can_grow if items.shape[1] < self._list.max_length else [])
        columns = items, counts, antecedent_counts, neither, confidences
        families = np.cumsum(np.diff(left[kept], prepend=-1) != 0)
        ends = np.searchsorted(families, families, "right")
        return _Rules._make(column[kept] for column in columns), ends

    def _needs(self, length: int) -> _Needs:
        return _Needs(
            np.where(self._roles.is_consequent, self._list.least_gains, np.inf),
            self._list.least_count(length),
            self._list.log_limit(length),
            self._list.most_lenient(length + 1),
        )

    def _batch_size(self, length: int, memory: int) -> int:
        return max(
            memory // 2 // (_BYTES_PER_CANDIDATE + _BYTES_PER_ITEM * length), _SMALLEST_BATCH
        )

    def _as_known(self, pairs: Pairs) -> _KnownPairs:
        order = np.argsort(pairs.items, kind="stable")
        offsets = offsets_of(np.bincount(pairs.items, minlength=len(self._ceilings)))
        return Lists(offsets, pairs.partners[order]), pairs.counts[order]
