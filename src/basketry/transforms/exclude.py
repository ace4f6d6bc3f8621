"""`exclude`: leaves some items out of every basket."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from basketry.model.arrays import NO_ITEM
from basketry.model.baskets import Batch, Reading
from basketry.model.errors import listed
from basketry.model.names import option_names
from basketry.model.options import ITEMS, option
from basketry.model.scan_report import ScanReport
from basketry.model.transform import Needs, Transform
from basketry.readers.cells import renumber


@dataclass(frozen=True)
class Exclude(Transform):
    order = 50

    exclude: tuple[str, ...] = option(ITEMS, "Leave these items out of every basket.")
    expects_each: bool = True

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> Exclude:
        return replace(self, expects_each=not needs.are_carts) if self.exclude else self

    def prepared(self, reading: Reading) -> Exclude:
        return replace(self, exclude=option_names(self.exclude, ignore_case=reading.ignore_case))

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        codes, names = renumber(batch.names, self.exclude)
        report.names["excluded"].update(
            batch.names.take(np.flatnonzero(codes == NO_ITEM)).to_strings()
        )
        return batch.renamed(codes, names)

    def notes(self, report: ScanReport) -> list[str]:
        if self.expects_each and (unused := sorted(set(self.exclude) - report.names["excluded"])):
            return [f"`exclude` names {listed(unused)}, which no basket holds."]
        return []
