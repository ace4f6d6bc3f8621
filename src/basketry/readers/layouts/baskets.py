"""The `baskets` layout in a table: items side by side, or a column of lists."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from basketry.model.arrays import offsets_of, to_numpy
from basketry.model.baskets import Batch
from basketry.model.errors import InputError, quoted
from basketry.model.names import as_item, tidy_name
from basketry.readers.cells import Coded, flatten, is_list_type
from basketry.readers.detect.plan import BRACKETS
from basketry.readers.detect.separator import IN_BRACKETS
from basketry.readers.layouts.batches import make_batch, side_by_side
from basketry.readers.table import Piece, Scan

_MISSING_BASKETS = "Missing baskets, which do not count: {}."
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_STRING}|[^,\s][^,]*")
_NUMPY_SCALAR = re.compile(rf"\bnp\.\w+\(({_STRING}|[^()]*)\)")
_MISSING_IN_BRACKETS = ("None", "nan", "NULL", "null")


def converter(scan: Scan) -> Callable[[Piece], Batch]:
    def of_cells(piece: Piece) -> Batch:
        return side_by_side([Coded.of(column) for column in piece.columns], scan, piece.carried)

    def of_several_lists(piece: Piece) -> Batch:
        columns = (
            cells if isinstance(cells, list) else cells.to_pylist() for cells in piece.columns
        )
        baskets = [
            [item for cell in row for item in as_basket(cell, scan.plan.list_separator) or ()]
            for row in zip(*columns, strict=True)
        ]
        return make_batch(*flatten(baskets), scan, piece.carried)

    if scan.plan.item is not None:
        return partial(batch_of_lists, scan)
    return of_several_lists if scan.plan.list_separator else of_cells


def batch_of_lists(scan: Scan, piece: Piece) -> Batch:
    """Takes a piece of one column. Without a separator, a cell of text is an error."""
    separator = scan.plan.list_separator or scan.options.item_sep
    (column,), carried = piece.columns, piece.carried
    if isinstance(column, pa.Array) and is_list_type(column.type):
        if column.null_count:
            column, carried = column.drop_null(), carried.where(to_numpy(column.is_valid()))
        offsets, items = offsets_of(to_numpy(column.value_lengths())), Coded.of(column.flatten())
    else:
        cells = column if isinstance(column, list) else column.to_pylist()
        if not {list, tuple, set, frozenset}.issuperset(map(type, cells)):
            baskets = [as_basket(cell, separator) for cell in cells]
            cells = [basket for basket in baskets if basket is not None]
            carried = carried.where(np.array([basket is not None for basket in baskets]))
        offsets, items = flatten(cells)
    piece.skipped[_MISSING_BASKETS] += len(piece.columns[0]) - (len(offsets) - 1)
    return make_batch(offsets, items, scan, carried)


def bracketed_items(text: str) -> list[str]:
    """A list as JSON, Python, NumPy, R or a database prints it. Other text is one item."""
    if not (printed := IN_BRACKETS.fullmatch(text)):
        return [text]
    text = _NUMPY_SCALAR.sub(r"\1", printed[1] or printed[3] or f"[{printed[2]}]")
    with suppress(ValueError, RecursionError):
        values = json.loads(text, parse_int=str, parse_float=str)
        if isinstance(values, list):
            return [str(as_item(value)) for value in values]
    items = []
    for token in _TOKEN.findall(text[1:-1]):
        if token[0] in "'\"":
            with suppress(ValueError, SyntaxError):
                token = str(ast.literal_eval(token))
            items.append(token)
        elif token.strip() not in _MISSING_IN_BRACKETS:
            items += token.split() if re.fullmatch(r"[\d\s]+", token) else [token]
    return items


def as_basket(cell: Any, separator: str | None) -> list[Any] | None:
    if isinstance(cell, str) and separator:
        text = tidy_name(cell)
        if separator == BRACKETS:
            return bracketed_items(text)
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
