"""How often the offers find an item that is hidden from a basket."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

import numpy as np

from basketry import _kernel
from basketry.analysis.recommending import BY_RULE, HIT, Recommender, Request
from basketry.model.arrays import NO_ITEM, Array, Int64s, Lists, offsets_of
from basketry.model.attributes import of_columns
from basketry.model.baskets import Batch

_STANDARD_ERRORS = 2
_ENTRIES_IN_A_PIECE = 1 << 13


@dataclass
class Tally:
    """The trials of some baskets. Tallies add up exactly, in any order."""

    baskets: int = 0
    trials: int = 0
    covered: int = 0
    """The trials in which a rule was behind some offer."""
    hits: Counter[int] = field(default_factory=Counter)
    """By the size of the basket, as are the rest."""
    squared_hits: Counter[int] = field(default_factory=Counter)
    best_seller_hits: Counter[int] = field(default_factory=Counter)
    squared_leads: Counter[int] = field(default_factory=Counter)

    def add(self, other: "Tally") -> "Tally":
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)
        return self

    @property
    def hit_rate(self) -> float:
        return self._mean(self.hits)

    @property
    def best_seller_hit_rate(self) -> float:
        return self._mean(self.best_seller_hits)

    @property
    def interval(self) -> tuple[float, float]:
        return self._interval(self.hit_rate, self.squared_hits, 0)

    @property
    def lead_interval(self) -> tuple[float, float]:
        return self._interval(self.hit_rate - self.best_seller_hit_rate, self.squared_leads, -1)

    def _interval(self, mean: float, squares: Counter[int], least: int) -> tuple[float, float]:
        """At 95%. As by Agresti and Coull, it adds a basket at each end of the possible range, so
        that a few baskets that agree do not look certain."""
        size = self.baskets + 2
        centre = (mean * self.baskets + least + 1) / size
        variance = (self._mean(squares, power=2) * self.baskets + least**2 + 1) / size - centre**2
        margin = _STANDARD_ERRORS * math.sqrt(variance / size)
        return max(min(centre - margin, mean), least), min(max(centre + margin, mean), 1)

    def _mean(self, by_size: Counter[int], power: int = 1) -> float:
        return float(sum(Fraction(n, size**power) for size, n in by_size.items()) / self.baskets)


def tally_batches(
    recommender: Recommender,
    best_sellers: Recommender,
    context: Sequence[str],
    top: int,
    map_: Callable[..., Iterable[Tally]],
    batches: Iterable[Batch],
) -> tuple[Tally, Int64s]:
    """Also gives the count of each known item in these baskets."""
    items = recommender.offerable.items
    counts = np.zeros(len(items), np.int64)
    is_known_context = np.append(recommender.offerable.is_context, False)  # the last is NO_ITEM

    def pieces() -> Iterator[tuple[Lists, Int64s]]:
        for batch in batches:
            known, is_context = items.encode(batch), of_columns(batch.names, context)
            is_context |= is_known_context[items.labels_of(batch.names)]
            np.add(counts, _kernel.count_items(known, len(items)), out=counts)
            codes = np.where(is_context, NO_ITEM, np.arange(batch.names.size)).astype(np.int32)
            sizes = batch.baskets.recode_as_sets(codes, len(codes)).lengths
            for start, stop in known.spans(_ENTRIES_IN_A_PIECE):
                yield known.slice(start, stop), sizes[start:stop]

    tallies = map_(lambda piece: _tally(recommender, best_sellers, top, *piece), pieces())
    return reduce(Tally.add, tallies, Tally()), counts


def _tally(
    recommender: Recommender, best_sellers: Recommender, top: int, baskets: Lists, sizes: Int64s
) -> Tally:
    """`baskets` have only the known items. `sizes` count the others too, but no context."""
    kept = np.flatnonzero(sizes >= 2)
    baskets, sizes = baskets.take(kept), sizes[kept]
    is_hidden = ~recommender.offerable.is_context[baskets.flat]

    def by_basket(flags: Array) -> Int64s:
        return np.diff(offsets_of((flags != 0) & is_hidden)[baskets.offsets])

    trials = recommender.trials(baskets, top)
    hits, plain_hits = by_basket(trials & HIT), by_basket(best_sellers.trials(baskets, top) & HIT)
    # To hide an unknown item leaves all the known ones as the cart, and is always a miss.
    unknown = sizes - by_basket(is_hidden)
    offers = recommender.offers(baskets.take(np.flatnonzero(unknown)), Request(top))
    has_rule = np.diff(offsets_of(offers.rules >= 0)[offers.labels.offsets]) > 0
    covered = by_basket(trials & BY_RULE).sum() + unknown[unknown > 0][has_rule].sum()
    sums = (
        _by_size(sizes, values) for values in (hits, hits**2, plain_hits, (hits - plain_hits) ** 2)
    )
    return Tally(len(sizes), int(sizes.sum()), int(covered), *sums)


def _by_size(sizes: Int64s, values: Int64s) -> Counter[int]:
    distinct, places = np.unique(sizes, return_inverse=True)
    sums = np.bincount(places, values).astype(np.int64)
    return Counter(dict(zip(distinct.tolist(), sums.tolist(), strict=True)))
