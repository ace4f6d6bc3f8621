"""Refuses rules that are sure to be too many, from their itemsets and before any is made."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from basketry.analysis.rule_bounds import give_only_wanted_rules, splits_by_length
from basketry.analysis.rule_making import RuleQuery
from basketry.model.arrays import Int64s
from basketry.model.errors import LimitError
from basketry.model.rows import Rows
from basketry.results.cluster_store import ClusterStore
from basketry.results.limits import Limits
from basketry.results.store import LocalStore, StreamStore
from basketry.results.table import ResultTable


def stored_within(limits: Limits, itemsets: ResultTable, query: RuleQuery) -> ResultTable:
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
