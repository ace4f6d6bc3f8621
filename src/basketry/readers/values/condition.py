"""A condition on a column, such as Country=France. It is parsed, never evaluated."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from basketry.model.arrays import Flags, Texts
from basketry.model.columns import TextColumn
from basketry.model.errors import OptionError, quoted
from basketry.model.names import tidy_name
from basketry.model.survey import Survey
from basketry.model.times import DAY, NO_TIME
from basketry.readers.cells import tidy
from basketry.readers.values.amounts import checked_amounts, find_decimal_mark, parse_amounts
from basketry.readers.values.text import is_missing
from basketry.readers.values.times import TIME_OF_DAY, TimeReader

_CONDITION = re.compile(r"(.+?)(<=|>=|!=|==?|<|>)(.*)", re.DOTALL)
_COMPARISONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b.*|\d{4}-\d\d-\d\dT.*")
_DATE_IN_WORDS = re.compile(r"(?i).*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d{4}.*")
_EXACT_IN_A_FLOAT = 2.0**53


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    value: str
    decimal_mark: str | None = None
    """It is known where the value is a number."""
    times: Any = None
    """A `TimeReader`, where the value is a date or a time of day."""

    @classmethod
    def parse(cls, text: str) -> Condition:
        found = _CONDITION.fullmatch(text)
        column, sign, value = map(tidy_name, found.groups()) if found else ("", "", "")
        if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
            value = value[1:-1]
        if not (column and value):
            raise OptionError(
                "`where` is a column, one of = != < <= > >= and a value, such as Country=France, "
                f"not {quoted(text)}."
            )
        return cls(column, sign.replace("==", "="), value)

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{self.value}"

    def fitted(
        self, cells: Survey[TextColumn], date_format: str | None, has_semicolons: bool
    ) -> Condition:
        """Finds out whether the value is a number or a time, and how the column writes those."""
        if TIME_OF_DAY.fullmatch(self.value):
            return replace(self, times=TimeReader(self.column))
        if _DATE.fullmatch(self.value) or _DATE_IN_WORDS.fullmatch(self.value):
            dated = replace(self, times=TimeReader(self.column, date_format).fitted(cells))
            if dated.time() != NO_TIME:
                return dated
            if self.sign not in ("=", "!="):
                raise OptionError(
                    f"In `where`, {quoted(self.value)} is not a date such as 2024-01-31."
                )
        elif not np.isnan([parse_amounts(Texts.of([self.value]), mark) for mark in ".,"]).all():
            return replace(self, decimal_mark=find_decimal_mark(self.column, cells, has_semicolons))
        elif self.sign not in ("=", "!=") and (example := _number_or_date_of(cells)):
            raise OptionError(
                f"In `where`, {quoted(self.value)} is neither a number nor a date such as "
                f"2024-01-31, but {quoted(self.column)} holds such as {quoted(example)}."
            )
        return self

    def met_by(self, cells: TextColumn, ignore_case: bool) -> Flags:
        """Gives a flag for each name. With < and the like, a cell of another kind is an error."""
        is_order = self.sign not in ("=", "!=")
        compare = _COMPARISONS[self.sign if is_order else "="]
        met = np.zeros(cells.names.size, bool)
        if self.times:
            met = self._times_meet(cells, compare, is_order)
        elif self.decimal_mark:
            met = self._numbers_meet(cells, compare, is_order)
        value = tidy_name(self.value, ignore_case=ignore_case)
        if not is_order:
            met |= tidy(cells.names, ignore_case=ignore_case).is_among([value])
        elif not (self.times or self.decimal_mark):
            names = tidy(cells.names, ignore_case=ignore_case).to_strings()
            met = np.array([bool(name) and compare(name, value) for name in names], bool)
        return ~met if self.sign == "!=" else met

    def time(self) -> int:
        needs_day = not TIME_OF_DAY.fullmatch(self.value)
        return int(self.times.time_in_option(self.value, needs_day=needs_day))

    def _times_meet(
        self, cells: TextColumn, compare: Callable[..., Flags], is_order: bool
    ) -> Flags:
        needs_day = not TIME_OF_DAY.fullmatch(self.value)
        if is_order:
            times = self.times.checked(cells, needs_day=needs_day)
        else:
            times = self.times.parse(cells.names, needs_day=needs_day)
        unit = 1 if ":" in self.value else DAY  # a bare date is its whole day
        met: Flags = compare(times // unit, self.time() // unit) & (times != NO_TIME)
        return met

    def _numbers_meet(
        self, cells: TextColumn, compare: Callable[..., Flags], is_order: bool
    ) -> Flags:
        mark = str(self.decimal_mark)
        numbers = (
            checked_amounts(self.column, cells, mark)
            if is_order
            else parse_amounts(cells.names, mark)
        )
        # A point that was typed is a decimal point, and a comma is as in the column.
        marks = (".", ",") if "." in self.value else (mark, ".", ",")
        value = next(
            v for m in marks if not np.isnan(v := parse_amounts(Texts.of([self.value]), m)[0])
        )
        met = compare(numbers, value)
        if abs(value) >= _EXACT_IN_A_FLOAT and self.value.isdecimal():  # such as a long id
            close = np.flatnonzero(numbers == value)
            names = cells.names.take(close).to_strings()
            met[close] = [
                compare(int(n) if n.isdecimal() else value, int(self.value)) for n in names
            ]
        return met


def _number_or_date_of(column: Survey[TextColumn]) -> str | None:
    """A cell of a column that has only numbers or dates, whose order as text would mislead."""
    examples = column.ask(_example_unless_text)
    return None if None in examples else next(filter(None, examples), None)


def _example_unless_text(parts: Iterable[TextColumn]) -> str | None:
    example = ""
    for cells in parts:
        is_filled = ~is_missing(cells.names)
        is_text = np.isnan([parse_amounts(cells.names, mark) for mark in ".,"]).all(axis=0)
        texts = cells.names.take(np.flatnonzero(is_filled & is_text)).to_strings()
        if not all(_DATE.fullmatch(text) or _DATE_IN_WORDS.fullmatch(text) for text in texts):
            return None
        example = example or cells.first_with(is_filled) or ""
    return example
