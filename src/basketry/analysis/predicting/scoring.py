"""The rounds that make each customer's offers, and that hold them against the next baskets."""

from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.analysis.predicting import fitting
from basketry.analysis.predicting.shop import Shop
from basketry.engines.rounds import Task
from basketry.model.arrays import NO_ITEM, Blocks, Floats, Int32s, Int64s, KeyedBlocks, Lists, Texts
from basketry.model.columns import TextColumn
from basketry.model.errors import plural
from basketry.model.histories import Histories
from basketry.model.rows import Rows
from basketry.model.times import DAY

_ENTRIES_IN_A_PIECE = 1 << 16
PARTS_OF_ONE = 1 << 30
"""Recalls are summed as whole multiples of one over this, so that the order has no effect."""


class Scorer(NamedTuple):
    shop: Shop
    weights: Floats
    top: int
    names: Texts
    """Of the items."""

    def rows(self, histories: Histories) -> Rows:
        (offsets, items), scores, counts, times, reasons = self._next_items(histories)
        owners = np.repeat(np.arange(histories.size, dtype=np.int32), np.diff(offsets))
        days = self.shop.clock.now // DAY - times // DAY
        return Rows(
            customer=TextColumn(owners, histories.names),
            rank=np.arange(len(items)) - offsets[owners] + 1,
            item=Lists.of_equal_length(items[:, None]),
            score=fitting.probabilities(scores),
            again=counts > 0,
            count=counts.astype(np.int64),
            reason=self._reasons(np.where(counts > 0, days << 32 | counts, -2 - reasons)),
        )

    def items(self, histories: Histories) -> Lists:
        return Lists(*self._next_items(histories)[0])

    def of_favourites(self) -> "Scorer":
        """Ranks a customer's items by their counts, and otherwise all items by their buyers."""
        weights = np.zeros(fitting.FEATURES)
        weights[fitting.OWN][[fitting.BIAS, fitting.LOG_COUNT, fitting.BUYERS]] = 1, 1, 1e-6
        weights[fitting.NEW][fitting.BUYERS] = 1
        return self._replace(weights=weights)

    def _next_items(
        self, histories: Histories
    ) -> tuple[tuple[Int64s, Int32s], Floats, Int32s, Int64s, Int32s]:
        return _kernel.next_items(
            histories.for_kernel(self.names.size), self.shop, self.weights, self.top
        )

    def _reasons(self, keys: Int64s) -> TextColumn:
        """A key has the days and the count of a bought item, and else -2 less the item behind
        it."""
        distinct, codes = np.unique(keys, return_inverse=True)
        behind = iter(self.names.take(-2 - distinct[distinct < -1]).to_strings())

        def reason(key: int) -> str:
            if key < 0:
                return "sells well now" if -2 - key == NO_ITEM else f"goes with {next(behind)}"
            days, count = divmod(key, 1 << 32)
            when = f"{plural(days, 'day')} ago" if days else "on the last day"
            return f"bought once, {when}" if count == 1 else f"bought {count:,} times, last {when}"

        return TextColumn(codes.astype(np.int32), Texts.of(map(reason, distinct.tolist())))


def offer(scorer: Scorer, task: Task, blocks: Blocks) -> KeyedBlocks:
    """The mapper."""
    pieces = (own for block in blocks for own in Histories.of(block).pieces(_ENTRIES_IN_A_PIECE))
    return ((0, rows.to_block()) for rows in task.resources.map(scorer.rows, pieces))


def try_offers(scorer: Scorer, best_sellers: Int32s, task: Task, blocks: Blocks) -> KeyedBlocks:
    """The mapper. Gives the customers, the sums of their three recalls and of the lead over their
    favourites, and the sums of the squares of those."""
    width = scorer.names.size
    products = np.where(scorer.shop.is_offered, np.arange(width), NO_ITEM).astype(np.int32)

    def sums(histories: Histories) -> Int64s:
        known = np.diff(histories.until(scorer.shop.clock.now).starts)
        firsts = histories.starts[:-1] + known
        is_tried = (known > 0) & (firsts < histories.starts[1:])
        bought = histories.baskets.take(firsts[is_tried]).recode(products)
        kept = np.flatnonzero(bought.lengths)
        tried, bought = histories.take(np.flatnonzero(is_tried)[kept]), bought.take(kept)
        owners = np.repeat(np.arange(tried.size), bought.lengths)
        hits = [
            np.isin(owners * width + bought.flat, _cells(own.items(tried), width))
            for own in (scorer, scorer.of_favourites())
        ]
        recalls = [
            np.bincount(owners, own, tried.size) / bought.lengths
            for own in (*hits, np.isin(bought.flat, best_sellers))
        ]
        figures = np.array([*recalls, recalls[0] - recalls[1]])
        return np.append(
            tried.size,
            np.rint(np.vstack([figures, figures**2]) * PARTS_OF_ONE).astype(np.int64).sum(axis=1),
        )

    pieces = (own for block in blocks for own in Histories.of(block).pieces(_ENTRIES_IN_A_PIECE))
    yield 0, (sum(task.resources.map(sums, pieces), np.zeros(9, np.int64)),)


def _cells(lists: Lists, width: int) -> Int64s:
    return np.repeat(np.arange(lists.size) * width, lists.lengths) + lists.flat
