"""`follows`: what the buyers of each item take next, and whether that is more than habit.

A *transition* is a basket together with what follows it. With the later items numbered apart from
the earlier ones it is one basket, so the round of `related` can choose the pairs.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import NormalDist
from typing import NamedTuple, cast

import numpy as np

from basketry import _kernel
from basketry.analysis.seasons import Seasons, seasons_of
from basketry.analysis.shortlist.companions import companions_round, in_order
from basketry.analysis.shortlist.counts import BasketCounter
from basketry.analysis.shortlist.options import RelatedOptions
from basketry.analysis.shortlist.roles import Roles
from basketry.engines.rounds import Dataset, Task
from basketry.mining.counting import rarity_of_label
from basketry.mining.job import Job
from basketry.model.arrays import (
    Block,
    Blocks,
    Flags,
    Floats,
    Int32s,
    Int64s,
    KeyedBlocks,
    Lists,
    Texts,
    offsets_of,
    positions_by_key,
)
from basketry.model.histories import Histories
from basketry.model.items import Items
from basketry.model.rows import NO_RULES, Rows
from basketry.model.times import DAY

ALPHA = 0.05
_PARTS_OF_ONE = 1 << 20  # as in kernel/histories/follows.hpp
_ITEMS_IN_A_BLOCK = 1 << 20
_BYTES_PER_GAP = 64
_SUMS = 4  # of each pair, as in `Sequels`


class _SplitRoles(NamedTuple):
    """`Roles` for items that each have an earlier and a later code."""

    is_antecedent: Flags
    is_consequent: Flags
    roles: Roles
    own_codes: Int32s

    @property
    def judges_whole_rules(self) -> bool:
        return self.roles.judges_whole_rules

    def allow(self, rules: Int32s) -> Flags:
        codes = self.own_codes[rules]
        is_required = self.roles.is_required[codes]
        held = is_required.sum(axis=1) - (is_required[:, 0] & (codes[:, 0] == codes[:, 1]))
        is_missing = held < self.roles.is_required.sum()
        allowed: Flags = (
            ~is_missing & self.roles.are_separate(codes) & ~self.roles.is_context[codes].all(axis=1)
        )
        return allowed


def find_sequels(
    job: Job, data: Dataset, roles: Roles, wanted: RelatedOptions, days: float | None
) -> tuple[Rows, int]:
    """Gives the rules, and the number of baskets that something follows."""
    width, window = len(job.items), max(round(days * DAY), 1) if days else 0
    round_ = job.round("count transitions", partial(_count_items, width, window))
    blocks = job.engine.stream(round_, data)
    sums = sum((own for (own,) in blocks), np.zeros(2 * width + 1, np.int64))
    items, total = Items(Texts.join([job.items.names] * 2), sums[:-1], False), int(sums[-1])
    counter = BasketCounter(replace(job, items=items, total=total))
    encode = partial(_encode, width, window, rarity_of_label(items))
    counter.data = job.engine.keep(job.round("encode transitions", encode), data)
    labels = items.label_of_rank[::-1]
    is_later, own = labels >= width, rarity_of_label(job.items)[labels % max(width, 1)]
    split = _SplitRoles(
        roles.is_antecedent[own] & ~is_later, roles.is_consequent[own] & is_later, roles, own
    )
    pairs = companions_round(counter, cast(Roles, split), wanted, np.ones(2 * width, np.int64))
    found = in_order(counter.job, job.engine.stream(pairs, counter.data)) if pairs else ()
    rules = Rows.join([Rows(NO_RULES | {"gain": np.empty(0)}), *found])
    rules["consequent"] = Lists(
        rules["consequent"].trimmed().offsets, rules["consequent"].flat - np.int32(width)
    )
    return _with_habits(job, data, window, rules), total


def _with_habits(job: Job, data: Dataset, window: int, rules: Rows) -> Rows:
    order, width = np.argsort(rules["antecedent"].flat, kind="stable"), len(job.items)
    offsets = offsets_of(np.bincount(rules["antecedent"].flat, minlength=width))
    pairs = Lists(offsets, rules["consequent"].flat[order])
    keys = max(
        job.engine.parallelism, int(rules.counts.sum()) * _BYTES_PER_GAP // job.task_room + 1
    )
    sums = np.zeros((_SUMS + 1, rules.size))
    if rules.size:
        mapper = partial(_send, seasons_of(job, data, np.unique(pairs.flat)), window, pairs, keys)
        round_ = job.round("time the pairs", mapper, _sum_up, keys)
        for (key,), *own in job.engine.stream(round_, data):
            sums[:, order[key::keys]] = own
    expected, seasonal, squares = sums[1:-1] / _PARTS_OF_ONE
    least = -NormalDist().inv_cdf(ALPHA / max(width, 1) ** 2)
    columns = {
        "baseline": expected / rules["antecedent_count"],
        "gain": rules.pop("gain"),
        "customers": sums[0].astype(np.int64),
        "days": sums[-1] / DAY,
        "habit": _z(rules.counts, np.maximum(expected, seasonal), squares) < least,
    }
    return Rows(rules | columns)


def _z(counts: Int64s, expected: Floats, squares: Floats) -> Floats:
    """The root of Poisson's deviance, scaled down by how much single customers weigh in the
    counts."""
    scale = np.maximum(squares / np.maximum(counts, 1), 1)
    seen, due = counts / scale - 0.5, np.maximum(expected, 1 / _PARTS_OF_ONE) / scale
    excess = np.maximum(seen, due)
    z: Floats = np.sqrt(2 * np.maximum(excess * np.log(excess / due) - excess + due, 0))
    return z


def _transitions(width: int, window: int, histories: Histories) -> Iterator[Lists]:
    begin = 0
    while begin < len(histories.times):
        lists, begin = _kernel.transitions(
            histories.for_kernel(width), window, begin, _ITEMS_IN_A_BLOCK
        )
        yield Lists(*lists)


def _count_items(width: int, window: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    counts = np.zeros(2 * width + 1, np.int64)
    for histories in map(Histories.of, blocks):
        for own in _transitions(width, window, histories):
            counts += np.append(_kernel.count_items(own, 2 * width), own.size)
    yield 0, (counts,)


def _encode(width: int, window: int, codes: Int32s, task: Task, blocks: Blocks) -> KeyedBlocks:
    def encoded(own: Lists) -> tuple[int, Block]:
        return 0, (*own.recode_as_sets(codes, len(codes)), np.zeros(own.size, np.uint8))

    transitions = (
        own for block in blocks for own in _transitions(width, window, Histories.of(block))
    )
    return task.resources.map(encoded, transitions)


def _send(
    seasons: Seasons, window: int, pairs: Lists, keys: int, task: Task, blocks: Blocks
) -> KeyedBlocks:
    """A reducer gets every `keys`-th pair."""

    def sequels(histories: Histories) -> tuple[Int64s, ...]:
        return _kernel.sequels(histories.for_kernel(pairs.size), window, pairs, *seasons)

    sums = np.zeros((_SUMS, len(pairs.flat)), np.int64)
    for *own, numbers, gaps in task.resources.map(sequels, map(Histories.of, blocks)):
        sums += own
        for key, positions in enumerate(positions_by_key((numbers % keys).astype(np.uint16), keys)):
            yield key, (numbers[positions] // keys, gaps[positions])
    yield from ((key, tuple(sums[:, key::keys].copy())) for key in range(keys))


def _sum_up(task: Task, blocks: Blocks) -> Blocks:
    """Takes blocks of gaps, which have two arrays, and of sums, which have more."""
    parts = list(blocks)
    sums = np.sum([own for own in parts if len(own) == _SUMS], axis=0)
    numbers, gaps = map(np.concatenate, zip(*(own for own in parts if len(own) == 2), strict=True))
    gaps, ends = gaps[np.lexsort([gaps, numbers])], offsets_of(np.bincount(numbers))
    high, low = (gaps[(ends[:-1] + ends[1:] - less) // 2] for less in (0, 1))
    yield np.array([task.number]), *sums, (high + low) / 2
