"""Each layout turns the columns of a table into batches of baskets, or into order lines."""

import importlib
from collections.abc import Callable, Iterator
from typing import Any

from basketry.model.scan_report import Skipped
from basketry.readers.layouts.carried import carried_columns
from basketry.readers.table import Piece, Scan, Table


def parse_table(table: Table, scan: Scan) -> Iterator[Any]:
    """Gives each `Batch` of the table. Order lines come as `Lines`, which are still ungrouped."""
    plan = scan.plan
    module = importlib.import_module(f"{__name__}.{plan.layout}")
    convert, own = module.converter(scan), len(plan.needed_columns)

    def work(load: Callable[[], Piece]) -> tuple[Any, Skipped]:
        piece = load()
        piece.carried.update(carried_columns(piece.columns[own:], scan))
        piece.columns = piece.columns[:own]
        return convert(piece), piece.skipped

    for parsed, skipped in scan.resources.map(work, table(plan.read_columns, scan.resources)):
        scan.report.skipped.update(skipped)
        yield parsed
