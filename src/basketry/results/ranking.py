"""The order of rows: by one column, then by length, and then by items.

Rules of equal gain and length go by confidence before that, as in the short list. The
usual order of `related` is by the antecedent's count, and within each item by gain.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from basketry.analysis.measures import ON_REQUEST
from basketry.analysis.shortlist.columns import scaled_gains
from basketry.model.arrays import Array
from basketry.model.errors import check_choice, needs_total
from basketry.model.rows import ColumnFormat, Rows
from basketry.results.origin import Origin
from basketry.system.resources import interruptibly

BY_ITEM = "antecedent_count"
"""The column that the result of `related` is in the order of."""

_ROWS_BETWEEN_CUTS = 100_000


def ranking_column(origin: Origin, by: str | None) -> str:
    """Checks the column that a user named, or gives the usual one."""
    if origin.kind == "itemsets":
        usual, others = "count", []
    else:
        usual, others = "confidence" if origin.total is None else "lift", list(ON_REQUEST)
        if origin.is_short_list:
            usual = "gain_value" if origin.settings.get("by") == "value" else "gain"
        elif origin.is_related:
            usual = BY_ITEM
    names = dict.fromkeys(origin.column_names + others)
    numbers = (name for name in names if not isinstance(origin.no_rows.get(name), tuple))
    check_choice("by", by or usual, numbers)
    ranking_keys(origin, origin.no_rows, by or usual)
    return by or usual


def first_rows(origin: Origin, k: int, by: str, chunks: Iterable[Rows]) -> Rows:
    """The first k rows in order. Few of the others are held at any time."""

    def near_the_top(rows: Rows) -> Rows:
        if k >= rows.size:
            return rows
        keys = ranking_keys(origin, rows, by)
        return rows.where(keys <= np.partition(keys, k)[k])

    def first_of(parts: list[Rows]) -> Rows:
        rows = near_the_top(Rows.join(parts or [origin.no_rows]))
        parts.clear()
        return rows.take(interruptibly(partial(order_of, origin, rows, by))[:k])

    kept: list[Rows] = []
    size = 0
    for chunk in map(near_the_top, chunks):
        kept.append(chunk)
        size += chunk.size
        if size > k + max(k, _ROWS_BETWEEN_CUTS):
            kept, size = [first_of(kept)], k
    return first_of(kept)


def ranking_keys(origin: Origin, rows: Rows, by: str) -> Array:
    """Numbers that rise with the place in the order. An undefined value comes last."""
    (values,) = origin.values(rows, [by])
    if values is None:
        raise needs_total(by)
    keys = values if origin.formats.get(by, ColumnFormat()).is_rising else -values
    return np.where(np.isnan(keys), np.inf, keys) if keys.dtype.kind == "f" else keys


def order_of(origin: Origin, rows: Rows, by: str) -> NDArray[np.intp]:
    ranks: list[Array] = [side.ranks() for side in reversed(rows.sides)]
    if origin.is_related and by == BY_ITEM:
        ranks.insert(1, ~scaled_gains(rows, origin.total or 0))
    ranks += [ranking_keys(origin, rows, "confidence")] if by in ("gain", "gain_value") else []
    return np.lexsort([*ranks, rows.lengths, ranking_keys(origin, rows, by)])
