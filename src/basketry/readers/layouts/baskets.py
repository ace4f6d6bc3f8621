"""The `baskets` layout in a table: items side by side, or a column of lists."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa

from basketry.core.arrays import Int64s, offsets_of, to_numpy
from basketry.core.baskets import Batch, Skipped
from basketry.core.errors import InputError, quoted
from basketry.core.names import as_item, tidy_name
from basketry.core.resources import Resources
from basketry.readers.cells import Coded, Column, flatten, is_list_type
from basketry.readers.detect.plan import Plan
from basketry.readers.layouts.batches import make_batch, scan_table, side_by_side
from basketry.readers.options import ReadOptions
from basketry.readers.table import Piece, Table

_MISSING_BASKETS = "Missing baskets, which do not count: {}."
_IN_BRACKETS = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,\s][^,]*""")
_MISSING_IN_BRACKETS = ("None", "nan", "NULL", "null")


def scan(
    table: Table, plan: Plan, options: ReadOptions, resources: Resources, skipped: Skipped
) -> Iterator[Batch]:
    def of_cells(piece: Piece) -> Batch:
        return side_by_side([Coded.of(column) for column in piece.columns], options)

    def of_lists(piece: Piece) -> Batch:
        return make_batch(
            *split_lists(piece.columns[0], plan.list_separator, piece.skipped), options
        )

    if plan.item is None:
        return scan_table(table, plan.other_columns, of_cells, resources, skipped)
    return scan_table(table, [plan.item], of_lists, resources, skipped)


def split_lists(column: Column, separator: str | None, skipped: Skipped) -> tuple[Int64s, Coded]:
    """Without a separator, a cell of text is an error."""
    if isinstance(column, pa.Array) and is_list_type(column.type):
        skipped[_MISSING_BASKETS] += column.null_count
        lists = column.drop_null() if column.null_count else column
        return offsets_of(to_numpy(lists.value_lengths())), Coded.of(lists.flatten())
    cells = column if isinstance(column, list) else column.to_pylist()
    if not {list, tuple, set, frozenset}.issuperset(map(type, cells)):
        baskets = [_as_basket(cell, separator) for cell in cells]
        cells = [basket for basket in baskets if basket is not None]
        skipped[_MISSING_BASKETS] += len(baskets) - len(cells)
    return flatten(cells)


def bracketed_items(text: str) -> list[str]:
    """A list as JSON, Python, NumPy or a database prints it."""
    with suppress(ValueError, RecursionError):
        values = json.loads(text, parse_int=str, parse_float=str)
        if isinstance(values, list):
            return [str(as_item(value)) for value in values]
    items = []
    for token in _IN_BRACKETS.findall(text[1:-1]):
        if token[0] in "'\"":
            with suppress(ValueError, SyntaxError):
                token = str(ast.literal_eval(token))
            items.append(token)
        elif token.strip() not in _MISSING_IN_BRACKETS:
            items += token.split() if re.fullmatch(r"[\d\s]+", token) else [token]
    return items


def _as_basket(cell: Any, separator: str | None) -> list[Any] | None:
    if isinstance(cell, str) and separator:
        text = tidy_name(cell)
        if separator == "[":
            return bracketed_items(text) if text[:1] in "[{(" else [text]
        return text.split(None if separator == " " else separator)
    if isinstance(cell, str | bytes):
        raise InputError(
            f"A basket is a list of items, but {quoted(cell)} is one string. Split each first, as "
            'in [line.split(",") for line in lines].'
        )
    if isinstance(cell, Mapping):
        return [item for item, amount in cell.items() if amount]
    if isinstance(cell, Iterable):
        return list(cell)
    if as_item(cell) == "":
        return None
    if separator:
        return [cell]
    raise InputError(f"A basket is a list of items, but {quoted(cell)} is a single value.")
