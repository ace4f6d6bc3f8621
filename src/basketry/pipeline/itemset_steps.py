"""From baskets to frequent itemsets: count the items, plan the search, and run it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from basketry.baskets.source import BasketSource
from basketry.baskets.split import Half
from basketry.baskets.steps.bins import Bins
from basketry.baskets.steps.catalogue import Catalogue
from basketry.engines.cluster import Cluster
from basketry.engines.local import LocalEngine
from basketry.mining.item_counts import ItemCounts, count_items, item_counts_of, item_round
from basketry.mining.job import Job, LazyRows
from basketry.mining.levelwise.splits import count_items_and_mine
from basketry.mining.planning.containing import Choices
from basketry.mining.planning.planner import Planner, least_count_of_interest
from basketry.model.errors import BasketryError
from basketry.model.figures import add_round
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.kinds import ITEMSETS
from basketry.model.names import option_names
from basketry.model.notes import Note
from basketry.model.options import settings_of
from basketry.model.rows import NO_ITEMSETS, LengthCounts
from basketry.pipeline import advice
from basketry.pipeline.period import currency_and_period
from basketry.pipeline.run import Run
from basketry.results.origin import Origin
from basketry.results.store import StreamStore
from basketry.results.table import ResultTable
from basketry.system.progress import Deadline

_ADVICE_SECONDS = 2


class PlannedSearch(NamedTuple):
    """Itemsets that have not been listed yet."""

    found: LazyRows
    origin: Origin
    why_empty: Callable[[], str]


def start_job(
    run: Run,
    baskets: BasketSource,
    wanted: ItemsetOptions,
    *,
    mines_splits: bool = False,
    also_samples: bool = False,
) -> tuple[Job, ItemCounts]:
    """Runs the first round of every job, which counts the items. On a cluster it may do more."""
    least, candidates = partial(least_count_of_interest, wanted), None
    figures = add_round(run.figures, "count items" + " and mine splits" * mines_splits)
    if mines_splits:
        source, size = run.placer.source(baskets), baskets.reading.size
        counts, candidates = count_items_and_mine(run.engine, source, size, wanted, figures)
    else:
        source, blocks = run.placer.source_with(
            baskets, item_round(least, 1, figures, also_samples)
        )
        size = baskets.reading.size
        if blocks:
            counts = item_counts_of(blocks, figures)
        else:
            counts = count_items(run.engine, source, size, least, figures, also_samples)
    items, total = baskets.with_item_columns(counts.frequent), counts.total
    items = replace(items, rare=None) if baskets.is_a_group else items
    about = run.resources, items, total, least(total), wanted, run.method, run.figures
    notes = (advice.SPLITS_DO_NOT_SUIT_SON,) if mines_splits and not candidates else ()
    return Job(
        run.engine, source, *about, notes, candidates=candidates, drawn=counts.sample
    ), counts


def _may_mine_splits(run: Run) -> bool:
    has_dear_rounds = isinstance(run.engine, Cluster) and not run.engine.has_quick_rounds
    return has_dear_rounds and run.method.algorithm == "son" and run.method.partitions is None


def plan_search(
    run: Run,
    baskets: BasketSource,
    wanted: ItemsetOptions,
    named: Mapping[str, Sequence[str]] | None = None,
    choices: Choices = Choices(),  # noqa: B008
) -> PlannedSearch:
    """`named` has the items that every itemset must hold, by the option that names them."""
    is_one_search = wanted.has_threshold and not (wanted.top or wanted.containing or choices.lists)
    job, counts = start_job(
        run,
        baskets,
        wanted,
        mines_splits=is_one_search and _may_mine_splits(run),
        also_samples=isinstance(run.engine, Cluster) and run.method.algorithm == "auto",
    )
    if is_one_search:
        baskets.expect_last_scan()
    named = named or {"containing": wanted.containing}
    fold = job.items.respelled if baskets.reading.ignore_case else option_names
    named = {option: fold(names) for option, names in named.items()}
    found = Planner(job, named, choices._replace(lists=list(map(fold, choices.lists)))).itemsets()

    def why_empty() -> str:
        if counts.best_count < job.min_count and not wanted.containing:
            return advice.nothing_is_frequent(counts.best_count, job.total)
        return f"No frequent itemset is as asked. {threshold_advice(run, baskets, wanted)}"

    origin = advice.with_charges_aside(origin_of(run, baskets, job, counts), baskets.reading)
    return PlannedSearch(
        found, replace(origin, holds_subsets=False) if choices.lists else origin, why_empty
    )


def find_itemsets(run: Run, baskets: BasketSource, wanted: ItemsetOptions) -> ResultTable:
    return listed_rows(run, plan_search(run, baskets, wanted), wanted)


def listed_rows(run: Run, planned: PlannedSearch, wanted: ItemsetOptions) -> ResultTable:
    found, origin, why_empty = planned
    if not wanted.top:
        return run.table(origin, found, run.result_limits(), why_empty)
    limits = replace(run.limits.for_itemsets_of_rules(), in_memory=False)
    table = ResultTable(origin, StreamStore(limits.checked(origin.kind.noun, found))).first(
        wanted.top
    )
    run.limits.check_rows(origin.kind.noun, len(table))
    if not len(table):
        return replace(table, origin=table.origin.with_notes([Note("no_rows", why_empty())]))
    if wanted.top_sets_threshold:
        least = min(int(rows.counts[-1]) for rows in table.store.chunks())
        return replace(table, origin=table.origin.with_settings(min_count=least))
    return table


def count_itemsets(
    run: Run, baskets: BasketSource, wanted: ItemsetOptions
) -> tuple[LengthCounts, Origin]:
    """Counts the itemsets of each length, without listing them unless `top` must rank them."""
    if wanted.top:
        table = find_itemsets(run, baskets, wanted)
        lengths = chain.from_iterable(rows.lengths.tolist() for rows in table.store.chunks())
        return dict(sorted(Counter(lengths).items())), table.origin
    found, origin, why_empty = plan_search(run, baskets, wanted)
    by_length = found.count_by_length()
    return by_length, origin if by_length else origin.with_notes([Note("no_rows", why_empty())])


def threshold_advice(run: Run, baskets: BasketSource, wanted: ItemsetOptions) -> str:
    """Says which threshold would give an itemset, if a quick search can find the commonest one."""
    best = None
    if isinstance(run.engine, LocalEngine) and wanted.min_length <= wanted.max_length:
        one = replace(wanted, min_support=None, min_count=None, target="all", top=1)
        with (
            Run({**vars(run.machine), "progress": False}) as quick,
            suppress(TimeoutError, BasketryError),
        ):
            quick.resources = replace(quick.resources, progress=Deadline(_ADVICE_SECONDS))
            chunks = plan_search(quick, baskets, one).found.chunks()
            best = max((int(chunk.counts.max()) for chunk in chunks), default=0)
    return advice.lower_the_threshold(best, len(baskets), wanted)


def origin_of(
    run: Run, baskets: BasketSource, job: Job, counts: ItemCounts, unit: str = "baskets"
) -> Origin:
    reading, wanted = baskets.reading, job.selection
    settings = settings_of(wanted) | {"min_count": job.min_count}
    for step in baskets.steps:
        settings |= {name: value for name, value in step.choices().items() if name != "basket"}
        if isinstance(step, Catalogue) and step.table and step.level:
            settings["product_key"] = step.table.key  # by which a cart's products find their levels
    settings |= currency_and_period(baskets, job)
    if isinstance(baskets, Half):
        settings["baskets_before_split"] = len(baskets.whole)
    notes = (*baskets.notes_with(job.items), *counts.notes, *job.notes)
    if not (wanted.has_threshold or wanted.top_sets_threshold) and job.total:
        notes += (advice.chosen(job.min_count, job.total, unit),)
    about = (
        wanted.keeps_subsets,
        notes,
        job.figures,
        reading.files,
        run.machine,
        _remembered(baskets),
    )
    return Origin(ITEMSETS, NO_ITEMSETS, job.items, job.total, settings, *about)


def _remembered(baskets: BasketSource) -> dict[str, Any]:
    """The options that read other baskets in the same way, as plain values."""
    given = baskets.reading.given
    options = {
        name: list(value) if isinstance(value, tuple) else value for name, value in given.items()
    }
    for step in baskets.steps:
        if isinstance(step, Bins):
            options["bins"] = step.cuts
        if isinstance(step, Catalogue) and step.table and step.table.path:
            options["products"] = step.table.path
    return options
