"""From baskets or itemsets to rules."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from basketry.analysis.distributed_rules import DistributedRules
from basketry.analysis.rule_bounds import give_only_wanted_rules, splits_by_length
from basketry.analysis.rule_making import RuleMaker, RuleQuery, check_splits
from basketry.analysis.rule_options import SIDES, RuleOptions
from basketry.analysis.rules_in_runs import CountSides, RulesInRuns, look_up
from basketry.engines.cluster import Cluster
from basketry.mining.counting import recounter
from basketry.mining.planning.containing import Choices
from basketry.mining.planning.thresholds import falling_min_counts
from basketry.model.arrays import Int64s, Lists
from basketry.model.errors import InputError, LimitError, OptionError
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
from basketry.results.store import LocalStore, StreamStore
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
    """`recounted` are the baskets of a source of itemsets, which may lack their subsets.

    With `top`, the first rules are among those that it gives.
    """
    if rules.max_consequent > 1:
        limits = replace(limits, further_way="lower `max_consequent`")
    if isinstance(source, ResultTable):
        if (itemsets := narrowed_for_rules(source, replace(wanted, top=None))) is not source:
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
    searched = replace(wanted, min_length=1, top=None, containing=sum(named.values(), ()))
    shortest = max(2, wanted.min_length, len(rules.antecedent) + 1, len(rules.consequent) + 1)
    advise = partial(threshold_advice, run, source, replace(searched, min_length=shortest))

    def rules_of(search: PlannedSearch, advise: Callable[[], str] = str) -> ResultTable:
        table = run.table(search.origin, search.found, run.limits.for_itemsets_of_rules())
        return _rules_of(run, run.temporary(table), wanted, rules, source, limits, advise)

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
    # One more than `top` shows whether the result was cut.
    query = RuleQuery(rules, origin.total, wanted.min_length, labels, wanted.top and wanted.top + 1)
    maker = _rule_maker(run, _stored_within(limits, itemsets, query), query, recounted)

    def why_empty() -> str:
        if isinstance(maker, DistributedRules):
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


def _stored_within(limits: Limits, itemsets: ResultTable, query: RuleQuery) -> ResultTable:
    """Stores the itemsets, but refuses them as soon as they are sure to give too many rules."""
    store, origin = itemsets.store, itemsets.origin
    is_foreseeable = origin.items.counts.all() and not any(query.options.names.values())
    if query.top or not is_foreseeable or isinstance(store, ClusterStore):
        return itemsets.stored()
    check = partial(_check_sure_rules, limits, query, origin.items.counts)

    def checked(chunk: Rows) -> Rows:
        check(lambda: [chunk])
        return chunk

    if isinstance(store, StreamStore):
        store = LocalStore(map(checked, store.chunks()), origin.room)
    check(store.chunks)
    return replace(itemsets, store=store)


def _check_sure_rules(
    limits: Limits, query: RuleQuery, item_counts: Int64s, chunks: Callable[[], Iterable[Rows]]
) -> None:
    longest = query.options.max_consequent
    with suppress(LimitError):  # the closer look is needed only if the limits are in reach
        limits.check_size("rules", splits_by_length((rows.lengths for rows in chunks()), longest))
        return

    def sure(rows: Rows) -> Int64s:
        is_sure = give_only_wanted_rules(rows, item_counts, query.options, query.total)
        return rows.lengths[is_sure & query.may_be_split(rows)]

    limits.check_size("rules", splits_by_length(map(sure, chunks()), longest))


def _rule_maker(
    run: Run, itemsets: ResultTable, query: RuleQuery, baskets: BasketSource | None
) -> RuleMaker | RulesInRuns | DistributedRules:
    engine, origin, store = run.engine, itemsets.origin, itemsets.store
    if isinstance(engine, Cluster) and origin.holds_subsets:
        if not (isinstance(store, ClusterStore) and engine.can_read(store.held.keeper)):
            store = ClusterStore.of_rows(engine, origin, store.chunks())
            run.temporary(ResultTable(origin, store))
        return DistributedRules(engine, store.held.data, store.by_length, query, run.figures)
    if not origin.holds_subsets:
        count = _recounter(run, itemsets, query, baskets)
    elif store.fits(replace(origin, machine=run.machine).room):
        return RuleMaker(itemsets.joined(), len(itemsets), query, run.resources)
    else:

        def count(_: Rows, sides: Lists) -> Int64s:
            return look_up(store.chunks(), sides, run.resources)

    return RulesInRuns(_to_split(store.chunks()), count, query, run.resources)


def _to_split(chunks: Iterable[Rows]) -> Iterator[Rows]:
    return (rows for chunk in chunks if (rows := chunk.where(chunk.lengths > 1)).size)


def _recounter(
    run: Run, itemsets: ResultTable, query: RuleQuery, baskets: BasketSource | None
) -> CountSides:
    """Counts the subsets that the rules need, and checks that these are the same baskets."""
    origin, longest = itemsets.origin, query.options.max_consequent
    lengths = (rows.lengths for rows in itemsets.store.chunks())
    check_splits(splits_by_length(lengths, longest))

    @cache
    def recount() -> Callable[[Lists], Int64s]:
        assert baskets is not None
        return recounter(run.job_on(origin.items, baskets))

    def count(own: Rows, sides: Lists) -> Int64s:
        if baskets is None:
            raise OptionError(
                "Rules need the counts of subsets, which these itemsets do not hold (they are "
                "closed, maximal or selected). Give the baskets that they came from, "
                "as `baskets=...`."
            )
        counts = recount()(Lists.join([own.itemsets, sides]))
        is_same_total = origin.total in (None, len(baskets))
        if not (is_same_total and np.array_equal(counts[: own.size], own.counts)):
            raise InputError(
                "These are not the baskets that the itemsets came from: their counts differ. "
                "Read the same source with the same options."
            )
        return counts[own.size :]

    return count
