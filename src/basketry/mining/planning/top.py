"""The k most frequent itemsets, with no threshold given.

Counting is much faster than listing, and stops as soon as it has seen enough. So counting searches
raise the threshold to about the kth count, and only the itemsets from there up are listed.
"""

from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace

from basketry.mining.job import LazyRows
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.rows import LengthCounts, Rows

SearchAt = Callable[[int, ItemsetOptions], LazyRows]

_FEW_TO_LIST = 200_000


@dataclass(frozen=True)
class Cut:
    """Where the first k end: among the itemsets of this count, at or before this length."""

    min_count: int
    max_length: int | None = None


def find_cut(
    search_at: SearchAt, wanted: ItemsetOptions, lowest: int, first_try: int, highest: int
) -> Cut:
    """Finds the cut for the targets `all` and `closed`, where a lower threshold only adds rows."""
    assert wanted.top
    most = max(2 * wanted.top, _FEW_TO_LIST)
    enough, too_high, above = None, highest + 1, 0
    min_count = max(lowest, min(first_try, highest))
    while True:
        found = sum(search_at(min_count, wanted).count_by_length(most).values())
        if found <= most and (found >= wanted.top or min_count == lowest):
            return Cut(min_count)
        if found > most:
            enough = min_count
        else:
            too_high, above = min_count, found
        if enough is None:
            min_count = max(lowest, min_count // 2)
        elif too_high - enough > 1:
            min_count = (enough + too_high) // 2
        else:
            return Cut(enough, _length_of_ties(search_at, wanted, enough, wanted.top - above))


def _length_of_ties(search_at: SearchAt, wanted: ItemsetOptions, count: int, missing: int) -> int:
    """The length at which to cut the itemsets that share the kth count. Shorter ones come first."""
    higher = search_at(count + 1, wanted).count_by_length()

    def is_enough(length: int) -> bool:
        needed = missing + sum(n for at, n in higher.items() if at <= length)
        by_length = search_at(count, replace(wanted, max_length=length)).count_by_length(needed)
        return sum(by_length.values()) >= needed

    short, long = wanted.min_length - 1, wanted.min_length
    while long < wanted.max_length and not is_enough(long):
        short, long = long, min(2 * long, wanted.max_length)
    while long - short > 1:
        middle = (short + long) // 2
        short, long = (short, middle) if is_enough(middle) else (middle, long)
    return long


class TopCandidates(LazyRows):
    """The itemsets down to a cut."""

    def __init__(self, search_at: SearchAt, wanted: ItemsetOptions, cut: Cut) -> None:
        short = replace(wanted, max_length=cut.max_length or wanted.max_length)
        self._parts = [search_at(cut.min_count, short)]
        if short.max_length < wanted.max_length:
            self._parts.append(
                search_at(cut.min_count + 1, replace(wanted, min_length=short.max_length + 1))
            )

    def chunks(self) -> Generator[Rows, None, None]:
        for part in self._parts:
            yield from part.chunks()

    def count_by_length(self, stop_above: int | None = None) -> LengthCounts:
        return dict(
            sum((Counter(part.count_by_length(stop_above)) for part in self._parts), Counter())
        )
