"""`price` and `value`: gives each order line its value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from basketry.model.arrays import Floats
from basketry.model.baskets import PLAIN, VALUE, Batch, NamedColumn, Reading, text_parts
from basketry.model.columns import TextColumn
from basketry.model.errors import OptionError, quoted
from basketry.model.options import checked, option
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey
from basketry.model.transform import Needs, Transform
from basketry.readers.options import COLUMN, ReadOptions


@dataclass(frozen=True)
class Values(Transform):
    order = 25

    price: str | None = option(
        COLUMN, "The column with each line's unit price, which is multiplied by its quantity."
    )
    value: str | None = option(COLUMN, "The column with each line's total value.")
    quantity: str | None = None
    has_semicolons: bool = False
    usual_marks: dict[str, str] = field(default_factory=dict)
    """What the whole columns say, with the rows that `where` removes."""
    decimal_marks: tuple[str, ...] = ()
    """The decimal mark of each of `factors`."""

    def check_together(self) -> None:
        if self.price and self.value:
            raise OptionError("Give `price` or `value`, not both.")

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> Values:
        values = Values(PLAIN, PLAIN) if needs.value and not (self.price or self.value) else self
        quantity = checked(ReadOptions, given).quantity or PLAIN
        return replace(values, quantity=quantity) if values.price else values

    def source_columns(self) -> list[NamedColumn]:
        named = {"price": self.price, "value": self.value, "quantity": self.quantity}
        return [NamedColumn(option, name) for option, name in named.items() if name]

    def prepared(self, reading: Reading) -> Values | None:
        keys = {column.option: reading.key_of(column) for column in self.source_columns()}
        price, value = keys.get("price"), keys.get("value")
        if not (price or value):
            return None
        if reading.layout != "lines":
            raise OptionError(
                f"`{'price' if price else 'value'}` is for order lines, but {reading.name} is read "
                f"as {reading.layout}. Name `basket` and `item` too."
            )
        quantity = keys.get("quantity") if price else None
        return Values(price, None if price else value, quantity, reading.has_semicolons)

    @property
    def factors(self) -> list[str]:
        return [column for column in (self.price, self.value, self.quantity) if column]

    @property
    def is_fitted(self) -> bool:
        return bool(self.decimal_marks)

    def informed(self, survey: Survey[Batch]) -> Values:
        return replace(self, usual_marks=self._shown_marks(survey))

    def fitted(self, survey: Survey[Batch]) -> Values:
        """A column that does not show its decimal mark has that of the other factor."""
        from basketry.readers.values.amounts import find_decimal_mark

        shown = self.usual_marks | self._shown_marks(survey)
        marks = (
            shown.get(column)
            or next(iter(shown.values()), None)
            or find_decimal_mark(column, text_parts(survey, column), self.has_semicolons)
            for column in self.factors
        )
        return replace(self, decimal_marks=tuple(marks))

    def _shown_marks(self, survey: Survey[Batch]) -> dict[str, str]:
        from basketry.readers.values.amounts import shown_decimal_mark

        return {
            column: mark
            for column in self.factors
            if (mark := shown_decimal_mark(text_parts(survey, column))[0])
        }

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        from basketry.readers.values.amounts import checked_amounts

        def amounts(column: str, mark: str) -> Floats:
            cells = batch.column(column)
            if isinstance(cells, TextColumn):
                return checked_amounts(column, cells, mark).take(cells.codes)
            return cells

        values = reduce(np.multiply, map(amounts, self.factors, self.decimal_marks))
        is_unknown = np.isnan(values)
        if unknown := int(np.count_nonzero(is_unknown)):
            report.skipped["Lines with no value, which counts as 0: {}."] += unknown
            values = np.where(is_unknown, 0, values)
        return batch.with_line_column(VALUE, values)

    def notes(self, report: ScanReport) -> list[str]:
        if self.price and not self.quantity:
            return [
                "No column is plainly the quantity, so each line is one unit. `quantity` names one."
            ]
        return (
            [f"A line's value is {quoted(self.price)} times {quoted(self.quantity)}."]
            if self.price
            else []
        )
