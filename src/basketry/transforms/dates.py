"""`date`: gives each basket a time, that of its earliest line."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from basketry.model.arrays import Int64s
from basketry.model.baskets import PLAIN, TIME, Batch, NamedColumn, Reading, text_parts
from basketry.model.columns import TextColumn
from basketry.model.errors import CellError
from basketry.model.options import TEXT, option
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey
from basketry.model.times import NO_TIME
from basketry.model.transform import Needs, Transform
from basketry.readers.options import COLUMN

if TYPE_CHECKING:
    from basketry.readers.values.times import TimeReader


@dataclass(frozen=True)
class Dates(Transform):
    order = 20

    date: str | None = option(COLUMN, "The column with each basket's date, or its date and time.")
    date_format: str | None = option(
        TEXT._replace(metavar="FORMAT"),
        "How the dates are written, such as %d/%m/%Y. It is needed only where they do not tell.",
    )
    is_day_first: bool | None = None
    """What the whole column says, with the rows that `where` removes."""
    reader: TimeReader | None = None

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> Dates:
        return replace(self, date=self.date or PLAIN) if needs.date else self

    def source_columns(self) -> list[NamedColumn]:
        return [NamedColumn("date", self.date)] if self.date else []

    def prepared(self, reading: Reading) -> Dates | None:
        column = self.date and reading.key_of(NamedColumn("date", self.date))
        return replace(self, date=column) if column else None

    @property
    def is_fitted(self) -> bool:
        return self.reader is not None

    def informed(self, survey: Survey[Batch]) -> Dates:
        with suppress(CellError):
            return replace(self, is_day_first=self._reader_for(survey).is_day_first)
        return self

    def fitted(self, survey: Survey[Batch]) -> Dates:
        return replace(self, reader=self._reader_for(survey))

    def _reader_for(self, survey: Survey[Batch]) -> TimeReader:
        from basketry.readers.values.times import TimeReader

        reader = TimeReader(str(self.date), self.date_format, self.is_day_first)
        return reader.fitted(text_parts(survey, reader.column))

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        assert self.reader
        times = batch.column(self.reader.column)
        if isinstance(times, TextColumn):
            times = self.reader.checked(times).take(times.codes)
        if self.reader.column in batch.line_columns and len(times):
            times = _earliest(times, batch.baskets.trimmed().offsets[:-1])
        report.skipped["Baskets with no date: {}."] += int(np.count_nonzero(times == NO_TIME))
        return batch.with_basket_column(TIME, times)


def _earliest(times: Int64s, starts: Int64s) -> Int64s:
    earliest: Int64s = np.minimum.reduceat(times, starts)
    if earliest.min() == NO_TIME:  # the least integer, so taking 1 wraps it round to the greatest
        earliest = np.minimum.reduceat(times - 1, starts) + 1
    return earliest
