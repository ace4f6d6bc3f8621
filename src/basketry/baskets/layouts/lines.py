"""The `lines` layout: a row is one item of one basket."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from basketry.baskets.layouts import Parser
from basketry.baskets.layouts.baskets import as_basket
from basketry.baskets.layouts.batches import item_codes
from basketry.baskets.layouts.grouping import Lines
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
from basketry.model.baskets import BAD_QUANTITY, RETURNED
from basketry.model.columns import Columns, TextColumn
from basketry.model.errors import quoted
from basketry.model.notes import Note
from basketry.model.scan_report import ScanReport
from basketry.schema.schema import Schema
from basketry.sources.cells import Coded, Column, flatten, is_plain_numbers, renumber, tidy
from basketry.sources.table import Piece, Pieces
from basketry.values.amounts import parse_amounts
from basketry.values.cells import has_digit, is_above_zero, is_rounded, is_total

_BETWEEN_KEYS = "\0"


def converter(parser: Parser, report: ScanReport) -> Callable[[Piece, Columns], Lines]:
    return partial(_lines_of, parser, report)


def filled_down(pieces: Iterable[Callable[[], Piece]]) -> Pieces:
    """Gives a line with a blank key the key above it, so the pieces are loaded one by one."""
    last = Texts.of([""])
    for load in pieces:
        piece = load()
        items, key, *others = piece.columns
        cells = Coded.join([Coded(np.zeros(1, np.int32), last), Coded.of(key).tidied()])
        is_filled = np.diff(cells.names.offsets)[cells.codes] > 0
        codes = cells.codes[np.maximum.accumulate(np.arange(len(is_filled)) * is_filled)]
        last = cells.names.take(codes[-1:])
        key = pa.DictionaryArray.from_arrays(to_arrow(codes[1:]), cells.names.to_arrow())
        yield partial(replace, piece, columns=[items, key, *others])


def _lines_of(parser: Parser, report: ScanReport, piece: Piece, carried: Columns) -> Lines:
    """A line that is no sale stays, under a name that says so, until `Sales` drops it."""
    schema = parser.schema
    labels = (*schema.items, *schema.basket)
    cells, *parts = map(Coded.of, piece.columns[: len(labels)])
    for label, column, coded in zip(labels, piece.columns, (cells, *parts), strict=False):
        piece.skipped[
            Note(
                "rounded_ids",
                f"Lines where a spreadsheet or a float has rounded {quoted(label)}, as in "
                "1.23457E+12, so that different ones may be merged: {}. Export or load it as text.",
            )
        ] += _rounded(column, coded)
    items = TextColumn(cells.codes, cells.names)
    if not cells.is_plain:
        codes, names = item_codes(cells.names, report)
        items = TextColumn(codes[cells.codes], names)
        items = _renamed(items, items.codes == NO_ITEM, "")
    if schema.name and schema.name in carried:
        items = _named_where_missing(items, carried[schema.name], schema.missing)
    baskets, keys = _keys(parts, items, schema)
    is_kept = baskets != NO_ITEM
    if not is_kept.all():
        lost = np.count_nonzero(~items.is_blank[items.codes[~is_kept]])
        piece.skipped[
            Note("lines_without_basket", "Lines with no basket, which were skipped: {}.")
        ] += int(lost)
    if parser.reads_returns:
        items = _renamed(items, ~_are_negative(piece.columns[-1]), RETURNED)
    elif len(piece.columns) > len(labels):
        items = _with_returns(items, piece.columns[-1], parser)
    lines = Lines(baskets, items.codes, keys, items.names, cells.integers, carried)
    lines = lines if is_kept.all() else lines.take(np.flatnonzero(is_kept))
    return _split(lines, schema, report) if schema.item_sep else lines


def _renamed(items: TextColumn, is_changed: Flags, name: str) -> TextColumn:
    if not is_changed.any():
        return items
    codes = np.where(is_changed, np.int32(items.names.size), items.codes)
    return TextColumn(codes, Texts.join([items.names, Texts.of([name])]))


def _named_where_missing(
    codes: TextColumn, names: TextColumn, missing: Sequence[str]
) -> TextColumn:
    """A product that has no code goes by its name."""
    if not (is_missing := codes.names.is_among(missing)).any():
        return codes
    is_named = is_missing[codes.codes] & ~names.is_blank[names.codes]
    either = np.where(is_named, names.codes + np.int32(codes.names.size), codes.codes)
    return TextColumn(either, Texts.join([codes.names, names.names]))


def _with_returns(items: TextColumn, quantities: Column, parser: Parser) -> TextColumn:
    """In a column that was only worked out, what is no number is no reason to drop a line."""
    if is_plain_numbers(quantities):
        numbers = to_numpy(quantities)
        return _renamed(items, ~(numbers > 0) if parser.checks_quantity else numbers <= 0, RETURNED)
    cells = Coded.of(quantities).tidied()
    values = cells.names.to_strings()
    signs = list(map(is_above_zero, values))
    are_returns = [parser.checks_quantity if sign is None else not sign for sign in signs]
    if any(are_returns):
        items = _renamed(items, np.array(are_returns)[cells.codes], RETURNED)
    bad = (
        at
        for at, sign in enumerate(signs)
        if sign is None and values[at] not in parser.schema.missing
    )
    for at in bad if parser.checks_quantity else ():
        items = _renamed(items, cells.codes == at, BAD_QUANTITY + values[at])
    return items


def _are_negative(quantities: Column) -> Flags:
    """Only the sign matters, so either decimal mark serves."""
    cells = Coded.of(quantities).tidied()
    flags: Flags = np.fmin(*(parse_amounts(cells.names, mark) for mark in ".,"))[cells.codes] < 0
    return flags


def _split(lines: Lines, schema: Schema, report: ScanReport) -> Lines:
    """A line for each item of each list. An empty list keeps one, so that its basket stays."""
    cells = lines.names.to_strings()
    lists = ([c] if c.startswith("\0") else as_basket(c, schema) or [] for c in cells)
    offsets, parts = flatten([[item for item in own if item.strip()] or [""] for own in lists])
    codes, names = item_codes(parts.names, report)
    split = Lists(offsets, codes[parts.codes]).take(lines.items)
    items = _renamed(TextColumn(split.flat, names), split.flat == NO_ITEM, "")
    repeated = lines.take(np.repeat(np.arange(split.size), split.lengths))
    return repeated._replace(items=items.codes, names=items.names, integers=False)


def _rounded(column: Column, cells: Coded) -> int:
    """How many cells have lost digits. Only the names with a plus sign are decoded."""
    if not isinstance(column, list) and column.type in (pa.float32(), pa.float64()):
        exact = 2 ** (24 if column.type == pa.float32() else 53)
        return int(np.count_nonzero(to_numpy(column.drop_null()) > exact))
    if not len(likely := _holding(cells.names, "+")):
        return 0
    found = [is_rounded(name.strip()) for name in cells.names.take(likely).to_strings()]
    return int(np.count_nonzero(np.isin(cells.codes, likely[found])))


def _holding(names: Texts, character: str) -> Int32s:
    places = np.flatnonzero(names.flat == ord(character)) + names.offsets[0]
    return np.unique(np.searchsorted(names.offsets, places, "right") - 1).astype(np.int32)


def _keys(columns: Sequence[Coded], items: TextColumn, schema: Schema) -> tuple[Int32s, Texts]:
    """The basket of each line, or NO_ITEM where a part of its key is missing or is a footer's."""
    parts = []
    for at, cells in enumerate(columns):
        given = tidy(cells.names)
        footers = _footers(given, cells.codes, items, None if at else schema.key_form)
        if cells.is_plain and not (footers or given.is_among(schema.missing).any()):
            parts.append((cells.codes, given))
        else:
            codes, names = renumber(given, [*schema.missing, *footers])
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


def _footers(keys: Texts, codes: Int32s, items: TextColumn, form: str | None) -> list[str]:
    """Totals, dashes, and words that stand where codes should. Only likely keys are decoded."""
    is_digit = keys.flat - np.uint8(ord("0")) < 10
    if is_digit.all():
        return []
    filled = np.flatnonzero(np.diff(keys.offsets))
    has_digits = np.logical_or.reduceat(is_digit, keys.offsets[filled] - keys.offsets[0])
    ends_as_total = keys.data[keys.offsets[filled + 1] - 1] == ord("l")
    likely = np.union1d(filled[~has_digits | ends_as_total], _holding(keys, " ") if form else [])
    likely = likely.astype(np.intp)
    if not len(likely):
        return []
    has_item = np.zeros(keys.size, bool)
    has_item[codes[~items.is_blank[items.codes]]] = True

    def is_footer(key: str, has_item: bool) -> bool:
        if is_total(key) or key.endswith(" Total") or not key.strip("-:="):
            return True
        is_odd = " " in key or not has_digit(key)
        return is_odd and form is not None and (not has_item or any(map(is_total, key.split())))

    found = zip(keys.take(likely).to_strings(), has_item[likely].tolist(), strict=True)
    return [key for key, has_own in found if is_footer(key, has_own)]
