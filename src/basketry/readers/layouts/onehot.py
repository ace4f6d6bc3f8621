"""The `onehot` layout: a row for each basket and a column for each item."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from basketry import _kernel
from basketry.core.arrays import Flags, Texts, to_numpy
from basketry.core.baskets import Batch, Skipped
from basketry.core.errors import InputError, quoted
from basketry.core.resources import Resources
from basketry.readers.cells import Coded, Column, is_plain_numbers
from basketry.readers.detect.plan import Plan
from basketry.readers.detect.words import is_present
from basketry.readers.layouts.batches import make_batch, scan_table
from basketry.readers.options import ReadOptions
from basketry.readers.table import Piece, Table


def scan(
    table: Table, plan: Plan, options: ReadOptions, resources: Resources, skipped: Skipped
) -> Iterator[Batch]:
    names = [plan.columns[at] for at in plan.other_columns]
    texts = Texts.of(names)

    def convert(piece: Piece) -> Batch:
        rows = [
            np.flatnonzero(_presence(column, name, piece.source)).astype(np.int32)
            for column, name in zip(piece.columns, names, strict=True)
        ]
        items = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))
        offsets, items = _kernel.group_lines(np.concatenate(rows), items, len(piece.columns[0]))
        return make_batch(offsets, Coded(items, texts, plan.integer_names), options)

    return scan_table(table, plan.other_columns, convert, resources, skipped)


def _presence(column: Column, name: str, source: str) -> Flags:
    if is_plain_numbers(column):
        return to_numpy(column) > 0
    cells = Coded.of(column).tidied()
    values = cells.names.to_strings()
    present = list(map(is_present, values))
    if None in present:
        raise InputError(
            f"In {source}, the column {quoted(name)} holds {quoted(values[present.index(None)])}, "
            "which is neither a flag nor a quantity. Name a column of ids as `basket`, or give "
            "another `layout`."
        )
    flags: Flags = np.array(present, bool)[cells.codes]
    return flags
