"""Splits baskets into earlier and later ones. That makes two sources, so it is no `Transform`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import numpy as np

from basketry.model.arrays import Int64s, Texts, scrambled
from basketry.model.baskets import KEY_HASH, TIME, Batch
from basketry.model.errors import InputError, OptionError, plural, quoted
from basketry.model.scan_report import ScanReport
from basketry.model.thresholds import Threshold
from basketry.model.times import NO_TIME, microseconds_of, time_text
from basketry.model.transform import Needs
from basketry.readers.basket_source import BasketSource
from basketry.system.resources import Resources

NEEDS_OF_A_SPLIT = Needs(date=True, key=True)

_DATE = re.compile(r"\d{4}-\d\d?-\d\d?(?:[ T].*)?")


class Holdout(NamedTuple):
    """A share of the baskets, or the time from which on they are later."""

    share: Threshold | None
    start: int | None
    text: str


def checked_holdout(name: str, given: object) -> Holdout:
    if isinstance(given, date):
        return Holdout(None, microseconds_of(given), str(given))
    if _DATE.fullmatch(text := str(given).strip()):
        from basketry.readers.values.times import TimeReader

        if (start := int(TimeReader(name).parse(Texts.of([text]))[0])) != NO_TIME:
            return Holdout(None, start, text)
    else:
        with suppress(OptionError):
            if 0 < (share := Threshold.parse(name, given)).given < 1:  # type: ignore[arg-type]
                return Holdout(share, None, text)
    raise OptionError(
        f"`{name}` is a share such as 25%, or a date such as 2024-01-31, not {quoted(given)}."
    )


@dataclass(eq=False)
class Half(BasketSource):
    """One side of a split. Its scans go through the whole source, whose cache both sides share."""

    whole: BasketSource = field(kw_only=True)
    holdout: Holdout = field(kw_only=True)
    is_later: bool = field(kw_only=True)
    start: int = field(kw_only=True)
    size: int = field(kw_only=True)

    def __len__(self) -> int:
        return self.size

    @property
    def chosen_by(self) -> str:
        if "date" in self.reading.choices:
            return f"those from {time_text(self.start)} on,"
        return "chosen at random since there is no `date`,"

    def rebuilt(
        self, change: Callable[[BasketSource], BasketSource], resources: Resources
    ) -> BasketSource:
        whole = self.whole.rebuilt(change, resources)
        return self if whole is self.whole else split(whole, self.holdout, resources)[self.is_later]

    def _read(self, resources: Resources, report: ScanReport) -> Iterator[Batch]:
        for batch, keys in _with_keys(self.whole, resources):
            own = batch.take(np.flatnonzero((keys >= self.start) == self.is_later))
            report.baskets += own.baskets.size
            yield own
        assert self.whole.report
        report.add(replace(self.whole.report, baskets=0))


def split(whole: BasketSource, holdout: Holdout, resources: Resources) -> tuple[Half, Half]:
    """Baskets with no date are earlier ones."""
    reading, has_dates = whole.reading, "date" in whole.reading.choices
    if holdout.share is None and not has_dates:
        raise OptionError(
            f"To be split at a date, {reading.name} needs a column of dates, and none is "
            "plainly that. Name one as `date`, or give `holdout` a share."
        )
    whole.is_shared = True
    keys = np.concatenate(
        [np.empty(0, np.int64), *(keys for _, keys in _with_keys(whole, resources))]
    )
    start = holdout.start or 0
    if holdout.share and len(keys):
        earlier = len(keys) - holdout.share.least_count(len(keys))
        start = max(int(np.partition(keys, earlier)[earlier]), NO_TIME + 1)
    if (later := int(np.count_nonzero(keys >= start))) in (0, len(keys)):
        known = keys[keys != NO_TIME]
        span = (
            f", from {time_text(known.min())} to {time_text(known.max())}"
            if has_dates and len(known)
            else ""
        )
        raise InputError(
            f"`holdout={holdout.text!r}` leaves no {'earlier' if later else 'later'} baskets: "
            f"{reading.name} has {plural(len(keys), 'basket')}{span}."
        )
    parts = ("the earlier part", "the later part")

    def half(is_later: bool) -> Half:
        named = replace(reading, name=f"{parts[is_later]} of {reading.name}")
        return Half(
            named,
            whole.scanner,
            None,
            whole.transforms,
            whole.engine,
            whole=whole,
            holdout=holdout,
            is_later=is_later,
            start=start,
            size=later if is_later else len(keys) - later,
            needs=whole.needs,
        )

    return half(False), half(True)


def _with_keys(whole: BasketSource, resources: Resources) -> Iterator[tuple[Batch, Int64s]]:
    """Each batch, with the time of each basket or else a hash of its key or position."""
    position = 0
    for batch in whole.scan(resources):
        keys = batch.basket_columns.get(TIME)
        if keys is None:
            positions = np.arange(position, position + batch.baskets.size, dtype=np.uint64)
            hashes = scrambled(batch.basket_columns.get(KEY_HASH, positions))
            keys = (hashes >> np.uint64(1)).astype(np.int64)
        position += batch.baskets.size
        yield batch, keys
