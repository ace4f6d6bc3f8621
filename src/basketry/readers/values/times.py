"""Reads dates and times as they are written: an offset from UTC is passed over, not applied."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from basketry.model.arrays import Int64s, Texts, to_numpy
from basketry.model.columns import TextColumn
from basketry.model.errors import CellError, OptionError, quoted
from basketry.model.survey import Survey
from basketry.model.times import DAY, NO_TIME, microseconds_of
from basketry.readers.values.text import Vote, is_missing, matching, numbers_in, parts_of, poll

TIME_OF_DAY = re.compile(r"\d\d?:\d\d.*")

_DAY_AND_TIME = (
    r"(?P<day>.*?)[\sT,]*(?:(?:at )?(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:\.\d+)?))?[\s\x{202f}]*(?P<half>(?:[AaPp]\.?[Mm]\.?)?)"
    r"\s*(?:Z|[A-Z]{3,4})?\s*(?:[-+]\d\d?(?::?\d\d)?)?)?"
)
# With dashes, a short year could as well stand first.
_YEAR_LAST = re.compile(r"(\d\d?)(?:[/.] ?(\d\d?)[/.] ?\d\d(?:\d\d)?|-(\d\d?)-\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4})(?:(\d\d)(\d\d)|[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?)")
_IN_WORDS = re.compile(r".*[A-Za-z]{3}.*")
_TIME_DIRECTIVES = re.compile(r"[\sT,]*%[HIXT].*")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?|\d{10}|\d{13}")


@dataclass(frozen=True)
class TimeReader:
    """Reads one column. Without a format it knows ISO 8601, months in words, and numbers."""

    column: str
    format: str | None = None
    is_day_first: bool | None = None
    """How to read 01/02/2024, if that is known. `fitted` keeps it where the dates do not tell."""

    def fitted(self, column: Survey[TextColumn]) -> TimeReader:
        """Finds out from the whole column whether its day or its month comes first."""
        lead, doubtful = (0, None) if self.format else poll(column, _vote_for_day_first)
        if not lead and self.is_day_first is not None:
            return self
        if doubtful and not lead:
            raise CellError(
                self.column,
                doubtful,
                "and no date there tells whether the day or the month comes first. Say which, as "
                "in `date_format='%d/%m/%Y'` or `date_format='%m/%d/%Y'`.",
            )
        return replace(self, is_day_first=lead > 0 if lead else None)

    def time_in_option(self, text: str, *, needs_day: bool) -> int:
        """Reads a date that was typed: as the column has them, or in any form that is plain."""
        cells = Texts.of([text])
        if self.format and (time := int(self.parse(cells, needs_day=needs_day)[0])) != NO_TIME:
            return time
        reader = replace(self, format=None)
        if self.is_day_first is None:
            lead, doubtful = _vote_for_day_first(TextColumn.of([text]))
            if doubtful and not lead:
                raise OptionError(
                    f"The day or the month could come first in {quoted(text)}. Write the year "
                    "first, as in 2024-01-31."
                )
            reader = replace(reader, is_day_first=lead > 0)
        return int(reader.parse(cells, needs_day=needs_day)[0])

    def parse(self, cells: Texts, *, needs_day: bool = True) -> Int64s:
        """Gives NO_TIME for a cell that is not a date. Without `needs_day`, gives times of day."""
        # A typed column is spelled in ISO 8601, whatever format was given for text.
        may_be_iso = not (self.format or "").startswith("%Y-%d")
        if may_be_iso and (times := _iso_times(cells)) is not None:
            return times if needs_day else np.where(times == NO_TIME, NO_TIME, times % DAY)
        days, clock = _split(cells)
        if not needs_day:
            return clock
        starts = np.array([self._start_of(day) for day in days.names.to_strings()], np.int64)
        times = np.where(
            starts[days.codes] == NO_TIME, NO_TIME, starts[days.codes] + np.maximum(clock, 0)
        )
        if self.format:  # which may put the time in some other way
            unread = np.flatnonzero(times == NO_TIME)
            times[unread] = [
                _by_format(cell, self.format) for cell in cells.take(unread).to_strings()
            ]
        return times

    def checked(self, cells: TextColumn, *, needs_day: bool = True) -> Int64s:
        """The time of each name of a column, or NO_TIME if it is missing. Others are errors."""
        times = self.parse(cells.names, needs_day=needs_day)
        if name := cells.first_with((times == NO_TIME) & ~is_missing(cells.names)):
            fault = f"which does not fit `date_format={self.format!r}`."
            if self.format is None and _SERIAL.fullmatch(name):
                fault = "which is a count of days or seconds. Save the column as dates."
            elif self.format is None and TIME_OF_DAY.fullmatch(name):
                fault = "which has no day. For the hour alone, give `date_format='%H:%M:%S'`."
            elif self.format is None:
                fault = (
                    "which is not a date like the others. For an unusual form, give `date_format`."
                )
            raise CellError(self.column, name, fault if needs_day else "which has no time of day.")
        return times

    def _start_of(self, day: str) -> int:
        if self.format:
            return _by_format(day, _TIME_DIRECTIVES.sub("", self.format))
        if parts := _YEAR_FIRST.fullmatch(day):
            return _by_format("-".join(filter(None, parts.groups())), "%Y-%m-%d")
        numbers = _numbers_in(day)
        if not (any(numbers) or _IN_WORDS.fullmatch(day)):
            return NO_TIME
        from dateutil import parser

        day_first = any(numbers) and bool(self.is_day_first)
        with suppress(ValueError, OverflowError):
            # dateutil fills in what is missing, and swaps a day and a month that do not fit.
            found, again = (
                parser.parse(day, default=default, dayfirst=day_first, ignoretz=True)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
            is_swapped = any(numbers) and found.day != numbers[not day_first]
            if found == again and not is_swapped:
                return microseconds_of(found)
        return NO_TIME


def _vote_for_day_first(cells: TextColumn) -> Vote:
    if _are_year_first(cells.names):
        return 0, None
    days = _split(cells.names)[0]
    first, second = np.array([_numbers_in(day) for day in days.names.to_strings()]).T
    lead = int((first > 12).sum() - (second > 12).sum())
    return lead, cells.first_with((first != second)[days.codes])


def _are_year_first(cells: Texts) -> bool:
    """A date that starts with a day or a month has no digit in its second or third place."""
    starts = cells.offsets[:-1][np.diff(cells.offsets) > 2]
    return all((cells.data[at:].take(starts) - ord("0") < 10).all() for at in (1, 2))


def _iso_times(cells: Texts) -> Int64s | None:
    """The quick way, for a column in which every date is ISO 8601 with no offset."""
    times, filled = np.full(cells.size, NO_TIME), np.flatnonzero(np.diff(cells.offsets))
    if len(filled):
        text = cells if len(filled) == cells.size else cells.take(filled)
        try:
            times[filled] = (
                to_numpy(text.to_arrow().cast(pa.timestamp("ns")).cast(pa.int64())) // 1000
            )
        except pa.ArrowInvalid:
            return None
    return times


def _split(cells: Texts) -> tuple[TextColumn, Int64s]:
    """The day of each cell as text, and its time of day or NO_TIME."""
    _, parts = parts_of(pc.replace_substring(cells.to_arrow(), "\n", " "), _DAY_AND_TIME)
    hours, minutes, seconds = (numbers_in(parts[name]) for name in ("hour", "minute", "second"))
    is_late, is_early = (matching(parts["half"], f"{letters}.*") for letters in ("[Pp]", "[Aa]"))
    hours = np.where(is_late | is_early, hours % 12 + 12 * is_late, hours)
    clock = np.rint((3600 * hours + 60 * minutes + seconds) * 1e6).astype(np.int64)
    days = TextColumn(*Texts.from_arrow(parts["day"]).numbered())
    return days, np.where(matching(parts["hour"], ""), NO_TIME, clock)


def _numbers_in(day: str) -> tuple[int, int]:
    """The first two numbers of a date such as 01/02/2024, or zeros for any other form."""
    found = _YEAR_LAST.fullmatch(day)
    return (int(found[1]), int(found[2] or found[3])) if found else (0, 0)


def _by_format(text: str, format_: str) -> int:
    try:
        return microseconds_of(datetime.strptime(text, format_)) if text else NO_TIME
    except (ValueError, re.error):
        return NO_TIME
