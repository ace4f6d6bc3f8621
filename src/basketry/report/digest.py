"""The few rows of a result that its page and its charts show, found in one pass."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry.model.arrays import Array, to_arrow, to_numpy
from basketry.report.charts.rows import ItemsetRow, Names, RuleRow
from basketry.writers.document import Document
from basketry.writers.spelling import item_list

MOST_ROWS = 10_000
MOST_DOTS = 2_000
_MOST_ITEMS = 500_000  # in the rows of the table together, since an itemset can have thousands
_SHORT_RULES = 2_000
_FINEST_GRID = 256
"""Cells of the scatter chart, from no confidence to full, and across a tenfold rise in count."""


class Digest:
    def __init__(self, document: Document) -> None:
        self.kind, self.total = document.kind, document.total
        self.sides = [column.name for column in document.schema if column.type.num_fields]
        self.is_short_list = document.is_short_list
        self.size = 0
        self.positive = 0
        """The number of rules with a lift above 1."""
        self.longest = 0
        self._strength = "count" if self.kind == "itemsets" else "lift"
        if self.kind == "rules" and self.total is None:
            self._strength = "confidence"
        # A result that is still being found comes in no order.
        self._is_ranked = document.ranked_by is not None
        self.ranked_by = document.ranked_by or self._strength
        empty = pa.RecordBatch.from_arrays(
            [pa.nulls(0, column.type) for column in document.schema], schema=document.schema
        )
        self._first = self._dots = self._short = self._singles = self._combinations = empty
        for batch in document.batches:
            self._add(batch)
        ends = np.cumsum(self._lengths(self._first))
        self.first = self._first.slice(0, int(np.searchsorted(ends, _MOST_ITEMS)) + 1)
        """The rows of the table."""

    @property
    def order(self) -> str:
        return f"by {self.ranked_by.replace('_', ' ')}"

    def first_rules(self) -> list[RuleRow]:
        return list(_rows(self.first, RuleRow))

    def short_rules(self) -> list[RuleRow]:
        """The shortest rules first, and among those the strongest."""
        return list(_rows(self._short, RuleRow))

    def spread_rules(self) -> list[RuleRow]:
        """All the rules if they are few, or else the strongest in each cell of a grid."""
        dots, grid = self._dots, float(_FINEST_GRID)
        while len(dots) > MOST_DOTS:
            dots, grid = self._thinned(self._dots, grid), grid / 1.2
        return list(_rows(dots, RuleRow))

    def frequent(self, most: int, *, single: bool) -> list[ItemsetRow]:
        found = self._singles if single else self._combinations
        return list(_rows(found.slice(0, most), ItemsetRow))

    def _add(self, batch: pa.RecordBatch) -> None:
        lengths = self._lengths(batch)
        self.size += len(batch)
        self.longest = max(self.longest, int(lengths.max(initial=0)))
        if not self._is_ranked:
            self._first = self._strongest(self._first, batch, MOST_ROWS)
        elif len(self._first) < MOST_ROWS:
            self._first = _joined(self._first, batch).slice(0, MOST_ROWS)
        if self.kind == "itemsets":
            singles, others = (batch.filter(to_arrow(f)) for f in (lengths == 1, lengths > 1))
            self._singles = self._strongest(self._singles, singles, 100)
            self._combinations = self._strongest(self._combinations, others, 100)
            return
        lifts = _numbers(batch, "lift")
        self.positive += int((lifts > 1).sum())
        self._short = self._shortest(_joined(self._short, batch.filter(to_arrow(~(lifts <= 1)))))
        self._dots = _joined(self._dots, batch.filter(to_arrow(_numbers(batch, "count") > 0)))
        if len(self._dots) > MOST_DOTS:
            self._dots = self._thinned(self._dots, _FINEST_GRID)

    def _lengths(self, rows: pa.RecordBatch) -> Array:
        lengths: Array = np.sum(
            [_values(rows.column(side).value_lengths()) for side in self.sides], axis=0
        )
        return lengths

    def _strongest(self, kept: pa.RecordBatch, more: pa.RecordBatch, most: int) -> pa.RecordBatch:
        if len(kept) == most:
            least = _numbers(kept, self._strength)[-1]
            more = more.filter(to_arrow(_numbers(more, self._strength) > least))
        rows = _joined(kept, more)
        order = np.argsort(-_numbers(rows, self._strength), kind="stable")
        return rows.take(to_arrow(order[:most]))

    def _shortest(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        lengths = self._lengths(rows)
        if len(rows) > _SHORT_RULES:
            rows = rows.filter(
                to_arrow(lengths <= np.partition(lengths, _SHORT_RULES)[_SHORT_RULES])
            )
        keys = [-_numbers(rows, name) for name in ("confidence", self._strength)]
        return rows.take(to_arrow(np.lexsort([*keys, self._lengths(rows)])[:_SHORT_RULES]))

    def _thinned(self, rows: pa.RecordBatch, grid: float) -> pa.RecordBatch:
        across = (np.log10(_numbers(rows, "count")) * grid).astype(np.int64)
        cells = across * (_FINEST_GRID + 1) + (_numbers(rows, "confidence") * grid).astype(np.int64)
        order = np.argsort(-_numbers(rows, self._strength), kind="stable")
        return rows.take(to_arrow(order[np.unique(cells[order], return_index=True)[1]]))


def spelled(rows: pa.RecordBatch, side: str) -> list[Names]:
    return [tuple(item_list([item]) for item in items) for items in rows.column(side).to_pylist()]


def _rows(rows: pa.RecordBatch, row_type: type[Any]) -> Iterator[Any]:
    columns = (
        spelled(rows, name) if rows.column(name).type.num_fields else rows.column(name).to_pylist()
        for name in (member.name for member in fields(row_type))
        if name in rows.schema.names
    )
    return map(row_type, *columns)


def _joined(first: pa.RecordBatch, second: pa.RecordBatch) -> pa.RecordBatch:
    return pa.concat_batches([first, second]) if len(first) else second


def _values(column: pa.Array) -> Array:
    return to_numpy(column) if len(column) else np.empty(0)


def _numbers(rows: pa.RecordBatch, name: str) -> NDArray[np.float64]:
    """Null becomes NaN."""
    column = rows.column(name)
    values = np.full(len(column), np.nan)
    if column.null_count < len(column):
        values[to_numpy(column.is_valid())] = to_numpy(column.drop_null())
    return values
