"""Tells the columns of a one-hot table that are no items: totals, and amounts such as an age."""

import math
from collections.abc import Sequence

from basketry.readers.detect.sample import Row, Sample, cells_at
from basketry.readers.detect.words import is_flag, is_present, is_total

_LEAST_ROWS_FOR_TOTALS = 4
_LEAST_AMOUNTS = 5
_LEAST_SHARE_OF_AMOUNTS = 0.4
_NEARLY_ALL = 0.9


def total_columns(sample: Sample, columns: Sequence[int]) -> list[int]:
    """The columns that are in every basket, and are named as a total or add up the others."""
    rows = [row for row in sample.rows if any(_amount(row, at) for at in columns)]
    if len(rows) < _LEAST_ROWS_FOR_TOTALS or len(columns) < 3:
        return []

    def adds_up(at: int) -> bool:
        if all(map(is_flag, cells_at(rows, at))):
            return False
        others = ([_amount(row, other) for other in columns if other != at] for row in rows)
        return all(
            math.isclose(_amount(row, at), sum(own)) or _amount(row, at) == sum(map(bool, own))
            for row, own in zip(rows, others, strict=True)
        )

    always = [at for at in columns if all(_amount(row, at) for row in rows)]
    return [at for at in always if is_total(sample.names[at]) or adds_up(at)]


def ends_with_totals(rows: Sequence[Row], columns: Sequence[int]) -> bool:
    """Whether the last row adds up the others."""
    if len(rows) < _LEAST_ROWS_FOR_TOTALS or all(map(is_flag, rows[-1])):
        return False
    return sum(_amount(rows[-1], at) > 1 for at in columns) > 1 and all(
        math.isclose(_amount(rows[-1], at), sum(_amount(row, at) for row in rows[:-1]))
        for at in columns
    )


def amount_columns(rows: Sequence[Row], columns: Sequence[int]) -> list[int]:
    """The columns that are unlike the others: no flags among flags, or never 0 among quantities."""
    unlike = {cell for cell in set[str]().union(*rows) if not is_flag(cell)}
    if not unlike:
        return []
    cells = {at: cells_at(rows, at) for at in columns}
    amounts = {at: sum(cell in unlike for cell in own) for at, own in cells.items()}
    filled = {at: sum(is_present(cell) is not False for cell in own) for at, own in cells.items()}
    many = {
        at
        for at in columns
        if amounts[at] >= max(_LEAST_AMOUNTS, _LEAST_SHARE_OF_AMOUNTS * filled[at])
    }
    rest = [at for at in columns if filled[at] and at not in many]
    if len(rest) > 1 and not any(amounts[at] for at in rest):
        return sorted(many)
    dense = {at for at in many if amounts[at] >= _NEARLY_ALL * len(rows)}
    return sorted(dense) if 2 * len(dense) <= len(columns) else []


def _amount(row: Row, at: int) -> float:
    if at >= len(row) or not is_present(row[at]):
        return 0
    try:
        return float(row[at].replace(",", "."))
    except ValueError:
        return 1
