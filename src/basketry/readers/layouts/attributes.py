"""The `table` layout: a row is a record, and its items are `column=value`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from basketry.core.arrays import Texts
from basketry.core.baskets import Batch, Skipped
from basketry.core.resources import Resources
from basketry.readers.cells import Coded, Column
from basketry.readers.detect.plan import Plan
from basketry.readers.layouts.batches import scan_table, side_by_side
from basketry.readers.options import ReadOptions
from basketry.readers.table import Piece, Table


def scan(
    table: Table, plan: Plan, options: ReadOptions, resources: Resources, skipped: Skipped
) -> Iterator[Batch]:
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

    def convert(piece: Piece) -> Batch:
        return side_by_side(list(map(items_of, piece.columns, names)), options)

    return scan_table(table, plan.other_columns, convert, resources, skipped)
