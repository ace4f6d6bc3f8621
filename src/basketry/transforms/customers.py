"""`customer`: says whose each basket is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from basketry.model.baskets import CUSTOMER, PLAIN, Batch, NamedColumn, Reading
from basketry.model.columns import TextColumn, without_unused
from basketry.model.options import option
from basketry.model.scan_report import ScanReport
from basketry.model.transform import Needs, Transform
from basketry.readers.options import COLUMN


@dataclass(frozen=True)
class Customers(Transform):
    order = 21

    customer: str | None = option(COLUMN, "The column that says whose each basket is.")

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> Customers:
        return Customers(self.customer or PLAIN) if needs.customer else self

    def source_columns(self) -> list[NamedColumn]:
        return [NamedColumn("customer", str(self.customer))]

    def prepared(self, reading: Reading) -> Customers | None:
        column = reading.key_of(*self.source_columns())
        return Customers(column) if column else None

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        from basketry.readers.values.text import is_missing

        is_unknown = is_missing(batch.cells(str(self.customer)).names)
        codes, names = batch.first_cells(str(self.customer), is_unknown)
        unknown = int(np.count_nonzero(codes == len(is_unknown)))
        report.skipped["Baskets with no known customer: {}."] += unknown
        return batch.with_basket_column(CUSTOMER, TextColumn(*without_unused(codes, names)))
