"""From baskets or itemsets to rules."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from basketry.analysis.distributed_rules import DistributedRules, MakerOf
from basketry.analysis.rule_making import RuleMaker, rule_sides
from basketry.analysis.rule_options import SIDES, RuleOptions
from basketry.engines.cluster import Cluster
from basketry.mining.job import LazyRows
from basketry.mining.planning.containing import Choices
from basketry.mining.planning.thresholds import falling_min_counts
from basketry.model.arrays import Lists
from basketry.model.errors import InputError, OptionError
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.options import settings_of
from basketry.model.rows import NO_RULES, Rows
from basketry.pipeline import advice
from basketry.pipeline.itemset_steps import PlannedSearch, plan_search, threshold_advice
from basketry.pipeline.run import Run
from basketry.readers.basket_source import BasketSource
from basketry.results.cluster_store import ClusterStore
from basketry.results.filtering import narrowed_for_rules
from basketry.results.limits import Limits
from basketry.results.origin import Origin
from basketry.results.table import ResultTable

_MOST_ITEMSETS = 200_000  # at a threshold that is lowered to find a rule


def find_rules(
    run: Run,
    source: BasketSource | ResultTable,
    wanted: ItemsetOptions,
    rules: RuleOptions,
    recounted: BasketSource | None,
    limits: Limits,
) -> ResultTable:
    """`recounted` are the baskets of a source of itemsets, which may lack their subsets."""
    if isinstance(source, ResultTable):
        if (itemsets := narrowed_for_rules(source, wanted)) is not source:
            run.temporary(itemsets)
        advise = partial(str, "Mine at a lower threshold.")
        return _rules_of(run, itemsets, wanted, rules, recounted, limits, advise)
    if recounted is not None:
        raise OptionError("`baskets` is for rules from itemsets, but the source is baskets.")
    named = {"containing": wanted.containing} | {side: rules.names[side] for side in SIDES}
    lists = [names for side in SIDES if (names := rules.names[f"{side}_in"])]
    # Without the other items, other itemsets would be closed or maximal.
    choices = Choices(lists, len(lists) == len(SIDES) and wanted.target == "all")
    # Rules need shorter itemsets too, so `min_length` waits until they are made.
    searched = replace(wanted, min_length=1, containing=sum(named.values(), ()))
    shortest = max(2, wanted.min_length, len(rules.antecedent) + 1, len(rules.consequent) + 1)
    advise = partial(threshold_advice, run, source, replace(searched, min_length=shortest))

    def rules_of(search: PlannedSearch, advise: Callable[[], str] = str) -> ResultTable:
        table = run.table(search.origin, search.found, run.limits.for_itemsets_of_rules())
        return _rules_of(run, run.temporary(table).stored(), wanted, rules, source, limits, advise)

    plan = partial(plan_search, run, source, named=named, choices=choices)
    table = rules_of(plan(searched), advise)
    if table.store.size == 0 and not wanted.has_threshold:
        lower = map(rules_of, _lower_searches(plan, searched, table.origin))
        return next((found for found in lower if found.store.size != 0), table)
    return table


def _lower_searches(
    plan: Callable[[ItemsetOptions], PlannedSearch], wanted: ItemsetOptions, origin: Origin
) -> Iterator[PlannedSearch]:
    """Searches below a chosen threshold that gave no rule, for as long as they stay small."""
    total = origin.total or 0
    for min_count in falling_min_counts(total, 1):
        if min_count < origin.settings["min_count"]:
            search = plan(replace(wanted, min_count=min_count))
            if sum(search.found.count_by_length(_MOST_ITEMSETS).values()) > _MOST_ITEMSETS:
                return
            yield search._replace(
                origin=search.origin.with_notes([advice.chosen(min_count, total)])
            )


def _rules_of(
    run: Run,
    itemsets: ResultTable,
    wanted: ItemsetOptions,
    rules: RuleOptions,
    recounted: BasketSource | None,
    limits: Limits,
    advise: Callable[[], str],
) -> ResultTable:
    origin = itemsets.origin
    labels, notes = origin.labels_by_option({"containing": wanted.containing, **rules.names})
    maker_of = partial(
        RuleMaker, total=origin.total, wanted=rules, min_length=wanted.min_length, named=labels
    )
    maker = _rule_maker(run, itemsets, rules, recounted, maker_of)

    def why_empty() -> str:
        if not isinstance(maker, RuleMaker):
            return "No rule meets the thresholds. Lower the support, confidence or lift."
        best = maker.best()
        return advice.no_rule_is_strong(*best) if best else f"No itemset gives a rule. {advise()}"

    has_named = any(labels[name] for name in ("containing", *SIDES))
    settings = {n: v for n, v in origin.settings.items() if n != "containing" or not has_named}
    own = {
        "min_length": wanted.min_length > 1 and wanted.min_length,
        "containing": list(wanted.containing),
    }
    origin = replace(
        origin,
        no_rows=NO_RULES,
        settings=settings
        | settings_of(rules)
        | {name: value for name, value in own.items() if value},
        holds_subsets=False,
        notes=tuple(dict.fromkeys([*origin.notes, *notes])),
        machine=run.machine,
    )
    return run.table(origin, maker, limits, why_empty)


def _rule_maker(
    run: Run,
    itemsets: ResultTable,
    wanted: RuleOptions,
    baskets: BasketSource | None,
    maker_of: MakerOf,
) -> LazyRows:
    engine, origin, store = run.engine, itemsets.origin, itemsets.store
    if isinstance(engine, Cluster) and origin.holds_subsets:
        if not (isinstance(store, ClusterStore) and engine.can_read(store.held.keeper)):
            store = ClusterStore.of_rows(engine, origin, store.chunks())
            run.temporary(ResultTable(origin, store))
        return DistributedRules(
            engine, store.held.data, store.by_length, wanted.max_consequent, maker_of, run.figures
        )
    known = itemsets.joined()
    if known.lengths.max(initial=0) > 1 and not origin.holds_subsets:
        known = Rows.join([known, _counted_sides(run, itemsets, wanted, baskets)])
    return maker_of(known, len(itemsets), resources=run.resources)


def _counted_sides(
    run: Run, itemsets: ResultTable, wanted: RuleOptions, baskets: BasketSource | None
) -> Rows:
    """Counts the subsets that the rules need, and checks that these are the same baskets."""
    if baskets is None:
        raise OptionError(
            "Rules need the counts of subsets, which these itemsets do not hold (they are "
            "closed, maximal or selected). Give the baskets that they came from, "
            "as `baskets=...`."
        )
    origin, own = itemsets.origin, itemsets.joined()
    sides = rule_sides(own.itemsets, wanted.max_consequent)
    counts = run.recount(origin.items, baskets, Lists.join([own.itemsets, sides]))
    if origin.total not in (None, len(baskets)) or not np.array_equal(
        counts[: own.size], own.counts
    ):
        raise InputError(
            "These are not the baskets that the itemsets came from: their counts differ. "
            "Read the same source with the same options."
        )
    return Rows.of_itemsets(sides, counts[own.size :])
