"""The `table` layout: a row is a record, and its items are `column=value`."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from basketry.model.arrays import Texts
from basketry.model.baskets import Batch
from basketry.readers.cells import Coded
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

    def convert(piece: Piece) -> Batch:
        items, unknown = [], np.zeros(len(piece.columns[0]), np.int32)
        for column, name in zip(piece.columns, names, strict=True):
            cells = Coded.of(column).tidied()
            values = cells.names.to_strings()
            if "?" in values:
                unknown += cells.names.is_among(["?"])[cells.codes]
            texts = Texts.of(f"{name}={value}" if value else "" for value in values)
            items.append(Coded(cells.codes, texts))
        scan.count(piece, _UNKNOWN, unknown)
        return side_by_side(items, scan, piece.carried)

    return convert
