"""`context`: adds items such as Country=France or weekday=Saturday to each basket.

The strata of `within` are made of the same columns, so they are here too.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from basketry import _kernel
from basketry.model.arrays import Lists, Texts
from basketry.model.baskets import STRATUM, TIME, VALUE, Batch, NamedColumn, Reading
from basketry.model.columns import Columns, TextColumn
from basketry.model.errors import OptionError, listed
from basketry.model.names import tidy_name
from basketry.model.options import option
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey
from basketry.model.times import NO_TIME
from basketry.model.transform import Needs, Transform
from basketry.readers.options import COLUMNS

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
OF_DATES = {
    "weekday": ("D", 3, _WEEKDAYS),  # 1970 began on a Thursday
    "month": ("M", 0, _MONTHS),
    "hour": ("h", 0, tuple(map(str, range(24)))),
}
"""The unit that is counted from 1970, the position of the first, and the names in turn."""


@dataclass(frozen=True)
class Context(Transform):
    order = 40

    context: tuple[str, ...] = option(
        COLUMNS,
        "The columns whose values join each basket as items, such as Country=France. Where no "
        "column has the name, weekday, month and hour come from the date.",
    )
    keys: tuple[str | None, ...] = ()
    """The key of each column in a batch, or None for one that comes from the date."""
    ignore_case: bool = False

    def needs(self) -> Needs:
        return Needs(date=any(name.casefold() in OF_DATES for name in self.context))

    def source_columns(self) -> list[NamedColumn]:
        return [_column("context", name) for name in self.context]

    def prepared(self, reading: Reading) -> Context:
        keys = tuple(_key_of(column, reading) for column in self.source_columns())
        names = (
            reading.carried[key] if key else name.casefold()
            for key, name in zip(keys, self.context, strict=True)
        )
        return Context(tuple(names), keys, reading.ignore_case)

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        owners, items = [batch.owners], [TextColumn(batch.baskets.flat, batch.names)]
        for name, key in zip(self.context, self.keys, strict=True):
            cells = batch.cells(key) if key else _of_date(name, batch)
            if name == "hour" and not key:
                report.names["hours"].update(cells.names.take(np.unique(cells.codes)).to_strings())
            baskets = np.arange(batch.baskets.size, dtype=np.int32)
            if key in batch.line_columns:  # most lines repeat the one before
                is_new = (np.diff(owners[0], prepend=-1) != 0) | (
                    np.diff(cells.codes, prepend=-1) != 0
                )
                baskets, cells = owners[0][is_new], cells.take(np.flatnonzero(is_new))
            owners.append(baskets)
            items.append(cells.renamed(partial(self._item, name)))
        joined = TextColumn.join(items)
        numbers = np.arange(len(joined.codes), dtype=np.int32)
        offsets, order = _kernel.group_lines(np.concatenate(owners), numbers, batch.baskets.size)
        lines = Columns()
        if VALUE in batch.line_columns:
            added = np.zeros(len(numbers) - len(owners[0]))
            lines[VALUE] = np.append(batch.line_columns[VALUE], added)[order]
        return Batch(
            Lists(offsets, joined.codes[order]), joined.names, False, batch.basket_columns, lines
        )

    def notes(self, report: ScanReport) -> list[str]:
        if report.names["hours"] - {""} == {"0"}:
            return ["Every basket has hour=0. The `date` column may have no time of day."]
        return []

    def _item(self, column: str, value: str) -> str:
        return tidy_name(f"{column}={value}", ignore_case=self.ignore_case)


@dataclass(frozen=True)
class Strata(Transform):
    order = 23

    column: str | None = None
    key: str | None = None
    values: Texts | None = field(default=None, compare=False)

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> Strata:
        return Strata(needs.stratum)

    def source_columns(self) -> list[NamedColumn]:
        return [_column("within", str(self.column))]

    def prepared(self, reading: Reading) -> Strata:
        return Strata(self.column, _key_of(self.source_columns()[0], reading))

    @property
    def is_fitted(self) -> bool:
        return self.values is not None

    def fitted(self, survey: Survey[Batch]) -> Strata:
        values = _distinct(survey.ask(lambda own: _distinct(self._cells(b).names for b in own)))
        return replace(self, values=values.take(_kernel.natural_order(values)))

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        assert self.values
        codes, names = self._cells(batch)
        report.names["strata"].update(names.take(np.unique(codes)[:2]).to_strings())
        return batch.with_basket_column(STRATUM, names.places_in(self.values)[codes])

    def notes(self, report: ScanReport) -> list[str]:
        if len(report.names["strata"]) != 1:
            return []
        cause = " The `date` column may have no time of day." * (self.column == "hour")
        return [f"Every basket has the same {self.column}, so `within` changes nothing.{cause}"]

    def _cells(self, batch: Batch) -> TextColumn:
        return (
            batch.first_cells(self.key)
            if self.key
            else _of_date(str(self.column).casefold(), batch)
        )


def needs_of_strata(within: str | None) -> Needs:
    """A basket's size needs no column."""
    if within is None or within == "size":
        return Needs()
    return Needs(date=within.casefold() in OF_DATES, stratum=within)


def _distinct(parts: Iterable[Texts]) -> Texts:
    return Texts.join([Texts.of([]), *parts]).numbered()[1]


def _column(option: str, name: str) -> NamedColumn:
    return NamedColumn(option, name, is_optional=name.casefold() in OF_DATES)


def _key_of(column: NamedColumn, reading: Reading) -> str | None:
    key = reading.key_of(column)
    if key is None and "date" not in reading.choices:
        raise OptionError(
            f"`{column.option}={column.name!r}` needs a date, and no column of {reading.name} is "
            f"plainly that. Name one as `date`. Its columns are {listed(reading.columns, 30)}."
        )
    return key


def _of_date(name: str, batch: Batch) -> TextColumn:
    (unit, first, names), times = OF_DATES[name], batch.basket_columns[TIME]
    counted = times.view("datetime64[us]").astype(f"datetime64[{unit}]").view(np.int64)
    codes = np.where(times == NO_TIME, len(names), (counted + first) % len(names))
    return TextColumn(codes.astype(np.int32), Texts.of([*names, ""]))
