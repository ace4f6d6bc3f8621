"""One run, from baskets to a result that is still being found.

`api` gathers such a stream in memory; the command line writes it out as it comes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from basketry.algorithms import ALGORITHMS
from basketry.algorithms.counting import recount
from basketry.algorithms.item_counts import ItemCounts, count_items
from basketry.algorithms.job import Census, Job
from basketry.algorithms.kept_rounds import KeptRounds
from basketry.algorithms.ladder import choose_min_count, lowest_choice
from basketry.algorithms.rules import RuleMaker, rule_sides
from basketry.core.arrays import Counted, Lists, RuleCounts
from basketry.core.baskets import Baskets
from basketry.core.errors import InputError, OptionError, check_choice
from basketry.core.figures import Figures, RoundFigures
from basketry.core.resources import Resources, instruction_set
from basketry.core.settings import UNBOUNDED, Method, RuleSelection, Selection
from basketry.engines import EngineOptions, open_engine
from basketry.engines.rounds import Engine
from basketry.engines.spark import SparkEngine
from basketry.results.base import Chunk, Origin, Result
from basketry.results.itemsets import Itemsets
from basketry.results.limits import Limits
from basketry.results.rules import Rules

Found = TypeVar("Found", bound=Result[Any])


@dataclass
class Stream(Generic[Found, Chunk]):
    empty: Found
    """Everything about the result but its rows."""
    chunks: Iterator[Chunk]
    why_empty: str

    is_held: ClassVar[bool] = False
    """Whether `gathered` leaves the rows on a cluster."""

    def gathered(self) -> Found:
        return self.holding(list(self.chunks))

    def holding(self, chunks: list[Chunk]) -> Found:
        origin: Origin = self.empty._origin
        if self.why_empty and not any(chunk.size for chunk in chunks):
            origin = replace(origin, notes=(*origin.notes, self.why_empty))
        return type(self.empty)(origin, chunks)


class Run:
    holds_results = False
    """Whether its streams are held, and so are written as folders of parts."""

    def __init__(
        self, engine: Engine, method: Method, resources: Resources, limits: Limits
    ) -> None:
        self._engine = engine
        self._method = method
        self._limits = limits
        self.resources = resources
        self.figures = Figures(method.algorithm)

    def start(self, baskets: Baskets, wanted: Selection) -> tuple[Job, ItemCounts]:
        """Counts the items, and settles the threshold."""
        source = self._engine.source(baskets)
        self.figures.rounds.append(RoundFigures("count items"))
        floor = wanted.least_count if wanted.has_threshold else lowest_choice
        counts = count_items(
            self._engine, source, baskets._reading.size, floor, self.figures.rounds[-1]
        )
        job = Job(
            self._engine,
            source,
            self.resources,
            counts.frequent,
            counts.total,
            floor(counts.total),
            wanted,
            self._method,
            self.figures,
        )
        if not wanted.has_threshold:
            job.min_count = choose_min_count(job)
            job.items = job.items.at_least(job.min_count)
        job.kept_rounds = KeptRounds(self._method.keep_rounds)
        job.kept_rounds.write_items(job.items)
        return job, counts

    def check_folder(self, path: str, inputs: Sequence[str], overwrite: bool) -> None:
        """Refuses a place for a folder of parts before any work is done."""

    def count(self, baskets: Baskets, wanted: Selection) -> tuple[Census, Itemsets]:
        """The census, and a result with no rows that describes the run."""
        job, counts = self.start(baskets, wanted)
        census = ALGORITHMS[self._method.algorithm](job).census()
        origin = _origin(baskets, job, counts)
        if not census:
            origin = replace(origin, notes=(*origin.notes, _why_no_itemsets(job, counts)))
        return census, Itemsets(origin, [])

    def itemsets(self, baskets: Baskets, wanted: Selection) -> Stream[Itemsets, Counted]:
        return self._itemsets(baskets, wanted, self._limits)

    def rules(
        self,
        source: Baskets | Itemsets,
        wanted: Selection,
        rules: RuleSelection,
        recounted: Baskets | None,
    ) -> Stream[Rules, RuleCounts]:
        if isinstance(source, Baskets):
            if recounted is not None:
                raise OptionError(
                    "`baskets` is for rules from itemsets, but the source is baskets."
                )
            return self._rules_of_baskets(source, wanted, rules)
        narrowed = source._narrowed(wanted)
        with nullcontext() if narrowed is source else narrowed:
            return self._rules(narrowed, rules, recounted, wanted.min_length)

    def _rules_of_baskets(
        self, baskets: Baskets, wanted: Selection, rules: RuleSelection
    ) -> Stream[Rules, RuleCounts]:
        # Rules need shorter itemsets too, so `min_length` waits until they are made.
        limits = self._limits.for_itemsets_of_rules()
        stream = self._itemsets(baskets, replace(wanted, min_length=1), limits)
        with replace(stream, why_empty="").gathered() as itemsets:
            why_empty = None if len(itemsets) else stream.why_empty
            return self._rules(itemsets, rules, baskets, wanted.min_length, why_empty)

    def _rules(
        self,
        itemsets: Itemsets,
        wanted: RuleSelection,
        baskets: Baskets | None,
        min_length: int = 1,
        why_empty: str | None = None,
    ) -> Stream[Rules, RuleCounts]:
        origin = itemsets._origin
        maker_of = partial(RuleMaker, total=origin.total, wanted=wanted, min_length=min_length)
        maker, can_split = self._rule_maker(itemsets, wanted, baskets, maker_of)
        why_empty = why_empty or (
            "No rule meets the thresholds. Lower `min_confidence`, `min_lift` or `min_length`."
            if can_split
            else "No itemset has two items, so there are no rules. Lower the support or count."
        )
        origin = replace(origin.with_settings(**wanted.describe()), holds_subsets=False)
        if min_length > 1:
            origin = origin.with_settings(min_length=min_length)
        return self._stream(Rules(origin, []), maker, self._limits, why_empty)

    def _rule_maker(
        self,
        itemsets: Itemsets,
        wanted: RuleSelection,
        baskets: Baskets | None,
        maker_of: Callable[..., RuleMaker],
    ) -> tuple[Any, bool]:
        """Also says whether any itemset can be split."""
        counted = itemsets._whole()
        can_split = bool(counted.lists.lengths.max(initial=0) > 1)
        if can_split and not itemsets._origin.holds_subsets:
            counted = Counted.join([counted, self._sides(itemsets, wanted, baskets)])
        return maker_of(counted, len(itemsets), resources=self.resources), can_split

    def _stream(self, empty: Found, found: Any, limits: Limits, why: str) -> Stream[Found, Any]:
        """spark_run.py overrides this and `_rule_maker`, to keep the rows on the executors."""
        return Stream(empty, limits.checked(empty._KIND, found), why)

    def _itemsets(
        self, baskets: Baskets, wanted: Selection, limits: Limits
    ) -> Stream[Itemsets, Counted]:
        job, counts = self.start(baskets, wanted)
        found = ALGORITHMS[self._method.algorithm](job)
        empty = Itemsets(_origin(baskets, job, counts), [])
        return self._stream(empty, found, limits, _why_no_itemsets(job, counts))

    def _sides(self, itemsets: Itemsets, wanted: RuleSelection, baskets: Baskets | None) -> Counted:
        """Counts the subsets that the rules need, and checks that these are the same baskets."""
        if baskets is None:
            raise OptionError(
                "Rules need the counts of subsets, which these itemsets do not hold (they are "
                "closed, maximal or selected). Give the baskets that they came from, "
                "as `baskets=...`."
            )
        origin, own = itemsets._origin, itemsets._whole()
        sides = rule_sides(own.lists, wanted.max_consequent)
        source = self._engine.source(baskets)
        job = Job(
            self._engine,
            source,
            self.resources,
            origin.items,
            0,
            1,
            Selection(),
            self._method,
            self.figures,
        )
        counts = recount(job, Lists.join([own.lists, sides]))
        if not np.array_equal(counts[: own.size], own.counts) or origin.total not in (
            None,
            len(baskets),
        ):
            raise InputError(
                "These are not the baskets that the itemsets came from: their counts differ. "
                "Read the same source with the same options."
            )
        return Counted(*sides, counts[own.size :])


@contextmanager
def open_run(
    method: Method,
    *,
    engine: str | EngineOptions = "local",
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool | None = False,
    in_memory: bool = True,
) -> Iterator[Run]:
    check_choice("algorithm", method.algorithm, ALGORITHMS)
    instruction_set()
    resources = Resources.of(threads=threads, memory=memory, progress=progress)
    limits = Limits(method.max_results, None if memory is None else resources.memory, in_memory)
    with resources.progress, closing(open_engine(engine, resources)) as opened:
        yield _run_class(engine)(opened, method, resources, limits)


def _run_class(engine: str | EngineOptions) -> type[Run]:
    if engine == "spark" or isinstance(engine, SparkEngine):
        from basketry.spark_run import SparkRun

        return SparkRun
    return Run


def _origin(baskets: Baskets, job: Job, counts: ItemCounts) -> Origin:
    reading, wanted = baskets._reading, job.selection
    settings = wanted.describe(job.total) | {"min_count": job.min_count}
    if reading.ignore_case:
        settings["ignore_case"] = True
    notes = (*baskets.notes, *counts.notes, *job.notes)
    if not wanted.has_threshold and job.total:
        notes += (
            f"No threshold was given, so `min_count={job.min_count}` was chosen "
            f"({_percent(job.min_count, job.total)} of the baskets).",
        )
    return Origin(
        job.items, job.total, settings, wanted.keeps_subsets, notes, job.figures, reading.files
    )


def _why_no_itemsets(job: Job, counts: ItemCounts) -> str:
    if counts.best_count == 0:
        return "There are no items in the input."
    if counts.best_count < job.min_count:
        return (
            f"Nothing is frequent: the best support is {counts.best_count / job.total:.4g}, "
            f"a count of {counts.best_count:,}. Lower `min_support` or `min_count` to that."
        )
    bounds = (
        "`min_length`" if job.selection.max_length == UNBOUNDED else "`min_length` and `max_length`"
    )
    return f"No itemset of this target is within {bounds}. Change that, or the threshold."


def _percent(count: int, total: int) -> str:
    return f"{100 * count / total:.3g}%"
