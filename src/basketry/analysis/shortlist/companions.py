"""The round of `related`, which finds each item's partners of greatest gain.

Items are cut into groups whose pairs fit one reducer. Each mapper counts a group's pairs in its own
baskets, and the reducer adds them up and chooses. A mapper that holds all the baskets has the whole
counts, so it chooses at once and shuffles next to nothing. Items are in rarity codes.
"""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.analysis.shortlist.counts import BasketCounter, Counters
from basketry.analysis.shortlist.options import RelatedOptions
from basketry.analysis.shortlist.roles import Roles
from basketry.analysis.shortlist.scoring import Scorer, check_total
from basketry.engines.rounds import Round, Task
from basketry.mining.encoded import EncodedBaskets
from basketry.mining.job import Job
from basketry.model.arrays import (
    Array,
    Block,
    Blocks,
    Flags,
    Int32s,
    Int64s,
    KeyedBlocks,
    Lists,
    narrowed,
    sum_columns_by_cell,
)
from basketry.model.rows import NO_RULES, Rows
from basketry.system.spill import BlockStore

_BYTES_PER_PAIR = 150  # while a reducer merges its blocks
_FEWEST_PAIRS, _MOST_PAIRS = 1 << 10, 1 << 20
_GROUPS_PER_THREAD = 8
_LEAST_WORK_TO_SHARE = 1 << 19
_WEIGHT_OF_A_PAIR = 1 << 30  # weights are whole numbers, so that their sums are exact

NO_COMPANIONS = Rows(
    NO_RULES | dict.fromkeys(["baseline", "gain", "weighted_confidence"], np.empty(0))
)


class _Choice(NamedTuple):
    """All that a task needs to choose among pairs."""

    groups: list[Int32s]
    roles: Roles
    is_partner: Flags
    catalogue: tuple[Int64s, Int32s, int]
    """The count and the label of each item, and the number of baskets."""
    item_weights: Int64s
    least: int
    top: int | None
    """None keeps every pair, whatever its gain."""

    def among(self, group: int, cells: Int64s, counts: Int64s) -> Int64s:
        """Takes a group's pairs with their whole counts. Gives the chosen places, in order."""
        items, kept = self.groups[group], np.flatnonzero(counts >= self.least)
        if self.roles.judges_whole_rules:
            places, partners = np.divmod(cells[kept], len(self.is_partner))
            kept = kept[self.roles.allow(np.column_stack([partners, items[places]]))]
        if self.top is None:
            return kept
        if len(kept) < len(cells):
            cells, counts = cells[kept], counts[kept]
        return kept[_kernel.choose_companions(self.catalogue, items, cells, counts, self.top)]


def weights_of_items(counter: BasketCounter) -> tuple[Int64s, int]:
    """The weight of each item's baskets, and that of all the baskets."""
    job, data = counter.job, counter.data
    round_ = job.round("weigh the baskets", partial(_weigh_items, len(counter.item_counts)))
    sums = sum(
        (own for (own,) in job.engine.stream(round_, data)),
        np.zeros(len(counter.item_counts) + 1, np.int64),
    )
    return sums[:-1], int(sums[-1])


def _weights(sizes: Array) -> Int32s:
    """A basket weighs 1 / (its size - 1): a long one says little about any two of its items."""
    others = sizes.astype(np.int64) - 1
    return np.where(others > 0, _WEIGHT_OF_A_PAIR // np.maximum(others, 1), 0).astype(np.int32)


def _weigh_items(item_count: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    sums = np.zeros(item_count + 1, np.int64)
    for offsets, items, sizes in blocks:
        baskets, weights = EncodedBaskets(offsets, items).lists, _weights(sizes).astype(np.int64)
        np.add.at(sums, baskets.flat, np.repeat(weights, baskets.lengths))
        sums[-1] += weights.sum()
    yield 0, (sums,)


def companions_round(
    counter: BasketCounter, roles: Roles, wanted: RelatedOptions, item_weights: Int64s
) -> Round | None:
    """Its keys go from the best-sellers down, and each item's rules by falling gain.

    With `within` it gives every pair, for `controlled` to choose among.
    """
    job, least = counter.job, wanted.least_count(counter.job.total)
    is_frequent, top = counter.item_counts >= least, None if wanted.within else wanted.top
    check_total(job.total)
    items = np.flatnonzero(roles.is_antecedent & is_frequent)[::-1].astype(np.int32)
    is_partner = roles.is_consequent & is_frequent
    if not (len(items) and is_partner.any()):
        return None
    groups = runs_of_items(counter, items, int(is_partner.sum()))
    labels = np.ascontiguousarray(job.items.label_of_rank[::-1])
    catalogue = counter.item_counts, labels, job.total
    choice = _Choice(groups, roles, is_partner, catalogue, item_weights, least, top)
    return job.round(
        "find companions",
        partial(_count, counter.counters, choice),
        partial(_choose, choice),
        len(groups),
    )


def in_order(job: Job, blocks: Blocks) -> Iterator[Rows]:
    """The rules of that round, from an engine that may give its keys in any order."""
    with closing(BlockStore(job.driver_room)) as found:
        for block in blocks:
            first = Rows.from_block(block)["antecedent"].flat[0]
            found.put(int(job.items.rank_of_label[first]), block)
        yield from map(Rows.from_block, chain.from_iterable(map(found.drain, found.keys())))


def controlled(scorer: Scorer, top: int, pairs: Rows) -> Rows:
    """Each item's first pairs by their gain within strata. Takes all the pairs of some items."""
    scores = scorer.scores(pairs, tests=False)
    ranks = scorer.counter.job.items.rank_of_label[pairs["antecedent"].flat]
    order = np.lexsort([pairs["consequent"].flat, -scores["remainder"], -scores["gain"], ranks])
    places = np.arange(pairs.size) - np.searchsorted(ranks[order], ranks[order])
    kept = order[(places < top) & (scores["gain"][order] > 0)]
    return Rows(pairs | {name: scores[name] for name in ("baseline", "gain")}).take(kept)


def runs_of_items(counter: BasketCounter, items: Int32s, partners: int) -> list[Int32s]:
    """Runs of items with few enough pairs for the memory, and enough runs for all the threads."""
    job, work = counter.job, counter.partner_totals[items]
    room = job.task_room // (_BYTES_PER_PAIR * job.resources.threads)
    shares = max(job.engine.parallelism, _GROUPS_PER_THREAD * job.resources.threads)
    shares = min(shares, 1 + int(work.sum()) // _LEAST_WORK_TO_SHARE)
    parts = np.maximum(
        np.minimum(work, partners) / np.clip(room, _FEWEST_PAIRS, _MOST_PAIRS),
        work * shares / (work.sum() + 1),
    )
    return np.split(items, np.flatnonzero(np.diff(np.cumsum(parts).astype(np.int64))) + 1)


def _count(counters: Counters, choice: _Choice, task: Task, blocks: Blocks) -> KeyedBlocks:
    is_partner, (_, _, total) = choice.is_partner.view(np.uint8), choice.catalogue

    def count(counter: _kernel.Counter, weights: Int32s, group: int) -> Block:
        items, is_whole = choice.groups[group], len(counter) == total
        least = choice.least if is_whole else 1
        cells, counts = counter.count_partners(items, is_partner, least, not is_whole)
        if is_whole:
            chosen = choice.among(group, cells, counts.astype(np.int64))
            cells, counts = cells[chosen], counts[chosen]
        return narrowed(cells), narrowed(counts), counter.weigh_partners(items, cells, weights)

    for counter, sizes in counters.of(task, blocks):
        count_group = partial(count, counter, _weights(sizes))
        yield from enumerate(task.resources.map(count_group, range(len(choice.groups))))


def _choose(choice: _Choice, task: Task, blocks: Blocks) -> Blocks:
    cells, sums = sum_columns_by_cell(blocks)
    counts, weights = np.ascontiguousarray(sums.T)
    if len(chosen := choice.among(task.number, cells, counts)):
        places, partners = np.divmod(cells[chosen], len(choice.is_partner))
        items = choice.groups[task.number][places]
        yield _rules(choice, items, partners, counts[chosen], weights[chosen]).to_block()


def _rules(choice: _Choice, left: Array, right: Array, counts: Int64s, weights: Int64s) -> Rows:
    item_counts, labels, total = choice.catalogue
    sides = (
        Rows.of_itemsets(Lists.of_equal_length(labels[codes][:, None]), item_counts[codes])
        for codes in (left, right)
    )
    rules = Rows.of_rules(next(sides), next(sides), counts)
    both, one, other = (
        own.astype(np.uint64) for own in (counts, item_counts[left], item_counts[right])
    )
    return Rows(
        rules
        | {
            "baseline": rules["consequent_count"] / total,
            "gain": (both * np.uint64(total) - one * other) / total,
            "weighted_confidence": weights / choice.item_weights[left],
        }
    )
