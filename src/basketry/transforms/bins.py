"""`bins`: turns items such as age=37 into ranges such as 18<=age<65."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from basketry import _kernel
from basketry.model.arrays import Floats, Int64s, Texts
from basketry.model.baskets import Batch, Reading
from basketry.model.columns import TextColumn
from basketry.model.errors import CellError, OptionError, listed, quoted
from basketry.model.names import option_names, tidy_name
from basketry.model.options import Kind, option
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey
from basketry.model.thresholds import whole_number
from basketry.model.transform import Transform

_ANY_COLUMN = ""
_MOST_BINS = 1000
_LONG_FRACTION = re.compile(r"-?\d{1,7}\.\d{8,}", re.ASCII)


def _checked_bins(name: str, given: Any) -> dict[str, Any]:
    """Gives a number of bins, or their edges, by column. The command gives a list of words."""
    try:
        if isinstance(given, str | list | tuple):
            parts = (word.rpartition("=") for word in option_names(given))
            given = {
                key: list(map(float, text.split(","))) if key else int(text)
                for key, _, text in parts
            }
        bins: dict[str, Any] = {}
        for column, cut in (given if isinstance(given, Mapping) else {_ANY_COLUMN: given}).items():
            if isinstance(cut, Iterable):
                bins[str(column)] = sorted(set(map(float, cut)))
                is_valid = bool(bins[str(column)]) and np.isfinite(bins[str(column)]).all()
            else:
                bins[str(column)] = whole_number(name, cut, least=2)
                is_valid = cut <= _MOST_BINS
            if not is_valid:
                raise ValueError
    except (ValueError, TypeError):
        raise OptionError(
            f"`{name}` is a number of bins from 2 to {_MOST_BINS:,}, or the edges for a column, "
            f"such as age=18,65 or in Python {{'age': [18, 65]}}, not {quoted(given)}."
        ) from None
    return bins


@dataclass(frozen=True)
class Bins(Transform):
    order = 45

    bins: dict[str, Any] | None = option(
        Kind("int | Mapping[str, Sequence[float]]", _checked_bins, "BINS", is_repeated=True),
        "Cut the numeric columns of a table, or of `context`, into ranges: so many of about equal "
        "counts, or at given edges, as in age=18,65.",
    )
    cuts: dict[str, Any] = field(default_factory=dict)
    """The number of bins or their edges, for each column that may be cut, as items spell it."""
    required: tuple[str, ...] = ()
    has_semicolons: bool = False
    decimal_marks: dict[str, str] | None = None

    def prepared(self, reading: Reading) -> Bins:
        assert self.bins
        columns = [
            *(reading.columns if reading.layout == "table" else ()),
            *reading.choices.get("context", ()),
        ]
        if not columns:
            raise OptionError(
                f"`bins` is for `layout='table'` or `context`, but {reading.name} is read as "
                f"{reading.layout}."
            )
        spelled = {
            name.casefold(): tidy_name(name, ignore_case=reading.ignore_case) for name in columns
        }
        if unknown := [name for name in self.bins if name and name.casefold() not in spelled]:
            raise OptionError(
                f"`bins` names {quoted(unknown[0])}, but the columns are {listed(columns, 30)}."
            )
        cuts = (
            dict.fromkeys(spelled.values(), self.bins[_ANY_COLUMN])
            if _ANY_COLUMN in self.bins
            else {}
        )
        named = {spelled[name.casefold()]: cut for name, cut in self.bins.items() if name}
        return Bins(self.bins, cuts | named, tuple(named), reading.has_semicolons)

    def choices(self) -> dict[str, Any]:
        words = (
            f"{column}={','.join(map(_number_text, cut))}"
            if isinstance(cut, list)
            else f"{column}={cut}".lstrip("=")
            for column, cut in (self.bins or {}).items()
        )
        return {"bins": list(words)}

    @property
    def is_fitted(self) -> bool:
        return self.decimal_marks is not None

    def fitted(self, survey: Survey[Batch]) -> Bins:
        from basketry.readers.values.amounts import checked_amounts, find_decimal_mark

        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for answer in survey.ask(self._count_values):
            for column, own in answer.items():
                counts[column].update(own)
        cuts, marks = {}, {}
        for column, own in counts.items():
            cells, cut = TextColumn.of(own), self.cuts[column]
            try:
                marks[column] = find_decimal_mark(
                    column, Survey.of([cells].copy), self.has_semicolons
                )
                values = checked_amounts(column, cells, marks[column])
            except CellError:
                if column in self.required:
                    raise
                continue
            if (
                edges := _quantiles(values, np.array(list(own.values())), cut)
                if isinstance(cut, int)
                else cut
            ):
                cuts[column] = edges
        return replace(self, cuts=cuts, decimal_marks=marks)

    def _count_values(self, batches: Iterable[Batch]) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for batch in batches:
            numbers = _kernel.count_items(batch.baskets, batch.names.size).tolist()
            for column, (positions, texts) in self._values(batch.names).items():
                counts[column].update(
                    {v: numbers[at] for at, v in zip(positions, texts, strict=True) if numbers[at]}
                )
        return counts

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        from basketry.readers.values.amounts import parse_amounts

        assert self.decimal_marks is not None
        names = batch.names.to_strings()
        for column, (positions, cells) in self._values(batch.names).items():
            edges, ranges = self.cuts[column], _ranges(column, self.cuts[column])
            values = parse_amounts(Texts.of(cells), self.decimal_marks.get(column, "."))
            for at, value in zip(positions, values.tolist(), strict=True):
                names[at] = names[at] if math.isnan(value) else ranges[bisect_right(edges, value)]
        return batch.renamed(*Texts.of(names).numbered())

    def _values(self, names: Texts) -> dict[str, tuple[list[int], list[str]]]:
        """For each column that may be cut, the positions of its items and their values."""
        found: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
        for at, name in enumerate(names.to_strings()):
            column, _, value = name.rpartition("=")
            while column and column not in self.cuts:  # the value has an equals sign too
                column, _, rest = column.rpartition("=")
                value = f"{rest}={value}"
            if column:
                found[column][0].append(at)
                found[column][1].append(_as_typed(value))
        return found


def _as_typed(value: str) -> str:
    """Gives 2.55 for the 2.549999952316284 that a column of 32-bit floats makes of it."""
    if _LONG_FRACTION.fullmatch(value) and float(short := np.float32(value)) == float(value):
        return str(short)
    return value


def _quantiles(values: Floats, counts: Int64s, bins: int) -> list[float]:
    """The edges, or none where there are no more values than bins."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    values, ends = values[order], np.cumsum(counts[order])
    if len(np.unique(values)) <= bins:
        return []
    edges = np.unique(values[np.searchsorted(ends, np.arange(1, bins) * ends[-1] // bins, "right")])
    found: list[float] = (edges[edges > values[0]] if edges[-1] > values[0] else edges).tolist()
    return found


def _number_text(number: float) -> str:
    return np.format_float_positional(number, trim="-")


def _ranges(column: str, edges: Sequence[float]) -> list[str]:
    texts = list(map(_number_text, edges))
    between = (f"{low}<={column}<{high}" for low, high in pairwise(texts))
    return [f"{column}<{texts[0]}", *between, f"{column}>={texts[-1]}"]
