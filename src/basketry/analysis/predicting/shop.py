"""What is known of the items at some moment. Every sum is of whole numbers, and so exact."""

from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry import _kernel
from basketry.analysis.evidence import evidence
from basketry.analysis.shortlist.companions import (
    NO_COMPANIONS,
    companions_round,
    in_order,
    weights_of_items,
)
from basketry.analysis.shortlist.counts import BasketCounter
from basketry.analysis.shortlist.options import RelatedOptions
from basketry.analysis.shortlist.roles import Roles
from basketry.engines.rounds import Dataset, Task
from basketry.mining.counting import rarity_of_label
from basketry.mining.encoded import EncodedBaskets
from basketry.mining.job import Job
from basketry.model.arrays import (
    Blocks,
    Floats,
    Int32s,
    Int64s,
    KeyedBlocks,
    Lists,
    narrowed,
    offsets_of,
    sum_by_cell,
)
from basketry.model.attributes import WEIGHTED_SUPPORT
from basketry.model.columns import Columns
from basketry.model.histories import Histories
from basketry.model.rows import Rows
from basketry.model.times import DAY

END_OF_TIME = 1 << 59

_MINUTE = 60_000_000
_COMPANIONS = RelatedOptions(top=10, min_count=3)
_MOST_ITEMS_WITH_COMPANIONS = 10_000
_BASKETS_OF_THE_PRIOR = 100  # an item's rate of repeats starts as the shop's, with this weight
_FRESH_WEIGHT = 1 << 16


class Clock(NamedTuple):
    now: int
    short_half_life: float
    """In days."""
    long_half_life: float


class Shop(NamedTuple):
    """As kernel/histories/next_basket.hpp has it."""

    clock: Clock
    horizon: float
    item_features: Floats
    best_sellers: Int32s
    companions: Lists
    companion_scores: Floats
    is_offered: NDArray[np.uint8]
    offers_again: bool = True
    offers_new: bool = True


class Calendar(NamedTuple):
    """When the baskets were bought."""

    minutes: Int64s
    counts: Int64s
    last: int
    entries: int
    mean_gap: float
    """The days from a basket to its customer's next, or 0 if nobody came back."""

    def time_at(self, share: float) -> int:
        """The end of the minute by which that share of the baskets had been bought."""
        so_far = np.cumsum(self.counts)
        return int(self.minutes[np.searchsorted(so_far, share * so_far[-1])] + 1) * _MINUTE - 1

    @property
    def days(self) -> float:
        """How long the baskets run. A few stray dates do not count."""
        return max(self.time_at(0.99) - self.time_at(0.01), _MINUTE) / DAY

    def clock(self, now: int) -> Clock:
        return Clock(now, self.days / 30, self.days / 5)


class ItemSums(NamedTuple):
    """kernel/histories/next_basket.hpp lists them. Each ends with that of all the baskets."""

    baskets: Int64s
    buyers: Int64s
    baskets_after_first: Int64s
    in_small_baskets: Int64s
    recent: Int64s
    lasting: Int64s

    def features(self) -> Floats:
        """For each item, the logarithms of its rate of repeats, and of four shares of the sales."""
        repeats, chances = (self.baskets - self.buyers)[:-1], self.baskets_after_first[:-1]
        usual = (repeats.sum() + 1) / (chances.sum() + 2)
        rates = (repeats + _BASKETS_OF_THE_PRIOR * usual) / (chances + _BASKETS_OF_THE_PRIOR)
        sales = (
            self.buyers,
            self.in_small_baskets / _FRESH_WEIGHT,
            self.recent / _FRESH_WEIGHT,
            self.lasting / _FRESH_WEIGHT,
        )
        shares = ((own[:-1] + 0.3) / (own[-1] + 1) for own in sales)
        features: Floats = np.log(np.column_stack([rates, *shares])).ravel()
        return features

    def best_sellers(self, sales: Int64s) -> Int32s:
        """The items that have been sold, by one of these sums."""
        order = np.argsort(-sales[:-1], kind="stable").astype(np.int32)
        return order[self.baskets[order] > 0]


def calendar_of(job: Job, data: Dataset, now: int = END_OF_TIME) -> Calendar | None:
    sums = []

    def counts_by_minute() -> Blocks:
        for block in job.engine.stream(job.round("read the dates", partial(_dates, now)), data):
            sums.append(block[2].copy())
            yield block[:2]

    counted = sum_by_cell(counts_by_minute())
    if not sums:
        return None
    last, entries, gaps, minutes = np.array(sums).T
    mean_gap = int(minutes.sum()) * _MINUTE / DAY / max(int(gaps.sum()), 1)
    return Calendar(*counted, int(last.max()), int(entries.sum()), mean_gap)


def item_sums(job: Job, data: Dataset, clocks: list[Clock]) -> list[ItemSums]:
    round_ = job.round("describe the items", partial(_sum_items, len(job.items), clocks))
    sums = reduce(np.add, (own for (own,) in job.engine.stream(round_, data)))
    return [ItemSums(*own) for own in sums.reshape(len(clocks), len(ItemSums._fields), -1)]


def companions_at(job: Job, data: Dataset, now: int, sums: ItemSums) -> tuple[Lists, Floats]:
    """Each item's first companions in the baskets up to then, with their scores as evidence."""
    items = replace(job.items, counts=sums.baskets[:-1].copy(), columns=Columns())
    counter = BasketCounter(replace(job, items=items, total=int(sums.baskets[-1])))
    codes = rarity_of_label(items)
    counter.data = job.engine.keep(job.round("encode baskets", partial(_encode, codes, now)), data)
    is_common, none = np.arange(len(items)) >= len(items) - _MOST_ITEMS_WITH_COMPANIONS, codes < 0
    weights, whole = weights_of_items(counter)
    round_ = companions_round(
        counter, Roles(is_common, is_common, none, none, ()), _COMPANIONS, weights
    )
    found = in_order(counter.job, job.engine.stream(round_, counter.data)) if round_ else ()
    rules = Rows.join([NO_COMPANIONS, *found])
    rules = rules.take(np.argsort(rules["antecedent"].flat, kind="stable"))
    items.columns[WEIGHTED_SUPPORT] = weights[codes] / max(whole, 1)
    scores, _ = evidence(rules, items, items.counts / max(counter.job.total, 1))
    offsets = offsets_of(np.bincount(rules["antecedent"].flat, minlength=len(items)))
    return Lists(offsets, rules["consequent"].flat), scores


def _dates(now: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    for own in (Histories.of(block).until(now) for block in blocks):
        if len(own.times):
            is_known = np.diff(own.starts) > 0
            minutes, starts, ends = (
                own.times // _MINUTE,
                own.starts[:-1][is_known],
                own.starts[1:][is_known],
            )
            spans = (minutes[ends - 1] - minutes[starts]).sum()
            sums = [own.times.max(), len(own.baskets.flat), len(minutes) - len(starts), spans]
            yield 0, (*np.unique(minutes, return_counts=True), np.array(sums))


def _sum_items(item_count: int, clocks: list[Clock], task: Task, blocks: Blocks) -> KeyedBlocks:
    def sums(own: Histories) -> Int64s:
        return np.concatenate(
            [_kernel.sum_items(own.for_kernel(item_count), clock) for clock in clocks]
        )

    zeros = np.zeros(len(clocks) * len(ItemSums._fields) * (item_count + 1), np.int64)
    yield 0, (sum(task.resources.map(sums, map(Histories.of, blocks)), zeros),)


def _encode(codes: Int32s, now: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    for block in blocks:
        baskets = Histories.of(block).until(now).baskets.recode_as_sets(codes, len(codes))
        yield 0, (*EncodedBaskets(*baskets)[:2], narrowed(baskets.lengths))
