"""The steps for any source whose columns travel with its lines."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from basketry.model.baskets import IS_REFUND, NOTE, Batch, NamedColumn, Reading
from basketry.model.columns import Columns
from basketry.model.errors import CellError
from basketry.model.options import checked
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey
from basketry.model.transform import Needs, Transform
from basketry.readers.layouts.lines import is_bad_quantity
from basketry.readers.options import ReadOptions

_OPTIONS_OF_BASKETS = ("where", "date", "customer", "context", "within", "basket", "key")


@dataclass(frozen=True)
class FillOrderColumns(Transform):
    """Spreads an order's own columns over its lines, before any line is dropped.

    A shop's export often has the status, the customer or the country on the first line only.
    """

    order = 0

    columns: tuple[str, ...] = ()
    is_checked: bool = False

    @classmethod
    def of(cls, carried: Sequence[NamedColumn], reading: Reading) -> Self:
        own = (reading.key_of(c) for c in carried if c.option in _OPTIONS_OF_BASKETS)
        drops_lines = "where" in reading.given or "quantity" in reading.given
        columns = tuple(
            filter(None, dict.fromkeys(own)) if drops_lines and reading.layout == "lines" else ()
        )
        return cls(columns)

    @property
    def is_fitted(self) -> bool:
        return self.is_checked or not self.columns

    def fitted(self, survey: Survey[Batch]) -> Self:
        """Keeps the columns that no basket has past its first line."""
        kept = set.intersection(*survey.ask(self._blank_past_first_line))
        return replace(self, columns=tuple(n for n in self.columns if n in kept), is_checked=True)

    def _blank_past_first_line(self, batches: Iterable[Batch]) -> set[str]:
        columns = set(self.columns)
        for batch in batches:
            is_later = np.diff(batch.owners, prepend=-1) == 0
            cells = {name: batch.cells(name) for name in columns}
            columns = {n for n in columns if cells[n].is_blank[cells[n].codes[is_later]].all()}
        return columns

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        for name in self.columns:
            batch = batch.with_line_column(name, batch.first_cells(name).take(batch.owners))
        return batch


@dataclass(frozen=True)
class DropRefunds(Transform):
    """Drops the lines that the reader has marked, once `where` has seen them."""

    order = 15

    quantity: str | None = None
    has_conditions: bool = False
    """With `where`, the reader cannot know whether a quantity that it cannot read matters."""

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> DropRefunds:
        quantity = checked(ReadOptions, given).quantity
        return DropRefunds(quantity, bool(quantity and given.get("where")))

    def source_columns(self) -> list[NamedColumn]:
        return [NamedColumn("quantity", str(self.quantity))] if self.has_conditions else []

    def prepared(self, reading: Reading) -> Self | None:
        return self if reading.carried else None

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        if self.has_conditions:
            cells = batch.cells(str(self.quantity))
            is_bad = np.array(list(map(is_bad_quantity, cells.names.to_strings())), bool)
            if cell := cells.first_with(is_bad):
                raise CellError(str(self.quantity), cell, "which is not a number.")
        return batch.keep_lines(~batch.line_columns[IS_REFUND])


@dataclass(frozen=True)
class DropSourceColumns(Transform):
    """Frees the source's columns, and drops the lines with no item that were kept for them."""

    order = 100

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        def made(columns: Columns) -> Columns:
            own = (n for n in columns if n.startswith("\0") and not n.startswith((IS_REFUND, NOTE)))
            return Columns({name: columns[name] for name in own})

        columns = made(batch.basket_columns), made(batch.line_columns)
        return Batch(batch.baskets, batch.names, batch.integers, *columns).without([""])
