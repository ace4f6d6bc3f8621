"""The `onehot` layout: a row for each basket and a column for each item."""

import re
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

_LARGE = 10
_LARGE_AS_TEXT = re.compile(r"[1-9]\d")


def converter(scan: Scan) -> Callable[[Piece], Batch]:
    plan = scan.plan
    names = [plan.columns[at] for at in plan.item_columns]
    texts = Texts.of(names)

    def convert(piece: Piece) -> Batch:
        count, rows = len(piece.columns[0]), []
        large_cells = np.zeros(count, np.int32)
        for column, name in zip(piece.columns[: len(names)], names, strict=True):
            present, large = _amounts(column, name, piece.source)
            rows.append(np.flatnonzero(present).astype(np.int32))
            if large is not None:
                large_cells += large
        items = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))
        offsets, items = _kernel.group_lines(np.concatenate(rows), items, count)
        batch = make_batch(offsets, Coded(items, texts, plan.integer_names), scan, piece.carried)
        totals = plan.has_only_flags & (large_cells > max(1, len(names) // 2))
        if plan.label is not None:
            totals |= _totals(piece.columns[-1], plan.total)
        piece.skipped["Rows of totals, which were skipped: {}."] += int(np.count_nonzero(totals))
        return batch.take(np.flatnonzero(~totals)) if totals.any() else batch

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


def _amounts(column: Column, name: str, source: str) -> tuple[Flags, Flags | None]:
    """Where the item is present, and where its amount is large, if it is so anywhere."""
    if is_plain_numbers(column):
        numbers = to_numpy(column)
        return numbers > 0, numbers >= _LARGE if numbers.max(initial=0) >= _LARGE else None
    cells = Coded.of(column).tidied()
    values = cells.names.to_strings()
    present = list(map(is_present, values))
    if None in present:
        raise InputError(
            f"In {source}, the column {quoted(name)} holds {quoted(values[present.index(None)])}, "
            "which is neither a flag nor a quantity. Leave it out with `drop`, or give another "
            "`layout`."
        )
    large = [_LARGE_AS_TEXT.match(value) is not None for value in values]
    return np.array(present, bool)[cells.codes], np.array(large)[cells.codes] if any(
        large
    ) else None
