"""The `onehot` layout: a row for each basket and a column for each item."""

from collections.abc import Callable

import numpy as np

from basketry import _kernel
from basketry.model.arrays import Flags, Texts, to_numpy
from basketry.model.baskets import Batch
from basketry.model.errors import InputError, quoted
from basketry.readers.cells import Coded, Column, is_plain_numbers
from basketry.readers.detect.words import is_present, is_total
from basketry.readers.layouts.batches import make_batch
from basketry.readers.table import Piece, Scan


def converter(scan: Scan) -> Callable[[Piece], Batch]:
    plan = scan.plan
    names = [plan.columns[at] for at in plan.item_columns]
    texts = Texts.of(names)

    def convert(piece: Piece) -> Batch:
        rows = [
            np.flatnonzero(_presence(column, name, piece.source)).astype(np.int32)
            for column, name in zip(piece.columns[: len(names)], names, strict=True)
        ]
        items = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))
        offsets, items = _kernel.group_lines(np.concatenate(rows), items, len(piece.columns[0]))
        batch = make_batch(offsets, Coded(items, texts, plan.integer_names), scan, piece.carried)
        if plan.label is None or not (totals := _totals(piece.columns[-1], plan.total)).any():
            return batch
        piece.skipped["Rows of totals, which were skipped: {}."] += int(np.count_nonzero(totals))
        return batch.take(np.flatnonzero(~totals))

    return convert


def _totals(labels: Column, name: str | None) -> Flags:
    if is_plain_numbers(labels):
        return np.zeros(len(labels), bool)
    cells = Coded.of(labels).tidied()
    # Ids end in digits, and only the other labels are decoded.
    last_bytes = np.append(cells.names.data, np.uint8(0))[cells.names.offsets[1:] - 1]
    words = np.flatnonzero(last_bytes > ord("9"))
    found = np.zeros(cells.names.size, bool)
    found[words] = [is_total(word) or word == name for word in cells.names.take(words).to_strings()]
    flags: Flags = found[cells.codes]
    return flags


def _presence(column: Column, name: str, source: str) -> Flags:
    if is_plain_numbers(column):
        return to_numpy(column) > 0
    cells = Coded.of(column).tidied()
    values = cells.names.to_strings()
    present = list(map(is_present, values))
    if None in present:
        raise InputError(
            f"In {source}, the column {quoted(name)} holds {quoted(values[present.index(None)])}, "
            "which is neither a flag nor a quantity. Leave it out with `drop`, or give another "
            "`layout`."
        )
    flags: Flags = np.array(present, bool)[cells.codes]
    return flags
