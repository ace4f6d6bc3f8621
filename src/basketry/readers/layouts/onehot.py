"""The `onehot` layout: a row for each basket and a column for each item."""

from collections.abc import Callable

import numpy as np

from basketry import _kernel
from basketry.model.arrays import Flags, Texts, to_numpy
from basketry.model.baskets import Batch
from basketry.model.errors import InputError, quoted
from basketry.readers.cells import Coded, Column, is_plain_numbers
from basketry.readers.detect.words import is_present
from basketry.readers.layouts.batches import make_batch
from basketry.readers.table import Piece, Scan


def converter(scan: Scan) -> Callable[[Piece], Batch]:
    plan = scan.plan
    names = [plan.columns[at] for at in plan.needed_columns]
    texts = Texts.of(names)

    def convert(piece: Piece) -> Batch:
        rows = [
            np.flatnonzero(_presence(column, name, piece.source)).astype(np.int32)
            for column, name in zip(piece.columns, names, strict=True)
        ]
        items = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))
        offsets, items = _kernel.group_lines(np.concatenate(rows), items, len(piece.columns[0]))
        return make_batch(offsets, Coded(items, texts, plan.integer_names), scan, piece.carried)

    return convert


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
