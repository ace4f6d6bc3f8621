"""The `table` layout: a row is a record, and its items are `column=value`."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from basketry.model.arrays import Texts
from basketry.model.baskets import Batch
from basketry.readers.cells import Coded, Column
from basketry.readers.layouts.batches import side_by_side
from basketry.readers.table import Piece, Scan

_UNKNOWN = (
    "Cells that hold '?', which often means missing: {}. They are items, as in 'COLUMN=?', which "
    "`exclude` can leave out."
)


def converter(scan: Scan) -> Callable[[Piece], Batch]:
    plan = scan.plan
    uses, wanted = Counter(plan.columns), set(plan.item_columns)
    # Two columns of one name are still two attributes.
    names = [
        name if uses[name] == 1 and name else f"{name}#{at + 1}"
        for at, name in enumerate(plan.columns)
        if at in wanted
    ]

    def items_of(piece: Piece, column: Column, name: str) -> Coded:
        cells = Coded.of(column).tidied()
        values = cells.names.to_strings()
        if "?" in values:
            is_unknown = np.array([value == "?" for value in values])
            piece.skipped[_UNKNOWN] += int(np.count_nonzero(is_unknown[cells.codes]))
        return Coded(cells.codes, Texts.of(f"{name}={value}" if value else "" for value in values))

    return lambda piece: side_by_side(
        list(map(partial(items_of, piece), piece.columns, names)), scan, piece.carried
    )
