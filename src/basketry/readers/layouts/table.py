"""The `table` layout: a row is a record, and its items are `column=value`."""

from collections import Counter
from collections.abc import Callable

from basketry.model.arrays import Texts
from basketry.model.baskets import Batch
from basketry.readers.cells import Coded, Column
from basketry.readers.layouts.batches import side_by_side
from basketry.readers.table import Piece, Scan


def converter(scan: Scan) -> Callable[[Piece], Batch]:
    plan = scan.plan
    uses = Counter(plan.columns)
    # Two columns of one name are still two attributes.
    names = [
        name if uses[name] == 1 and name else f"{name}#{at + 1}"
        for at, name in enumerate(plan.columns)
        if at not in plan.keys
    ]

    def items_of(column: Column, name: str) -> Coded:
        cells = Coded.of(column).tidied()
        values = cells.names.to_strings()
        return Coded(cells.codes, Texts.of(f"{name}={value}" if value else "" for value in values))

    return lambda piece: side_by_side(
        list(map(items_of, piece.columns, names)), scan, piece.carried
    )
