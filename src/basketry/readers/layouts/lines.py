"""The `lines` layout: a row is one item of one basket."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from basketry.model.arrays import (
    NO_ITEM,
    Flags,
    Int32s,
    Lists,
    Texts,
    text_scalar,
    to_arrow,
    to_numpy,
)
from basketry.model.baskets import IS_REFUND, NOTE
from basketry.model.errors import InputError, quoted
from basketry.readers.cells import Coded, Column, flatten, is_plain_numbers, renumber, tidy
from basketry.readers.detect.words import is_above_zero
from basketry.readers.layouts.baskets import as_basket
from basketry.readers.layouts.batches import item_codes
from basketry.readers.layouts.grouping import Lines
from basketry.readers.table import Piece, Scan

# What exports write for a missing key, or under the last line. As keys these would each gather
# unrelated lines into one basket.
_NO_KEY = ("NULL", "null", "\\N", "NA", "N/A", "#N/A", "NaN", "nan", "None")
_TOTALS = ("Total", "TOTAL", "total", "Totals", "Grand Total", "Grand total", "Summe", "Gesamt")
_BETWEEN_KEYS = "\0"
_ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")


def converter(scan: Scan) -> Callable[[Piece], Lines]:
    return partial(_lines_of, scan)


def _lines_of(scan: Scan, piece: Piece) -> Lines:
    plan = scan.plan
    *parts, cells = map(Coded.of, piece.columns[: len(plan.keys) + 1])
    for at, column, coded in zip(plan.needed_columns, piece.columns, (*parts, cells), strict=False):
        piece.skipped[
            f"Lines where a spreadsheet or a float has rounded {quoted(plan.columns[at])}, as in "
            "1.23457E+12, so that different ones may be merged: {}. Export or load it as text."
        ] += _rounded(column, coded)
    baskets, keys = _keys(parts)
    codes, names = item_codes(cells.names, scan)
    items = codes[cells.codes]
    kept = baskets != NO_ITEM
    piece.skipped["Lines with no basket, which were skipped: {}."] += int(
        np.count_nonzero(items[~kept] != NO_ITEM)
    )
    if plan.carried or (codes == NO_ITEM).any():
        scan.count(piece, "Lines whose item is blank: {}.", kept & (items == NO_ITEM))
    if plan.quantity is not None:
        name = plan.columns[plan.quantity]
        refunds = kept & ~_above_zero(piece, name, scan)
        if plan.drops_refunds:
            note = f"Lines where {quoted(name)} is not above 0, which were dropped: {{}}."
            if plan.carried:  # a refund may be the one line that has its order's columns
                piece.carried[IS_REFUND] = refunds
            else:
                kept &= ~refunds
        else:
            note = f"Lines with a quantity of 0 or less: {{}}. `quantity={name!r}` drops them."
        scan.count(piece, note, refunds)
    lines = Lines(baskets, items, keys, names, cells.integers, piece.carried)
    lines = lines if kept.all() else lines.take(np.flatnonzero(kept))
    lines = _split(lines, scan) if plan.list_separator else lines
    if plan.carried and (is_blank := lines.items == NO_ITEM).any():  # so may a line with no item
        items = np.where(is_blank, np.int32(lines.names.size), lines.items)
        lines = lines._replace(items=items, names=Texts.join([lines.names, Texts.of([""])]))
    return lines


def _split(lines: Lines, scan: Scan) -> Lines:
    """A line for each item of each list. An empty list keeps one, so that its basket stays."""
    cells = [*lines.names.to_strings(), ""]
    offsets, parts = flatten([as_basket(cell, scan.plan.list_separator) or [""] for cell in cells])
    codes, names = item_codes(parts.names, scan)
    lists = Lists(offsets, parts.codes).take(lines.items % len(cells))
    repeated = lines.take(np.repeat(np.arange(lists.size), lists.lengths))
    for name in filter(lambda name: name.startswith(NOTE), lines.columns):
        repeated.columns[name] = np.zeros(len(lists.flat), bool)  # a row counts once
        repeated.columns[name][lists.trimmed().offsets[:-1]] = lines.columns[name]
    return repeated._replace(items=codes[lists.flat], names=names, integers=False)


def _rounded(column: Column, cells: Coded) -> int:
    """How many cells have lost digits. Only the names with a plus sign are decoded."""
    if not isinstance(column, list) and column.type in (pa.float32(), pa.float64()):
        exact = 2 ** (24 if column.type == pa.float32() else 53)
        return int(np.count_nonzero(to_numpy(column.drop_null()) > exact))
    names = cells.names
    signs = np.flatnonzero(names.flat == ord("+")) + names.offsets[0]
    if not len(signs):
        return 0
    likely = np.unique(np.searchsorted(names.offsets, signs, "right") - 1)
    found = [
        _ROUNDED.fullmatch(name.strip()) is not None for name in names.take(likely).to_strings()
    ]
    return int(np.count_nonzero(np.isin(cells.codes, likely[found])))


def _keys(columns: Sequence[Coded]) -> tuple[Int32s, Texts]:
    """The basket of each line, or NO_ITEM where any part of its key is missing."""
    parts = []
    for cells in columns:
        given = tidy(cells.names)
        codes, names = renumber(given, [*_NO_KEY, *_TOTALS, *_subtotals_and_rules(given)])
        parts.append((codes[cells.codes], names))
    if len(parts) == 1:
        return parts[0]
    import pyarrow.compute as pc

    whole = np.logical_and.reduce([codes != NO_ITEM for codes, _ in parts])
    texts = [names.to_arrow().take(to_arrow(codes[whole])) for codes, names in parts]
    joined = pc.binary_join_element_wise(*texts, text_scalar(_BETWEEN_KEYS))
    baskets = np.full(len(whole), NO_ITEM, np.int32)
    baskets[whole], keys = Texts.from_arrow(joined).numbered()
    return baskets, keys


def _subtotals_and_rules(keys: Texts) -> list[str]:
    """Excel's `1001 Total`, and the dashes under a header. Only likely keys are decoded."""
    filled = np.flatnonzero(np.diff(keys.offsets))
    last_bytes = keys.data[keys.offsets[1:][filled] - 1]
    likely = filled[(last_bytes == ord("l")) | (last_bytes == ord("-"))]
    names = keys.take(likely).to_strings() if len(likely) else []
    return [name for name in names if name.endswith(" Total") or not name.strip("-:")]


def is_bad_quantity(cell: str) -> bool:
    return bool(cell) and cell not in _NO_KEY and is_above_zero(cell) is None


def _above_zero(piece: Piece, name: str, scan: Scan) -> Flags:
    """A column that was only guessed to be the quantity is never at fault."""
    is_given = scan.plan.drops_refunds
    if is_plain_numbers(column := piece.columns[-1]):
        return to_numpy(column) > 0
    cells = Coded.of(column).tidied()
    values = cells.names.to_strings()
    signs = list(map(is_above_zero, values))
    for value, sign in zip(values, signs, strict=True):
        if is_given and sign is None and is_bad_quantity(value) and not scan.has_conditions:
            places = piece.places_of(len(piece.columns) - 1, value) if piece.places_of else []
            raise InputError(
                f"In {next(iter(places), piece.source)}, the `quantity` column {quoted(name)} "
                f"holds {quoted(value)}, which is not a number."
            )
    flags: Flags = np.array([not is_given if sign is None else sign for sign in signs], bool)[
        cells.codes
    ]
    return flags
