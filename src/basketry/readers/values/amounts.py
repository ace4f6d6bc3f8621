"""Reads amounts such as 1,234.50, £2.55, 2,55 €, 2,- and (3.00)."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from basketry.model.arrays import Floats, Texts, text_scalar, to_arrow
from basketry.model.columns import TextColumn
from basketry.model.errors import CellError
from basketry.model.survey import Survey
from basketry.readers.values.text import Vote, is_missing, matching, numbers_in, parts_of, poll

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
_DASH = r"[-\x{2013}\x{2014}]"
_NO_CENTS = rf"(\d[.,]){_DASH}{{1,2}}"
_ACCOUNTING_ZERO = rf"^{_DASH}?{_GAP}*\p{{Sc}}{_GAP}*{_DASH}$|^{_DASH}{_GAP}*\p{{Sc}}$"
_PLAIN_BYTES = {
    mark: np.isin(np.arange(256), list(b"-0123456789" + point))
    for mark, point in ((".", b"."), (",", b""))
}


def parse_amounts(cells: Texts, decimal_mark: str) -> Floats:
    """Gives NaN for a cell that is not an amount."""
    amounts = np.full(cells.size, np.nan)
    if _PLAIN_BYTES[decimal_mark][cells.flat].all():
        with suppress(pa.ArrowInvalid):  # the quick way, which compiles no pattern
            amounts = np.where(np.diff(cells.offsets), numbers_in(cells.to_arrow()), np.nan)
            return np.where(np.isfinite(amounts), amounts, np.nan)
    text = pc.replace_substring_regex(cells.to_arrow(), _NO_CENTS, r"\1")
    is_amount, parts = parts_of(pc.replace_substring_regex(text, _ACCOUNTING_ZERO, "0"), _AMOUNT)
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


def _vote_for_point(cells: TextColumn) -> Vote:
    by_point, by_comma = (parse_amounts(cells.names, mark) for mark in ".,")
    lead = int(np.isnan(by_comma).sum() - np.isnan(by_point).sum())
    return lead, cells.first_with(abs(by_point) < abs(by_comma))


def shown_decimal_mark(parts: Survey[TextColumn]) -> tuple[str | None, str | None]:
    """The mark with which more cells can be read, if any, and a cell that reads as 1.234 does."""
    lead, doubtful = poll(parts, _vote_for_point)
    return ("." if lead > 0 else "," if lead else None), doubtful


def find_decimal_mark(column: str, parts: Survey[TextColumn], has_semicolons: bool) -> str:
    """Where the cells do not show it, as in 1,234, the file's separator decides."""
    mark, doubtful = shown_decimal_mark(parts)
    if mark or not has_semicolons:
        return mark or "."
    if doubtful:
        raise CellError(
            column,
            doubtful,
            "whose point could stand between thousands or before decimals, and no other cell tells "
            "which. Save the amounts with two decimals.",
        )
    return ","
