"""The k most frequent itemsets, with no threshold given.

Counting is much faster than listing, and stops as soon as it has seen enough. So counting searches
raise the threshold to about the kth count, and only the itemsets from there up are listed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace

from basketry.algorithms.job import Census, Finds
from basketry.core.arrays import Counted
from basketry.core.settings import Selection

FindsAt = Callable[[int, Selection], Finds]

_FEW_TO_LIST = 200_000


@dataclass(frozen=True)
class Cut:
    """Where the first k end: among the itemsets of this count, at or before this length."""

    min_count: int
    max_length: int | None = None


def find_cut(
    count_at: FindsAt, wanted: Selection, lowest: int, first_try: int, highest: int
) -> Cut:
    """For `all` and `closed`, where a lower threshold only adds itemsets."""
    assert wanted.top
    most = max(2 * wanted.top, _FEW_TO_LIST)
    enough, too_high, above = None, highest + 1, 0
    min_count = max(lowest, min(first_try, highest))
    while True:
        found = sum(count_at(min_count, wanted).census(most).values())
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
            return Cut(enough, _length_of_ties(count_at, wanted, enough, wanted.top - above))


def _length_of_ties(count_at: FindsAt, wanted: Selection, count: int, missing: int) -> int:
    """A flood of itemsets can share the kth count. The shorter ones come first."""
    higher = count_at(count + 1, wanted).census()

    def is_enough(length: int) -> bool:
        needed = missing + sum(n for at, n in higher.items() if at <= length)
        census = count_at(count, replace(wanted, max_length=length)).census(needed)
        return sum(census.values()) >= needed

    short, long = wanted.min_length - 1, wanted.min_length
    while long < wanted.max_length and not is_enough(long):
        short, long = long, min(2 * long, wanted.max_length)
    while long - short > 1:
        middle = (short + long) // 2
        short, long = (short, middle) if is_enough(middle) else (middle, long)
    return long


class Contenders:
    """The itemsets down to a cut."""

    def __init__(self, finds_at: FindsAt, wanted: Selection, cut: Cut) -> None:
        short = replace(wanted, max_length=cut.max_length or wanted.max_length)
        self._parts = [finds_at(cut.min_count, short)]
        if short.max_length < wanted.max_length:
            self._parts.append(
                finds_at(cut.min_count + 1, replace(wanted, min_length=short.max_length + 1))
            )

    def chunks(self) -> Generator[Counted, None, None]:
        for part in self._parts:
            yield from part.chunks()

    def census(self, stop_above: int | None = None) -> Census:
        return dict(sum((Counter(part.census(stop_above)) for part in self._parts), Counter()))
