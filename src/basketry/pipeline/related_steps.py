"""From baskets to each item's companions."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from basketry.analysis.rule_options import SideOptions
from basketry.analysis.shortlist.companions import (
    NO_COMPANIONS,
    companions_round,
    controlled,
    in_order,
    weights_of_items,
)
from basketry.analysis.shortlist.counts import BasketCounter
from basketry.analysis.shortlist.customers import CustomerCounter
from basketry.analysis.shortlist.finder import Finder
from basketry.analysis.shortlist.options import RelatedOptions, ShortListOptions
from basketry.analysis.shortlist.pair_test import with_p_values
from basketry.analysis.shortlist.roles import Roles
from basketry.analysis.shortlist.scoring import Scorer
from basketry.analysis.shortlist.separation import separations_of
from basketry.baskets.source import BasketSource
from basketry.engines.rounds import Round
from basketry.mining.counting import rarity_of_label
from basketry.model.arrays import Block
from basketry.model.attributes import WEIGHTED_SUPPORT
from basketry.model.columns import Columns
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.kinds import BY_ITEM, COMPANIONS
from basketry.model.needs import BY_SIZE, Needs
from basketry.model.notes import Note
from basketry.model.options import settings_of
from basketry.model.rows import Rows
from basketry.pipeline import best_notes
from basketry.pipeline.advice import with_charges_aside
from basketry.pipeline.itemset_steps import origin_of, start_job
from basketry.pipeline.run import Run
from basketry.results.cluster_store import ClusterStore
from basketry.results.origin import Origin
from basketry.results.store import LocalStore, RowStore
from basketry.results.table import ResultTable


def needs_of_companions(wanted: RelatedOptions) -> Needs:
    return wanted.needs.joined(Needs.of_strata(wanted.within))


def find_related(
    run: Run, baskets: BasketSource, wanted: RelatedOptions, sides: SideOptions
) -> ResultTable:
    # Every item is kept with the result, so that one with no companions is still known in a cart.
    job, counts = start_job(run, baskets, ItemsetOptions(min_count=1, max_length=2))
    if wanted.within in BY_SIZE:
        baskets.expect_last_scan()
    run.figures.algorithm = "related"
    origin = with_charges_aside(origin_of(run, baskets, job, counts), baskets.reading)
    labels, notes = origin.labels_by_option({"containing": wanted.containing, **sides.names})
    separations = separations_of(job.items, wanted.across)
    roles = Roles.of(job.items, origin.is_context(), separations, **labels)
    # Baskets are weighed by their sizes, whatever the strata of the gains are.
    counter, least = BasketCounter(job), wanted.least_count(job.total)
    if wanted.within == "auto":
        finder = Finder(Scorer(counter, None, False), roles, counts.distinct)
        effect = (
            None if baskets.reading.layout == "table" else finder.size_effect(ShortListOptions())
        )
        wanted = replace(wanted, within="size" if effect else None)
        notes += best_notes.sizes(effect, False)
    settings = {**origin.settings, **settings_of(wanted), **settings_of(sides), "min_count": least}
    settings |= (
        {"item": item} if isinstance(item := baskets.reading.choices.get("item"), str) else {}
    )
    del settings["target"], settings["min_length"]
    origin = replace(
        origin, kind=COMPANIONS, no_rows=NO_COMPANIONS, settings=settings, holds_subsets=False
    )
    weights, whole = weights_of_items(counter)
    supports = {WEIGHTED_SUPPORT: weights[rarity_of_label(job.items)] / max(whole, 1)}
    origin = replace(
        origin, items=replace(job.items, columns=Columns(job.items.columns | supports))
    )
    store = _companions(
        run, origin, counter, wanted, companions_round(counter, roles, wanted, weights)
    )
    if not store.size:
        notes.append(best_notes.why_no_pairs(counter) or _why_empty(least))
    return ResultTable(origin.with_notes(notes), store, BY_ITEM)


def _companions(
    run: Run, origin: Origin, counter: BasketCounter, wanted: RelatedOptions, round_: Round | None
) -> RowStore:
    if round_ is None:
        return LocalStore([])
    # An engine with quick rounds keeps its partitions in the order of the keys.
    if run.result_cluster and run.result_cluster.has_quick_rounds and not wanted.within:
        return ClusterStore.of_round(
            run.result_cluster, origin, round_, counter.data
        ).fetched_if_it_fits()
    rules = in_order(counter.job, run.engine.stream(round_, counter.data))
    if wanted.within:
        if wanted.within not in BY_SIZE:
            counter = BasketCounter(counter.job, wanted.within)
        rules = map(partial(controlled, Scorer(counter, wanted.within, False), wanted.top), rules)
    return LocalStore(rules, counter.job.driver_room)


def tested(run: Run, table: ResultTable, baskets: BasketSource, within: str | None) -> ResultTable:
    """Adds `gain_p_value` to companions, which were found in these baskets."""
    job = replace(run.job_on(table.origin.items, baskets), total=table.origin.total or 0)
    counter = BasketCounter(job, within)
    has_customers = "customer" in baskets.reading.choices
    customers = CustomerCounter(job, counter.item_counts) if has_customers else None
    rows = with_p_values(table.joined(), Scorer(counter, within, False, customers))
    return table.with_rows(rows, table.origin)


def items_with_companions(table: ResultTable) -> int:
    """No item has rules in two chunks."""
    return sum(int(number[0]) for (number,) in table.store.summaries(_count_antecedents))


def _count_antecedents(chunks: Iterable[Rows]) -> Block:
    return (np.array([sum(len(np.unique(chunk["antecedent"].flat)) for chunk in chunks)]),)


def _why_empty(least: int) -> Note:
    cause = "No pair that meets the options occurs more often than expected"
    if least == 1:
        return Note("no_rows", f"{cause}.")
    return Note(
        "no_rows",
        f"{cause}, in {least:,} baskets or more. A lower `min_count` may find some.",
    )
