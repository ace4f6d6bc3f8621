"""Reads amounts such as 1,234.50, £2.55, 2,55 € and (3.00)."""

from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc

from basketry.model.arrays import Floats, Texts, text_scalar, to_arrow
from basketry.model.columns import TextColumn
from basketry.model.errors import CellError
from basketry.readers.values.text import is_missing, matching, numbers_in, parts_of

_CURRENCY = (
    r"(?:[A-Z]{0,3}\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN"
    r"|ZAR|SGD|HKD|AED|IDR|kr\.?|zł|Kč|Fr\.?|Rs\.?|Rp|Ft|lei)?"
)
_GAP = r"[ \x{a0}\x{202f}]"
_GROUPING = rf"(?:{_GAP}|['\x{{2019}}])"
_AMOUNT = (
    rf"(?P<lead>[-+\x{{2212}}(]?){_GAP}*{_CURRENCY}{_GAP}*(?P<sign>[-\x{{2212}}(]?)"
    rf"(?P<digits>(?:[\d.,]|{_GROUPING})*\d[.,]?)(?P<exponent>(?:[eE][-+]?\d+)?)"
    rf"{_GAP}*{_CURRENCY}{_GAP}*(?P<tail>-|\)?)"
)


def parse_amounts(cells: Texts, decimal_mark: str) -> Floats:
    """Gives NaN for a cell that is not an amount."""
    amounts = np.full(cells.size, np.nan)
    if not cells.size:
        return amounts
    is_amount, parts = parts_of(cells.to_arrow(), _AMOUNT)
    if not is_amount.any():
        return amounts
    grouping = "[.]" if decimal_mark == "," else ","
    fits = matching(
        parts["digits"],
        rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:{grouping}|{_GROUPING})\d{{2,3}})*(?:{grouping}|{_GROUPING})\d{{3}})"
        rf"(?:[{decimal_mark}]\d*)?",
    )
    if fits.any():
        digits = pc.replace_substring_regex(parts["digits"], rf"[^\d{decimal_mark}]", "")
        plain = pc.binary_join_element_wise(
            pc.replace_substring(digits, ",", "."), parts["exponent"], text_scalar("")
        )
        is_negative = np.logical_or.reduce(
            [~matching(parts[name], r"\+?") for name in ("lead", "sign")]
        )
        signs = np.where(is_negative | matching(parts["tail"], "-"), -1, 1)
        amounts[np.flatnonzero(is_amount)[fits]] = (
            numbers_in(plain.filter(to_arrow(fits))) * signs[fits]
        )
    return np.where(np.isfinite(amounts), amounts, np.nan)


def checked_amounts(column: str, cells: TextColumn, decimal_mark: str) -> Floats:
    """The amount of each name of a column, or NaN where it is missing. Any other is an error."""
    amounts = parse_amounts(cells.names, decimal_mark)
    if name := cells.first_with(np.isnan(amounts) & ~is_missing(cells.names)):
        example = "1.234,50" if decimal_mark == "," else "1,234.50"
        raise CellError(column, name, f"which is not an amount such as {example}.")
    return amounts


def find_decimal_mark(column: str, parts: Iterable[TextColumn], has_semicolons: bool) -> str:
    """The mark with which more of the cells can be read. In 1,234 it could be either."""
    lead, doubtful = 0, None
    for cells in parts:
        by_point, by_comma = (parse_amounts(cells.names, mark) for mark in ".,")
        lead += int(np.isnan(by_comma).sum() - np.isnan(by_point).sum())
        doubtful = doubtful or cells.first_with(abs(by_point) < abs(by_comma))
    if lead or not has_semicolons:
        return "," if lead < 0 else "."
    if doubtful:
        raise CellError(
            column,
            doubtful,
            "whose point could stand between thousands or before decimals, and no other cell tells "
            "which. Save the amounts with two decimals.",
        )
    return ","
