"""From what is wanted to the searches that give it: named items, `top`, and a chosen threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from basketry.mining.job import Job, LazyRows
from basketry.mining.kept_rounds import KeptRounds
from basketry.mining.levelwise.apriori import apriori
from basketry.mining.levelwise.son import son
from basketry.mining.pfp.variants import auto, fpgrowth, nlist
from basketry.mining.planning.containing import Choices, ExtendedItemsets, Projection
from basketry.mining.planning.thresholds import choose_min_count, lowest_choice, trial_of
from basketry.mining.planning.top import Cut, TopCandidates, find_cut
from basketry.model.arrays import NO_ITEM, Lists
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.rows import Rows

ALGORITHMS = {algorithm.__name__: algorithm for algorithm in (auto, apriori, son, fpgrowth, nlist)}
_LOWEST_CHOICE_FOR_NAMED_ITEMS = 10


def least_count_of_interest(wanted: ItemsetOptions, total: int) -> int:
    if wanted.has_threshold:
        return wanted.least_count(total)
    if wanted.top_sets_threshold:
        return 1
    lowest = lowest_choice(total)
    return min(lowest, _LOWEST_CHOICE_FOR_NAMED_ITEMS) if wanted.containing else lowest


class Planner:
    """Its `job` starts at the least count of interest, and `itemsets` settles it."""

    def __init__(self, job: Job, named: Mapping[str, Sequence[str]], choices: Choices) -> None:
        """`named` has the items that every itemset must hold, by the option that names them."""
        self.job = job
        labels: list[int] = []
        for option, names in named.items():
            found, notes = job.items.named(option, names)
            labels += found
            job.notes += notes
        self._is_hopeless = NO_ITEM in labels
        is_narrowed = (labels or choices.lists) and not self._is_hopeless
        self._projection = Projection(job, labels, choices) if is_narrowed else None

    def itemsets(self) -> LazyRows:
        """The wanted itemsets. With `top` there may be more, among which are the first k."""
        job, wanted = self.job, self.job.selection
        cut = Cut(job.min_count)
        searched = self._projection.job if self._projection else job
        if wanted.top and wanted.target in ("all", "closed"):
            counts = searched.items.counts_by_rank[: wanted.top].tolist() or [1]
            cut = find_cut(self._trial, wanted, job.min_count, counts[-1], searched.total)
        elif not wanted.has_threshold:
            cut = Cut(choose_min_count(self._trial, wanted, searched.total, job.min_count))
        job.min_count, job.items = cut.min_count, job.items.at_least(cut.min_count)
        job.kept_rounds = KeptRounds(job.method.keep_rounds)
        singles = Lists.of_equal_length(job.items.label_of_rank[:, np.newaxis])
        f_list = Rows.of_itemsets(singles, job.items.counts_by_rank)
        job.kept_rounds.write("items", [f_list], job.items)
        return TopCandidates(self._part, wanted, cut) if wanted.top else self._search(job)

    def _trial(self, min_count: int, wanted: ItemsetOptions) -> LazyRows:
        return self._search(trial_of(self.job, min_count, wanted))

    def _part(self, min_count: int, wanted: ItemsetOptions) -> LazyRows:
        job = self.job
        part = replace(
            job, items=job.items.at_least(min_count), min_count=min_count, selection=wanted
        )
        return ExtendedItemsets(
            self._search(part) if len(part.items) else None, job.items, part.items
        )

    def _search(self, job: Job) -> LazyRows:
        if self._is_hopeless:
            return ExtendedItemsets(None, job.items, job.items)
        algorithm = ALGORITHMS[job.method.algorithm]
        return self._projection.itemsets(job, algorithm) if self._projection else algorithm(job)
