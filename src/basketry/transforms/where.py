"""`where`: keeps the rows that meet some conditions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from basketry.model.arrays import Flags
from basketry.model.baskets import NOTE, Batch, NamedColumn, Reading, cells_of
from basketry.model.columns import TextColumn
from basketry.model.errors import ColumnError, InputError, quoted
from basketry.model.names import option_names
from basketry.model.options import Kind, option
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey
from basketry.model.transform import Transform
from basketry.transforms.context import OF_DATES

if TYPE_CHECKING:
    from basketry.readers.values.condition import Condition

_COMMONEST = 8
_MOST_VALUES_OF_A_PARTITION = 10_000


def _parsed(texts: Iterable[str]) -> list[Condition]:
    from basketry.readers.values.condition import Condition

    return list(map(Condition.parse, texts))


def _conditions(name: str, value: object) -> tuple[str, ...]:
    return tuple(map(str, _parsed(option_names(value))))


@dataclass(frozen=True)
class Where(Transform):
    order = 10
    hides_rows = True

    where: tuple[str, ...] = option(
        Kind("str | Iterable[str]", _conditions, "CONDITION", is_repeated=True, unset=()),
        "Keep only the rows that meet conditions such as Country=France or Date>=2024-01-31. "
        "Several with = on one column mean any of them; otherwise all must hold.",
    )
    conditions: tuple[Condition, ...] = ()
    date_format: str | None = None
    has_semicolons: bool = False
    ignore_case: bool = False
    idle: tuple[str, ...] = ()
    """The conditions with != that every row meets, as a misspelled one does."""

    def source_columns(self) -> list[NamedColumn]:
        return [NamedColumn("where", condition.column) for condition in _parsed(self.where)]

    def way_out(self, error: ColumnError) -> str:
        part = error.column.casefold()
        if error.option != "where" or part not in OF_DATES:
            return ""
        return (
            f"The date's {part} is an item with `context={part!r}`, which `antecedent` or "
            "`consequent` can then name."
        )

    def prepared(self, reading: Reading) -> Where:
        return replace(
            self,
            date_format=reading.given.get("date_format"),
            has_semicolons=reading.has_semicolons,
            ignore_case=reading.ignore_case,
        )

    @property
    def is_fitted(self) -> bool:
        return bool(self.conditions)

    def fitted(self, survey: Survey[Batch]) -> Where:
        cells = partial(cells_of, survey)
        conditions = [
            c.fitted(cells(c.column), self.date_format, self.has_semicolons)
            for c in _parsed(self.where)
        ]

        if not survey.has(lambda batch: batch.baskets.size):
            return replace(self, conditions=tuple(conditions))

        def has_row(condition: Condition, *, is_met: bool) -> bool:
            return cells(condition.column).has(
                lambda own: is_met in condition.met_by(own, self.ignore_case)[own.codes]
            )

        for condition in conditions:
            if not has_row(condition, is_met=True):
                raise InputError(
                    f"No row meets `where={str(condition)!r}`. The commonest values of "
                    f"{quoted(condition.column)} are {_commonest(cells(condition.column))}."
                )
        idle = (str(c) for c in conditions if c.sign == "!=" and not has_row(c, is_met=False))
        fitted = replace(self, conditions=tuple(conditions), idle=tuple(idle))
        if not survey.has(lambda batch: fitted.kept(batch).any()):
            raise InputError(f"No row meets all of `where={list(self.where)!r}` at once.")
        return fitted

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        kept = self.kept(batch)
        for name, numbers in (batch.basket_columns | batch.line_columns).items():
            if name.startswith(NOTE):
                report.skipped[name.removeprefix(NOTE)] += int(numbers[kept].sum())
        if self.conditions[0].column in batch.line_columns:
            return batch.keep_lines(kept)
        return batch.take(np.flatnonzero(kept))

    def notes(self, report: ScanReport) -> list[str]:
        return [
            f"`where={text!r}` leaves out no row, as none has that value." for text in self.idle
        ]

    def kept(self, batch: Batch) -> Flags:
        groups: dict[object, Flags] = {}
        for condition in self.conditions:
            cells = batch.cells(condition.column)
            met = condition.met_by(cells, self.ignore_case)[cells.codes]
            group = condition.column.casefold() if condition.sign == "=" else condition
            groups[group] = groups.get(group, False) | met
        kept: Flags = np.logical_and.reduce(list(groups.values()))
        return kept


def _commonest(column: Survey[TextColumn]) -> str:
    counts = sum(column.ask(_count_values), Counter[str]())
    return ", ".join(f"{quoted(name)} ({n:,})" for name, n in counts.most_common(_COMMONEST))


def _count_values(parts: Iterable[TextColumn]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cells in parts:
        numbers = np.bincount(cells.codes, minlength=cells.names.size).tolist()
        for name, number in zip(cells.names.to_strings(), numbers, strict=True):
            counts[name] += number
    return Counter(dict(counts.most_common(_MOST_VALUES_OF_A_PARTITION)))
