"""Tries falling thresholds: to choose one, and to show what each gives in `inspect`."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, count
from math import ceil

from basketry.mining.job import Job
from basketry.mining.kept_rounds import KeptRounds
from basketry.mining.planning.top import SearchAt
from basketry.model.figures import Figures
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.run_options import MethodOptions

_MOST_ITEMSETS_TO_CHOOSE = 5_000
_LOWEST_CHOSEN_SUPPORT = Fraction(1, 10_000)


def falling_min_counts(total: int, lowest: int) -> Iterator[int]:
    """Least counts for supports of 100%, 90% and so on to 20%, then 10%, 5%, 2%, 1%, 0.5%..."""
    high = (Fraction(tenths, 10) for tenths in range(10, 1, -1))
    low = (Fraction(step, 10**power) for power in count(2) for step in (10, 5, 2))
    previous = None
    for support in chain(high, low):
        min_count = max(ceil(support * total), lowest)
        if min_count != previous:
            yield min_count
        if min_count == lowest:
            return
        previous = min_count


def trial_of(job: Job, min_count: int, selection: ItemsetOptions) -> Job:
    """A search on the side, with `auto`, that leaves no figures or files."""
    return replace(
        job,
        items=job.items.at_least(min_count),
        min_count=min_count,
        selection=selection,
        method=MethodOptions(),
        figures=Figures("auto"),
        kept_rounds=KeptRounds(),
    )


def lowest_choice(total: int) -> int:
    """A pattern seen in under ten baskets is mostly chance, unless there are hardly any baskets."""
    trustworthy = min(10, max(2, total // 20))
    return max(1, min(total, max(trustworthy, ceil(_LOWEST_CHOSEN_SUPPORT * total))))


def choose_min_count(search_at: SearchAt, wanted: ItemsetOptions, total: int, lowest: int) -> int:
    """The lowest threshold that gives few enough rows to look through, or else the highest."""
    wanted = replace(wanted, min_length=1)
    if wanted.target == "largest":
        wanted = replace(wanted, target="maximal")
    chosen = max(total, lowest)
    for min_count in falling_min_counts(total, lowest):
        by_length = search_at(min_count, wanted).count_by_length(_MOST_ITEMSETS_TO_CHOOSE)
        if sum(by_length.values()) > _MOST_ITEMSETS_TO_CHOOSE:
            break
        chosen = min_count
    return chosen
