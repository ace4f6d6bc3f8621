"""Finds the rules of greatest gain, by branch and bound. kernel/best/search.hpp has the bounds.

Pairs come first, and longer rules by joining siblings, as in Eclat. A round counts a batch of
candidates. Those that may enter the list are offered to it, which raises its least gain, and those
that may grow into such a rule are the parents of the next length. A whole length is one batch if
it fits in memory. If not, each batch is followed to its end before the next is made.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry import _kernel
from basketry.analysis.shortlist.counts import Pairs
from basketry.analysis.shortlist.ranking import ShortList
from basketry.analysis.shortlist.roles import Roles
from basketry.model.arrays import Flags, Floats, Int32s, Int64s, Lists, offsets_of

_FIRST_ITEMS = 256
_ITEMS_GROWTH = 4
_BYTES_PER_CANDIDATE, _BYTES_PER_ITEM = 200, 32
_SMALLEST_BATCH = 1 << 10
_LARGE_BATCH = 1 << 19
_ENTRIES_PER_CANDIDATE = 16  # where a scan takes long, batches are larger still
_JOINS_IN_A_PIECE = 1 << 17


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
        self._known_pairs = self._as_known(Pairs(*np.empty((2, 0), np.int32), self._ceilings[:0]))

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
        for item in np.flatnonzero(self._roles.is_required).astype(np.int32):
            pairs = self._counter.pairs(item[None], np.ones(len(counts), bool), 1, len(counts))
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
        parents = _kernel.ParentRules(empty_rules, *self._known_pairs)
        is_waiting = is_used & self._roles.is_consequent
        while len(consequents := items[self._usable(is_waiting)][::-1]):
            is_partner = self._usable(is_used & self._roles.is_antecedent)
            size, most = self._batch_of_consequents(consequents, int(is_partner.sum()), memory)
            is_waiting[consequents[:size]] = False
            pairs = self._counter.pairs(
                consequents[:size], is_partner, self._list.least_count(2), most
            )
            self._known_pairs = self._as_known(pairs)
            if self._roles.is_required.any():  # they come first among their siblings
                order = np.lexsort([~self._roles.is_required[pairs.partners], pairs.items])
                pairs = Pairs(*(column[order] for column in pairs))
            rows = pairs.items.astype(np.int64)
            rules = np.column_stack([pairs.items, pairs.partners])
            candidates = _Candidates(rows, rows, rules, pairs.counts, counts[pairs.partners])
            grown = self._offer(parents, candidates, memory)
            del pairs, rows, rules, candidates
            if grow:
                self._lengthen(*grown, memory - 3 * self._known_pairs[1].nbytes // 2)

    def _batch_of_consequents(
        self, consequents: Int32s, partners: int, memory: int
    ) -> tuple[int, int]:
        """How many of them to take, and the most pairs that those can have."""
        room = self._batch_size(2, memory, is_capped=False)
        most = np.full(len(consequents), partners)
        if most.sum() > room:
            totals = self._counter.partner_totals[consequents]
            most = np.minimum(most, totals // self._list.least_count(2))
        ends = np.cumsum(most)
        size = max(int(np.searchsorted(ends, room, "right")), 1)
        return size, size * partners

    def _lengthen(self, rules: _Rules, ends: Int64s, memory: int) -> None:
        """Searches all that adds to these rules. `ends` says where each one's siblings end."""
        length = rules.items.shape[1] + 1
        if length > self._list.max_length or len(ends) == 0:
            return
        memory -= sum(column.nbytes for column in rules) + 3 * ends.nbytes
        parents = _kernel.ParentRules(rules, *self._known_pairs)
        for left, right in self._joined(parents, rules, ends, self._batch_size(length, memory)):
            grown = self._offer(parents, self._counted(rules, left, right), memory)
            self._lengthen(*grown, memory - 4 * left.nbytes)

    def _joined(
        self, parents: _kernel.ParentRules, rules: _Rules, ends: Int64s, size: int
    ) -> Iterator[tuple[Int64s, Int64s]]:
        """The parents of the candidates, in batches of about that size."""
        length = rules.items.shape[1] + 1
        lefts = np.flatnonzero(self._roles.can_lead(rules.items, self._list.max_length))
        joins = np.cumsum(ends[lefts] - lefts - 1)
        pieces = joins // min(size // 2, _JOINS_IN_A_PIECE)
        cuts = [*np.flatnonzero(np.diff(pieces, prepend=-1)).tolist(), len(lefts)]
        inputs = ((lefts[start:stop], self._needs(length)) for start, stop in pairwise(cuts))
        batch: list[tuple[Int64s, Int64s]] = []
        waiting = 0
        for number, piece in enumerate(
            self._job.resources.map(lambda it: parents.join(it[0], ends[it[0]], it[1]), inputs), 2
        ):
            batch.append(piece)
            waiting += len(piece[0])
            if waiting > size - min(size // 2, _JOINS_IN_A_PIECE) or (
                waiting and number == len(cuts)
            ):
                left, right = map(np.concatenate, zip(*batch, strict=True))
                batch, waiting = [], 0
                yield left, right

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
            own = slice(start, start + _JOINS_IN_A_PIECE // 4)
            columns = left[own], right[own], counts[own], antecedent_counts[own]
            return parents.bound(*columns, needs, within_strata)

        pieces = self._job.resources.map(bound, range(0, len(left) + 1, _JOINS_IN_A_PIECE // 4))
        gains, can_grow, neither, confidences = map(np.concatenate, zip(*pieces, strict=True))
        offered = np.flatnonzero((gains > 0) & (self._roles.missing(items) == 0))
        self._list.offer(items[offered], gains[offered], memory // 2, counts[offered])

        kept = np.flatnonzero(can_grow if items.shape[1] < self._list.max_length else [])
        columns = items, counts, antecedent_counts, neither, confidences
        families = np.cumsum(np.diff(left[kept], prepend=-1) != 0)
        ends = np.searchsorted(families, families, "right")
        return _Rules(*(column[kept] for column in columns)), ends

    def _needs(self, length: int) -> _Needs:
        return _Needs(
            np.where(self._roles.is_consequent, self._list.least_gain, np.inf),
            self._list.least_count(length),
            self._list.log_limit(length),
            self._list.most_lenient(length + 1),
        )

    def _batch_size(self, length: int, memory: int, is_capped: bool = True) -> int:
        size = memory // 2 // (_BYTES_PER_CANDIDATE + _BYTES_PER_ITEM * length)
        if is_capped:
            size = min(size, max(_LARGE_BATCH, self._job.entries // _ENTRIES_PER_CANDIDATE))
        return max(size, _SMALLEST_BATCH)

    def _as_known(self, pairs: Pairs) -> tuple[Lists, Int64s]:
        order = np.argsort(pairs.items, kind="stable")
        offsets = offsets_of(np.bincount(pairs.items, minlength=len(self._ceilings)))
        return Lists(offsets, pairs.partners[order]), pairs.counts[order]
