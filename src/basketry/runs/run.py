"""One run, from baskets to a result that is still being found.

`api` gathers such a stream in memory; the command line writes it out as it comes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from basketry.algorithms.counting import recount
from basketry.algorithms.item_counts import ItemCounts, count_items
from basketry.algorithms.job import Census, Finds, Job
from basketry.algorithms.planning import Planner, least_count_of_interest
from basketry.algorithms.rules import RuleMaker, rule_sides
from basketry.core.arrays import Counted, Lists, RuleCounts
from basketry.core.baskets import Baskets
from basketry.core.errors import BasketryError, InputError, OptionError
from basketry.core.figures import Figures, RoundFigures
from basketry.core.names import option_names
from basketry.core.progress import Deadline
from basketry.core.resources import Resources
from basketry.core.settings import Method, RuleSelection, Selection
from basketry.engines.local import LocalEngine
from basketry.engines.rounds import Engine
from basketry.results import advice
from basketry.results.base import Origin
from basketry.results.itemsets import Itemsets
from basketry.results.limits import Limits
from basketry.results.rules import Rules
from basketry.results.stream import Found, Stream, WhyEmpty

_ADVICE_SECONDS = 2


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
        """Counts the items."""
        source = self._engine.source(baskets)
        self.figures.rounds.append(RoundFigures("count items"))
        floor = partial(least_count_of_interest, wanted)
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
        return job, counts

    def check_folder(self, path: str, inputs: Sequence[str], overwrite: bool) -> None:
        """Refuses a place for a folder of parts before any work is done."""

    def count(self, baskets: Baskets, wanted: Selection) -> tuple[Census, Itemsets]:
        """The census, and a result with no rows that describes the run."""
        if wanted.top:
            first = self.itemsets(baskets, wanted).gathered()
            return dict(sorted(Counter(first._whole().lists.lengths.tolist()).items())), first
        found, empty, why_empty = self._search(baskets, wanted, {"containing": wanted.containing})
        census = found.census()
        return census, empty if census else Stream(empty, iter([]), why_empty).gathered()

    def itemsets(self, baskets: Baskets, wanted: Selection) -> Stream[Itemsets, Counted]:
        found, empty, why_empty = self._search(baskets, wanted, {"containing": wanted.containing})
        if not wanted.top:
            return self._stream(empty, found, self._limits, why_empty)
        contenders = replace(self._limits.for_itemsets_of_rules(), in_memory=False)
        stream = Stream(empty, contenders.checked("itemsets", found), why_empty)
        first, _ = stream.first(wanted.top)
        self._limits.check_rows("itemsets", len(first))
        if wanted.top_sets_threshold and len(first):
            first._origin = first._origin.with_settings(min_count=int(first._whole().counts[-1]))
        return Stream.of(first)

    def rules(
        self,
        source: Baskets | Itemsets,
        wanted: Selection,
        rules: RuleSelection,
        recounted: Baskets | None,
    ) -> Stream[Rules, RuleCounts]:
        """Without regard to `top`, which waits until any rules have been dropped."""
        wanted = replace(wanted, top=None)
        if isinstance(source, Itemsets):
            narrowed = source._narrowed(wanted)
            with nullcontext() if narrowed is source else narrowed:
                return self._rules(narrowed, wanted, rules, recounted)
        if recounted is not None:
            raise OptionError("`baskets` is for rules from itemsets, but the source is baskets.")
        named = _named(wanted, rules)
        # Rules need shorter itemsets too, so `min_length` waits until they are made.
        searched = replace(wanted, min_length=1, containing=sum(named.values(), ()))
        found, empty, _ = self._search(source, searched, named)
        stream = self._stream(empty, found, self._limits.for_itemsets_of_rules(), None)
        shortest = max(2, wanted.min_length, len(rules.antecedent) + 1, len(rules.consequent) + 1)
        advise = partial(self._threshold_advice, source, replace(searched, min_length=shortest))
        with stream.gathered() as itemsets:
            return self._rules(itemsets, wanted, rules, source, advise)

    def _search(
        self, baskets: Baskets, wanted: Selection, named: Mapping[str, Sequence[str]]
    ) -> tuple[Finds, Itemsets, Callable[[], str]]:
        job, counts = self.start(baskets, wanted)
        if wanted.has_threshold and not wanted.top and not wanted.containing:
            baskets._expect_one_more_scan()
        ignore_case = baskets._reading.ignore_case
        folded = {
            option: option_names(names, ignore_case=ignore_case) for option, names in named.items()
        }
        found = Planner(job, folded).finds()

        def why_empty() -> str:
            if counts.best_count < job.min_count and not wanted.containing:
                return advice.nothing_is_frequent(counts.best_count, job.total)
            return "No frequent itemset is as asked. " + self._threshold_advice(baskets, wanted)

        return found, Itemsets(_origin(baskets, job, counts), []), why_empty

    def _threshold_advice(self, baskets: Baskets, wanted: Selection) -> str:
        """Searches for the one most frequent itemset, if that is quick."""
        best = None
        if isinstance(self._engine, LocalEngine) and wanted.min_length <= wanted.max_length:
            resources = replace(self.resources, progress=Deadline(_ADVICE_SECONDS))
            one = replace(wanted, min_support=None, min_count=None, target="all", top=1)
            with closing(LocalEngine(resources)) as engine, suppress(TimeoutError, BasketryError):
                found, _, _ = Run(engine, Method(), resources, self._limits)._search(
                    baskets, one, {"containing": one.containing}
                )
                best = 0
                for chunk in found.chunks():
                    best = max(best, int(chunk.counts.max()))
        return advice.lower_the_threshold(best, len(baskets), wanted)

    def _rules(
        self,
        itemsets: Itemsets,
        wanted: Selection,
        rules: RuleSelection,
        baskets: Baskets | None,
        advise: Callable[[], str] = lambda: "Mine at a lower threshold.",
    ) -> Stream[Rules, RuleCounts]:
        origin = itemsets._origin
        named = [
            origin.items.named(option, itemsets._names(names))
            for option, names in _named(wanted, rules).items()
        ]
        maker_of = partial(
            RuleMaker,
            total=origin.total,
            wanted=rules,
            min_length=wanted.min_length,
            named=[labels for labels, _ in named],
        )
        maker = self._rule_maker(itemsets, rules, baskets, maker_of)

        def why_empty() -> str:
            if not isinstance(maker, RuleMaker):
                return "No rule meets the thresholds. Lower the support, confidence or lift."
            best = maker.best(RuleSelection.of(max_consequent=rules.max_consequent))
            return (
                advice.no_rule_is_strong(*best) if best else f"No itemset gives a rule. {advise()}"
            )

        notes = dict.fromkeys([*origin.notes, *(note for _, notes in named for note in notes)])
        settings = {
            name: v
            for name, v in origin.settings.items()
            if name != "containing" or not any(labels for labels, _ in named)
        }
        own = {
            "min_length": wanted.min_length > 1 and wanted.min_length,
            "containing": list(wanted.containing),
        }
        settings |= rules.describe() | {name: value for name, value in own.items() if value}
        origin = replace(origin, settings=settings, holds_subsets=False, notes=tuple(notes))
        return self._stream(Rules(origin, []), maker, self._limits, why_empty)

    def _rule_maker(
        self,
        itemsets: Itemsets,
        wanted: RuleSelection,
        baskets: Baskets | None,
        maker_of: Callable[..., RuleMaker],
    ) -> Any:
        counted = itemsets._whole()
        if counted.lists.lengths.max(initial=0) > 1 and not itemsets._origin.holds_subsets:
            counted = Counted.join([counted, self._sides(itemsets, wanted, baskets)])
        return maker_of(counted, len(itemsets), resources=self.resources)

    def _stream(
        self, empty: Found, found: Any, limits: Limits, why: WhyEmpty
    ) -> Stream[Found, Any]:
        """spark.py overrides this and `_rule_maker`, to keep the rows on the executors."""
        return Stream(empty, limits.checked(empty._KIND, found), why)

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
        itemsets_and_sides = Lists.join([own.lists, sides])
        counts = recount(
            itemsets_and_sides, origin.items, baskets, self._engine, self.resources, self.figures
        )
        has_same_total = origin.total in (None, len(baskets))
        if not (has_same_total and np.array_equal(counts[: own.size], own.counts)):
            raise InputError(
                "These are not the baskets that the itemsets came from: their counts differ. "
                "Read the same source with the same options."
            )
        return Counted(*sides, counts[own.size :])


def _origin(baskets: Baskets, job: Job, counts: ItemCounts) -> Origin:
    reading, wanted = baskets._reading, job.selection
    settings = wanted.describe(job.total) | {"min_count": job.min_count}
    kept_choices = ("exclude", "quantity", "ignore_case")
    settings |= {name: value for name, value in reading.choices.items() if name in kept_choices}
    notes = (*baskets.notes, *counts.notes, *job.notes)
    if not (wanted.has_threshold or wanted.top_sets_threshold) and job.total:
        notes += (advice.chosen(job.min_count, job.total),)
    return Origin(
        job.items,
        job.total,
        settings,
        wanted.keeps_subsets,
        notes,
        job.figures,
        reading.files,
        job.resources.threads,
    )


def _named(wanted: Selection, rules: RuleSelection) -> dict[str, tuple[str, ...]]:
    return {
        "containing": wanted.containing,
        "antecedent": rules.antecedent,
        "consequent": rules.consequent,
    }
